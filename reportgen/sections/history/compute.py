"""Each model's runs, and the change since the last. This follows the gates, whose outcome it shows."""

from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.past import Past
from reportgen.results import Estimate, Evaluation, History, Run, StoredModel, Trend

_RUNS_DRAWN = 120
_MOST_METRICS = 4
_COMPARED_SETTINGS = ("threshold", "thresholds", "beta", "cost_fp", "cost_fn", "costs", "confidence", "weighted")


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
