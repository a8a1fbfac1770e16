"""The logs of Inspect and promptfoo, as a table with a row for each try and a `grade.NAME` for each grade.

Prompts and answers stay in the file until they are asked for.
"""

import hashlib
import mmap
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from reportgen.errors import InputError
from reportgen.reading.sources.content import Content
from reportgen.reading.sources.raw import LONG_TEXT, Columnar
from reportgen.reading.sources.values import Values, values_of_objects

GRADE = "grade."
_INSPECT = re.compile(rb'(?s)\s*\{(?=.{0,200}"status"\s*:).{0,300}"eval"\s*:\s*\{')
_PROMPTFOO = re.compile(rb'(?s)\s*\{.{0,200}"results"\s*:\s*\{\s*"version"\s*:\s*[23]\s*,\s*"timestamp"')
_PROMPTFOO_LINE = re.compile(rb'\{[^\n]*"promptIdx":')
_TOTALS = re.compile(rb'(?s)\s*\{\s*"results"\s*:\s*\{.{0,400}"alias"\s*:')
_NOT_A_NUMBER = re.compile(rb'(?<=": )(?:NaN|-?Infinity)\b|(?<=":)(?:NaN|-?Infinity)\b')
_INSPECTS_VALUES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_NOTHING = Raw(b"null")
_ERROR = 2
"""promptfoo's `failureReason` where the provider gave no answer."""


def read_log(content: Content) -> Columnar | None:
    head = content.head(2**20)
    if _TOTALS.match(head):
        raise InputError(
            f"{content.file} holds only the totals of lm-evaluation-harness. Run it with --log_samples, and give the "
            "samples_*.jsonl files or their folder."
        )
    if _INSPECT.match(head):
        return _inspect(content.file, _decoded(content, msgspec.json.Decoder(_InspectLog).decode))
    if _PROMPTFOO.match(head):
        return _promptfoo(content.file, _decoded(content, msgspec.json.Decoder(_PromptfooLog).decode).results.results)
    if _PROMPTFOO_LINE.match(head):
        return _promptfoo(content.file, _decoded(content, msgspec.json.Decoder(_Result).decode_lines))
    return None


def _decoded(content: Content, decode: Callable[[Any], Any]) -> Any:
    data: Any = content.data
    if isinstance(data, Path):
        with data.open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        return decode(data)
    except msgspec.DecodeError:
        # Python writes NaN, which is not JSON.
        return decode(_NOT_A_NUMBER.sub(b"null", data))


def _table(file: str, columns: dict[str, list[Any]], **nested: Sequence[Mapping[str, Any]]) -> Columnar:
    for prefix, records in nested.items():
        keys = dict.fromkeys(key for record in records for key in record if not key.startswith("_"))
        columns |= {f"{prefix}.{key}": [record.get(key) for record in records] for key in keys}

    def read(names: list[str]) -> dict[str, Values]:
        return {name: values_of_objects(list(map(_opened, columns[name]))) for name in names}

    sizes = {name: sum(len(cell) for cell in cells if isinstance(cell, Raw)) for name, cells in columns.items()}
    wordy = frozenset(name for name, size in sizes.items() if size > LONG_TEXT * len(columns[name]))
    return Columnar(file, list(columns), read, wordy=wordy)


def _opened(cell: Any) -> Any:
    value = msgspec.json.decode(cell) if isinstance(cell, Raw) else cell
    # A prompt may be a list of chat messages, of which the last one asks.
    while isinstance(value, list) and value and isinstance(value[-1], dict):
        value = value[-1].get("content") or value[-1].get("text") or ""
    return value


class _Score(Struct):
    value: Any = None


class _Output(Struct):
    completion: Raw = _NOTHING


class _Sample(Struct):
    id: int | str
    epoch: int = 1
    input: Raw = _NOTHING
    target: Raw = _NOTHING
    output: _Output = msgspec.field(default_factory=_Output)
    scores: dict[str, _Score] | None = None
    metadata: dict[str, Raw] | None = None


