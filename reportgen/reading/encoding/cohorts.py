"""The rows that a table's models are judged on, with all that is known of them but the predictions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Rows
from reportgen.reading.encoding.cases import with_cases
from reportgen.reading.encoding.places import Places, compacted, how_many, lacks
from reportgen.reading.encoding.slicing import slicing
from reportgen.reading.roles.design import DesignColumns
from reportgen.reading.roles.plan import TablePlan
from reportgen.reading.roles.producers import apparent_rows, is_default_model_name
from reportgen.reading.table.column import Column
from reportgen.reading.vocabulary import SPLITS
from reportgen.reading.wording import quoted
from reportgen.results import Note
from reportgen.stats.codes import rows_by_code

_TRAIN, _VALIDATION, _TEST = range(len(SPLITS))


class Aside(NamedTuple):
    """Rows that a model is not judged on."""

    places: Places
    rows: Rows


@dataclass(frozen=True, eq=False)
class Cohort:
    """All of a table's test rows, or those with one value in its model column."""

    table: TablePlan
    level: str | None
    """That value."""
    places: Places
    rows: Rows
    training: Aside | None
    validation: Aside | None
    ids: Array | None
    """Codes that agree across files, if the ids tell these rows apart."""
    without_truth: int
    unsubmitted: int
    """Rows of the truth file that have no row here."""
    bootstrap: bool
    only_training_rows: bool


def find_cohorts(
    table: TablePlan, truth: Array, groups: Array | None, ids: Array | None, options: Options, notes: list[Note]
) -> Iterator[Cohort]:
    design, timing, measured = table.design, table.design.timing, table.outputs[0].measured
    rows = Rows(
        truth,
        weights=None if design.weights is None else design.weights.numbers,
        counts=None if design.counts is None else design.counts.numbers,
        groups=groups,
        positions=np.arange(len(truth)) if options.examples or options.find_slices or measured else None,
        folds=design.factors.get("fold"),
        repeats=design.factors.get("repeat"),
        datasets=design.factors.get("dataset"),
        times=timing.time.seconds if timing else None,
        series=timing.series.categories if timing and timing.series else None,
        cutoffs=timing.cutoff.seconds if timing and timing.cutoff else None,
        by={name: slicing(column, options.period) for name, column in design.by.items()},
    )
    for level, places in _by_model(table):
        yield _cohort(table, level, places, rows, ids, options, notes)


def _by_model(table: TablePlan) -> Iterator[tuple[str | None, Places]]:
    models = table.design.factors.get("model")
    if models is None:
        yield None, Places()
        return
    if (models.codes < 0).any():
        table.design.columns["model"].refuse(int(models.codes.argmin()), "where a model's name belongs.")
    members = rows_by_code(models.codes)
    for code, at in members.items():
        level = models.levels[code]
        yield table.input.name if len(members) == 1 and is_default_model_name(level) else level, Places(at)


def _cohort(
    table: TablePlan,
    level: str | None,
    own: Places,
    all_rows: Rows,
    ids: Array | None,
    options: Options,
    notes: list[Note],
) -> Cohort:
    unsubmitted, unknown = _count_unsubmitted(table, own, options), lacks(own.of(all_rows.truth))
    split = _split(table, own, unknown)
    places = own.where(split.judged & ~unknown)
    rows = places.rows(all_rows)
    if not len(rows):
        name = quoted(level or table.input.name)
        raise InputError(f"{table.truth.title} has no values for the rows of {name}. Check the step that wrote it.")
    _check_design(table.design, places, rows)
    rows, usable = with_cases(table, places, compacted(rows), None if ids is None else places.of(ids), notes)
    counts = None if all_rows.counts is None else own.of(all_rows.counts)
    return Cohort(
        table=table,
        level=level,
        places=places,
        rows=rows,
        training=_aside(own, split.fitted, all_rows),
        validation=_aside(own, split.validation, all_rows),
        ids=usable,
        without_truth=how_many(counts, split.judged & unknown),
        unsubmitted=unsubmitted,
        bootstrap=split.bootstrap,
        only_training_rows=split.only_training,
    )


def _aside(own: Places, chosen: Array, all_rows: Rows) -> Aside | None:
    if not chosen.any():
        return None
    places = own.where(chosen)
    return Aside(places, replace(places.rows(all_rows), folds=None, repeats=None))


def _count_unsubmitted(table: TablePlan, own: Places, options: Options) -> int:
    joined = table.joined
    if joined is None or joined.matches is None or joined.truth_id is None:
        return 0
    matches = own.of(joined.matches)
    unmet = ~joined.whole_truth.matches("|".join(["", "NA", "NaN", "-100", *map(re.escape, options.ignore_label)]))
    unmet[matches[matches >= 0]] = False
    if unmet.any() and not options.drop_missing:
        raise InputError(
            f"{table.input.table.file} has no prediction for {unmet.sum():,} of the ids in column "
            f"{quoted(joined.truth_id.name)} of {joined.truth_id.file}, such as "
            f"{quoted(joined.truth_id.text(int(unmet.argmax())))}. To leave them out, give --drop-missing."
        )
    return int(unmet.sum())


class _Split(NamedTuple):
    judged: Array
    fitted: Array
    validation: Array
    only_training: bool
    bootstrap: bool


def _split(table: TablePlan, own: Places, unknown: Array) -> _Split:
    """Which rows the model is judged on, and which it was fitted to."""
    design, best, bootstrap = table.design, _TEST, False
    judged, fitted = np.ones(len(unknown), bool), np.zeros(len(unknown), bool)
    validation = fitted
    if "split" in design.factors:
        splits = own.of(design.factors["split"].codes)
        if (unsaid := (splits < 0) & ~unknown).any():
            design.columns["split"].refuse(own.position(int(unsaid.argmax())), "where train or test belongs.")
        # Test rows that have no truth, as in a competition, leave the verdict to the validation rows.
        best = splits[~unknown].max(initial=_TRAIN)
        judged, fitted = splits == best, (splits == _TRAIN) & (best != _TRAIN)
        validation = (splits == _VALIDATION) & (best == _TEST)
    if repeats := design.factors.get("repeat"):
        apparent = own.of(apparent_rows(repeats))
        named = design.columns["repeat"].name + "".join(repeats.levels[:1])
        bootstrap = bool(apparent.any()) or "boot" in named.casefold()
        if apparent.any() and not apparent.all():
            judged, fitted = judged & ~apparent, apparent
    return _Split(judged, fitted, validation, best == _TRAIN, bootstrap)


def _check_design(design: DesignColumns, places: Places, rows: Rows) -> None:
    def refuse_any(column: Column | None, faulty: Array, cause: str) -> None:
        if column is not None and faulty.any():
            column.refuse(places.position(int(faulty.argmax())), cause)

    for role, factor in (("fold", rows.folds), ("repeat", rows.repeats), ("dataset", rows.datasets)):
        if factor is not None:
            refuse_any(design.columns[role], factor.codes < 0, f"where the row's {role} belongs.")
    if rows.groups is not None:
        refuse_any(design.group, rows.groups < 0, "where the row's group belongs.")
    if rows.weights is not None:
        refuse_any(design.weights, ~(rows.weights >= 0), "where --weight needs a number from 0 up.")
    if rows.counts is not None:
        whole = (rows.counts >= 0) & (np.floor(rows.counts) == rows.counts) & (rows.counts < 2**53)
        refuse_any(design.counts, ~whole, "where --count needs a whole number from 0 up. For weights, give --weight.")
