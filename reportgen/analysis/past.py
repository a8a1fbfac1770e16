"""Earlier runs, matched to this run's models."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.rules import Rule
from reportgen.errors import InputError
from reportgen.options import Options, Task
from reportgen.predictions import Predictions
from reportgen.results import SCHEMA_VERSION, Estimate, Evaluation, History, Run, StoredModel, Trend

_RUNS_DRAWN = 120
_MOST_METRICS = 4
_COMPARED_SETTINGS = ("threshold", "beta", "cost_fp", "cost_fn", "costs", "confidence", "weighted")


@dataclass(frozen=True)
class Past:
    runs: Sequence[Run] = ()
    unreadable: Sequence[str] = ()
    series: dict[str, str] = field(default_factory=dict)
    """By the name of a model in this run."""

    @property
    def empty(self) -> bool:
        return not self.runs and not self.unreadable

    def of(self, model: str) -> list[tuple[Run, StoredModel]]:
        series = self.series.get(model, model)
        return [(run, stored) for run in self.runs for stored in run.models if stored.series == series]

    def matched(self, task: Task, names: Sequence[str], rules: Sequence[Rule], options: Options) -> "Past":
        if self.runs and self.runs[-1].task != task:
            raise InputError(
                f"--history holds {self.runs[-1].task} runs, and this input was read as {task}. "
                "Give --task, or use another folder."
            )
        known = list(dict.fromkeys(stored.series for run in self.runs for stored in run.models))
        if len(names) == len(known) == 1:
            return Past(self.runs, self.unreadable, {names[0]: known[0]})
        strangers = [name for name in names if name not in known and name != options.baseline]
        if known and strangers and any(rule.needs_history for rule in rules):
            raise InputError(
                f"--history has no runs of {strangers[0]!r}, only of {', '.join(map(repr, known[-8:]))}. Give the "
                "models their lasting names with --name. To add a new model, run once without previous and best."
            )
        return self


def this_run(evaluation: Evaluation, predictions: Predictions, past: Past) -> Run:
    digests = {m.name: hashlib.sha256(np.ascontiguousarray(m.rows.truth).data).hexdigest() for m in predictions.models}
    models = [
        StoredModel(
            series=past.series.get(model.name, model.name),
            name=model.name,
            n=model.n,
            truth_sha256=digests.get(model.name),
            passed=all(gate.passed for gate in evaluation.gates if gate.model == model.name),
            metrics={id: estimate for id, estimate in model.metrics.items() if estimate.value is not None},
        )
        for model in evaluation.models
    ]
    e = evaluation
    return Run(SCHEMA_VERSION, e.created, e.task, e.positive_label, e.settings, e.presentation.meta, models)


def history(evaluation: Evaluation, run: Run, past: Past) -> History:
    wanted = [evaluation.primary_metric, *(gate.metric for gate in evaluation.gates), *evaluation.headline_metrics]
    metrics = list(dict.fromkeys(wanted))[:_MOST_METRICS]
    trends = [_trend([*earlier, (run, now)], metrics) for now in run.models if (earlier := past.of(now.name))]
    return History(len(past.runs), trends, list(past.unreadable))


def _trend(series: list[tuple[Run, StoredModel]], metrics: list[str]) -> Trend:
    (run_before, before), (run, now) = series[-2:]
    drawn, absent = series[-_RUNS_DRAWN:], Estimate(None, reason="no_reference")
    changed = [name for name in _COMPARED_SETTINGS if getattr(run.settings, name) != getattr(run_before.settings, name)]
    return Trend(
        model=now.name,
        runs=len(series),
        created=[run.created for run, _ in drawn],
        passed=[stored.passed for _, stored in drawn],
        metrics={id: [stored.metrics.get(id, absent) for _, stored in drawn] for id in metrics},
        changes={
            id: unpaired_difference(now.metrics.get(id, absent), before.metrics.get(id, absent)) for id in metrics
        },
        data_changed=(now.n, now.truth_sha256) != (before.n, before.truth_sha256),
        changed_settings=changed + (["positive"] if run.positive_label != run_before.positive_label else []),
    )
