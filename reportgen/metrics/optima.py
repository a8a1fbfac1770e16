"""Metrics that take the best threshold on the rows that they are measured on, and so flatter the model."""

import math

import numpy as np

from reportgen.metrics.areas import effective_classes
from reportgen.metrics.labels import COST, YOUDEN_J, cheapest_constant
from reportgen.metrics.means import effective_wilson, up_to
from reportgen.metrics.record import NON_NEGATIVE, Interval, Metric, Terms, interval
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import Rows
from reportgen.stats.cells import gradient
from reportgen.stats.intervals import Bounds, covering
from reportgen.stats.weighting import Influence

_RESAMPLES = 32
_BINS_PER_CLASS = 128
_SHARE_OF_BIAS_SEEN = 2 ** (2 / 3) - 1
"""The bias of a maximum over thresholds falls as n^(-2/3), and a resample shows only this share of it."""


def _resamples(sample: BinarySample) -> list[BinarySample]:
    """The binned rows, then Bayesian bootstrap draws of them."""
    r = sample.ranking
    thresholds = r.landmarks(_BINS_PER_CLASS)
    cells, (positives, negatives) = r.cells_at(thresholds), sample.once(effective_classes)
    mass = np.concatenate([np.diff(cells.tp), np.diff(cells.fp)])
    truth = np.arange(len(mass)) < len(thresholds) - 1
    rows = Rows(truth, scores=np.tile(thresholds[1:], 2), counts=mass)[mass > 0]
    assert rows.counts is not None
    worth = np.where(rows.truth, positives / r.positives, negatives / r.negatives)
    draws = np.random.default_rng(sample.context.seed).standard_gamma(rows.counts * worth, (_RESAMPLES, len(rows)))
    return [sample.on(Rows(rows.truth, scores=rows.scores, counts=m)) for m in (rows.counts, *((draws + 1e-9) / worth))]


def _optimism(metric: Metric, sample: BinarySample) -> float:
    """What resamples gain by choosing their own thresholds. Their linear part is only noise, and is taken off."""
    binned, *drawn = sample.once(_resamples)
    slopes = metric.influence_on(binned).per_row()
    gains = [metric.value(resample) - resample.weighting.sum(slopes) for resample in drawn]
    return max(metric.sign * (float(np.mean(gains)) - metric.value(binned)), 0) / _SHARE_OF_BIAS_SEEN


def _allowing_for_optimism(metric: Metric, sample: BinarySample, value: float, bounds: Bounds) -> tuple[Bounds, str]:
    # Wilson's interval is short towards the end of the range, where a model without skill truly lies.
    worse = -metric.sign * sample.z * math.sqrt(metric.variance(sample))
    low, high = covering(bounds, (value + worse, value + worse))
    optimism = _optimism(metric, sample)
    return (low - optimism, high) if metric.direction == "higher" else (low, high + optimism), "influence_and_optimism"


def _bounded(whole_class: float) -> Interval:
    """`whole_class` is the most that the metric can lose by getting all rows of one class wrong."""

    @interval("influence_and_optimism")
    def compute(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
        mistake = whole_class / min(sample.once(effective_classes))
        bounds = effective_wilson(metric, sample, value, metric.range, mistake)
        return _allowing_for_optimism(metric, sample, value, bounds)

    return compute


@interval("influence_and_optimism")
def _costly(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    dearest = max(sample.context.cost_fp, sample.context.cost_fn)
    (low, high), method = _allowing_for_optimism(metric, sample, value, up_to(metric, sample, value, dearest))
    # At any prevalence, one of the two constant answers costs no more than this.
    return (low, min(high, 1 / (1 / sample.context.cost_fp + 1 / sample.context.cost_fn))), method


def _influence_at(sample: BinarySample, metric: Metric, threshold: float) -> Influence:
    """At an optimum, moving the threshold changes nothing to first order, so it can be held fixed."""
    tn, fp, fn, tp = gradient(lambda cells: metric.on_cells(cells, sample.context), sample.ranking.cells_of(threshold))
    return sample.ranking.banded_influence(np.array([threshold]), np.array([tp, fn]), np.array([fp, tn]))


def _widest_gap(sample: BinarySample) -> tuple[float, float]:
    """The threshold at which TPR and FPR differ most, either way, and TPR - FPR there."""
    r = sample.ranking
    ahead, behind = r.hull.tpr - r.hull.fpr, r.fp_above * (r.positives / r.negatives) - r.tp + r.gained
    vertex, step = int(ahead.argmax()), int(behind.argmax())
    if ahead[vertex] >= behind[step] / r.positives:
        return float(r.hull.thresholds[vertex]), float(ahead[vertex])
    return float(np.nextafter(r.threshold(step), np.inf)), float(-behind[step] / r.positives)


def _ks_terms(sample: BinarySample, value: float) -> Terms:
    cells = sample.ranking.cells_of(sample.once(_widest_gap)[0])
    return {"TPR*": cells.tp / cells.positives, "FPR*": cells.fp / cells.negatives}


def _ks_influence(sample: BinarySample, value: float) -> Influence:
    threshold, gap = sample.once(_widest_gap)
    return _influence_at(sample, YOUDEN_J, threshold).scaled(-1 if gap < 0 else 1)


def _cheapest(sample: BinarySample) -> tuple[float, float]:
    hull = sample.ranking.hull
    costs = COST.on_cells(hull.cells, sample.context)
    return float(hull.thresholds[costs.argmin()]), float(costs.min())


def _min_cost_terms(sample: BinarySample, value: float) -> Terms:
    cells, context = sample.ranking.cells_of(sample.once(_cheapest)[0]), sample.context
    return {"FP*": cells.fp, "FN*": cells.fn, "n": cells.n, "c_FP": context.cost_fp, "c_FN": context.cost_fn}


def _area_influence(sample: BinarySample, value: float) -> Influence:
    """A row costs for as much of the axis as the cheapest threshold gets it wrong."""
    r = sample.ranking
    switches = r.hull.switches
    missed, raised = switches**2 / 2, (1 - switches) ** 2 / 2
    positive = (missed - np.diff(r.hull.tpr) @ missed) / r.positives
    negative = (raised - np.diff(r.hull.fpr) @ raised) / r.negatives
    return r.banded_influence(r.hull.thresholds[1:-1], positive, negative)


OPTIMUM_METRICS = (
    Metric(
        id="ks",
        formula="|{TPR*} − {FPR*}|",
        function=lambda sample: abs(sample.once(_widest_gap)[1]),
        terms=_ks_terms,
        interval=_bounded(1),
        influence=_ks_influence,
        section="curves",
        needs="scores",
    ),
    Metric(
        id="min_cost",
        formula="({FP*} × {c_FP} + {FN*} × {c_FN}) / {n}",
        function=lambda sample: sample.once(_cheapest)[1],
        terms=_min_cost_terms,
        interval=_costly,
        influence=lambda sample, _: _influence_at(sample, COST, sample.once(_cheapest)[0]),
        section="costs",
        needs="scores",
        direction="lower",
        range=NON_NEGATIVE,
        trivial=cheapest_constant,
    ),
    Metric(
        id="cost_curve_area",
        formula="∫ min(FNR × x + FPR × (1 − x)) dx",
        function=lambda sample: sample.ranking.hull.area(),
        terms=lambda *_: {},
        interval=_bounded(0.5),
        influence=_area_influence,
        section="costs",
        needs="scores",
        direction="lower",
        range=(0.0, 0.25),
    ),
)
