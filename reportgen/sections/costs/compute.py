"""Which threshold to use: operating points, the top of the ranking, deployment prevalence and cost ranges."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import scipy

from reportgen.analysis.estimates import widened
from reportgen.analysis.judged import Judged, held_out_points
from reportgen.analysis.study import Study
from reportgen.analysis.tuning import cross_fit, merit
from reportgen.metrics import labels
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.record import ANY_NUMBER
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import Array
from reportgen.results import (
    CheapestRange,
    Estimate,
    Evaluation,
    Metrics,
    Model,
    NetBenefit,
    OperatingPoint,
    TopShare,
    replace,
)
from reportgen.stats.cells import Cells, gradient
from reportgen.stats.crossfit import Merit
from reportgen.stats.intervals import covering, dirichlet_interval
from reportgen.threshold_rules import Aim

_SHOWN = (labels.RECALL, labels.SPECIFICITY, labels.PRECISION, labels.F_BETA, labels.COST)
_RESTATED = (labels.PRECISION, labels.NPV, labels.COST)
_TOP_SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
_FEWEST_IN_TOP = 5
_ROUND_RISKS = np.array(
    [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95]
)
_RISKS_SHOWN = 5
_COST_RATIOS = np.geomspace(0.01, 100, 2001)


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    sample, prevalence = judged.sample, study.options.prevalence
    if not isinstance(sample, BinarySample):
        return model
    if ROC_AUC.defined(sample):
        points = operating_points(judged, sample, model.metrics, prevalence)
        model = replace(model, operating_points=points, top_shares=top_shares(sample), net_benefit=net_benefit(sample))
        # One interval holds both the least cost that there is, and what the chosen threshold will cost.
        least = next(own for own in points if own.rule == "least_cost").metrics[labels.COST.id]
        model = replace(model, metrics=model.metrics | {"min_cost": least})
        sample.once(_envelope)
    return model if prevalence is None else replace(model, at_prevalence=restated(sample, prevalence))


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    return replace(evaluation, cheapest=cheapest_ranges(study.models, study.options.prevalence))


def _rules(sample: BinarySample, prevalence: float | None) -> dict[str, Merit]:
    context = sample.context
    rules = {"least_cost": merit(Aim("least-cost"), context)}
    if prevalence is not None:
        rules["least_cost_deployed"] = merit(Aim("least-cost"), context, prevalence)
    aims = {"best_f_beta": Aim("f-beta"), "youden": Aim("youden")}
    aims |= {f"{rate}_{floor}": Aim(rate, floor / 100) for rate in ("recall", "specificity") for floor in (90, 95)}
    return rules | {name: merit(aim, context) for name, aim in aims.items()}


def operating_points(
    model: Judged, sample: BinarySample, metrics: Metrics, prevalence: float | None
) -> list[OperatingPoint]:
    fit = cross_fit(sample)
    in_use = {metric.id: metrics[metric.id] for metric in _SHOWN}
    points = [
        OperatingPoint("in_use", model.threshold, model.held_out is not None, in_use, held_out_points(model, _SHOWN))
    ]
    rules = _rules(sample, prevalence)
    for (rule, rule_merit), threshold in zip(rules.items(), fit.threshold_of_each(rules.values()), strict=True):
        tuned = _flagging(sample, threshold)
        if sample.weighting.independent:
            held_out = BinarySample.of_cells(fit.held_out_cells(rule_merit), sample.context)
        elif sample.rows.summary:
            cells = fit.held_out_cells(rule_merit).scaled(sample.weighting.n / sample.weighting.total)
            held_out = BinarySample.of_cells(cells, sample.context)
        else:
            held_out = sample.binary(sample.truth, fit.held_out_labels(rule_merit))
        estimates = {metric.id: widened(metric.estimate(tuned), metric.estimate(held_out)) for metric in _SHOWN}
        if rule == "least_cost":
            estimates[labels.COST.id] = widened(metrics["min_cost"], estimates[labels.COST.id])
        points.append(OperatingPoint(rule, threshold, True, estimates, {m.id: m.point(held_out) for m in _SHOWN}))
    return points


def top_shares(sample: BinarySample) -> list[TopShare]:
    return [_top_share(sample, share) for share in _TOP_SHARES if share * sample.weighting.n >= _FEWEST_IN_TOP]


def _top_share(sample: BinarySample, share: float) -> TopShare:
    r, weighting = sample.ranking, sample.weighting
    depth = share * (r.positives + r.negatives)
    found, marginal = r.positives_in_top(depth), r.precision_at_cut(depth)
    cells = Cells(*np.maximum(r.cells(np.array(found), np.array(depth - found)), 0))

    def hits(c: Cells) -> Array:
        """Other rows would put another share above this cut. Moving it back trades rows like those at the cut."""
        return c.tp + marginal * (share * c.n - c.flagged)

    def possible(c: Cells) -> Array:
        return np.clip(hits(c), 0, np.minimum(c.positives, share * c.n))

    def estimate(whole: Callable[[Cells], Array]) -> Estimate:
        value = min(found / float(whole(cells)), 1.0)
        if weighting.df < 1:
            return Estimate(value, reason="one_unit")
        # Independent rows are worth one each, which spares finding the cut.
        worth = 1.0
        if not weighting.independent:
            worth = weighting.inverse_design_effect(
                r.top_influence(depth, gradient(lambda c: hits(c) / whole(c), cells))
            )
        bounds = dirichlet_interval(
            lambda c: possible(c) / whole(c), cells.scaled(worth), sample.z, sample.context.seed
        )
        return Estimate(value, *covering(bounds, (value, value)), "dirichlet")

    recall = estimate(lambda c: c.positives)
    value, low, high = (None if end is None else end / share for end in (recall.value, recall.low, recall.high))
    return TopShare(share, estimate(lambda c: share * c.n), recall, replace(recall, value=value, low=low, high=high))


def net_benefit(sample: BinarySample) -> list[NetBenefit]:
    """At round probabilities on both sides of the prevalence, where flagging all or none is the rival."""
    if not sample.has("probabilities"):
        return []
    prevalence = float(sample.cells.positives / sample.cells.n)
    nearest = np.argsort(np.abs(scipy.special.logit(_ROUND_RISKS) - scipy.special.logit(prevalence)))[:_RISKS_SHOWN]

    def at(risk: float) -> NetBenefit:
        odds = risk / (1 - risk)
        metric = labels.label_metric("net_benefit", "", lambda c, _: (c.tp - odds * c.fp) / c.n, range=ANY_NUMBER)
        return NetBenefit(risk, metric.estimate(_flagging(sample, risk)), prevalence - odds * (1 - prevalence))

    return [at(risk) for risk in _ROUND_RISKS[np.sort(nearest)].tolist()]


def _flagging(sample: BinarySample, threshold: float) -> BinarySample:
    if sample.weighting.independent:
        return BinarySample.of_cells(sample.ranking.cells_of(threshold), sample.context)
    return sample.binary(sample.truth, sample.scores >= threshold)


def restated(sample: BinarySample, prevalence: float) -> Metrics:
    return {metric.id: labels.at_prevalence(metric, prevalence).estimate(sample) for metric in _RESTATED}


def _envelope(sample: BinarySample) -> tuple[Array, Array]:
    return sample.ranking.hull.envelope()


def cheapest_ranges(models: Sequence[Judged], prevalence: float | None) -> list[CheapestRange]:
    """Who has the lowest cost curve, by cost ratio. Only models of one test set can be set against each other."""
    ranked = [(m.name, m.sample) for m in models if isinstance(m.sample, BinarySample) and ROC_AUC.defined(m.sample)]
    if not ranked or len({model.source.test_set for model in models}) > 1:
        return []
    first = ranked[0][1].cells
    odds = first.positives / first.negatives if prevalence is None else prevalence / (1 - prevalence)
    x = odds * _COST_RATIOS / (1 + odds * _COST_RATIOS)
    costs = np.array([np.interp(x, *sample.once(_envelope)) for _, sample in ranked])
    winning = (costs <= costs.min(axis=0) + 1e-12) & (costs < np.minimum(x, 1 - x) - 1e-12)
    ranges, start = [], 0
    for winners, run in itertools.groupby(winning.T.tolist()):
        stop = start + len(list(run))
        names = [name for (name, _), wins in zip(ranked, winners, strict=True) if wins]
        ranges.append(CheapestRange(names, _COST_RATIOS[start], _COST_RATIOS[min(stop, len(x) - 1)]))
        start = stop
    return ranges
