"""How the input was read, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Words
from reportgen.predictions import Predictions
from reportgen.results import Evaluation, InputFile
from reportgen.tasks import TASKS


@dataclass(frozen=True)
class ModelRows:
    name: str
    n: float
    score_kind: str | None = None
    rows_without_truth: int = 0
    rows_without_prediction: int = 0


def model_rows(source: Predictions | Evaluation) -> list[ModelRows]:
    if isinstance(source, Evaluation):
        return [
            ModelRows(m.name, m.n, m.score_kind, m.rows_without_truth, m.rows_without_prediction) for m in source.models
        ]
    if source.table:
        return [ModelRows(name, len(source.table.scores)) for name in source.table.models]
    return [
        ModelRows(
            m.name,
            len(m.rows) if m.rows.counts is None else m.rows.counts.sum(),
            m.score_kind,
            m.rows_without_truth,
            m.rows_without_prediction,
        )
        for m in source.models
    ]


def roles(words: Words, file: InputFile) -> str:
    return words("words.semicolon").join(
        words("roles.costs")
        if role == "costs"
        else words("reading.role", role=words(f"roles.{role}"), columns=words.join(columns, 4))
        for role, columns in file.roles.items()
        if columns
    )


def file_lines(words: Words, inputs: Sequence[InputFile]) -> list[str]:
    """Files with the same columns share a line."""
    alike: dict[str, list[InputFile]] = {}
    for file in inputs:
        alike.setdefault(roles(words, file), []).append(file)
    return [
        words("reading.files", files=words.join((file.name for file in files), 4), roles=columns)
        for columns, files in alike.items()
    ]


def task_lines(words: Words, source: Predictions | Evaluation) -> list[str]:
    classes = [words("words.quoted", text=label) for label in source.classes]
    if TASKS[source.task].positive_class:
        why = words(f"positive_reasons.{source.positive_reason}")
        lines = [words("reading.binary", negative=source.classes[0], positive=source.classes[1], why=why)]
    else:
        lines = [words(f"reading.{source.task}", count=len(classes), classes=words.join(classes, 12))]
    if source.design != "single":
        lines.append(words("reading.design", design=words(f"designs.{source.design}.name")))
    if source.paired_by:
        lines.append(words(f"reading.paired_by_{source.paired_by}"))
    for note in source.notes:
        values = {key: value if isinstance(value, str) else digits.plain(value) for key, value in note.values.items()}
        lines.append(words(f"notes.{note.code}", **values))
    return lines


def model_lines(words: Words, source: Predictions | Evaluation) -> list[str]:
    task, lines = TASKS[source.task], []
    of_rows = "labels" if task.labels else "values"
    kind = of_rows if task.has_rows else "scores"
    for model in model_rows(source):
        facts = [words(f"reading.kinds.{model.score_kind or kind}", count=model.n)]
        facts += [words("reading.no_truth", count=model.rows_without_truth)] if model.rows_without_truth else []
        facts += [words("reading.no_prediction", count=count)] if (count := model.rows_without_prediction) else []
        lines.append(words("reading.model", model=strong(model.name), facts=words("words.semicolon").join(facts)))
    return lines


def reading_lines(words: Words, source: Predictions | Evaluation) -> list[str]:
    return [*file_lines(words, source.inputs), *task_lines(words, source), *model_lines(words, source)]
