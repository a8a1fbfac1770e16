"""Quick ways with long arrays."""

from collections.abc import Sequence

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.parallel import sum_over_chunks


def has_fraction(numbers: Array) -> bool:
    return any((np.floor(part) < part).any() for part in (sample(numbers, 100), numbers))


def parted(first: Array, second: Array) -> bool:
    """Whether all of one lie at or above all of the other."""
    low, high = sorted((first, second), key=np.min)
    return bool(low.max() <= high.min() and low.min() < high.max())


def sample(values: Array, size: int = 20_000) -> Array:
    """Rows from all over the array, and the same ones from any array of this length."""
    return values[:: len(values) // size | 1]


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
