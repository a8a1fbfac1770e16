"""Which cohorts hold the same cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor, Rows
from reportgen.reading.encoding.cases import first_disagreement, truth_agrees
from reportgen.reading.encoding.cohorts import Cohort
from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.wording import quoted
from reportgen.stats.codes import combine, densify, rows_by_code


class Link(NamedTuple):
    test_set: int
    cases: Array | None
    """For each of the cohort's rows, a code that is equal for the same case. None: unknown, or only the position."""


def link(models: Sequence[EncodedModel]) -> tuple[dict[Cohort, Link], Literal["id", "order"] | None]:
    """Each cohort's link, and how models were paired, if any were."""
    uses = Counter(model.cohort for model in models)
    if len(models) == 1 and models[0].cohort.rows.repeats is None:
        return {models[0].cohort: Link(0, None)}, None
    links = _by_id({cohort: cohort.ids for cohort in uses if cohort.ids is not None})
    sizes = Counter(links[model.cohort].test_set for model in models if model.cohort in links)
    # A row counter that has met no other is only the order.
    links = {c: own for c, own in links.items() if sizes[own.test_set] > 1 or c.rows.repeats or not _only_counts(c)}
    by_order, leaders = False, list(links)
    for cohort in [cohort for cohort in uses if cohort not in links]:
        leader = next((other for other in leaders if _row_for_row(other.rows, cohort.rows)), None)
        by_run = (_run_for_run(other.rows, links[other], cohort.rows) for other in leaders)
        found = links[leader] if leader else next(filter(None, by_run), None)
        by_order |= found is not None or uses[cohort] > 1
        links[cohort] = found or Link(len(uses) + len(leaders), cases_by_position(cohort.rows))
        if found is None:
            leaders.append(cohort)
    numbers = list(dict.fromkeys(links[cohort].test_set for cohort in uses))
    links = {cohort: Link(numbers.index(own.test_set), own.cases) for cohort, own in links.items()}
    if by_order:
        return links, "order"
    return links, "id" if max(sizes.values(), default=0) > 1 else None


def _only_counts(cohort: Cohort) -> bool:
    return cohort.table.design.counts_rows


def shared_codes(lengths: Sequence[int], factors: Sequence[Factor | None]) -> Array:
    """The codes of several factors, end to end, equal where the levels are."""
    codes: dict[str, int] = {}
    parts = [
        np.zeros(length, np.int64)
        if factor is None
        else np.array([codes.setdefault(level, len(codes)) for level in factor.levels])[factor.codes]
        for length, factor in zip(lengths, factors, strict=True)
    ]
    return np.concatenate(parts)


def _by_id(ids: dict[Cohort, Array]) -> dict[Cohort, Link]:
    cohorts = list(ids)
    if not cohorts:
        return {}
    # Files from one script have the same rows in the same order, and then only the first need be matched.
    first = cohorts[0]
    if twins := [cohort for cohort in cohorts[1:] if _same_rows(first, cohort, ids)]:
        links = _by_id({cohort: codes for cohort, codes in ids.items() if cohort not in twins})
        return links | {cohort: links[first] for cohort in twins if first in links}
    keys, lengths = np.concatenate(list(ids.values())), [len(cohort.rows) for cohort in cohorts]
    datasets = [cohort.table.design.factors.get("dataset") for cohort in cohorts]
    if any(datasets):
        own = [f and Factor(cohort.places.of(f.codes), f.levels) for cohort, f in zip(cohorts, datasets, strict=True)]
        keys = combine(keys, shared_codes(lengths, own))
    (cases, used), ends = densify(keys), np.cumsum(lengths)
    if (row := first_disagreement(cases, np.concatenate([cohort.rows.truth for cohort in cohorts]))) is not None:
        if any(map(_only_counts, cohorts)):
            return _by_id({cohort: codes for cohort, codes in ids.items() if not _only_counts(cohort)})
        _refuse_disagreement(cohorts, ends, row, int(np.flatnonzero(cases == cases[row])[-1]))
    owners, test_sets, each = np.full(len(used), -1, np.int16), list[int](), np.split(cases, ends[:-1])
    for at, own_cases in enumerate(each):
        met = {test_sets[owner] for owner in np.flatnonzero(np.bincount(owners[own_cases] + 1)[1:])}
        test_sets = [at if test_set in met else test_set for test_set in test_sets] + [at]
        owners[own_cases] = at
    return dict(zip(cohorts, map(Link, test_sets, each, strict=True), strict=True))


def _same_rows(one: Cohort, other: Cohort, ids: dict[Cohort, Array]) -> bool:
    if _only_counts(one) != _only_counts(other) or any("dataset" in own.table.design.factors for own in (one, other)):
        return False
    return np.array_equal(ids[one], ids[other]) and np.array_equal(one.rows.truth, other.rows.truth)


def _refuse_disagreement(cohorts: Sequence[Cohort], ends: Array, *rows: int) -> None:
    places = []
    for row in rows:
        at = int(np.searchsorted(ends, row, side="right"))
        table, position = cohorts[at].table, cohorts[at].places.position(row - int(ends[at - 1] if at else 0))
        places.append(f"{quoted(table.truth.text(position))} in {table.input.table.locate(position)}")
    key = table.design.id
    assert key is not None
    raise InputError(
        f"The truth of {key.name} {quoted(key.text(position))} is {places[0]}, but {places[1]}. Mend the truth or, if "
        "the files number different cases alike, rename the column in one of them."
    )


def _row_for_row(one: Rows, other: Rows) -> bool:
    # Two tables of counts say nothing of which case got which predictions.
    if one.counts is not None or other.counts is not None or not truth_agrees(one.truth, other.truth):
        return False
    if one.groups is not None and other.groups is not None and not np.array_equal(one.groups, other.groups):
        return False
    factors = ((one.repeats, other.repeats), (one.datasets, other.datasets))
    return all(a is b or (a and b and np.array_equal(a.codes, b.codes)) for a, b in factors)


def _run_for_run(leader: Rows, link: Link, rows: Rows) -> Link | None:
    """Where the two were run a different number of times, on the same rows each time."""
    if link.cases is None or (leader.repeats or rows.repeats) is None or (places := cases_by_position(rows)) is None:
        return None
    theirs, own = (np.sort(np.unique(cases, return_index=True)[1]) for cases in (link.cases, places))
    if not _row_for_row(replace(leader[theirs], repeats=None), replace(rows[own], repeats=None)):
        return None
    cases = np.empty(len(own), link.cases.dtype)
    cases[places[own]] = link.cases[theirs]
    return Link(link.test_set, cases[places])


def cases_by_position(rows: Rows) -> Array | None:
    """Without ids: a row's place in its repeat, if every repeat has the same truth row for row."""
    if rows.repeats is None:
        return np.arange(len(rows))
    cases, offset = np.empty(len(rows), np.int64), 0
    for part in rows_by_code(rows.datasets.codes).values() if rows.datasets else [np.arange(len(rows))]:
        repeats = [part[at] for at in rows_by_code(rows.repeats.codes[part]).values()]
        if not all(truth_agrees(rows.truth[repeats[0]], rows.truth[at]) for at in repeats):
            return None
        for at in repeats:
            cases[at] = offset + np.arange(len(at))
        offset += len(repeats[0])
    return cases
