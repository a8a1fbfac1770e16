"""Speak about one evaluation in one language."""

import math
import re
from collections.abc import Iterable
from string import Formatter
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.language import digits
from reportgen.language.catalogue import catalogue
from reportgen.language.printable import strong, unmarked
from reportgen.metrics.labels import ERROR_RATE, PER_CLASS, SELECTION_RATE, YOUDEN_J
from reportgen.metrics.record import Metric
from reportgen.results import Estimate, Evaluation
from reportgen.tasks import task_of
from reportgen.tasks.record import Task

_OF_PARTS = {metric.id: metric for metric in (*PER_CLASS, SELECTION_RATE, YOUDEN_J, ERROR_RATE)}
"""Metrics of classes and slices, which a model as a whole may not have."""


UNITS = ("unit", "units", "Units")
"""The words for a row, for rows, and for a column that counts them."""
_BARE = re.compile(r"[-+]?[\d.]+|[a-z]|true|false|yes|no|是|否", re.IGNORECASE)
_NEAR_ONE = ("log_loss", "cost_sensitive_error", "min_cost")
_HAN, _LATIN = "[\u3400-\u9fff]", "[!-~²−∞≤≥]"
_NEEDS_SPACE = f"{_HAN}{_LATIN}|{_LATIN}{_HAN}"


class Shown(NamedTuple):
    """An estimate as text. What it lacks is an empty string, except the value, which is a dash."""

    value: str
    low: str
    high: str
    range: str


def as_label(term: str) -> str:
    return term[:1].upper() + term[1:] if term[:1].isascii() else term


def _spaced(entry: str, values: dict[str, object]) -> str:
    """Filled in, with a space wherever a placeholder brings Latin text and Han together. Users' text is untouched."""
    sentence = ""
    for literal, name, _, _ in Formatter().parse(entry):
        for piece in (literal, str(values[name]) if name else ""):
            seam = unmarked(sentence[-2:])[-1:] + unmarked(piece[:2])[:1]
            sentence += " " + piece if re.fullmatch(_NEEDS_SPACE, seam) else piece
    return sentence


