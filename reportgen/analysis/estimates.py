"""Small steps between estimates that several sections share."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.predictions import Array
from reportgen.results import Estimate, replace
from reportgen.stats.difference import Difference
from reportgen.stats.intervals import difference_interval
from reportgen.stats.weighting import critical_value, two_sided_p


def as_estimate(gap: Difference, confidence: float, method: str) -> Estimate:
    if not gap.tested:
        return Estimate(gap.value, reason=gap.reason or "no_variation")
    return Estimate(gap.value, *gap.interval(confidence), method)


def unpaired_difference(first: Estimate, second: Estimate) -> Estimate:
    if first.value is None or second.value is None:
        return Estimate(None, reason=first.reason if first.value is None else second.reason)
    if math.isinf(first.value) or math.isinf(second.value):
        return Estimate(None, reason="no_paired_test")
    if "one_unit" in (first.reason, second.reason):
        return Estimate(first.value - second.value, reason="one_unit")
    if first.low is None and second.low is None:
        return Estimate(first.value - second.value, reason="no_variation")
    bounds = difference_interval(_ends(first, first.value), _ends(second, second.value))
    return Estimate(first.value - second.value, *bounds, "newcombe")


def _ends(estimate: Estimate, value: float) -> tuple[float, float, float]:
    return value, value if estimate.low is None else estimate.low, value if estimate.high is None else estimate.high


def excludes(estimate: Estimate, value: float) -> bool:
    return outside(estimate, value, value)


def outside(estimate: Estimate, low: float, high: float) -> bool:
    """Whether the whole interval lies to one side of a band."""
    return estimate.low is not None and estimate.high is not None and (estimate.low > high or estimate.high < low)


def whole(mass: float) -> int | float:
    """A count as an integer where it is one."""
    return round(mass) if abs(mass - round(mass)) < 1e-9 else float(mass)


def rounded(values: Array, places: int = 6) -> list[float]:
    return np.round(values, places).tolist()


def evenly(length: int, most: int) -> Array:
    """At most this many indices, with the first and the last."""
    return np.unique(np.linspace(0, length - 1, min(length, most)).round().astype(int))


def widened(estimate: Estimate, other: Estimate) -> Estimate:
    """With an interval that takes in the other's too."""
    if estimate.low is None or estimate.high is None or other.low is None or other.high is None:
        return estimate
    return replace(estimate, low=min(estimate.low, other.low), high=max(estimate.high, other.high))


def stretched(estimate: Estimate, factor: float, added: float, span: tuple[float, float]) -> Estimate:
    """With each end `factor` times as far away, and further by an independent error that reaches `added`."""
    value = estimate.value
    if value is None or estimate.low is None or estimate.high is None or math.isinf(value):
        return estimate
    below, above = (math.hypot(factor * (end - value), added) for end in (estimate.low, estimate.high))
    return replace(estimate, low=max(value - below, span[0]), high=min(value + above, span[1]))


def bonferroni_level(confidence: float, claims: int, *, one_sided: bool = False) -> float:
    """The level at which each of several intervals must hold, for all to hold at once (Bonferroni)."""
    return max(confidence, 1 - (1 - confidence) * (1 + one_sided) / max(claims, 1))


def p_of(difference: Estimate, confidence: float) -> float | None:
    """The p-value that an interval implies, going by the end that faces zero."""
    if difference.value is None or difference.low is None or difference.high is None:
        return None
    reach = difference.value - difference.low if difference.value > 0 else difference.high - difference.value
    return two_sided_p(critical_value(confidence) * difference.value / reach) if reach > 0 else None


def weighted_mean(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    """Of independent estimates that have values, with each end of its interval recovered from theirs (MOVER)."""
    ends = np.array([_ends(estimate, estimate.value or 0.0) for estimate in estimates]).T * weights / np.sum(weights)
    mean = float(ends[0].sum())
    below, above = (float(np.linalg.norm(end - ends[0])) for end in ends[1:])
    return Estimate(mean, mean - below, mean + above, "newcombe")
