"""The numbers that a rule speaks of: one of all rows, or one for each slice or class."""

from typing import NamedTuple

from reportgen.analysis.past import Key
from reportgen.analysis.rules import CLASS, ROWS, SHIFT, Rule
from reportgen.errors import InputError, did_you_mean
from reportgen.metrics.areas import AVERAGE_PRECISION, ROC_AUC
from reportgen.metrics.labels import PER_CLASS
from reportgen.results import Estimate, Evaluation, Model, replace
from reportgen.tasks.record import Task

_OF_THE_NEGATIVE = {"recall": "specificity", "specificity": "recall", "precision": "npv"}
_ABSENT = Estimate(None, reason="no_such_level")


class Target(NamedTuple):
    metric: str
    estimate: Estimate
    paired: Estimate | None = None
    """Its difference from the baseline's."""
    column: str | None = None
    level: str | None = None

    @property
    def key(self) -> Key:
        return Key(self.metric, None if self.column is None else f"{self.column}={self.level}")


def _named(wanted: str, names: list[str]) -> str | None:
    return wanted if wanted in names else next((name for name in names if name.casefold() == wanted.casefold()), None)


def check_target(rule: Rule, task: Task, by: list[str], classes: list[str]) -> None:
    where = f"--require {rule.text!r}"
    if rule.column is None or _named(rule.column, by):
        if task.has_rows and rule.metric not in (
            ROWS,
            SHIFT,
            *(metric.id for metric in task.slice_rates if rule.column),
        ):
            task.metric(rule.metric, where)
        return
    if rule.column.casefold() != CLASS or not classes:
        raise InputError(
            f"{where}: the results are not sliced by {rule.column!r}.{did_you_mean(rule.column, by)} Give it to --by."
        )
    ids = [ROWS, *(metric.id for metric in (*PER_CLASS, ROC_AUC, AVERAGE_PRECISION))]
    if rule.metric not in (ids := [ROWS, *_OF_THE_NEGATIVE] if task.positive_class else ids):
        raise InputError(f"{where}: a class has only {', '.join(ids)}.")


def targets(rule: Rule, model: Model, e: Evaluation) -> list[Target]:
    """A level that is named and absent has no value, and so fails."""
    if rule.column is None:
        return [_of_all_rows(rule, model, e)]
    column = _named(rule.column, [piece.column for piece in e.slices])
    found = _of_slices(rule.metric, model, e, column) if column else _of_classes(rule.metric, model, e)
    if rule.level is None:
        return found
    level = _named(rule.level, [target.level or "" for target in found])
    return [own for own in found if own.level == level] or [
        Target(rule.metric, _ABSENT, None, column or CLASS, rule.level)
    ]


def _of_all_rows(rule: Rule, model: Model, e: Evaluation) -> Target:
    if rule.metric == ROWS:
        return Target(ROWS, Estimate(model.n))
    if rule.metric == SHIFT:
        return Target(SHIFT, Estimate(None, reason="no_reference"))
    metric = _named(rule.metric, list(model.metrics))
    if metric is None:
        raise InputError(f"--require {rule.text!r}: this benchmark's only metric is {e.primary_metric!r}.")
    test = e.deciding_test(model.name, e.verdict.reference, metric) if rule.reference == "baseline" else None
    estimate = model.metrics[metric]
    # A threshold that was tuned on these rows flatters the model. Earlier runs kept the plain value.
    if metric in model.held_out and not rule.needs_history:
        estimate = replace(estimate, value=model.held_out[metric].value)
    return Target(metric, estimate, test.difference if test and test.test != "nemenyi" else None)


def _of_slices(metric: str, model: Model, e: Evaluation, column: str) -> list[Target]:
    return [
        Target(
            metric,
            Estimate(piece.n) if metric == ROWS else piece.metrics.get(metric, Estimate(None, reason="no_interval")),
            next((change.difference for change in piece.changes if change.metric == metric), None),
            column,
            piece.level,
        )
        for piece in e.slices
        if (piece.model, piece.column) == (model.name, column)
    ]


def _of_classes(metric: str, model: Model, e: Evaluation) -> list[Target]:
    def of(label: str) -> Target:
        if metric == ROWS:
            return Target(ROWS, Estimate(model.support[label]), None, CLASS, label)
        own = metric if label == e.positive_label else _OF_THE_NEGATIVE.get(metric, metric)
        change = model.class_changes.get(label)
        # Where no row of a class changed, neither did its recall.
        same = (
            Estimate(0.0, reason="no_variation")
            if model.changes and metric == "recall" and (model.confusion or model.confusion_cells)
            else None
        )
        paired = same if change is None else change.difference if change.metric == metric else None
        return Target(
            metric, model.per_class[label][metric] if model.per_class else model.metrics[own], paired, CLASS, label
        )

    return [of(label) for label, support in model.support.items() if support]
