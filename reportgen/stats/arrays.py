"""Quick ways with long arrays."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.parallel import chunks, spread, sum_over_chunks

_PACKED_FROM = 10_000
_BUCKETS = 50_000
_ALL_BUT_SIGN = 2**63 - 1


def has_fraction(numbers: Array) -> bool:
    return any((np.floor(part) < part).any() for part in (sample(numbers, 100), numbers))


def parted(first: Array, second: Array) -> bool:
    """Whether all of one lie at or above all of the other."""
    low, high = sorted((first, second), key=np.min)
    return bool(low.max() <= high.min() and low.min() < high.max())


def sample(values: Array, size: int = 20_000) -> Array:
    """Rows from all over the array, and the same ones from any array of this length."""
    return values[:: len(values) // size | 1]


def taken(table: Array, codes: Array) -> Array:
    """`table.take(codes)` for codes in range, without its checks and its full-width copy of them."""
    values = np.empty(len(codes), table.dtype)
    spread(lambda part: table.take(codes[part], out=values[part], mode="clip"), chunks(len(codes)), len(codes))
    return values


def sorted_with_order(values: Array) -> tuple[Array, Array]:
    """The values in rising order, and where each came from. None may be NaN.

    NumPy sorts twice as fast as it finds an order, so each value carries its position in its last bits.
    """
    if len(values) < _PACKED_FROM:
        order = np.argsort(values)
        return values[order], order
    last_bits = (1 << len(values).bit_length()) - 1
    order = np.empty(len(values), np.int64)
    for part in chunks(len(values)):
        bits = values[part].astype(np.float64, copy=False).view(np.int64)
        # A negative number's bits, read as a whole number, run the wrong way.
        rising = bits ^ ((bits >> 63) & _ALL_BUT_SIGN)
        np.bitwise_or(rising & ~last_bits, np.arange(part.start, part.start + len(bits)), out=order[part])
    order.sort()
    order &= last_bits
    ordered = values.take(order, mode="clip")
    if (ordered[1:] < ordered[:-1]).any():
        # Values that differ only in those bits. A merge sort is quick on what is nearly in order.
        mended = np.argsort(ordered, kind="stable")
        return ordered.take(mended), order.take(mended)
    return ordered, order


def searched(edges: Array, values: Array, side: Literal["left", "right"] = "left") -> Array:
    """`np.searchsorted`, and five times as quick for many values in no order: a table of even buckets places most."""
    finite = edges[np.isfinite(edges)].astype(np.float64)
    if len(values) < _BUCKETS or len(finite) < 2 or not 1e-300 < finite[-1] / 2 - finite[0] / 2 < 1e300:
        return np.searchsorted(edges, values, side)

    def bucket(own: Array) -> Array:
        inside = np.fmax(np.fmin(own, finite[-1], dtype=np.float64), finite[0])
        return ((inside - finite[0]) * (_BUCKETS / (finite[-1] - finite[0]))).astype(np.intp)

    held = np.bincount(bucket(edges), minlength=_BUCKETS + 1)
    before, following, found = np.cumsum(held) - held, np.r_[edges, np.nan], np.empty(len(values), np.intp)
    for part in chunks(len(values)):
        own = values[part]
        buckets = bucket(own)
        at = before.take(buckets)
        at += (np.less if side == "left" else np.less_equal)(following.take(at), own)
        unsure = np.flatnonzero((held.take(buckets) > 1) | np.isnan(own))
        at[unsure] = np.searchsorted(edges, own[unsure], side)
        found[part] = at
    return found


def distances(vectors: Sequence[Array]) -> Array:
    """Between each two of many long vectors, from one pass over them all. NaN where too few digits would be left."""

    def of_chunk(part: slice) -> Array:
        block = np.array([vector[part] for vector in vectors], np.float64)
        # `@` would hold the interpreter lock, since the result is small.
        return np.asarray(np.dot(block, block.T))

    products = sum_over_chunks(of_chunk, len(vectors[0]), 2)
    lengths = products.diagonal() + products.diagonal()[:, None]
    squares = lengths - 2 * products
    return np.sqrt(np.where(squares > 1e-4 * lengths, squares, np.nan))
