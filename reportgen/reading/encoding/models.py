"""One model's rows, with its predictions, and without the rows that cannot be judged."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Rows
from reportgen.reading.encoding.cohorts import Aside, Cohort
from reportgen.reading.encoding.places import Places, compacted, how_many, lacks
from reportgen.reading.roles.outputs import Output
from reportgen.reading.wording import quoted
from reportgen.results import Note, ScoreKind


@dataclass(frozen=True, eq=False)
class EncodedModel:
    name: str
    cohort: Cohort
    output: Output
    kept: Places
    """Which of the cohort's rows are in `rows`."""
    rows: Rows
    training: Rows | None
    validation: Rows | None
    without_prediction: int
    score_kind: ScoreKind | None = None

    def converted(self, convert: Callable[[Rows], Rows]) -> EncodedModel:
        training, validation = (rows and convert(rows) for rows in (self.training, self.validation))
        return replace(self, rows=convert(self.rows), training=training, validation=validation)


class Predicted(NamedTuple):
    """One output's arrays, for all the rows of its table."""

    output: Output
    labels: Array | None
    scores: Array | None

    def beside(self, rows: Rows, places: Places) -> Rows:
        labels, scores = (None if values is None else places.of(values) for values in (self.labels, self.scores))
        return replace(rows, predicted=labels, scores=scores)


def model_of(
    name: str, cohort: Cohort, predicted: Predicted, of_classes: bool, options: Options, notes: list[Note]
) -> EncodedModel:
    """Leaves out the rows that weigh nothing and, if allowed, those with no prediction."""
    predicted = _filled_in(predicted, cohort)
    rows, output = predicted.beside(cohort.rows, cohort.places), predicted.output
    rows = replace(rows, bounds=_bounds(output, cohort.places))
    usable, without_prediction = _weighing(rows), cohort.unsubmitted
    if rows.weights is not None and (weightless := how_many(rows.counts, rows.weights == 0)):
        notes.append(Note("zero_weights", {"rows": weightless}))
    bounds = [] if rows.bounds is None else zip((bound.column for bound in output.bounds), rows.bounds.T, strict=True)
    for column, values in ((output.pred, rows.predicted), (output.score, rows.scores), *bounds):
        if column is None or values is None or not (absent := lacks(values) & usable).any():
            continue
        if not options.drop_missing:
            cause = f"so the prediction is missing. To leave such rows out ({absent.sum():,}), give --drop-missing."
            if column is output.pred and of_classes:
                cause += " To count them as mistakes, give --missing-is-wrong."
            column.refuse(cohort.places.position(int(absent.argmax())), cause)
        without_prediction += how_many(rows.counts, absent)
        usable &= ~absent
    if not usable.any():
        raise InputError(f"{cohort.table.input.table.file}: no row of {quoted(name)} has a prediction and a weight.")
    kept = Places().where(usable)
    rows = rows if usable.all() else compacted(kept.rows(rows))
    training, validation = (aside and _complete(aside, predicted) for aside in (cohort.training, cohort.validation))
    return EncodedModel(name, cohort, output, kept, rows, training, validation, without_prediction)


def _bounds(output: Output, places: Places) -> Array | None:
    """In a long table, a model that gives no intervals leaves their columns empty."""
    columns = [places.of(bound.column.numbers) for bound in output.bounds]
    return np.column_stack(columns) if columns and not np.isnan(columns[0]).all() else None


def _filled_in(predicted: Predicted, cohort: Cohort) -> Predicted:
    """In a long table, a model that gives only labels, or only scores, leaves the other columns empty."""
    output, labels, scores = predicted
    if labels is None or scores is None or cohort.level is None:
        return predicted
    if lacks(cohort.places.of(scores)).all():
        return Predicted(replace(output, score=None), labels, None)
    if lacks(cohort.places.of(labels)).all():
        return Predicted(replace(output, pred=None), None, scores)
    return predicted


def _complete(aside: Aside, predicted: Predicted) -> Rows | None:
    rows = predicted.beside(aside.rows, aside.places)
    usable = _weighing(rows)
    for values in (rows.truth, rows.predicted, rows.scores, rows.groups):
        if values is not None:
            usable &= ~lacks(values)
    return rows[np.flatnonzero(usable)] if usable.any() else None


def _weighing(rows: Rows) -> Array:
    kept = np.ones(len(rows), bool)
    for values in (rows.weights, rows.counts):
        if values is not None:
            kept &= values > 0
    return kept
