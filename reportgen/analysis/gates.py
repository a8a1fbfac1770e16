"""Apply the `--require` rules."""

from collections.abc import Mapping, Sequence

import scipy

from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.levels import ALARM
from reportgen.analysis.past import Key, Night, Past
from reportgen.analysis.rules import SHIFT, Rule
from reportgen.analysis.settings import model_names
from reportgen.analysis.targets import Target, check_target, targets
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Predictions
from reportgen.results import Estimate, Evaluation, Gate, Model, replace
from reportgen.stats.weighting import critical_value
from reportgen.tasks import task_of


def check_rules(rules: Sequence[Rule], predictions: Predictions, options: Options) -> None:
    by = [column for model in predictions.models[:1] for column in model.sliced_by]
    for rule in rules:
        check_target(rule, task_of(predictions), by, list(predictions.classes))
    if rules and model_names(predictions) == [options.baseline]:
        raise InputError("--require applies to every model but the baseline, and there is no other model.")


def gated_keys(e: Evaluation, rules: Sequence[Rule]) -> dict[Key, int]:
    """The numbers that rules hold against earlier runs, each with the sign that makes more of it better."""
    task = task_of(e)

    def sign(rule: Rule) -> int:
        record = task.metrics.get(rule.metric)
        direction = (record and record.direction) if task.has_rows else e.verdict.direction
        return rule.side if direction is None else 1 if direction == "higher" else -1

    history = [rule for rule in rules if rule.needs_history]
    return {target.key: sign(rule) for rule in history for model in e.models for target in targets(rule, model, e)}


class Gates:
    """`tonight` and `shifts` are by model, and empty without a history."""

    def __init__(self, e: Evaluation, past: Past, tonight: Mapping[str, Night], shifts: Mapping[str, float]) -> None:
        self._e, self._past, self._tonight, self._shifts = e, past, tonight, shifts

    def of(self, rules: Sequence[Rule]) -> list[Gate]:
        models = [model for model in self._e.models if model.name != self._e.settings.baseline]
        return [gate for rule in rules for model in models for gate in self._of_model(rule, model)]

    def _of_model(self, rule: Rule, model: Model) -> list[Gate]:
        own = targets(rule, model, self._e)
        theirs = (
            targets(rule, self._e.model(self._e.verdict.reference), self._e) if rule.reference == "baseline" else []
        )
        baselines = {target.level: target.estimate for target in theirs}
        return [self._gate(rule, model, target, baselines.get(target.level), len(own)) for target in own]

    def _gate(self, rule: Rule, model: Model, target: Target, baseline: Estimate | None, levels: int) -> Gate:
        value = self._shifts.get(model.name) if rule.metric == SHIFT else getattr(target.estimate, rule.end)
        gate = Gate(rule.text, model.name, target.metric, value, passed=False, column=target.column, level=target.level)
        if rule.metric == SHIFT and value is None and not self._past.unreadable:
            return replace(gate, passed=True, skipped=True, reason="no_earlier_spread")
        if value is None:
            return replace(gate, reason=target.estimate.reason or "no_interval")
        if rule.reference is None:
            return _compared(gate, rule, rule.offset)
        if rule.needs_history:
            return self._against_history(gate, rule, target, levels)
        if baseline is None or baseline.value is None:
            return replace(gate, reason="no_reference")
        gate = _against(gate, rule, baseline.value, target.paired or unpaired_difference(target.estimate, baseline))
        return self._unless("baseline_fell", self._e.verdict.reference, gate)

    def _against_history(self, gate: Gate, rule: Rule, target: Target, levels: int) -> Gate:
        if self._past.empty:
            return replace(gate, passed=True, skipped=True, reason="empty_history")
        series, tonight = self._past.series[gate.model], self._tonight[gate.model]
        track, now = series.tracks[target.key], tonight.reading(target.key, tonight)
        level = track.previous if rule.reference == "previous" else track.best
        if level is None and series.runs and target.column:
            return replace(gate, passed=True, skipped=True, reason="new_level")
        if level is None or now is None:
            return replace(gate, reason="no_reference" if series.runs or not self._past.runs else "new_model")
        if rule.end != "value" and not level.exact:
            reach = critical_value(self._e.settings.confidence) * level.error
            earlier = Estimate(level.value, level.value - reach, level.value + reach)
            gate = _against(gate, rule, level.value, unpaired_difference(target.estimate, earlier))
        else:
            # Each level of a column is another chance of a false alarm.
            noise = -float(scipy.special.ndtri(scipy.special.ndtr(-ALARM) / levels)) * level.noise(now)
            excused = 0 <= -rule.side * rule.offset < noise
            bound = level.value + (-rule.side * noise if excused else rule.offset)
            gate = replace(_compared(gate, rule, bound), reference=level.value, noise=noise if excused else None)
        return self._unless("rows_fell", gate.model, gate)

    def _unless(self, code: str, model: str, gate: Gate) -> Gate:
        """A comparison that passed only because its ground gave way fails."""
        found = any(finding.code == code and finding.model == model for finding in self._e.findings)
        return replace(gate, passed=False, reason=code) if found and gate.passed else gate


def _compared(gate: Gate, rule: Rule, bound: float) -> Gate:
    return replace(gate, passed=gate.value is not None and rule.holds(gate.value, bound), bound=bound)


def _against(gate: Gate, rule: Rule, reference: float, difference: Estimate) -> Gate:
    """Beside a reference, `.low` and `.high` are the ends of the difference's interval."""
    gate = replace(gate, reference=reference)
    if rule.end == "value":
        return _compared(gate, rule, reference + rule.offset)
    end = difference.value if difference.reason == "no_variation" else getattr(difference, rule.end)
    reason = None if end is not None else difference.reason or "no_interval"
    return _compared(replace(gate, value=end, of_difference=True, reason=reason), rule, rule.offset)
