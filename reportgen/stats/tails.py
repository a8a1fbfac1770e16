"""What a sample's largest errors say of the larger ones that it missed."""

import math

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.ranks import Distribution

_FEWEST_ROWS = 25
_HEAVIEST = 0.9
"""At a tail index of 1 the mean is infinite, and no interval is of any use."""


def _top_shares(n: float, count: int) -> Array:
    return 1 - (np.arange(count) + 0.5) / n


def _hill(squares: Array) -> float:
    """Hill's tail index, from the largest values in falling order."""
    return float(np.log(squares[:-1] / squares[-1]).mean())


def unseen_squares(errors: Distribution, n: float) -> float:
    """How much errors beyond the largest seen may add to the mean square. Nothing for tails like the normal's."""
    count = math.isqrt(int(n))
    shares = _top_shares(n, count + 1)
    if n < _FEWEST_ROWS or not (squares := errors.quantiles(shares) ** 2)[-1]:
        return 0.0
    index, doubt = _hill(squares), 1 / math.sqrt(count)
    if index <= _hill(scipy.special.ndtri((1 + shares) / 2) ** 2) * (1 + 2 * doubt):
        return 0.0
    index = min(index * (1 + 2 * doubt), _HEAVIEST)
    # The bootstrap already allows for one more error like the largest.
    return max(index / (1 - index) - 1, 0) * float(squares[0]) / n


def worst_squares(errors: Distribution, n: float, count: int) -> float:
    """What the largest `count` errors add to the mean square."""
    return float((errors.quantiles(_top_shares(n, count)) ** 2).sum()) / n
