"""A difference with its variance, which gives its own interval and p-value so that the two always agree."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.intervals import Bounds, covering
from reportgen.stats.weighting import critical_value, two_sided_p

type Source = Literal["rows", "groups", "time", "series", "folds", "runs", "datasets"]


class Component(NamedTuple):
    """What one source of variation adds to a variance."""

    source: Source
    variance: float
    df: float = math.inf


def of_mean(source: Source, values: Array, correction: float = 0.0) -> Component:
    """The variance of a mean of values. `correction` is Nadeau and Bengio's, for folds that share training rows."""
    alike = np.ptp(values) <= 1e-12 * np.abs(values).max()
    variance = 0.0 if alike else float(np.var(values, ddof=1))
    return Component(source, variance * (1 / len(values) + correction), len(values) - 1)


def combined(components: Iterable[Component]) -> tuple[float, float]:
    """The variance of their sum, with Satterthwaite's degrees of freedom."""
    parts = [own for own in components if own.variance > 0]
    if len(parts) == 1:
        return parts[0].variance, parts[0].df
    variance = sum(own.variance for own in parts)
    doubt = sum((own.variance / variance) ** 2 / own.df for own in parts)
    return variance, 1 / doubt if doubt else math.inf


@dataclass(frozen=True)
class Difference:
    value: float
    components: tuple[Component, ...] = ()
    reason: str | None = None
    """Why it has no test."""
    skewness: float = 0.0
    """Of the estimate. Where it is given, Hall's corrected t must agree with Student's."""
    exact_p: float | None = None
    """Of an exact or a rank test, which then says whether the interval reaches zero."""
    also: tuple[Difference, ...] = ()
    """Other sound ways to measure it. No claim is surer than theirs."""
    limit: float = math.inf
    """The largest size that it can have."""

    @property
    def variance(self) -> float:
        return combined(self.components)[0]

    @property
    def df(self) -> float:
        return combined(self.components)[1]

    @property
    def error(self) -> float:
        return math.sqrt(self.variance)

    @property
    def tested(self) -> bool:
        return self.reason is None and self.variance > 0

    @property
    def statistic(self) -> float:
        return self.value / self.error

    @property
    def p(self) -> float | None:
        if not self.tested:
            return None
        views = [self, *(other for other in self.also if other.tested)]
        return max(own._own_p if own.value * self.value > 0 else 1.0 for own in views)

    @property
    def _own_p(self) -> float:
        if self.exact_p is not None:
            return self.exact_p
        t, third = self.statistic, self.skewness / 3
        corrected = t + third * t * t + third * third * t**3 / 3 + third / 2
        return two_sided_p(min(abs(t), max(corrected * math.copysign(1, t), 0)), self.df)

    def interval(self, confidence: float) -> Bounds:
        low, high = covering(*(own._own_interval(confidence) for own in (self, *self.also) if own.tested))
        return max(low, -self.limit), min(high, self.limit)

    def _own_interval(self, confidence: float) -> Bounds:
        t = critical_value(confidence, self.df)
        below, above = (self.error * max(t, side * self._uncorrected(side * t)) for side in (1, -1))
        near, size = below if self.value > 0 else above, abs(self.value)
        if self.exact_p is not None and size and (self.exact_p < 1 - confidence) != (near < size):
            # The end that faces zero is then Miettinen's test-based limit.
            z = -float(scipy.special.ndtri(np.clip(self.exact_p, 1e-300, max(0.5, 1 - confidence)) / 2))
            near = size * critical_value(confidence) / z
            below, above = (near, above) if self.value > 0 else (below, near)
        return self.value - below, self.value + above

    def _uncorrected(self, corrected: float) -> float:
        """The inverse of Hall's transformation."""
        skewness = self.skewness
        return 3 / skewness * (math.cbrt(1 + skewness * (corrected - skewness / 6)) - 1) if skewness else corrected

    def scaled(self, factor: float) -> Difference:
        """Times -1, it is told from the other side."""
        return replace(
            self,
            value=self.value * factor + 0.0,
            components=tuple(own._replace(variance=own.variance * factor**2) for own in self.components),
            skewness=self.skewness * math.copysign(1, factor),
            also=tuple(other.scaled(factor) for other in self.also),
        )


def covered(first: Difference, second: Difference) -> Difference:
    """The first, held to the second's p-value and interval too."""
    if not (first.tested and second.tested):
        return first if first.tested else second
    return replace(first, also=(*first.also, replace(second, also=()), *second.also))


def more_cautious(first: Difference, second: Difference) -> Difference:
    """The one with the larger p-value, held to the other too."""
    return covered(*sorted((first, second), key=lambda own: -(own.p or 0)))
