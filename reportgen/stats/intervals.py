"""Confidence intervals. `z` is the critical value, normal or t."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.cells import Cells
from reportgen.stats.weighting import Weighting

type Bounds = tuple[float, float]

_DIRICHLET_DRAWS = 10_000
_CUBED_FROM = 30
_SMOOTH_FROM = 1000
"""Rows in every cell. From here on, two points give the ends more exactly than the draws would."""
_EACH_WAY = np.hstack([np.eye(4), -np.eye(4)])


def wilson(share: float, n: float, z: float) -> Bounds:
    pull = z * z / n
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * max(share * (1 - share), 0) + pull * pull / 4) / (1 + pull)
    return (0.0 if share <= 0 else centre - half, 1.0 if share >= 1 else centre + half)


def implied_wilson(value: float, variance: float, span: Bounds, mistake: float, z: float) -> Bounds:
    """Wilson's interval for a bounded value, with the n that its variance implies.

    Rows with few mistakes understate their own variance, so one more is counted, which moves the value by `mistake`.
    """
    low, width = span[0], span[1] - span[0]
    share, step = min(max((value - low) / width, 0), 1), min(mistake / width, 1)
    rows = (share + step) * (1 - share + step) / (variance / width**2 + step**2) / (1 + step)
    bounds = wilson(share, rows, z)
    return low + width * bounds[0], low + width * bounds[1]


def logit_interval(share: float, variance: float, z: float) -> Bounds:
    if not 0 < share < 1:
        return share, share
    half = z * math.sqrt(variance) / (share * (1 - share))
    centre = scipy.special.logit(share)
    return float(scipy.special.expit(centre - half)), float(scipy.special.expit(centre + half))


def normal_interval(value: float, variance: float, z: float) -> Bounds:
    half = z * math.sqrt(variance)
    return value - half, value + half


def difference_interval(first: tuple[float, float, float], second: tuple[float, float, float]) -> Bounds:
    """Newcombe's interval for the difference of two independent estimates, each given as (value, low, high)."""
    (a, a_low, a_high), (b, b_low, b_high) = first, second
    return a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def covering(*intervals: Bounds) -> Bounds:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def auc_score_interval(auc: float, positives: float, negatives: float, z: float) -> Bounds:
    """Newcombe's interval: the areas whose own Hanley-McNeil variance would not reject the observed one."""
    spare = max((positives + negatives) / 2 - 1, 0)

    def accepted(t: float) -> bool:
        variance = t * (1 - t) * (1 + spare * ((1 - t) / (2 - t) + t / (1 + t))) / (positives * negatives)
        return (auc - t) ** 2 <= z * z * variance

    return boundary(accepted, auc, 0.0), boundary(accepted, auc, 1.0)


def boundary(accepted: Callable[[float], bool], inside: float, outside: float) -> float:
    """Bisect for the last accepted value. Importing scipy.optimize takes longer than a whole analysis."""
    for _ in range(55):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if accepted(middle) else (inside, middle)
    return inside


def dirichlet_interval(function: Callable[[Cells], Array], cells: Cells, z: float, seed: int) -> Bounds:
    """Quantiles of a function of the cells' shares, under their Jeffreys posterior."""
    if min(cells) >= _SMOOTH_FROM:
        # The function is then so nearly linear that its ends lie on the line of its steepest rise.
        shapes = np.array(cells, dtype=np.float64)[:, None] + 0.5
        nearby = function(Cells(*_as_gamma(_EACH_WAY, shapes)))
        if steepness := math.hypot(*(rise := nearby[:4] - nearby[4:])):
            low, high = function(Cells(*_as_gamma(rise[:, None] / steepness * (-z, z), shapes)))
            return float(low), float(high)
    return quantile_interval(function(dirichlet_cells(cells, seed)), z)


@lru_cache(maxsize=8)
def dirichlet_cells(cells: Cells, seed: int) -> Cells:
    """Draws from the Jeffreys posterior of the cells' shares, up to a common factor."""
    shapes = np.array(cells, dtype=np.float64)[:, None] + 0.5
    draws, small = _as_gamma(_normal_draws(seed), shapes), shapes[:, 0] < _CUBED_FROM
    if small.any():
        draws[small] = np.random.default_rng(seed).standard_gamma(shapes[small], (small.sum(), _DIRICHLET_DRAWS))
    return Cells(*draws)


def _as_gamma(normal: Array, shapes: Array) -> Array:
    """Wilson and Hilferty's cube of a normal draw is a large shape's gamma draw, to a tenth of the draws' own error."""
    root = 1 - 1 / (9 * shapes) + normal * (1 / (3 * np.sqrt(shapes)))
    return root * root * (root * shapes)


@lru_cache(maxsize=1)
def _normal_draws(seed: int) -> Array:
    return np.random.default_rng([seed, 1]).standard_normal((4, _DIRICHLET_DRAWS))


def quantile_interval(draws: Array, z: float) -> Bounds:
    ordered = np.sort(draws)
    cut = int(scipy.special.ndtr(-z) * len(ordered))
    return float(ordered[cut]), float(ordered[-1 - cut])


def bootstrap_t_pivots(influence: Array, weighting: Weighting, confidence: float, seed: int) -> Bounds:
    """Quantiles of (estimate - truth) / standard error, from resampling the units' influence values."""
    sums, masses = weighting.unit_sums(influence), weighting.unit_sums(np.ones(weighting.size))
    # Sorted and expanded, so that neither the order of the rows nor their aggregation moves the interval.
    order = np.lexsort((masses, sums))
    if (counts := weighting.unit_counts) is not None:
        order = order[np.searchsorted(np.cumsum(counts[order]), np.arange(int(weighting.units)) + 0.5)]
    sums, masses = sums[order] / np.abs(sums).max(), masses[order] / masses.mean()
    sums -= masses * sums.sum() / masses.sum()
    columns = np.column_stack([sums, masses, sums * sums, sums * masses, masses * masses])
    total, mass, squares, cross, mass_squares = (_resample_counts(len(order), seed) @ columns).T
    shift = total / mass
    spread = np.maximum(squares - 2 * shift * cross + shift * shift * mass_squares, 1e-12)
    pivots = np.sort(total / np.sqrt(spread))
    cut = int((1 - confidence) / 2 * len(pivots))
    return float(pivots[cut]), float(pivots[-1 - cut])


@lru_cache(maxsize=1)
def _resample_counts(n: int, seed: int) -> Array:
    resamples = min(2000, max(500, 1_000_000 // n))
    picks = np.random.default_rng(seed).integers(n, size=(resamples, n), dtype=np.int32)
    picks += np.arange(resamples, dtype=np.int32)[:, None] * n
    return np.bincount(picks.ravel(), minlength=resamples * n).reshape(resamples, n).astype(np.float64)
