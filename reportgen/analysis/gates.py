"""Apply the `--require` rules."""

from collections.abc import Sequence

from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.past import Past
from reportgen.analysis.rules import Rule
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.results import Estimate, Evaluation, Gate, Model
from reportgen.tasks import TASKS
from reportgen.tasks.record import Task


def check_rules(rules: Sequence[Rule], task: Task, names: Sequence[str], options: Options) -> None:
    for rule in rules if task.has_rows else ():
        task.metric(rule.metric, f"--require {rule.text!r}")
    if rules and list(names) == [options.baseline]:
        raise InputError("--require applies to every model but the baseline, and there is no other model.")


def gates(evaluation: Evaluation, rules: Sequence[Rule], past: Past) -> list[Gate]:
    models = [model for model in evaluation.models if model.name != evaluation.settings.baseline]
    return [_gate(rule, model, evaluation, past) for rule in rules for model in models]


def _gate(rule: Rule, model: Model, evaluation: Evaluation, past: Past) -> Gate:
    metric = next((id for id in model.metrics if id.lower() == rule.metric), None)
    if metric is None:
        raise InputError(f"--require {rule.text!r}: this benchmark's only metric is {evaluation.primary_metric!r}.")
    estimate = model.metrics[metric]
    value = getattr(estimate, rule.end)
    if value is None:
        return Gate(rule.text, model.name, metric, None, passed=False, reason=estimate.reason or "no_interval")
    if rule.needs_history and past.empty:
        return Gate(rule.text, model.name, metric, value, passed=True, skipped=True, reason="empty_history")
    reference = _reference(rule, metric, model, evaluation, past)
    if reference.value is None:
        return Gate(rule.text, model.name, metric, value, passed=False, reason="no_reference")
    if rule.reference is None or rule.end == "value":
        bound, known = reference.value + rule.offset, reference.value if rule.reference else None
        return Gate(rule.text, model.name, metric, value, rule.holds(value, bound), bound, reference=known)
    test = (
        evaluation.deciding_test(model.name, evaluation.verdict.reference, metric)
        if rule.reference == "baseline"
        else None
    )
    paired = test.difference if test and test.test != "nemenyi" else None
    difference = paired or unpaired_difference(estimate, reference)
    end = difference.value if difference.reason == "no_variation" else getattr(difference, rule.end)
    if end is None:
        return Gate(rule.text, model.name, metric, None, passed=False, reason=difference.reason or "no_interval")
    return Gate(
        rule.text,
        model.name,
        metric,
        end,
        rule.holds(end, rule.offset),
        rule.offset,
        reference=reference.value,
        of_difference=True,
    )


def _reference(rule: Rule, metric: str, model: Model, evaluation: Evaluation, past: Past) -> Estimate:
    if rule.reference is None:
        return Estimate(0.0)
    if rule.reference == "baseline":
        return evaluation.model(evaluation.verdict.reference).metrics[metric]
    earlier = [
        stored for _, stored in past.of(model.name) if stored.metrics.get(metric, Estimate(None)).value is not None
    ]
    passed = [stored for stored in earlier if stored.passed]
    if rule.reference == "previous" and passed:
        return passed[-1].metrics[metric]
    # With no run that passed, the best of the failed ones is the bar: the rule is neither skipped nor stuck.
    task = TASKS[evaluation.task]
    direction = task.metrics[metric].direction if task.has_rows else evaluation.verdict.direction
    higher = direction == "higher" if direction else rule.operator.startswith(">")
    estimates = [stored.metrics[metric] for stored in passed or earlier]
    return (max if higher else min)(estimates, key=lambda estimate: estimate.value or 0.0, default=Estimate(None))
