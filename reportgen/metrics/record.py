"""What a metric is. Tables, explanations, gates, docs and invariant tests all follow from these records."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.metrics.samples import Context, Needs, Sample
from reportgen.options import Direction
from reportgen.predictions import Array
from reportgen.results import Estimate
from reportgen.stats.cells import Cells
from reportgen.stats.intervals import Bounds
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence

type Terms = dict[str, float]

SHARE: Bounds = (0.0, 1.0)
SIGNED_SHARE: Bounds = (-1.0, 1.0)
NON_NEGATIVE: Bounds = (0.0, math.inf)
ANY_NUMBER: Bounds = (-math.inf, math.inf)

SYMBOL = re.compile(r"\{([^}]+)\}")


@dataclass(frozen=True)
class Interval:
    """A way to an interval. `compute` returns the bounds and which of `methods` gave them."""

    methods: tuple[str, ...]
    compute: Callable[[Metric, Any, float], tuple[Bounds, str]]


def interval(*methods: str) -> Callable[[Callable[[Metric, Any, float], tuple[Bounds, str]]], Interval]:
    return lambda compute: Interval(methods, compute)


@dataclass(frozen=True, kw_only=True)
class Metric:
    id: str
    formula: str
    """Each `{symbol}` is shown once as itself and once as its number from `terms`."""
    function: Callable[[Any], float]
    terms: Callable[[Any, float], Terms]
    interval: Interval | None
    influence: Callable[[Any, float], Influence] | None
    section: str = "metrics"
    """Where it is printed. Nothing else follows from that."""
    needs: Needs = "labels"
    direction: Direction | None = "higher"
    range: Bounds = SHARE
    text: str = ""
    """The entry under `metrics` in the locales, where it is not the id."""
    test: Literal["influence", "mcnemar", "delong", "paired_t"] = "influence"
    """The paired test on independent rows."""
    wrong: Callable[[Sample], Array] = lambda sample: sample.wrong
    """The rows that McNemar's test counts as mistakes."""
    same_as: str | None = None
    """The metric that it equals by definition, and whose row it shares."""
    grade: str = ""
    """The name of the grade that it averages."""
    of_cells: Callable[[Cells, Context], Any] | None = None
    trivial: Callable[[Any], float] | None = None
    """The trivial value, where it is not simply that of the trivial model's predictions."""
    trivial_model: Callable[[Any], Sample] | None = None
    """The constant answer to beat, where it is not the task's usual one."""
    chance: float | None = None
    """What any predictions that are unrelated to the truth score, where that is one number."""
    is_ratio: bool = False
    """Whether it lives on a log scale, where a difference of two values has no normal error."""
    pooled: bool = False
    """Whether repeats are pooled, not averaged: a ratio is often infinite in one, and a maximum is of all."""

    @property
    def text_key(self) -> str:
        return f"metrics.{self.text or self.id}"

    @property
    def sign(self) -> int:
        """Times a value, this is greater for the better model."""
        return -1 if self.direction == "lower" else 1

    @property
    def best(self) -> float:
        return self.range[0 if self.direction == "lower" else 1]

    @property
    def across_repeats(self) -> bool:
        """Whether it sets a case's predictions against each other, so that no fold, slice or trivial model has it."""
        return self.needs in ("repeats", "out_of_bag", "bootstrap")

    def value(self, sample: Sample) -> float:
        if not sample.has(self.needs):
            raise Undefined(f"needs_{self.needs}")
        return self.within_range(float(sample.once(self.function)))

    def within_range(self, value: float) -> float:
        return min(max(value, self.range[0]), self.range[1]) + 0.0

    def on_cells(self, cells: Cells, context: Context) -> Any:
        assert self.of_cells is not None
        return self.of_cells(cells, context)

    def defined(self, sample: Sample) -> bool:
        return self.point(sample).value is not None

    def point(self, sample: Sample) -> Estimate:
        """The value without its interval."""
        try:
            return Estimate(self.value(sample))
        except Undefined as undefined:
            return Estimate(None, reason=undefined.reason)

    def estimate(self, sample: Sample) -> Estimate:
        point = self.point(sample)
        if point.value is None or self.interval is None:
            return point
        try:
            if sample.weighting.df < 1:
                raise Undefined("one_unit")
            (low, high), method = self.interval.compute(self, sample, point.value)
        except Undefined as undefined:
            return Estimate(point.value, reason=undefined.reason)
        low, high = min(float(low), point.value), max(float(high), point.value)
        return Estimate(point.value, self.within_range(low), self.within_range(high), method)

    def influence_on(self, sample: Sample) -> Influence:
        value = self.value(sample)
        if self.influence is None or math.isinf(value):
            raise Undefined("no_paired_test")
        # Not cached: it refers to the sample, whose arrays only the garbage collector could then free.
        return self.influence(sample, value)

    def variance(self, sample: Sample, influence: Influence | None = None) -> float:
        """Zero where only rounding is left of it. Pass the sample's `influence` if it is at hand."""
        return sample.once(self._variance, influence=influence)

    def _variance(self, sample: Sample, influence: Influence | None) -> float:
        variance = sample.weighting.variance(influence or self.influence_on(sample))
        scale = abs(self.value(sample)) if math.isinf(self.range[1]) else 1.0
        return variance if variance * sample.weighting.n > (1e-12 * scale) ** 2 else 0.0

    def working(self, sample: Sample) -> Terms:
        """The numbers to put into the formula."""
        terms = self.terms(sample, self.value(sample))
        return {symbol: float(terms[symbol]) for symbol in SYMBOL.findall(self.formula)}

    def trivial_sample(self, sample: Sample) -> Sample:
        model: Callable[[Any], Sample] = self.trivial_model or type(sample).trivial
        return sample.once(model)

    def trivial_value(self, sample: Sample) -> float | None:
        if not sample.has(self.needs) or self.across_repeats or not sample.has_trivial:
            return None
        if self.trivial is None:
            return self.point(self.trivial_sample(sample)).value
        return None if self.point(sample).value is None else float(self.trivial(sample))
