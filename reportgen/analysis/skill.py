"""Whether a model knows anything, by a test that chance cannot win."""

from collections.abc import Callable, Sequence
from functools import reduce

from reportgen.analysis.comparison import tests_of
from reportgen.analysis.estimates import excludes, jointly, widened
from reportgen.analysis.judged import Judged
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.results import Design, Estimate, Skill


def skill(model: Judged, primary: Metric, design: Design, models: int) -> Skill | None:
    """None where the truth does not vary, so that there is nothing to know. Of many coins, one would pass alone."""
    sample, usable = model.sample, _usable(model, primary, design)
    confidence = jointly(sample.context.confidence, models, one_sided=True)
    if not usable or not sample.has_trivial or (not model.task.of_items and (sample.truth == sample.truth[0]).all()):
        return None
    metric = next((metric for metric in usable if metric.defined(sample)), usable[-1])
    if metric.chance is not None:
        return _judged(metric, model.estimate(metric, confidence), metric.chance)
    return _judged(metric, gap_from(model, metric, metric.trivial_sample, confidence), 0.0)


def gap_from(model: Judged, metric: Metric, rival: Callable[[Sample], Sample], confidence: float) -> Estimate:
    """The paired difference from predictions that are made from the sample itself."""
    pairs = [
        ([model.name, ""], own.sample.at_confidence(confidence), rival(own.sample)) for own in (model, *model.also)
    ]
    return reduce(widened, (tests_of(metric, [pair])[0].difference or Estimate(None) for pair in pairs))


def _usable(model: Judged, primary: Metric, design: Design) -> Sequence[Metric]:
    # Leave-one-out ranks backwards by itself where a model has learnt little.
    usable = [metric for metric in model.task.skill if design != "leave_one_out" or metric.needs != "scores"]
    alike = [metric for metric in usable if metric.trivial_model and metric.trivial_model is primary.trivial_model]
    return [primary] if primary in usable else alike or usable


def _judged(metric: Metric, estimate: Estimate, chance: float) -> Skill:
    paired = metric.chance is None
    # Errors that never vary leave no interval, and no doubt.
    sure = excludes(estimate, chance) or (estimate.reason == "no_variation" and estimate.value not in (None, chance))
    if estimate.value is None or not sure:
        return Skill("undecided", metric.id, estimate, paired)
    return Skill("better" if metric.sign * (estimate.value - chance) > 0 else "worse", metric.id, estimate, paired)
