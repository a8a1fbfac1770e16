"""One model against another on some of their rows, by the test that decides on all of them."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.design import Differences
from reportgen.analysis.judged import Judged
from reportgen.analysis.size import FOR_A_FINDING
from reportgen.analysis.study import Study
from reportgen.metrics.record import Metric
from reportgen.results import Contrast, Estimate, Evaluation, Model, replace
from reportgen.stats.paired import holm

FEWEST_TO_TEST = 5
"""Rows or groups: fewer say too little about their own spread."""


def change(model: Judged, reference: Judged, metric: Metric, by_fold: bool = True) -> Contrast:
    """The value is the gap between the two models' own, and the interval reaches it."""
    own, other = (judged.point(metric) for judged in (model, reference))
    if own.value is None or other.value is None or not np.isfinite([own.value, other.value]).all():
        return Contrast(metric.id, Estimate(None, reason=own.reason or other.reason or "no_paired_test"))
    value, differences = own.value - other.value, Differences(metric)
    if _support(model.as_given, metric) < FEWEST_TO_TEST:
        return Contrast(metric.id, Estimate(value, reason="too_few_rows"))
    gap = (differences.of if by_fold else differences.on_rows)(model, reference)
    if gap is None or not gap.tested:
        return Contrast(metric.id, Estimate(value, reason=(gap and gap.reason) or "no_paired_test"))
    low, high = gap.interval(model.sample.context.confidence)
    estimate = Estimate(value, min(low, value), max(high, value), "paired_influence")
    return Contrast(metric.id, estimate, gap.p if gap.value * value >= 0 else 1.0)


def _support(model: Judged, metric: Metric) -> float:
    """A ranking of two classes rests on the rarer one."""
    weighting = model.sample.weighting
    return (
        weighting.contrasting(model.sample.truth).thinner_side
        if model.task.positive_class and metric.needs == "scores"
        else weighting.units
    )


def with_holm(contrasts: Sequence[Contrast]) -> list[Contrast]:
    return [replace(own, p_adjusted=p) for own, p in zip(contrasts, holm([own.p for own in contrasts]), strict=True)]


def reference_of(study: Study, evaluation: Evaluation) -> Judged:
    return next(model for model in study.models if model.name == evaluation.verdict.reference)


def shortfall(
    study: Study, model: Model, contrast: Contrast, metric: Metric, scale: Metric | None = None
) -> Estimate | None:
    """How much worse a contrast is, if that is significant and large enough to matter on `scale`."""
    scale, settings = scale or metric, study.settings
    loss = contrast.difference.negated() if metric.sign > 0 else contrast.difference
    least = FOR_A_FINDING.least(scale, model, settings.margin if scale is study.key[0] else None)
    sure = contrast.p_adjusted is not None and contrast.p_adjusted < 1 - settings.confidence
    return loss if sure and (loss.value or 0) > least else None


def regression_in(
    study: Study, e: Evaluation, model: Model, contrast: Contrast, metric: Metric, scale: Metric | None = None
) -> tuple[str, str, Estimate] | None:
    """Who fell behind whom, and by how much: a model behind the baseline, or else the leader behind the runner-up."""
    reference = e.model(e.verdict.reference)
    if e.settings.baseline is not None:
        worse, better = model.name, reference.name
    elif model.name == e.verdict.standings[0].model:
        worse, better, contrast = (
            reference.name,
            model.name,
            replace(contrast, difference=contrast.difference.negated()),
        )
    else:
        return None
    loss = shortfall(study, reference, contrast, metric, scale)
    return None if loss is None else (worse, better, loss)
