"""Whether a model knows anything, by a test that chance cannot win."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from reportgen.analysis.dependence import Dependence
from reportgen.analysis.design import Differences
from reportgen.analysis.estimates import as_estimate, bonferroni_level, excludes
from reportgen.analysis.judged import Judged
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.results import Design, Estimate, Skill
from reportgen.stats.difference import Component, Difference

_FEWEST_STEPS = 4


def skill(model: Judged, primary: Metric, design: Design, models: int) -> Skill | None:
    """None where the truth does not vary, so that there is nothing to know. Of many coins, one would pass alone."""
    sample, usable = model.sample, _usable(model, primary, design)
    confidence = bonferroni_level(sample.context.confidence, models, one_sided=True)
    if not usable or not sample.has_trivial or (not model.task.of_items and (sample.truth == sample.truth[0]).all()):
        return None
    metric = next((metric for metric in usable if metric.defined(sample)), usable[-1])
    if 0 < model.dependence.blocks < _FEWEST_STEPS:
        # So few dates say nothing of other dates, and the question is then whether it knew anything on these.
        model = model.as_given
    if metric.chance is not None:
        found = _judged(metric, model.estimate(metric, confidence), metric.chance)
        if found.outcome != "undecided":
            return found
        # Nor do a few runs say much of other runs.
        of_these = _judged(metric, model.estimate(metric, confidence, retrained=False), metric.chance)
        return of_these if of_these.outcome == "better" else found
    return _judged(metric, gap_from(model, metric, metric.trivial_sample, confidence), 0.0)


def gap_from(model: Judged, metric: Metric, rival: Callable[[Sample], Sample], confidence: float) -> Estimate:
    """The paired difference from predictions that are made from the sample itself, on the model's own units."""

    base = metric.value(rival(model.sample))
    of_losses = metric.direction == "lower" and base > 0 and metric.value(model.sample) > 0

    def of(own: Judged) -> Difference:
        theirs = rival(own.sample)
        if not of_losses:
            pair = (
                replace(own, rows=s.rows, sample=s, also=(), held_out=None, dependence=Dependence())
                for s in (own.sample, theirs)
            )
            return Differences(metric).on_rows(*pair) or Difference(0.0, reason="no_paired_test")
        return _log_ratio(metric, own.sample, theirs)

    gaps = [of(own) for own in (model, *model.also)]
    gap = replace(gaps[0], also=tuple(gaps[1:]))
    estimate = as_estimate(gap, confidence, "paired_influence")
    if not of_losses:
        return estimate
    value, low, high = (
        None if end is None else base * math.expm1(min(end, 50))
        for end in (estimate.value, estimate.low, estimate.high)
    )
    return Estimate(value, low, high, estimate.method, estimate.reason)


def _log_ratio(metric: Metric, own: Sample, theirs: Sample) -> Difference:
    """Of two losses. An extreme truth sways it if both miss it, and their difference if one does. Either may tell."""
    weighting, (mine, base) = own.weighting.for_pairs, map(metric.value, (own, theirs))
    if own.weighting.df < 1:
        return Difference(math.log(mine / base), reason="one_unit")
    a, b = (weighting.unit_sums(metric.influence_on(s).per_row()) for s in (own, theirs))
    df = max(min(weighting.df, weighting.n - 1), 1)
    ratio, plain = (
        Difference(value, (Component("rows", weighting.variance_of_sums(sums), df),))
        for value, sums in ((math.log(mine / base), a / mine - b / base), (mine - base, a - b))
    )
    return replace(ratio, exact_p=min((p for p in (ratio.p, plain.p) if p is not None), default=None))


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
