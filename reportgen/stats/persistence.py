"""Whether rows that are close in time, or of one series, err alike."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.parallel import dot
from reportgen.stats.weighting import Weighting

FEWEST_STEPS = 8
MOST_STEPS = 1000
_FEWEST_BLOCKS, _MOST_BLOCKS = 4, 30
_SLOWEST_FADING = 0.9
_EXCEEDANCES = 8
_HIDDEN_FROM = 0.15
_STEPS_PER_BLOCK = 6
"""In independent steps' worth."""


class Steps(NamedTuple):
    """Consecutive stretches of time, each from its entry of `starts`."""

    starts: Array

    @classmethod
    def of(cls, times: Array) -> Steps:
        """One for each moment or, where those are very many, for equally many moments each."""
        moments = np.unique(times[~np.isnan(times)])
        return cls(moments).merged(MOST_STEPS)

    def merged(self, count: int) -> Steps:
        size = len(self.starts)
        return self if size <= count else Steps(self.starts[np.arange(count) * size // count])

    def codes(self, times: Array) -> Array:
        """Rows without a time go with the last."""
        return np.maximum(np.searchsorted(self.starts, times, "right") - 1, 0)


class Sums(NamedTuple):
    """Of values about their mean, for each code that has rows."""

    values: Array
    masses: Array
    squares: Array
    fourth_powers: Array

    @classmethod
    def of(cls, codes: Array, values: Array, weighting: Weighting) -> Sums:
        centred = values - weighting.mean(values)
        centred /= np.abs(centred).max() or 1
        filled, own = np.bincount(codes) > 0, centred if weighting.weights is None else centred * weighting.weights
        squares = own * own
        powers = (
            np.bincount(codes, power if weighting.counts is None else power * weighting.counts)
            for power in (squares, squares * squares)
        )
        return cls(
            *(column[filled] for column in (weighting.tally(codes, 0, centred), weighting.tally(codes, 0), *powers))
        )

    @property
    def standardised(self) -> Array:
        """So that a busy day counts no more than a quiet one."""
        return self.values[self.masses > 0] / np.sqrt(self.masses[self.masses > 0])


def lag_one(sums: Array) -> float:
    return dot(sums[1:], sums[:-1]) / squares if (squares := dot(sums, sums)) > 0 else 0.0


def persistence(sums: Array) -> float:
    """The lag-1 autocorrelation or, where noise in each step hides it, the rate at which the next lags fade."""
    first, lags = lag_one(sums), [dot(sums[lag:], sums[:-lag]) for lag in range(1, 5)]
    fading = min(sum(lags[1:]) / sum(lags[:-1]), _SLOWEST_FADING) if min(lags) > 0 else 0.0
    return fading if fading > first + _HIDDEN_FROM else first


def blocks_for(steps: int, correlation: float) -> int:
    independent = steps * (1 - correlation) / (1 + correlation)
    return min(max(round(independent / _STEPS_PER_BLOCK), _FEWEST_BLOCKS), _MOST_BLOCKS, steps // 2)


def persists(sums: Array, alpha: float) -> bool:
    """Whether the lag-1 autocorrelation passes that of the same sums in random order, however skewed they are."""
    observed, orders = lag_one(sums), math.ceil(_EXCEEDANCES / alpha)
    if observed * math.sqrt(len(sums)) < 1:
        return False
    shuffled = np.random.default_rng(0).permuted(np.tile(sums, (orders, 1)), axis=1)
    products = np.einsum("ij,ij->i", shuffled[:, 1:], shuffled[:, :-1])
    return bool(np.count_nonzero(products >= observed * dot(sums, sums)) < _EXCEEDANCES)


def clusters(sums: Sums, alpha: float) -> bool:
    """Whether the sums vary more than their rows would make them, if each row's sign were drawn by itself.

    It is a chi-square test whose degrees of freedom follow from the rows' own sizes, so that a lone outlier or a few
    busy days cannot sway it.
    """
    expected, doubt = float(sums.squares.sum()), float(np.sum(sums.squares**2 - sums.fourth_powers))
    if len(sums.values) < 2 or doubt <= 1e-12 * expected**2:
        return False
    # The mean was taken out, and with it one sum's worth.
    kept = 1 - dot(sums.masses, sums.masses) / float(sums.masses.sum()) ** 2
    df = expected**2 / doubt
    return bool(scipy.special.chdtrc(df * kept, df * dot(sums.values, sums.values) / expected) < alpha)
