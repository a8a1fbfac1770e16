"""What a task is. Other code asks a task what it has, and never what it is called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.options import TaskName
from reportgen.predictions import Array, ModelPredictions

ROW_OPTIONS = frozenset(
    {"by", "find_slices", "examples", "show", "group", "weight", "count", "ignore_label", "time", "period"}
)
"""The options of every task that has rows."""
ROW_SECTIONS = frozenset(
    {
        "data",
        "metrics",
        "comparison",
        "changes",
        "resampling",
        "ranking",
        "slices",
        "timeline",
        "examples",
        "history",
        "guide",
        "methods",
    }
)


@dataclass(frozen=True)
class RowLoss:
    """How badly a model did on each row."""

    metric: str
    """The metric that is its mean."""
    of: Callable[[Sample], Array]
    yes_or_no: bool
    """Whether a row is simply right or wrong."""
    severity: Callable[[Any], tuple[Array, Array | None]]
    """A finer order of the mistakes, and the number to show beside each."""
    kinds: Callable[[Sample], Array] | None = None
    """Codes of the rows that are alike in truth, where some kinds are harder than others."""


@dataclass(frozen=True, kw_only=True)
class Task:
    name: TaskName
    suite: Sequence[Metric]
    """In the order in which the report shows them."""
    options: frozenset[str]
    """Of the options that only some tasks take, those that this one does."""
    sections: frozenset[str]
    sample: type[Sample] | None = None
    """None where the input is finished scores, and the rows behind them are unknown."""
    row_loss: RowLoss | None = None
    headlines: tuple[str, ...] = ()
    """The metrics for page one, by preference. The first that all models have is the primary one."""
    slice_rates: tuple[Metric, ...] = ()
    """Rates that each slice gets beside the headlines, and whose widest gaps are reported."""
    slice_checks: tuple[Metric, ...] = ()
    """What else each slice gets, where the input allows."""
    skill: tuple[Metric, ...] = ()
    """Metrics that chance cannot win, by preference. The primary metric comes first if it is one of them."""
    steady: tuple[str, ...] = ()
    """Metrics that do not move with the mix of classes, by preference. Slices are compared on one of these."""
    labels: bool = False
    """Whether classes are predicted, perhaps with scores."""
    one_label: bool = False
    """Whether each row has exactly one class."""
    positive_class: bool = False
    """Whether there are two classes, one of which is to be detected."""
    of_items: bool = False
    """Whether each row already says how well it was answered, so that it has no truth."""
    check: Callable[[ModelPredictions], None] = lambda _: None
    """Refuses rows that the metrics could not be computed on."""

    @property
    def has_rows(self) -> bool:
        return self.sample is not None

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {metric.id: metric for metric in self.suite}

    def metric(self, id: str, where: str) -> Metric:
        """The metric that a user asked for in `where`."""
        id = next((metric.id for metric in self.suite if metric.grade.casefold() == id.casefold() != ""), id)
        if id not in self.metrics:
            hint = did_you_mean(id, self.metrics) or f" There are: {', '.join(self.metrics)}."
            raise InputError(f"{where}: a {self.name} report has no metric {id!r}.{hint}")
        return self.metrics[id]


def mistakes(
    severity: Callable[[Any], tuple[Array, Array | None]],
    kinds: Callable[[Sample], Array] = lambda sample: sample.truth,
) -> RowLoss:
    return RowLoss("error_rate", lambda sample: sample.wrong, yes_or_no=True, severity=severity, kinds=kinds)
