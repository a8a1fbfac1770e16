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


def sums_by(codes: Array, values: Array, weighting: Weighting) -> Array:
    """Of the values about their mean, for each code that has rows."""
    return weighting.tally(codes, 0, values - weighting.mean(values))[np.bincount(codes) > 0]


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
    return lag_one(sums) > -float(scipy.special.ndtri(alpha)) / math.sqrt(len(sums))


def clusters(codes: Array, values: Array, weighting: Weighting, alpha: float) -> bool:
    """Whether the sums by code vary more than independent rows would make them: a chi-square test."""
    centred, filled = values - weighting.mean(values), np.bincount(codes) > 0
    weights = np.ones(len(values)) if weighting.weights is None else weighting.weights
    expected = weighting.tally(codes, 0, weights)[filled] * weighting.mean(centred * centred)
    return overdispersed(sums_by(codes, values, weighting), expected, alpha)


def overdispersed(sums: Array, variances: Array, alpha: float) -> bool:
    if len(variances) < 2 or not variances.all():
        return False
    return bool(scipy.special.chdtrc(len(variances) - 1, float(np.sum(sums**2 / variances))) < alpha)
