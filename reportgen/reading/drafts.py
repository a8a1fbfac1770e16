"""From a table's columns to each model's rows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Factor, Rows
from reportgen.reading import limits
from reportgen.reading.arrays import densify, positions_by_code
from reportgen.reading.column import Column
from reportgen.reading.layout import Layout
from reportgen.reading.outputs import Output
from reportgen.reading.vocabulary import SPLITS
from reportgen.reading.wording import quoted
from reportgen.results import Note

_TRAIN, _VALIDATION, _TEST = range(len(SPLITS))


@dataclass(eq=False)
class Draft:
    """One model on its way to `ModelPredictions`. Its rows may still lack predictions, or weigh nothing."""

    name: str
    layout: Layout
    output: Output
    rows: Rows
    at: Array | None
    """Where in the table the rows are. None: they are all of it."""
    training: Rows | None = None
    without_truth: int = 0
    without_prediction: int = 0
    bootstrap: bool = False
    test_set: int = 0

    def position(self, row: int) -> int:
        return row if self.at is None else int(self.at[row])

    def own(self, values: Array) -> Array:
        """This model's part of one of the table's columns."""
        return values if self.at is None else values[self.at]

    def change(self, changed: Callable[[Rows], Rows]) -> None:
        self.rows, self.training = changed(self.rows), self.training and changed(self.training)

    def keep(self, rows: Array) -> None:
        self.rows, self.at = self.rows[rows], rows if self.at is None else self.at[rows]


def lacks(values: Array) -> Array:
    """Which rows hold NaN or, among class codes, -1."""
    if values.dtype.kind == "i":
        return np.asarray(values < 0)
    return np.asarray(np.isnan(values if values.ndim == 1 else values.sum(axis=1)))


def study_rows(layout: Layout, truth: Array, groups: Array | None, options: Options) -> Rows:
    """What all of a table's models share."""
    study = layout.study
    return Rows(
        truth,
        weights=None if study.weights is None else study.weights.numbers,
        counts=None if study.counts is None else study.counts.numbers,
        groups=groups,
        positions=np.arange(len(truth)) if options.examples else None,
        folds=study.factors.get("fold"),
        repeats=study.factors.get("repeat"),
        datasets=study.factors.get("dataset"),
        by={name: _slicing(column) for name, column in study.by.items()},
    )


def _slicing(column: Column) -> Factor | Array:
    if isinstance(column.cells, np.ndarray) and column.cells.dtype == bool:
        return column.categories
    # Codes with leading zeros, as postal codes, are names.
    padded = not isinstance(column.cells, np.ndarray) and column.numeric and column.matches(r"0\d+").any()
    if column.numeric and not padded and column.all_numbers:
        return np.where(np.isinf(column.loose_numbers), np.nan, column.loose_numbers)
    if column.distinct > limits.SLICE_LEVELS:
        raise InputError(
            f"{column.title} has {column.distinct:,} levels; the limit for --by is {limits.SLICE_LEVELS:,}."
        )
    return column.categories


def split_models(layout: Layout, output: Output, rows: Rows, options: Options, notes: list[Note]) -> Iterator[Draft]:
    """One draft for each value of the model column, or just one."""
    models = layout.study.factors.get("model")
    several = len(layout.outputs) > 1 or bool(layout.input.models)
    if models is None:
        yield _draft(output.name if several else layout.input.name, layout, output, rows, None, options, notes)
        return
    if (models.codes < 0).any():
        layout.study.columns["model"].refuse(int(models.codes.argmin()), "where a model's name belongs.")
    for at in positions_by_code(models.codes):
        level = models.levels[models.codes[at[0]]]
        # tidymodels calls its only candidate Preprocessor1_Model1.
        level = layout.input.name if len(at) == len(rows) and re.match(r"(?i)pre\w*\d_mod", level) else level
        yield _draft(f"{level} {output.name}" if several else level, layout, output, rows[at], at, options, notes)


def _draft(
    name: str, layout: Layout, output: Output, rows: Rows, at: Array | None, options: Options, notes: list[Note]
) -> Draft:
    draft = Draft(name, layout, output, rows, at)
    _count_unsubmitted(draft, options)
    _set_training_aside(draft, notes)
    if (unknown := lacks(draft.rows.truth)).any():
        draft.without_truth = _how_many(draft.rows, unknown)
        draft.keep(np.flatnonzero(~unknown))
    if not len(draft.rows):
        raise InputError(f"{layout.truth.title} has no values for the rows of {quoted(name)}. Check --truth.")
    _check_study(draft)
    draft.rows = _compacted(draft.rows)
    return draft


def _how_many(rows: Rows, which: Array) -> int:
    return int(which.sum() if rows.counts is None else np.nansum(rows.counts[which]))


def _compacted(rows: Rows) -> Rows:
    return replace(rows, folds=compact(rows.folds), repeats=compact(rows.repeats), datasets=compact(rows.datasets))


def compact(factor: Factor | None) -> Factor | None:
    """Without the levels that no row has. A single level is no factor."""
    if factor is None:
        return None
    codes, used = densify(factor.codes)
    return Factor(codes, tuple(factor.levels[code] for code in used)) if len(used) > 1 else None