class Words:
    def __init__(self, lang: str, templates: str | None = None) -> None:
        self._entries = catalogue(lang, templates)
        self._han, self._templates = lang == "zh", templates
        self.common: dict[str, object] = {}
        self.speak_of(None)

    def speak_of(self, task: Task | None) -> None:
        """A task may have its own word for a row, and its own version of any sentence."""
        for prefix in ("of_items.", f"of_{task.name}.") if task and task.of_items else ():
            own = {key.removeprefix(prefix): entry for key, entry in self._entries.items() if key.startswith(prefix)}
            self._entries = self._entries | own
        self.common |= {name: self._entries[f"unit.{name}"] for name in UNITS}

    def __call__(self, key: str, /, **values: object) -> str:
        """The entry, filled in. One with `one` and `other` forms is chosen by `count`."""
        if isinstance(count := values.get("count"), int | float):
            values["count"] = digits.plain(count)
            if key not in self._entries:
                key += ".one" if count == 1 else ".other"
        values = self.common | values
        try:
            return _spaced(self._entries[key], values) if self._han else self._entries[key].format_map(values)
        except (LookupError, ValueError) as error:
            if self._templates is None:
                raise
            raise InputError(f"In --templates, the sentence {key!r} is unknown or faulty: {error}.") from None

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
        self.task = task_of(evaluation)
        self.places = digits.share_places(leader.n) if self.task.has_rows else 3
        self._usual_places: dict[str | None, int] = {}
        self.speak_of(self.task)
        self.common |= {
            "k": digits.plain(settings.k or 0),
            "confidence": digits.plain(100 * settings.confidence) + "%",
            "alpha": digits.plain(1 - settings.confidence),
            "model": strong(evaluation.focus.name),
            "n": digits.plain(leader.n),
            "beta": digits.plain(settings.beta),
            "cost_fp": digits.plain(settings.cost_fp),
            "cost_fn": digits.plain(settings.cost_fn),
        }
        self.common["metric"] = self.term(evaluation.primary_metric)
        if self.task.positive_class:
            self.common["negative"], self.common["positive"] = map(self.class_name, evaluation.classes)

    def class_name(self, label: str) -> str:
        """Of two classes that say nothing by themselves, with the truth's column: default = 1."""
        e = self.evaluation
        truths = [name for file in e.inputs for name in file.roles.get("truth", ())]
        bare = self.task.positive_class and truths and label in e.classes and all(map(_BARE.fullmatch, e.classes))
        return f"{truths[0]} = {label}".replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}") if bare else label

    def record(self, metric: str) -> Metric | None:
        """None for a benchmark's own kind of score."""
        return self.task.metrics.get(metric) or _OF_PARTS.get(metric)

    def term(self, metric: str) -> str:
        """The metric's name inside a sentence."""
        record = self.record(metric)
        return metric if record is None else self(f"{record.text_key}.name", grade=record.grade)

    def name(self, metric: str, short: bool = False) -> str:
        """The metric's name as a label."""
        record = self.record(metric)
        if record is None:
            return metric
        term = (
            self(f"{record.text_key}.short", grade=record.grade)
            if short and self.has(f"{record.text_key}.short")
            else self.term(metric)
        )
        return as_label(term)

    def show(self, estimate: Estimate, metric: str | None = None) -> Shown:
        """`metric` sets the scale; without it the estimate is a share."""
        if estimate.value is None:
            return Shown("–", "", "", "")
        low, high = ("" if end is None else self.number(end, metric, estimate) for end in (estimate.low, estimate.high))
        value = self.number(estimate.value, metric, estimate)
        if self._is_share(estimate, metric) and (estimate.low or 0) >= 0:
            value = digits.share(estimate.value, self._places(estimate, metric))
        return Shown(value, low, high, self("words.range", low=low, high=high) if low else "")

    def number(self, value: float | None, metric: str | None = None, like: Estimate | None = None) -> str:
        """A bare value, to the digits of the estimate that it stands beside."""
        if value is None:
            return "–"
        like = like or Estimate(value)
        if metric and (record := self.record(metric)) and record.is_ratio:
            return digits.significant(value, digits.ratio_digits(like))
        return digits.fixed(value, self._places(like, metric))

    def _is_share(self, estimate: Estimate, metric: str | None) -> bool:
        record = self.record(metric) if metric else None
        bounded = metric is None or (record is not None and math.isfinite(record.range[1]))
        # A benchmark may give accuracies in percent.
        return bounded and abs(estimate.value or 0) <= 2

    def _own_places(self, estimate: Estimate, metric: str | None) -> int:
        if self._is_share(estimate, metric) or (metric in _NEAR_ONE and 0.001 < (estimate.value or 1) < 10):
            return digits.bounded_places(estimate, self.places)
        return digits.unbounded_places(estimate, min(self.places, 3))

    def _places(self, estimate: Estimate, metric: str | None) -> int:
        """One more than its own, if that lines it up with the models' values of the metric."""
        if metric not in self._usual_places:
            estimates = [
                model.metrics[metric] for model in self.evaluation.models if metric and metric in model.metrics
            ]
            self._usual_places[metric] = max(
                (self._own_places(e, metric) for e in estimates if e.value not in (None, 0, 1)), default=-99
            )
        own = self._own_places(estimate, metric)
        return own + (self._usual_places[metric] == own + 1)

    def with_interval(self, estimate: Estimate, metric: str | None = None) -> str:
        shown = self.show(estimate, metric)
        return self("words.with_interval", value=shown.value, range=shown.range) if shown.range else shown.value

    def percent(self, share: float | None) -> str:
        return "–" if share is None else digits.percent(share, self.places)

    def p(self, p: float | None) -> str:
        return "–" if p is None else digits.p_value(p, 1 - self.evaluation.settings.confidence)

    def chance(self, probability: float) -> str:
        """A posterior probability, which is never quite certain."""
        return self.p(min(probability, 0.999))

    def p_is(self, p: float) -> str:
        shown = self.p(p)
        return f"p {shown if shown[0] in '<>' else '= ' + shown}".replace(" ", "\N{NO-BREAK SPACE}")

    def level(self, level: str) -> str:
        """A slice's level, with the two that are ours put into this language."""
        ours = {f"({kind})" for piece in self.evaluation.slices if (kind := piece.kind) != "value"}
        ours |= {"(missing)"} if self.evaluation.found_slices else set()
        return self(f"slices.{level[1:-1]}") if level in ours else level
