"""Tests on scores from resampling, whose training sets overlap."""

import math

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import two_sided_p


def _within_repeats(differences: Array) -> float:
    spread = float(np.sum(np.diff(differences, axis=1) ** 2) / 2)
    if spread < 1e-24:
        raise Undefined("no_variation")
    return spread


def t_5x2(differences: Array) -> tuple[float, float]:
    """Dietterich's test, on differences shaped (5 repeats, 2 folds)."""
    statistic = float(differences[0, 0]) / math.sqrt(_within_repeats(differences) / 5)
    return statistic, two_sided_p(statistic, 5)


def f_5x2(differences: Array) -> tuple[float, float]:
    """Alpaydin's combined test."""
    statistic = float(np.sum(differences**2)) / (2 * _within_repeats(differences))
    return statistic, float(scipy.special.fdtrc(10, 5, statistic))
