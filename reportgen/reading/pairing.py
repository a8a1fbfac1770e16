"""Which models were tested on the same cases, and their rows in one order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor
from reportgen.reading.arrays import combine, densify
from reportgen.reading.cases import cases_by_position, first_disagreement, truth_agrees, usable_ids
from reportgen.reading.drafts import Draft
from reportgen.reading.ids import identify
from reportgen.reading.wording import quoted
from reportgen.results import Note


def link(drafts: Sequence[Draft], notes: list[Note]) -> Literal["id", "order"] | None:
    """Give each draft its `test_set` and `cases`. Says how models were paired, if any were."""
    columns = {draft: draft.layout.study.id for draft in drafts if draft.layout.study.id is not None}
    codes = dict(zip(columns, identify(list(columns.values())), strict=True))
    found = {draft: usable_ids(draft, draft.own(codes[draft]) if draft in codes else None, notes) for draft in drafts}
    if len(drafts) == 1 and drafts[0].rows.repeats is None:
        return None
    for number, draft in enumerate(drafts):
        draft.test_set = number
    identified = _link_by_id({draft: ids for draft, ids in found.items() if ids is not None})
    sizes = Counter(draft.test_set for draft in identified)
    by_id = len(sizes) < len(identified)
    # A row counter that has met no other is only the order.
    identified = [d for d in identified if sizes[d.test_set] > 1 or d.rows.repeats or not d.layout.study.counts_rows]
    by_order = _link_by_order([draft for draft in drafts if draft not in identified], identified)
    numbers = list(dict.fromkeys(draft.test_set for draft in drafts))
    for draft in drafts:
        draft.test_set = numbers.index(draft.test_set)
    return "order" if by_order else "id" if by_id else None


def _shared_codes(drafts: Sequence[Draft], factors: Sequence[Factor | None]) -> Array:
    """The codes of all the drafts' rows, end to end, equal where the levels are."""
    codes: dict[str, int] = {}
    parts = [
        np.zeros(len(draft.rows), np.int64)
        if factor is None
        else np.array([codes.setdefault(level, len(codes)) for level in factor.levels])[factor.codes]
        for draft, factor in zip(drafts, factors, strict=True)
    ]
    return np.concatenate(parts)


def _link_by_id(ids: dict[Draft, Array]) -> list[Draft]:
    drafts = list(ids)
    if not drafts:
        return []
    keys = np.concatenate(list(ids.values()))
    if any("dataset" in draft.layout.study.factors for draft in drafts):
        datasets = [draft.layout.study.factors.get("dataset") for draft in drafts]
        own = [f and Factor(draft.own(f.codes), f.levels) for draft, f in zip(drafts, datasets, strict=True)]
        keys = combine(keys, _shared_codes(drafts, own))
    cases, used = densify(keys)
    ends = np.cumsum([len(draft.rows) for draft in drafts])
    if (row := first_disagreement(cases, np.concatenate([draft.rows.truth for draft in drafts]))) is not None:
        if counting := {draft for draft in drafts if draft.layout.study.counts_rows}:
            # It only counted the rows of each file.
            return _link_by_id({draft: codes for draft, codes in ids.items() if draft not in counting})
        _refuse_disagreement(drafts, ends, row, int(np.flatnonzero(cases == cases[row])[-1]))
    owners = np.full(len(used), -1, np.int16)
    for at, (draft, own_cases) in enumerate(zip(drafts, np.split(cases, ends[:-1]), strict=True)):
        draft.rows = replace(draft.rows, cases=own_cases)
        met = {drafts[owner].test_set for owner in np.flatnonzero(np.bincount(owners[own_cases] + 1)[1:])}
        for other in drafts[:at]:
            other.test_set = draft.test_set if other.test_set in met else other.test_set
        owners[own_cases] = at
    return drafts


def _refuse_disagreement(drafts: Sequence[Draft], ends: Array, *rows: int) -> None:
    places = []
    for row in rows:
        at = int(np.searchsorted(ends, row, side="right"))
        layout, position = drafts[at].layout, drafts[at].position(row - int(ends[at - 1] if at else 0))
        places.append(f"{quoted(layout.truth.text(position))} in {layout.input.table.locate(position)}")
    key = layout.study.id
    assert key is not None
    raise InputError(
        f"The truth of {key.name} {quoted(key.text(position))} is {places[0]}, but {places[1]}. Mend the truth, "
        "or name the column that identifies a case with --id."
    )


def _link_by_order(drafts: Sequence[Draft], linked: Sequence[Draft]) -> bool:
    leaders, paired = list(linked), False
    for draft in drafts:
        leader = next((other for other in leaders if _row_for_row(other, draft)), None)
        if leader is None:
            draft.rows = replace(draft.rows, cases=cases_by_position(draft.rows))
            leaders.append(draft)
        else:
            draft.rows, draft.test_set, paired = replace(draft.rows, cases=leader.rows.cases), leader.test_set, True
    return paired


def _row_for_row(first: Draft, second: Draft) -> bool:
    one, other = first.rows, second.rows
    if first.layout is second.layout and np.array_equal(np.asarray(first.at), np.asarray(second.at)):
        return True
    # Two tables of counts say nothing of which case got which predictions.
    if one.counts is not None or other.counts is not None or not truth_agrees(one.truth, other.truth):
        return False
    factors = ((one.repeats, other.repeats), (one.datasets, other.datasets))
    return all(a is b or (a and b and np.array_equal(a.codes, b.codes)) for a, b in factors)


def align(drafts: Sequence[Draft]) -> None:
    """Put models that have the same rows in the same order, and drop `cases` where the position says as much."""
    for test_set in {draft.test_set for draft in drafts}:
        members = [draft for draft in drafts if draft.test_set == test_set]
        if any(draft.rows.cases is None for draft in members):
            _keep_paired_positions(members)
            continue
        keys = [np.asarray(draft.rows.cases) for draft in members]
        repeated = any(draft.rows.repeats is not None for draft in members)
        if repeated:
            joined = combine(np.concatenate(keys), _shared_codes(members, [draft.rows.repeats for draft in members]))
            keys = np.split(densify(joined)[0], np.cumsum([len(key) for key in keys])[:-1])
        leaders: list[Array] = []
        for draft, key in zip(members, keys, strict=True):
            if not any(_follow(draft, key, leader) for leader in leaders):
                leaders.append(key)
        for draft in members if len(leaders) == 1 and not repeated else ():
            draft.rows = replace(draft.rows, cases=None)


def _follow(draft: Draft, keys: Array, leader: Array) -> bool:
    if len(keys) != len(leader):
        return False
    if np.array_equal(keys, leader):
        return True
    rows = np.full(int(max(keys.max(), leader.max())) + 1, -1)
    rows[keys] = np.arange(len(keys))
    order = rows[leader]
    if order.min() >= 0:
        draft.keep(order)
    return bool(order.min() >= 0)


def _keep_paired_positions(members: Sequence[Draft]) -> None:
    """Where cases are unknown, positions pair the rows, and so no model may have lost any."""
    if len(members) > 1 and any(draft.without_prediction for draft in members):
        raise InputError(
            f"{quoted(members[0].name)} and {quoted(members[1].name)} lack predictions in repeats whose rows have no "
            "ids, so they cannot be paired. Name the ids with --id."
        )
