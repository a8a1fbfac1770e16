"""The sample files of lm-evaluation-harness as logs, and the logs of one model's benchmarks as one table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.items.grades import grade_columns, is_gradable, with_primary_first
from reportgen.reading.items.plan import dataset_column, model_column
from reportgen.reading.sources.logs import GRADE
from reportgen.reading.sources.values import Values, named_codes, take
from reportgen.reading.table.ids import identify
from reportgen.reading.table.inputs import Input, shortest_names
from reportgen.reading.table.table import Table, padded, stacked
from reportgen.stats.codes import occurrence, rows_by_code

_FILE = re.compile(r"(?:samples_)?(?P<task>.+?)(?:_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+?))?\.jsonl?(?:\.\w+)?")
_NOT_GRADES = re.compile(
    r"(?:doc|arguments)(?:\..*)?|doc_id|target|(?:filtered_)?resps|filter|metrics|\w+_hash|.*perplexity"
)
_PREFERRED = ("acc", "exact_match")


def is_lm_eval(table: Table) -> bool:
    return "doc_id" in table.names and not {"resps", "filtered_resps"}.isdisjoint(table.names)


def as_logs(inputs: Sequence[Input]) -> list[Input]:
    """The harness names the folder after the model, and the file after the benchmark."""
    ours = [source for source in inputs if is_lm_eval(source.table)]
    files = [PurePosixPath(source.place) for source in ours]
    parsed = [_FILE.fullmatch(file.name) for file in files]
    first_named: dict[object, str] = {}
    benchmarks = [
        found["task"]
        if found and found["date"]
        else first_named.setdefault(_questions(source.table), found["task"] if found else file.stem)
        for source, file, found in zip(ours, files, parsed, strict=True)
    ]
    runs = [(file.parent, benchmark) for file, benchmark in zip(files, benchmarks, strict=True)]
    folders = dict(zip(files, shortest_names([file.parent.as_posix() for file in files]), strict=True))
    logs = {}
    for source, file, found, run in zip(ours, files, parsed, runs, strict=True):
        by_folder = runs.count(run) == 1 and (len(ours) > 1 or bool(found and found["date"]))
        model = (
            folders[file]
            if by_folder
            else f"{folders[file]} {found['date']}"
            if found and found["date"]
            else source.name
        )
        logs[id(source)] = replace(source, table=_log(source.table, source.given_name or model, run[1]))
    return [logs.get(id(source), source) for source in inputs]


def _questions(table: Table) -> object:
    """Files that were renamed are of one benchmark if they start with the same questions."""
    first = np.sort(np.unique(identify([table["doc_id"]])[0], return_index=True)[1][:20])
    marks = [name for name in ("doc_hash", "target", "doc_id") if name in table.names]
    return tuple(table[marks[0]].texts(first))


def _log(table: Table, model: str, benchmark: str) -> Table:
    """Each filter of the answers writes every question again, and so gives grades of its own."""
    columns = filter(
        is_gradable, table.columns([n for n in table.names if not _NOT_GRADES.fullmatch(n) and n not in table.wordy])
    )
    grades = sorted(columns, key=lambda column: column.name not in _PREFERRED)
    if not grades:
        raise InputError(f"{table.file} has no grade for each question: its metrics are of the whole corpus.")
    questions = identify([table["doc_id"]])[0]
    named = table["filter"].factor if "filter" in table.names else None
    filters = rows_by_code(named.codes + 1 if named else occurrence(questions) + 1)
    first, cells = next(iter(filters.values())), dict[str, Values]()
    for code, rows in filters.items():
        rows = rows[np.argsort(questions[rows], kind="stable")]
        same = rows.take(np.searchsorted(questions[rows], questions[first]), mode="clip")
        suffix = f",{named.levels[code - 1] if named else code}" * (len(filters) > 1)
        own = first if not cells else np.where(questions[same] == questions[first], same, -1)
        cells |= {GRADE + column.name + suffix: take(column.cells, own) for column in grades}
    for name, text in (("model", model), ("dataset", benchmark)):
        cells[name] = named_codes(np.zeros(len(first), np.intp), [text])
    kept = [name for name in table.names if name not in {column.name for column in grades}]
    return table.only(kept).keeping(first).adding(cells)


def joined_benchmarks(inputs: Sequence[Input], options: Options) -> list[Input]:
    """Files of the same models on other benchmarks are parts of one table."""
    groups: list[tuple[object, set[str], list[Input]]] = []
    for source in inputs:
        model, dataset = model_column(source.table, options), dataset_column(source.table, options)
        models = frozenset(model.factor.levels) if model and dataset else object()
        benchmarks = set(dataset.factor.levels) if dataset else set()
        group = next((own for own in groups if own[0] == models and own[1].isdisjoint(benchmarks)), None)
        if group is None:
            groups.append(group := (models, set(), []))
        group[1].update(benchmarks)
        group[2].append(source)
    return [parts[0] if len(parts) == 1 else _joined(parts, options) for *_, parts in groups]


def _joined(parts: Sequence[Input], options: Options) -> Input:
    """Benchmarks call their grades differently, so each one's first grade stands in one column."""
    grades = [with_primary_first(grade_columns(part.table, options), options) for part in parts]
    primary = GRADE + " / ".join(dict.fromkeys(own[0].name.removeprefix(GRADE) for own in grades))
    shared = [c.name for c in grades[0][1:] if all(c.name in [other.name for other in own[1:]] for own in grades)]
    taken = {column.name for own in grades for column in own}
    others = [n for part in parts for n in part.table.names if n not in taken and not n.startswith(GRADE)]
    names = [primary, *(GRADE + name.removeprefix(GRADE) for name in shared), *dict.fromkeys(others)]
    tables = [
        padded(part.table, others)
        .adding(dict(zip(names, (c.cells for c in [own[0], *part.table.columns(shared)]), strict=False)))
        .only(names)
        for part, own in zip(parts, grades, strict=True)
    ]
    files = tuple(file for part in parts for file in part.files)
    return replace(parts[0], table=stacked(f"{tables[0].file} … {tables[-1].file}", tables), files=files, in_parts=True)
