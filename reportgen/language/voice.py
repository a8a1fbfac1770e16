"""Speak about one evaluation in one language."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from reportgen.language import digits
from reportgen.language.catalogue import catalogue
from reportgen.language.printable import strong
from reportgen.metrics import METRICS, PER_CLASS
from reportgen.metrics.labels import SELECTION_RATE
from reportgen.metrics.record import Metric
from reportgen.results import Estimate, Evaluation

_OF_PARTS = {metric.id: metric for metric in (*PER_CLASS, SELECTION_RATE)}
"""Metrics of classes and slices, which a model as a whole may not have."""


class Shown(NamedTuple):
    """An estimate as text. What it lacks is an empty string, except the value, which is a dash."""

    value: str
    low: str
    high: str
    range: str


class Words:
    def __init__(self, lang: str, templates: str | None = None) -> None:
        self._entries = catalogue(lang, templates)
        self.common: dict[str, object] = {}

    def __call__(self, key: str, /, **values: object) -> str:
        """The entry, filled in. One with `one` and `other` forms is chosen by `count`."""
        if isinstance(count := values.get("count"), int | float):
            values["count"] = digits.plain(count)
            if key not in self._entries:
                key += ".one" if count == 1 else ".other"
        return self._entries[key].format_map(self.common | values)

    def has(self, key: str) -> bool:
        return key in self._entries

    def join(self, items: Iterable[str], most: int = 8) -> str:
        listed = list(items)
        if len(listed) > most:
            listed = [*listed[: most - 1], self("words.more", count=len(listed) - most + 1)]
        if len(listed) < 2:
            return "".join(listed)
        return self("words.and", first=self("words.comma").join(listed[:-1]), last=listed[-1])


class Voice(Words):
    def __init__(self, evaluation: Evaluation, templates: str | None = None) -> None:
        super().__init__(evaluation.presentation.lang, templates)
        self.evaluation, settings, leader = evaluation, evaluation.settings, evaluation.leader
        self.places = 3 if evaluation.task == "benchmark" else digits.share_places(leader.n)
        self.common = {
            "confidence": digits.plain(100 * settings.confidence) + "%",
            "alpha": digits.plain(1 - settings.confidence),
            "model": strong(leader.name),
            "n": digits.plain(leader.n),
            "beta": digits.plain(settings.beta),
            "cost_fp": digits.plain(settings.cost_fp),
            "cost_fn": digits.plain(settings.cost_fn),
        }
        self.common["metric"] = self.term(evaluation.primary_metric)
        if evaluation.task == "binary":
            self.common["negative"], self.common["positive"] = evaluation.classes

    def record(self, metric: str) -> Metric | None:
        """None for a benchmark's own kind of score."""
        return METRICS[self.evaluation.task].get(metric) or _OF_PARTS.get(metric)

    def term(self, metric: str) -> str:
        """The metric's name inside a sentence."""
        record = self.record(metric)
        return metric if record is None else self(f"{record.text_key}.name")

    def name(self, metric: str, short: bool = False) -> str:
        """The metric's name as a label."""
        record = self.record(metric)
        if record is None:
            return metric
        term = self(f"{record.text_key}.short") if short and self.has(f"{record.text_key}.short") else self.term(metric)
        return term[:1].upper() + term[1:]

    def show(self, estimate: Estimate, metric: str | None = None) -> Shown:
        """`metric` sets the scale; without it the estimate is a share."""
        if estimate.value is None:
            return Shown("–", "", "", "")
        value, low, high = (
            self._number(end, estimate, metric) for end in (estimate.value, estimate.low, estimate.high)
        )
        return Shown(value, low, high, self("words.range", low=low, high=high) if low else "")

    def number(self, value: float | None, metric: str | None = None, like: Estimate | None = None) -> str:
        """A bare value, to the digits of the estimate that it stands beside."""
        return "–" if value is None else self._number(value, like or Estimate(value), metric)

    def _number(self, value: float | None, estimate: Estimate, metric: str | None) -> str:
        if value is None:
            return ""
        record = self.record(metric) if metric else None
        if metric in ("odds_ratio", "lr_positive", "lr_negative"):
            narrow = estimate.low and estimate.high and estimate.high / estimate.low < 1.05
            return digits.significant(value, 4 if narrow else 3)
        bounded = metric is None or (record and (math.isfinite(record.range[1]) or record.section == "costs"))
        ends = [abs(end) for end in (estimate.value, estimate.low, estimate.high) if end is not None]
        if (bounded and max(ends, default=0) <= 2) or (metric == "log_loss" and max(ends, default=0) < 10):
            return digits.fixed(value, digits.bounded_places(estimate, self.places))
        return digits.fixed(value, digits.unbounded_places(estimate))

    def with_interval(self, estimate: Estimate, metric: str | None = None) -> str:
        shown = self.show(estimate, metric)
        return self("words.with_interval", value=shown.value, range=shown.range) if shown.range else shown.value

    def percent(self, share: float | None) -> str:
        return "–" if share is None else digits.percent(share, self.places)

    def p(self, p: float | None) -> str:
        return "–" if p is None else digits.p_value(p, 1 - self.evaluation.settings.confidence)

    def p_is(self, p: float) -> str:
        shown = self.p(p)
        return f"p {shown if shown[0] in '<>' else '= ' + shown}".replace(" ", "\N{NO-BREAK SPACE}")

    def level(self, level: str) -> str:
        """A slice's level, with the two that are ours put into this language."""
        ours = {f"({kind})" for piece in self.evaluation.slices if (kind := piece.kind) != "value"}
        return self(f"slices.{level[1:-1]}") if level in ours else level
