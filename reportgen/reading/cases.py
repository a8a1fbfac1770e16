"""Which of one model's rows are the same case, and what that says of the study's design."""

from dataclasses import replace
from typing import get_args

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor, Rows
from reportgen.reading.arrays import combine, densify, first_repeated, positions_by_code
from reportgen.reading.column import Column
from reportgen.reading.drafts import Draft
from reportgen.reading.ids import whole_numbers
from reportgen.reading.vocabulary import squash
from reportgen.reading.wording import quoted
from reportgen.results import Design, Note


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


def usable_ids(draft: Draft, ids: Array | None, notes: list[Note]) -> Array | None:
    """The model's ids, if they tell its rows apart. Ids that come again may reveal folds or repeats."""
    study, rows = draft.layout.study, draft.rows
    if ids is None or study.id is None or ids.min() < 0:
        return None
    if (repeated := first_repeated(_within(ids, rows.datasets, rows.repeats))) is None:
        return ids
    if rows.folds is not None and first_repeated(_within(ids, rows.datasets, rows.repeats, rows.folds)) is None:
        cases = densify(_within(ids, rows.datasets))[0]
        if study.counts_rows or rows.repeats is not None or first_disagreement(cases, rows.truth) is not None:
            return None
        notes.append(study.id.note("folds_as_repeats"))
        draft.rows = replace(rows, folds=None, repeats=rows.folds)
        return ids
    if rows.groups is not None or rows.counts is not None:
        return None
    if rows.folds is None and (folds := _restarts(draft, study.id)) is not None:
        draft.rows = replace(rows, folds=folds)
        notes.append(Note("folds_from_counter", {"column": study.id.name, "folds": len(folds.levels)}))
        return None
    if not study.firm_id and not study.counts_rows:
        notes.append(study.id.note("id_repeats"))
        return None
    return study.id.refuse(
        draft.position(repeated),
        f"an id that has come before. If a case has several rows, give --group {quoted(study.id.name)}; otherwise name "
        "the column that tells them apart with --repeat, --model-column or --id.",
    )


def _within(ids: Array, *factors: Factor | None) -> Array:
    return combine(ids, *(factor.codes for factor in factors if factor is not None))


def _restarts(draft: Draft, counter: Column) -> Factor | None:
    """The runs of a counter that starts again."""
    numbers = whole_numbers(counter)
    if numbers is None:
        return None
    restarts = numbers == numbers[0]
    if numbers[0] > 1 or not (restarts[1:] | (np.diff(numbers) == 1)).all():
        return None
    runs = draft.own(np.cumsum(restarts))
    folds = np.unique(runs, return_inverse=True)[1]
    first, *others = (draft.rows.truth[rows] for rows in positions_by_code(folds))
    # Runs with the same truth are stacked models or repeats, and a run of one row is an id said twice.
    doubtful = all(truth_agrees(first, other) for other in others) or min(map(len, [first, *others])) < 2
    # Weka's `inst#` is only ever a counter within the fold.
    if doubtful and squash(counter.name) != "inst":
        return None
    return Factor(folds, tuple(str(number + 1) for number in range(len(others) + 1)))


def cases_by_position(rows: Rows) -> Array | None:
    """Without ids: a row's place in its repeat, if every repeat has the same truth row for row."""
    if rows.repeats is None:
        return np.arange(len(rows))
    cases, offset = np.empty(len(rows), np.int64), 0
    for part in positions_by_code(rows.datasets.codes) if rows.datasets else [np.arange(len(rows))]:
        repeats = [part[at] for at in positions_by_code(rows.repeats.codes[part])]
        if not all(truth_agrees(rows.truth[repeats[0]], rows.truth[at]) for at in repeats):
            return None
        for at in repeats:
            cases[at] = offset + np.arange(len(at))
        offset += len(repeats[0])
    return cases


def find_design(drafts: list[Draft]) -> Design:
    designs = {_design(draft): draft for draft in drafts}
    resampled = [design for design in designs if design not in ("single", "holdout")]
    if len(resampled) > 1 and {"bootstrap", "leave_one_out"} & set(resampled):
        first, second = (designs[design] for design in resampled[:2])
        raise InputError(
            f"{quoted(first.name)} and {quoted(second.name)} were resampled in different ways "
            f"({' and '.join(resampled[:2]).replace('_', ' ')}). Report on each alone."
        )
    return max(designs, key=get_args(Design).index)


def design_of(folds: bool, repeats: bool) -> Design:
    if repeats:
        return "repeated_k_fold" if folds else "repeated_holdout"
    return "k_fold" if folds else "single"


def _design(draft: Draft) -> Design:
    rows = draft.rows
    design = design_of(rows.folds is not None, rows.repeats is not None)
    if draft.bootstrap and rows.repeats is not None:
        return "bootstrap"
    if design == "k_fold" and rows.folds and len(rows.folds.levels) == len(rows) and rows.counts is None:
        return "leave_one_out"
    return "holdout" if design == "single" and "split" in draft.layout.study.factors else design
