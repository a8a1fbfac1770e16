"""Truth and predictions as the arrays that each task calls for."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, TaskName
from reportgen.predictions import Array, Rows
from reportgen.reading.encoding.matrices import by_label, class_probabilities
from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.encoding.scores import (
    as_probabilities,
    choose_positive,
    find_meaning,
    orient,
    score_kind,
    with_confidence,
)
from reportgen.reading.roles.classes import Classes
from reportgen.reading.table.column import Column
from reportgen.results import Note, PositiveReason, ScoreKind

_NO_ANSWER = "(no answer)"


class Encoded(NamedTuple):
    models: list[EncodedModel]
    classes: tuple[str, ...]
    positive_reason: PositiveReason | None = None
    no_answer: bool = False


@dataclass(frozen=True)
class Quantities:
    classes: Classes
    options: Options
    earlier_positive: str | None
    notes: list[Note]

    def labels(self, column: Column) -> Array:
        """Truth or predictions, with NaN or -1 for missing."""
        return column.numbers

    def scores(self, column: Column, truth: Column, pred: Column | None) -> Array:
        return column.numbers

    def wrong_labels(self, truth: Array) -> Array:
        """For rows whose missing prediction counts as a mistake."""
        raise InputError(
            "--missing-is-wrong is for labels: a missing number has no error to count. Give --drop-missing."
        )

    def settled(self, models: list[EncodedModel]) -> Encoded:
        """Once the missing values are gone, the scores show what they mean."""
        return Encoded(models, self.classes.names)


class ManyClasses(Quantities):
    def labels(self, column: Column) -> Array:
        return self.classes.encode(column)

    def scores(self, column: Column, truth: Column, pred: Column | None) -> Array:
        if not column.bracketed:
            return column.numbers
        return class_probabilities(column, truth, pred, self.classes, self.options, self.notes)

    def wrong_labels(self, truth: Array) -> Array:
        return np.full(len(truth), len(self.classes.names))

    def settled(self, models: list[EncodedModel]) -> Encoded:
        models = [
            with_confidence(as_probabilities(m, self.options, self.notes), self.classes, self.notes) for m in models
        ]
        names, parts = self.classes.names, [rows for m in models for rows in (m.rows, m.training) if rows]
        if not any(rows.predicted is not None and rows.predicted.max() == len(names) for rows in parts):
            return Encoded(models, names)

        def widened(rows: Rows) -> Rows:
            return rows if rows.scores is None else replace(rows, scores=np.pad(rows.scores, ((0, 0), (0, 1))))

        return Encoded([model.converted(widened) for model in models], (*names, _NO_ANSWER), no_answer=True)


class TwoClasses(ManyClasses):
    def wrong_labels(self, truth: Array) -> Array:
        return 1 - truth

    def settled(self, models: list[EncodedModel]) -> Encoded:
        classes, options, notes = self.classes, self.options, self.notes
        models = [as_probabilities(model, options, notes) for model in models]
        meanings = [find_meaning(model, classes, options, notes) for model in models]
        positive, reason = choose_positive(models, meanings, classes, options, self.earlier_positive)
        models = [orient(*pair, classes, positive, notes) for pair in zip(models, meanings, strict=True)]
        return Encoded(models, (classes.names[1 - positive], classes.names[positive]), reason)


class LabelSets(Quantities):
    def labels(self, column: Column) -> Array:
        return by_label(column, self.classes.names)

    def scores(self, column: Column, truth: Column, pred: Column | None) -> Array:
        return self.labels(column)

    def wrong_labels(self, truth: Array) -> Array:
        return 1 - truth

    def settled(self, models: list[EncodedModel]) -> Encoded:
        def flags(rows: Rows) -> Rows:
            return replace(rows, truth=rows.truth > 0, predicted=None if rows.predicted is None else rows.predicted > 0)

        def kind(model: EncodedModel) -> ScoreKind | None:
            scores, column = model.rows.scores, model.output.score
            return None if scores is None or column is None else score_kind(scores, column, self.options)

        return Encoded([replace(m.converted(flags), score_kind=kind(m)) for m in models], self.classes.names)


class ItemValues(Quantities):
    def settled(self, models: list[EncodedModel]) -> Encoded:
        def with_values(rows: Rows, measured: Rows | None) -> Rows:
            assert measured is not None and rows.positions is not None
            own = measured if len(rows) == len(measured) else measured[rows.positions]
            return replace(rows, values=own.values, by_chance=own.by_chance, by_cutoff=own.by_cutoff, by_run=own.by_run)

        return Encoded([m.converted(partial(with_values, measured=m.output.measured)) for m in models], ())


ENCODINGS: dict[TaskName, type[Quantities]] = {
    "binary": TwoClasses,
    "multiclass": ManyClasses,
    "multilabel": LabelSets,
    "regression": Quantities,
    "graded": ItemValues,
    "retrieval": ItemValues,
}
