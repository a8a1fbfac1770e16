"""Quick looks at long arrays."""

import numpy as np

from reportgen.predictions import Array


def has_fraction(numbers: Array) -> bool:
    return any((np.floor(part) < part).any() for part in (sample(numbers, 100), numbers))


def parted(first: Array, second: Array) -> bool:
    """Whether all of one lie at or above all of the other."""
    low, high = sorted((first, second), key=np.min)
    return bool(low.max() <= high.min() and low.min() < high.max())


def sample(values: Array, size: int = 20_000) -> Array:
    """Rows from all over the array, and the same ones from any array of this length."""
    return values[:: len(values) // size | 1]