def _count_unsubmitted(draft: Draft, options: Options) -> None:
    joined = draft.layout.joined
    if joined is None or joined.matches is None or joined.truth_id is None:
        return
    matches = draft.own(joined.matches)
    unmet = ~joined.whole_truth.matches("|NA|NaN")
    unmet[matches[matches >= 0]] = False
    draft.without_prediction = int(unmet.sum())
    if draft.without_prediction and not options.drop_missing:
        raise InputError(
            f"{draft.layout.input.table.file} has no prediction for {draft.without_prediction:,} of the ids in column "
            f"{quoted(joined.truth_id.name)} of {joined.truth_id.file}, such as "
            f"{quoted(joined.truth_id.text(int(unmet.argmax())))}. To leave them out, give --drop-missing."
        )


def _set_training_aside(draft: Draft, notes: list[Note]) -> None:
    study, repeats = draft.layout.study, draft.rows.repeats
    if repeats is None and "split" not in study.factors:
        return
    fitted, judged = np.zeros(len(draft.rows), bool), np.ones(len(draft.rows), bool)
    if "split" in study.factors:
        splits = draft.own(study.factors["split"].codes)
        if (unsaid := (splits < 0) & ~lacks(draft.rows.truth)).any():
            study.columns["split"].refuse(draft.position(int(unsaid.argmax())), "where train or test belongs.")
        # Test rows that have no truth, as in a competition, leave the verdict to the validation rows.
        best = splits[~lacks(draft.rows.truth)].max(initial=_TRAIN)
        judged, fitted = splits == best, (splits == _TRAIN) & (best != _TRAIN)
        if best == _TRAIN:
            notes.append(Note("only_training_rows", {"model": draft.name}))
        elif best == _TEST and (left := int((splits == _VALIDATION).sum())):
            notes.append(Note("validation_rows_unused", {"model": draft.name, "rows": left}))
    if repeats is not None:
        apparent = np.array([level.casefold() == "apparent" for level in (*repeats.levels, "")])[repeats.codes]
        draft.bootstrap = (
            bool(apparent.any()) or "boot" in (study.columns["repeat"].name + "".join(repeats.levels[:1])).casefold()
        )
        if not apparent.all():
            fitted, judged = apparent if apparent.any() else fitted, judged & ~apparent
    if fitted.any():
        draft.training = replace(draft.rows[np.flatnonzero(fitted)], folds=None, repeats=None)
    if not judged.all():
        draft.keep(np.flatnonzero(judged))


def _check_study(draft: Draft) -> None:
    study, rows = draft.layout.study, draft.rows

    def refuse_any(column: Column | None, faulty: Array, cause: str) -> None:
        if column is not None and faulty.any():
            column.refuse(draft.position(int(faulty.argmax())), cause)

    for role, factor in (("fold", rows.folds), ("repeat", rows.repeats), ("dataset", rows.datasets)):
        if factor is not None:
            refuse_any(study.columns[role], factor.codes < 0, f"where the row's {role} belongs.")
    if rows.groups is not None:
        refuse_any(study.group, rows.groups < 0, "where --group needs the row's group.")
    if rows.weights is not None:
        refuse_any(study.weights, ~(rows.weights >= 0), "where --weight needs a number from 0 up.")
    if rows.counts is not None:
        whole = (rows.counts >= 0) & (np.floor(rows.counts) == rows.counts) & (rows.counts < 2**53)
        refuse_any(study.counts, ~whole, "where --count needs a whole number from 0 up. For weights, give --weight.")


def drop_unusable(draft: Draft, options: Options, notes: list[Note]) -> None:
    """Leave out the rows that weigh nothing and, if allowed, those with no prediction."""
    _forget_unfilled(draft)
    rows, output = draft.rows, draft.output
    kept = _weighing(rows)
    if rows.weights is not None and (weightless := _how_many(rows, rows.weights == 0)):
        notes.append(Note("zero_weights", {"rows": weightless}))
    for column, values in ((output.pred, rows.predicted), (output.score, rows.scores)):
        if column is None or values is None or not (absent := lacks(values) & kept).any():
            continue
        if not options.drop_missing:
            cause = f"so the prediction is missing. To leave such rows out ({absent.sum():,}), give --drop-missing."
            column.refuse(draft.position(int(absent.argmax())), cause)
        draft.without_prediction += _how_many(rows, absent)
        kept &= ~absent
    if not kept.any():
        raise InputError(
            f"{draft.layout.input.table.file}: no row of {quoted(draft.name)} has a prediction and a weight."
        )
    if not kept.all():
        draft.keep(np.flatnonzero(kept))
        draft.rows = _compacted(draft.rows)
    if (training := draft.training) is not None:
        usable = _weighing(training)
        for values in (training.truth, training.predicted, training.scores, training.groups):
            usable &= True if values is None else ~lacks(values)
        draft.training = training[np.flatnonzero(usable)] if usable.any() else None


def _forget_unfilled(draft: Draft) -> None:
    """In a long table, a model that gives only labels, or only scores, leaves the other columns empty."""
    rows = draft.rows
    if rows.predicted is None or rows.scores is None or "model" not in draft.layout.study.factors:
        return
    for field, role, values in (("scores", "score", rows.scores), ("predicted", "pred", rows.predicted)):
        if lacks(values).all():
            unfilled: dict[str, Any] = {field: None}
            draft.rows = replace(rows, **unfilled)
            draft.training = draft.training and replace(draft.training, **unfilled)
            draft.output = replace(draft.output, score=None) if role == "score" else replace(draft.output, pred=None)
            return


def _weighing(rows: Rows) -> Array:
    kept = np.ones(len(rows), bool)
    for values in (rows.weights, rows.counts):
        if values is not None:
            kept &= values > 0
    return kept
