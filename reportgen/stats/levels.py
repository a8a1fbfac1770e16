"""Which levels of a column are large enough to say something about, and the ranges of a numeric one."""

from collections.abc import Sequence

import numpy as np

from reportgen.predictions import Array

MOST_LEVELS = 40
MOST_NUMBERS = 10
_ALWAYS_KEPT = 6
_FEWEST_ROWS = 20


def levels_to_keep(sizes: Array) -> Array:
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    large = int(np.count_nonzero(sizes >= _FEWEST_ROWS))
    count = len(by_size) if len(by_size) <= max(_ALWAYS_KEPT, min(large + 1, MOST_LEVELS)) else min(large, MOST_LEVELS)
    return np.sort(by_size[:count])


def named_cuts(quantiles: Array, least_digits: int) -> tuple[Array, list[str]]:
    """The cuts are the numbers that the names show, so that a reader can repeat the split."""
    cuts = np.unique(quantiles)
    digits = next(d for d in range(least_digits, 18) if len({f"{cut:.{d}g}" for cut in cuts}) == len(cuts))
    shown = [np.format_float_positional(cut, digits, fractional=False, trim="-") for cut in cuts]
    return np.array([float(cut) for cut in shown]), shown


def range_name(cuts: Sequence[str], first: int, last: int) -> str:
    """Of the bins from `first` to `last`."""
    if first == 0 or last == len(cuts):
        return f"≤ {cuts[last]}" if first == 0 else f"> {cuts[first - 1]}"
    return f"({cuts[first - 1]}, {cuts[last]}]"
