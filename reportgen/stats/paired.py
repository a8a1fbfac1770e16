"""Tests of models that predicted the same rows."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.ranks import Ranks
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import two_sided_p

_EXACT_UP_TO = 50
_MOST_TO_PAIR = 150
_EXACT_WITH_TIES_UP_TO = 13


def binomial_cdf(successes: float, n: float, chance: float) -> float:
    if successes >= n:
        return 1.0
    return float(scipy.special.betaincc(successes + 1, n - successes, chance))


def mcnemar_p(only_first: float, only_second: float) -> float:
    return min(1.0, 2 * binomial_cdf(min(only_first, only_second), only_first + only_second, 0.5))


def cochran_q(correct: Sequence[Array], counts: Array | None) -> tuple[float, float]:
    k = len(correct)
    per_model = np.array([np.count_nonzero(hits) if counts is None else counts[hits].sum() for hits in correct], float)
    per_row = np.zeros(len(correct[0]), np.min_scalar_type(k))
    for hits in correct:
        per_row += hits
    right = np.arange(k + 1)
    disagreement = float(np.bincount(per_row, counts, k + 1) @ (right * (k - right)))
    if disagreement == 0:
        return 0.0, 1.0
    statistic = float(k * (k - 1) * np.sum((per_model - per_model.mean()) ** 2) / disagreement)
    return statistic, float(scipy.special.chdtrc(k - 1, statistic))


def wilcoxon(differences: Array, counts: Array | None = None) -> tuple[float, float, float]:
    """The signed-rank test without the zeros: exact for few rows, else normal with a correction for ties.

    Returns the statistic, p, and the rank sum of the positive differences minus that of the negative ones.
    """
    moved = differences != 0
    if not moved.any():
        raise Undefined("no_variation")
    mass = np.ones(np.count_nonzero(moved)) if counts is None else counts[moved]
    ranks = Ranks.of(np.abs(differences[moved]), mass)
    midranks = ranks.midranks()
    n = float(mass.sum())
    gains = float((midranks * mass)[differences[moved] > 0].sum())
    losses = n * (n + 1) / 2 - gains
    statistic = min(gains, losses)
    untied = moved.all() and ranks.mass.max() == 1
    if (len(differences) if counts is None else counts.sum()) <= (_EXACT_UP_TO if untied else _EXACT_WITH_TIES_UP_TO):
        return statistic, _exact_signed_rank_p(np.repeat(midranks, mass.astype(int)), statistic), gains - losses
    variance = (n * (n + 1) * (2 * n + 1) - float(np.sum(ranks.mass**3 - ranks.mass)) / 2) / 24
    return statistic, two_sided_p((statistic - n * (n + 1) / 4) / math.sqrt(variance)), gains - losses


def hodges_lehmann(differences: Array) -> tuple[float, float]:
    """The median of the means of all pairs, without the zeros, and a standard error from the quantiles around it."""
    moved = np.sort(differences[differences != 0])
    n = len(moved)
    some = moved if n <= _MOST_TO_PAIR else np.quantile(moved, (np.arange(_MOST_TO_PAIR) + 0.5) / _MOST_TO_PAIR)
    means = ((some[:, None] + some) / 2)[np.triu_indices(len(some))]
    # The signed-rank statistic's standard deviation, as a share of all pairs.
    share = math.sqrt((2 * n + 1) / (6 * n * (n + 1)))
    reach = min(2 * share, 0.5)
    low, value, high = np.quantile(means, [0.5 - reach, 0.5, 0.5 + reach])
    return float(value), float(max(high - value, value - low)) * share / reach


def _exact_signed_rank_p(midranks: Array, statistic: float) -> float:
    chances = np.ones(1)
    for doubled in np.rint(2 * midranks).astype(int):
        chances = (np.pad(chances, (0, doubled)) + np.pad(chances, (doubled, 0))) / 2
    return min(1.0, 2 * float(chances[: round(2 * statistic) + 1].sum()))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusted p-values. Tests that could not be made (None) are not part of the family."""
    family = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    running = 0.0
    for rank, (p, index) in enumerate(family):
        running = adjusted[index] = max(running, min(1.0, p * (len(family) - rank)))
    return adjusted
