"""Which of one model's rows are the same case."""

from dataclasses import replace

import numpy as np

from reportgen.predictions import Array, Factor, Rows
from reportgen.reading.encoding.places import Places
from reportgen.reading.roles.plan import TablePlan
from reportgen.reading.roles.producers import counts_within_folds
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import whole_numbers
from reportgen.reading.wording import quoted
from reportgen.results import Note
from reportgen.stats.codes import combine, densify, first_repeated, rows_by_code


def same_truth(first: Array, second: Array) -> Array:
    """Row by row. Values may have been saved with more or fewer digits."""
    same = np.isclose(first, second, rtol=1e-5, atol=1e-9) if first.dtype.kind == "f" else first == second
    return np.asarray(same if same.ndim == 1 else same.all(axis=1))


def truth_agrees(first: Array, second: Array) -> bool:
    return first is second or (first.shape == second.shape and bool(same_truth(first, second).all()))


def first_disagreement(cases: Array, truth: Array) -> int | None:
    """A row whose truth is not that of a later row of the same case. `cases` are small codes."""
    last = np.empty(int(cases.max()) + 1, np.int64)
    last[cases] = np.arange(len(cases))
    same = same_truth(truth, truth[last[cases]])
    return None if same.all() else int(same.argmin())


def with_cases(
    table: TablePlan, places: Places, rows: Rows, ids: Array | None, notes: list[Note]
) -> tuple[Rows, Array | None]:
    """The rows with the folds or repeats that their ids reveal, and the ids if they tell the rows apart."""
    design = table.design
    if ids is None or design.id is None or ids.min() < 0:
        return rows, None
    if (repeated := first_repeated(_within(ids, rows.datasets, rows.repeats))) is None:
        return rows, ids
    if rows.groups is not None and design.group is design.id:
        return rows, None
    if rows.folds is not None and first_repeated(_within(ids, rows.datasets, rows.repeats, rows.folds)) is None:
        cases = densify(_within(ids, rows.datasets))[0]
        if design.counts_rows or rows.repeats is not None or first_disagreement(cases, rows.truth) is not None:
            return rows, None
        notes.append(design.id.note("folds_as_repeats"))
        return replace(rows, folds=None, repeats=rows.folds), ids
    # Each part of a table may count its own rows.
    if rows.groups is not None or rows.counts is not None or (design.counts_rows and table.input.in_parts):
        return rows, None
    if rows.folds is None and (folds := _restarts(design.id, places, rows.truth)) is not None:
        notes.append(Note("folds_from_counter", {"column": design.id.name, "folds": len(folds.levels)}))
        return replace(rows, folds=folds), None
    if design.independent:
        return rows, None
    if not design.firm_id and not design.counts_rows:
        notes.append(design.id.note("id_repeats"))
        return rows, None
    return design.id.refuse(
        places.position(repeated),
        f"an id that has come before. If a case has several rows, give --group {quoted(design.id.name)}. If another "
        "column tells those rows apart, name it with --repeat or --model-column. If they are unrelated, give "
        "--group none.",
    )


def _within(ids: Array, *factors: Factor | None) -> Array:
    return combine(ids, *(factor.codes for factor in factors if factor is not None))


def _restarts(counter: Column, places: Places, truth: Array) -> Factor | None:
    """The runs of a counter that starts again."""
    numbers = whole_numbers(counter)
    if numbers is None:
        return None
    restarts = numbers == numbers[0]
    if numbers[0] > 1 or not (restarts[1:] | (np.diff(numbers) == 1)).all():
        return None
    runs = places.of(np.cumsum(restarts))
    folds = np.unique(runs, return_inverse=True)[1]
    first, *others = (truth[rows] for rows in rows_by_code(folds).values())
    # Runs with the same truth are stacked models or repeats, and a run of one row is an id said twice.
    doubtful = all(truth_agrees(first, other) for other in others) or min(map(len, [first, *others])) < 2
    if doubtful and not counts_within_folds(counter):
        return None
    return Factor(folds, tuple(str(number + 1) for number in range(len(others) + 1)))
