"""Quick ways with long arrays."""

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.parallel import chunks

_PACKED_FROM = 10_000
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
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        # Values that differ only in those bits. A merge sort is quick on what is nearly in order.
        mended = np.argsort(ordered, kind="stable")
        return ordered.take(mended), order.take(mended)
    return ordered, order
