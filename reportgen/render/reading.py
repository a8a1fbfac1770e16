"""How the input was read, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Words
from reportgen.predictions import Predictions
from reportgen.results import Evaluation, InputFile, Note
from reportgen.tasks import task_of

_MOST_ALIKE = 2
_DECISIVE_NOTES = (
    *("only_training_rows", "predictions_unused", "targets_pooled", "model_column_unused", "id_repeats"),
    *("count_unused", "counted", "joined_by_order", "folds_from_counter", "folds_as_repeats", "missing_is_wrong"),
    *("score_taken_as_positive", "classes_by_position", "classes_without_scores", "classes_differ_in_case"),
    *("rescaled", "blocks_left_out", "dates_ambiguous", "queries_unanswered", "tries_dropped"),
)
"""The reader's decisions that would change the verdict if they were wrong, in the order of page one."""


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


def _role(words: Words, role: str, columns: Sequence[str], most: int) -> str:
    if role == "costs":
        return words("roles.costs")
    return words("reading.role", role=words(f"roles.{role}"), columns=words.join(columns, most))


def roles(words: Words, file: InputFile) -> str:
    return words("words.semicolon").join(
        _role(words, role, columns, 4) for role, columns in file.roles.items() if columns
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
    if task_of(source).positive_class:
        why = words(f"positive_reasons.{source.positive_reason}")
        lines = [words("reading.binary", negative=source.classes[0], positive=source.classes[1], why=why)]
    else:
        lines = [words(f"reading.{source.task}", count=len(classes), classes=words.join(classes, 12))]
    if grade := next((own for own in source.measures if own.id == "mean_grade"), None):
        lines += [words(f"reading.grade_{grade.direction}", grade=grade.column)] if grade.column else []
    if source.design != "single":
        lines.append(words("reading.design", design=words(f"designs.{source.design}.name")))
    if source.paired_by:
        lines.append(words(f"reading.paired_by_{source.paired_by}"))
    return lines + [_note_line(words, note) for note in source.notes if note.code not in _DECISIVE_NOTES]


def decisive_lines(words: Words, source: Predictions | Evaluation) -> list[str]:
    """Where several files or models have the same note, the first speaks for them."""
    lines = []
    for code in _DECISIVE_NOTES:
        same = [_note_line(words, note) for note in source.notes if note.code == code]
        if len(same) > _MOST_ALIKE:
            same = [same[0] + words("words.gap") + words("reading.likewise", count=len(same) - 1)]
        lines += same
    return lines


def _note_line(words: Words, note: Note) -> str:
    values = {key: value if isinstance(value, str) else digits.plain(value) for key, value in note.values.items()}
    return words(f"notes.{note.code}", **values)


def column_lines(words: Words, inputs: Sequence[InputFile]) -> list[str]:
    """Every column, with its role or the reason why it has none. Files with the same columns are listed once."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for file in inputs:
        parts = [_role(words, role, columns, len(columns)) for role, columns in file.roles.items() if columns]
        for reason in dict.fromkeys(file.unused.values()):
            columns = [name for name, own in file.unused.items() if own == reason]
            parts.append(words(f"unused.{reason}", columns=words.join(columns, len(columns))))
        alike.setdefault(tuple(parts), []).append(file.name)
    return [line for parts, files in alike.items() for line in (words.join(files, 4), *(f"  {part}" for part in parts))]


def model_lines(words: Words, source: Predictions | Evaluation) -> list[str]:
    task, lines = task_of(source), []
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


def dry_run_lines(words: Words, source: Predictions | Evaluation) -> list[str]:
    facts = [*task_lines(words, source), *decisive_lines(words, source), *model_lines(words, source)]
    return column_lines(words, source.inputs) + facts
