"""The rows of models that have the same cases, in one order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor, Rows
from reportgen.reading.encoding.cohorts import Cohort
from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.encoding.places import Places
from reportgen.reading.pairing.links import Link, shared_codes
from reportgen.reading.wording import quoted
from reportgen.stats.codes import combine, densify


def aligned_rows(models: Sequence[EncodedModel], links: Mapping[Cohort, Link]) -> dict[EncodedModel, Rows]:
    """With their `cases`, unless the position says as much."""
    aligned: dict[EncodedModel, Rows] = {}
    for test_set in {own.test_set for own in links.values()}:
        members = [model for model in models if links[model.cohort].test_set == test_set]
        cases = [model.kept.of(own) for model in members if (own := links[model.cohort].cases) is not None]
        if len(cases) == len(members):
            rows = _in_one_order([replace(model.rows, cases=own) for model, own in zip(members, cases, strict=True)])
        else:
            _check_positions(members)
            rows = [model.rows for model in members]
        aligned |= dict(zip(members, rows, strict=True))
    return aligned


def _in_one_order(members: Sequence[Rows]) -> list[Rows]:
    keys, lengths = [np.asarray(rows.cases) for rows in members], [len(rows) for rows in members]
    repeated = any(rows.repeats is not None for rows in members)
    if repeated:
        repeats = [rows.repeats for rows in members]
        # Seeds need not match. Where they differ, each model's first run stands beside the others' first.
        if len({own and frozenset(own.levels) for own in repeats}) > 1:
            repeats = [own and Factor(own.codes, tuple(map(str, range(len(own.levels))))) for own in repeats]
        joined = combine(np.concatenate(keys), shared_codes(lengths, repeats))
        keys = np.split(densify(joined)[0], np.cumsum(lengths)[:-1])
    leaders: list[Array] = []
    ordered = []
    for rows, key in zip(members, keys, strict=True):
        order = next((found for leader in leaders if (found := _order_of(key, leader))), None)
        ordered.append(order.rows(rows) if order else rows)
        if order is None:
            leaders.append(key)
    return [replace(rows, cases=None) for rows in ordered] if len(leaders) == 1 and not repeated else ordered


def _order_of(keys: Array, leader: Array) -> Places | None:
    """Where each of the leader's keys is, if both have the same."""
    if len(keys) != len(leader):
        return None
    if np.array_equal(keys, leader):
        return Places()
    rows = np.full(int(max(keys.max(), leader.max())) + 1, -1)
    rows[keys] = np.arange(len(keys))
    order = rows[leader]
    return Places(order) if order.min() >= 0 else None


def _check_positions(members: Sequence[EncodedModel]) -> None:
    """Where cases are unknown, positions pair the rows, and so no model may have lost any."""
    if len(members) > 1 and any(model.without_prediction for model in members):
        raise InputError(
            f"{quoted(members[0].name)} and {quoted(members[1].name)} lack predictions in repeats whose rows have no "
            "ids, so they cannot be paired. Name the ids with --id."
        )
