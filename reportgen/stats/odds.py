"""The 2x2 table: odds ratio and tests of association."""

import math

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.cells import Cells
from reportgen.stats.intervals import Bounds, boundary

_TAIL_TERMS = 400
_NORMAL_FROM_SD = 2e4


def odds_of(log_odds: float) -> float:
    return math.inf if log_odds > 700 else math.exp(log_odds)


def log_odds_ratio_error(cells: Cells) -> float:
    return math.sqrt(sum(1 / cell for cell in cells))


def log_odds_ratio_interval(cells: Cells, z: float) -> Bounds:
    """Wald's interval, or the exact one where a cell is empty."""
    if min(cells) > 0:
        centre = math.log(cells.tp / cells.fp) - math.log(cells.fn / cells.tn)
        half = z * log_odds_ratio_error(cells)
        return centre - half, centre + half
    tail = max(float(scipy.special.ndtr(-z)), 1e-300)
    if min(cells.tp, cells.tn) == 0:
        return -math.inf, _exact_upper_limit(max(cells.tp, cells.tn), cells.fp, cells.fn, tail)
    return -_exact_upper_limit(max(cells.fp, cells.fn), cells.tp, cells.tn, tail), math.inf


def _exact_upper_limit(opposite: float, left: float, right: float, tail: float) -> float:
    """The log odds ratio at which the empty cell would be empty with probability `tail`, given the margins."""
    k = np.arange(min(math.ceil(min(left, right)), _TAIL_TERMS))
    log_terms = np.cumsum(np.log((left - k) * (right - k) / ((k + 1) * (opposite + k + 1))))
    odds_against = math.log(1 / tail - 1)
    return boundary(
        lambda log_ratio: float(np.logaddexp.reduce(log_terms + (k + 1) * log_ratio)) <= odds_against, -99.0, 99.0
    )


def expected_cells(cells: Cells) -> Cells:
    """What the margins would give with no association."""
    return Cells(
        *(
            row * column / cells.n
            for row in (cells.negatives, cells.positives)
            for column in (cells.cleared, cells.flagged)
        )
    )


def chi_square(cells: Cells, *, yates: bool) -> tuple[float, float]:
    expected = expected_cells(cells)
    gap = max(abs(cells.tp - expected.tp) - (0.5 if yates else 0), 0)
    statistic = float(gap * gap * sum(1 / cell for cell in expected))
    return statistic, float(scipy.special.chdtrc(1, statistic))


def fisher_p(cells: Cells) -> float:
    """The probability, given the margins, of a table no likelier than this one."""
    expected = expected_cells(cells)
    sd = 1 / log_odds_ratio_error(expected)
    if sd > _NORMAL_FROM_SD:
        # Here the hypergeometric and its normal limit agree to more digits than are shown.
        return chi_square(cells, yates=True)[1]
    reach = 40 * sd + _TAIL_TERMS
    first = max(cells.tp - min(cells.tp, cells.tn), math.floor(expected.tp - reach))
    last = min(cells.tp + min(cells.fp, cells.fn), math.ceil(expected.tp + reach))
    if not first <= cells.tp <= last:
        return 0.0
    log_chances = _log_hypergeometric(cells, np.arange(first, last, dtype=np.float64))
    chances = np.exp(log_chances - log_chances.max())
    as_rare = log_chances <= log_chances[round(cells.tp - first)] + 1e-7
    return min(float(chances[as_rare].sum() / chances.sum()), 1.0)


def _log_hypergeometric(cells: Cells, tp: Array) -> Array:
    """Up to a constant, for each `tp` and one more. Ratios of neighbours keep the digits that log-gammas lose."""
    ratios = (cells.positives - tp) * (cells.flagged - tp) / ((tp + 1) * (cells.tn - cells.tp + tp + 1))
    return np.concatenate([[0.0], np.cumsum(np.log(ratios))])
