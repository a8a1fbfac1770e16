"""Earlier runs, matched to this run's models."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.rules import Rule
from reportgen.errors import InputError
from reportgen.options import Options, TaskName
from reportgen.predictions import Predictions
from reportgen.results import SCHEMA_VERSION, Evaluation, Run, StoredModel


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

    def matched(self, task: TaskName, names: Sequence[str], rules: Sequence[Rule], options: Options) -> "Past":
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
