"""Training against test performance."""

from collections.abc import Sequence

from reportgen.analysis.estimates import excludes, unpaired_difference
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.results import Diagnosis, Estimate, Metrics, Model, Training, replace

_NOTABLE_GAP = 0.05
_LITTLE_SKILL = 0.2
"""Both as shares of the way from the trivial model to a perfect one."""


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    if judged.training is None:
        return model
    return replace(model, training=training(judged.training, model.metrics, study.compared, study.task.skill))


def training(fitted: Sample, held_out: Metrics, metrics: Sequence[Metric], skills: Sequence[Metric]) -> Training:
    """The first metric that both sets of rows have carries the diagnosis."""
    estimates = {metric.id: metric.estimate(fitted) for metric in metrics if not metric.across_repeats}
    usable = [m for m in metrics if m.id in estimates and None not in (estimates[m.id].value, held_out[m.id].value)]
    metric = usable[0] if usable else metrics[-1]
    gap = unpaired_difference(estimates[metric.id], held_out[metric.id])
    # A rare outcome leaves accuracy near the trivial one however much the model has learnt.
    skill = next((skill for skill in skills if skill.defined(fitted)), metric)
    little = _learnt_little(metric, fitted) and _learnt_little(skill, fitted)
    return Training(round(fitted.weighting.n), estimates, metric.id, gap, _diagnosis(metric, fitted, gap, little))


def _learnt_little(metric: Metric, fitted: Sample) -> bool:
    """Even at the better end of its interval."""
    estimate, trivial = metric.estimate(fitted), metric.trivial_value(fitted) or 0.0
    ends = [metric.sign * (end - trivial) for end in (estimate.value, estimate.low, estimate.high) if end is not None]
    return max(ends, default=0.0) < _LITTLE_SKILL * abs(metric.best - trivial)


def _diagnosis(metric: Metric, fitted: Sample, gap: Estimate, learnt_little: bool) -> Diagnosis | None:
    trivial, perfect = metric.trivial_value(fitted), metric.best
    if gap.value is None or trivial is None or not 0 < abs(perfect - trivial) < float("inf"):
        return None
    way = perfect - trivial
    if gap.value / way > _NOTABLE_GAP and excludes(gap, 0):
        return "overfitting"
    if learnt_little:
        return "underfitting"
    return "gap_unclear" if gap.value / way > _NOTABLE_GAP else "no_gap"
