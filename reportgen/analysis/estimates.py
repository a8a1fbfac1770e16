"""Small steps between estimates that several sections share."""

import math

import numpy as np

from reportgen.predictions import Array
from reportgen.results import Estimate
from reportgen.stats.intervals import difference_interval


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
    return estimate.low is not None and estimate.high is not None and not estimate.low <= value <= estimate.high


def whole(mass: float) -> int | float:
    """A count as an integer where it is one."""
    return round(mass) if abs(mass - round(mass)) < 1e-9 else float(mass)


def rounded(values: Array) -> list[float]:
    return np.round(values, 6).tolist()


def evenly(length: int, most: int) -> Array:
    """At most this many indices, with the first and the last."""
    return np.unique(np.linspace(0, length - 1, min(length, most)).round().astype(int))
