"""Ranks of several models over several data sets."""

import math

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.intervals import boundary
from reportgen.stats.undefined import Undefined


def without_float_noise(values: Array, scale: Array | float) -> Array:
    """Rounded to 11 digits of `scale`, so that 0.3 - 0.2 and 0.2 - 0.1 tie."""
    unit = 10.0 ** (np.floor(np.log10(np.where(np.asarray(scale) > 0, scale, 1.0))) - 11)
    return np.rint(values / unit) * unit


def rank_rows(losses: Array) -> Array:
    """Within each row, 1 for the lowest, with ties sharing their mean rank."""
    losses = without_float_noise(losses, np.abs(losses).max(axis=1, keepdims=True))
    others, own = losses[:, None, :], losses[:, :, None]
    return (others < own).sum(axis=2) + ((others == own).sum(axis=2) + 1) / 2


def _between_models(ranks: Array) -> float:
    n, k = ranks.shape
    return float(n * np.sum((ranks.mean(axis=0) - (k + 1) / 2) ** 2))


def friedman(ranks: Array) -> tuple[float, float]:
    """The chi-square form, corrected for ties."""
    n, k = ranks.shape
    spread = float(np.sum((ranks - (k + 1) / 2) ** 2))
    if spread == 0:
        raise Undefined("no_variation")
    statistic = n * (k - 1) * _between_models(ranks) / spread
    return statistic, float(scipy.special.chdtrc(k - 1, statistic))


def friedman_f(ranks: Array) -> tuple[float, float]:
    """Iman and Davenport's F form, with no correction for ties."""
    n, k = ranks.shape
    chi_square = 12 * _between_models(ranks) / (k * (k + 1))
    room = n * (k - 1) - chi_square
    if room < 1e-9:
        # Every data set gave the same order. F is infinite, but the chance of that is not zero.
        return math.inf, math.exp(-(n - 1) * math.lgamma(k + 1))
    statistic = (n - 1) * chi_square / room
    return statistic, float(scipy.special.fdtrc(k - 1, (k - 1) * (n - 1), statistic))


def range_tail(width: float, k: int) -> float:
    """The chance that k standard normals span more than `width`."""
    z, step = np.linspace(-12, 12 + width, 2001, retstep=True)
    below = scipy.special.ndtr(z)
    beyond = -np.expm1((k - 1) * np.log1p(-np.minimum(scipy.special.ndtr(z - width) / below, 1 - 1e-16)))
    return min(1.0, float(k * np.sum(np.exp(-z * z / 2) * below ** (k - 1) * beyond) * step / math.sqrt(2 * math.pi)))


def rank_error(n: int, k: int) -> float:
    """The unit in which differences of mean ranks are a studentized range."""
    return math.sqrt(k * (k + 1) / (12 * n))


def critical_difference(n: int, k: int, confidence: float) -> float:
    return boundary(lambda width: range_tail(width, k) >= 1 - confidence, 0.0, 12.0) * rank_error(n, k)