class _Eval(Struct):
    task: str
    model: str


class _InspectLog(Struct):
    status: str
    eval: _Eval
    samples: list[_Sample] | None = None


def _inspect(file: str, log: _InspectLog) -> Columnar:
    if not log.samples or log.status != "success":
        cause = (
            f"its status is {log.status!r}. Finish it with inspect eval-retry" if log.samples else "it has no samples"
        )
        raise InputError(f"{file} is an Inspect log, but {cause}.")
    samples = log.samples
    columns: dict[str, list[Any]] = {
        "model": [log.eval.model] * len(samples),
        "dataset": [log.eval.task] * len(samples),
        "id": [sample.id for sample in samples],
        "epoch": [sample.epoch for sample in samples],
        "input": [sample.input for sample in samples],
        "target": [sample.target for sample in samples],
        "output": [sample.output.completion for sample in samples],
    }
    return _table(file, columns, grade=list(map(_scores, samples)), metadata=[own.metadata or {} for own in samples])


def _scores(sample: _Sample) -> dict[str, Any]:
    """A scorer gives one value, or several by name."""
    found: dict[str, Any] = {}
    for name, score in (sample.scores or {}).items():
        values = score.value if isinstance(score.value, dict) else {name: score.value}
        found |= {f"{name}.{key}" if key in found else key: value for key, value in values.items()}
    return {
        name: _INSPECTS_VALUES.get(value, value) if isinstance(value, str) else value for name, value in found.items()
    }


class _Provider(Struct):
    id: str = ""
    label: str | None = None


class _Response(Struct):
    output: Raw = _NOTHING


class _TestCase(Struct):
    description: str | None = None
    checks: Raw = msgspec.field(default=_NOTHING, name="assert")
    vars: dict[str, Raw] = {}
    metadata: dict[str, Raw] = {}


class _Result(Struct, rename="camel"):
    provider: _Provider
    success: bool
    prompt_idx: int = 0
    score: float | None = None
    failure_reason: int = 0
    named_scores: dict[str, float | None] = {}
    response: _Response | None = None
    vars: dict[str, Raw] = {}
    test_case: _TestCase = msgspec.field(default_factory=_TestCase)


class _Results(Struct):
    results: list[_Result]


class _PromptfooLog(Struct):
    results: _Results


def _promptfoo(file: str, results: list[_Result]) -> Columnar:
    """Each prompt of each provider is a model. A prompt is named by its number, as its label is often its text."""
    if not results:
        raise InputError(f"{file} holds no results.")
    results.sort(key=lambda result: result.prompt_idx)
    providers = [result.provider.label or result.provider.id for result in results]
    prompts: dict[str, dict[int, int]] = {provider: {} for provider in providers}
    for provider, result in zip(providers, results, strict=True):
        prompts[provider].setdefault(result.prompt_idx, len(prompts[provider]) + 1)
    columns: dict[str, list[Any]] = {
        "model": [
            provider + f" prompt {prompts[provider][result.prompt_idx]}" * (len(prompts[provider]) > 1)
            for provider, result in zip(providers, results, strict=True)
        ],
        "id": list(map(_test_id, results)),
        "description": [result.test_case.description for result in results],
        "output": [result.response and result.response.output for result in results],
    }
    grades = [
        {}
        if result.failure_reason == _ERROR
        else {"success": result.success, "score": result.score, **result.named_scores}
        for result in results
    ]
    variables, metadata = (
        [own.test_case.vars or own.vars for own in results],
        [own.test_case.metadata for own in results],
    )
    return _table(file, columns, grade=grades, vars=variables, metadata=metadata)


def _test_id(result: _Result) -> str:
    """From what the test asks, since `testIdx` also counts the repeats."""
    test = result.test_case
    asked = msgspec.json.encode([test.description, test.vars or result.vars, test.checks])
    return "test-" + hashlib.sha256(msgspec.json.format(asked, indent=-1)).hexdigest()[:10]
