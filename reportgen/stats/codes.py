"""Whole numbers that stand for classes, levels or cases."""

import numpy as np

from reportgen.predictions import Array

_FEW_CODES = 6


def densify(codes: Array) -> tuple[Array, Array]:
    """Non-negative codes renumbered from 0 in the same order, and the old code of each new one."""
    size = int(codes.max(initial=0)) + 1
    if size > 4 * len(codes) + 1024:
        used, dense = np.unique(codes, return_inverse=True)
        return dense, used
    seen = np.zeros(size, bool)
    seen[codes] = True
    return (codes if seen.all() else (np.cumsum(seen) - 1)[codes]), np.flatnonzero(seen)


def combine(first: Array, *others: Array) -> Array:
    """One code for each combination of non-negative codes."""
    for other in others:
        other, used = densify(other)
        first = densify(first)[0].astype(np.int64) * len(used) + other
    return first


def first_repeated(codes: Array) -> int | None:
    """The position of a code that has come before."""
    if (codes[1:] > codes[:-1]).all():
        return None
    ordered = np.sort(codes)
    again = ordered[1:] == ordered[:-1]
    return int(np.flatnonzero(codes == ordered[again.argmax()])[1]) if again.any() else None


def rows_by_code(codes: Array) -> dict[int, Array]:
    """For each non-negative code that occurs, in rising order, the rows that have it."""
    dense, used = densify(codes)
    if len(used) <= _FEW_CODES:
        return {code: np.flatnonzero(codes == code) for code in used.tolist()}
    # NumPy sorts small integers by radix.
    order = np.argsort(dense.astype(np.min_scalar_type(len(used))), kind="stable")
    return dict(zip(used.tolist(), np.split(order, np.cumsum(np.bincount(dense))[:-1]), strict=True))


def occurrence(codes: Array) -> Array:
    """For each row, how many earlier ones have its code."""
    order = np.argsort(codes, kind="stable")
    earlier = np.empty(len(codes), np.intp)
    earlier[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return earlier


def first_rows(codes: Array, count: int) -> Array:
    """For each code below `count`, the first row that has it, or -1."""
    rows = np.full(count, -1)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows
