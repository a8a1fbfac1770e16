"""Metrics that take the best threshold on the rows that they are measured on, and so flatter the model."""

import math
from collections.abc import Callable

import numpy as np

from reportgen.metrics.areas import ROC_AUC, effective_classes
from reportgen.metrics.labels import COST, YOUDEN_J, cheapest_constant
from reportgen.metrics.means import effective_wilson, up_to
from reportgen.metrics.record import NON_NEGATIVE, Interval, Metric, Terms, interval
from reportgen.metrics.samples import BinarySample, Context
from reportgen.predictions import Array, Rows
from reportgen.stats.cells import Cells, gradient
from reportgen.stats.hull import cost_curve_areas
from reportgen.stats.intervals import Bounds, covering
from reportgen.stats.weighting import Influence

_RESAMPLES = 32
_BINS_PER_CLASS = 128
_SHARE_OF_BIAS_SEEN = 2 ** (2 / 3) - 1
"""The bias of a maximum over thresholds falls as n^(-2/3), and a resample shows only this share of it."""


type OnCurves = Callable[[Cells, Context], Array]
"""A metric's value on each of several ROC curves, given as cells of shape (curves, thresholds)."""


def _resamples(sample: BinarySample) -> tuple[BinarySample, Array, Cells]:
    """The binned rows, Bayesian bootstrap draws of their masses, and the curve of each draw."""
    r = sample.ranking
    thresholds = r.landmarks(_BINS_PER_CLASS)
    cells, (positives, negatives) = r.cells_at(thresholds), sample.once(effective_classes)
    mass = np.concatenate([np.diff(cells.tp), np.diff(cells.fp)])
    truth, filled = np.arange(len(mass)) < len(thresholds) - 1, mass > 0
    rows = Rows(truth, scores=np.tile(thresholds[1:], 2), counts=mass)[filled]
    worth = np.where(rows.truth, positives / r.positives, negatives / r.negatives)
    drawn = np.zeros((_RESAMPLES, len(mass)))
    rng = np.random.default_rng(sample.context.seed)
    drawn[:, filled] = (rng.standard_gamma(mass[filled] * worth, (_RESAMPLES, len(rows))) + 1e-9) / worth
    tp, fp = (np.pad(own.cumsum(axis=1), ((0, 0), (1, 0))) for own in np.split(drawn, 2, axis=1))
    return sample.on(rows), drawn[:, filled], Cells(fp[:, -1:] - fp, fp, tp[:, -1:] - tp, tp)


def _optimism(metric: Metric, sample: BinarySample, on_curves: OnCurves) -> float:
    """What resamples gain by choosing their own thresholds. Their linear part is only noise, and is taken off."""
    binned, masses, curves = sample.once(_resamples)
    gains = on_curves(curves, sample.context) - (masses * metric.influence_on(binned).per_row()).sum(axis=1)
    return max(metric.sign * (float(np.mean(gains)) - metric.value(binned)), 0) / _SHARE_OF_BIAS_SEEN


def _allowing_for_optimism(metric: Metric, sample: BinarySample, bounds: Bounds, on_curves: OnCurves) -> Bounds:
    # Wilson's interval is short towards the end of the range, where a model without skill truly lies.
    worse = metric.value(sample) - metric.sign * sample.z * math.sqrt(metric.variance(sample))
    (low, high), optimism = covering(bounds, (worse, worse)), _optimism(metric, sample, on_curves)
    return (low - optimism, high) if metric.direction == "higher" else (low, high + optimism)


def _bounded(whole_class: float, on_curves: OnCurves) -> Interval:
    """`whole_class` is the most that the metric can lose by getting all rows of one class wrong."""

    @interval("influence_and_optimism")
    def compute(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
        mistake = whole_class / min(sample.once(effective_classes))
        bounds = effective_wilson(metric, sample, value, metric.range, mistake)
        return _allowing_for_optimism(metric, sample, bounds, on_curves), "influence_and_optimism"

    return compute


@interval("influence_and_optimism")
def _costly(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    cost_fp, cost_fn = sample.context.cost_fp, sample.context.cost_fn
    bounds = up_to(metric, sample, value, max(cost_fp, cost_fn))
    low, high = _allowing_for_optimism(metric, sample, bounds, _least_costs)
    # At any prevalence, one of the two constant answers costs no more than this.
    return (low, min(high, 1 / (1 / cost_fp + 1 / cost_fn))), "influence_and_optimism"


def _widest_gaps(curves: Cells, context: Context) -> Array:
    return np.abs(YOUDEN_J.on_cells(curves, context)).max(axis=1)


def _least_costs(curves: Cells, context: Context) -> Array:
    return COST.on_cells(curves, context).min(axis=1)


def _areas(curves: Cells, _: Context) -> Array:
    return cost_curve_areas(curves.fp / curves.negatives, curves.tp / curves.positives)


def _influence_at(sample: BinarySample, metric: Metric, threshold: float) -> Influence:
    """At an optimum, moving the threshold changes nothing to first order, so it can be held fixed."""
    tn, fp, fn, tp = gradient(lambda cells: metric.on_cells(cells, sample.context), sample.ranking.cells_of(threshold))
    return sample.ranking.banded_influence(np.array([threshold]), np.array([tp, fn]), np.array([fp, tn]))


def _widest_gap(sample: BinarySample) -> tuple[float, float]:
    """The threshold at which TPR and FPR differ most, either way, and TPR - FPR there."""
    r = sample.ranking
    ahead = r.hull.tpr - r.hull.fpr
    vertex = int(ahead.argmax())
    # A curve that dips some way under the diagonal leaves at least that much area above itself.
    if ahead[vertex] < 1 - ROC_AUC.value(sample):
        behind = (r.fp_above * (r.positives / r.negatives) - r.tp + r.gained) / r.positives
        if behind[step := int(behind.argmax())] > ahead[vertex]:
            return float(np.nextafter(r.threshold(step), np.inf)), float(-behind[step])
    return float(r.hull.thresholds[vertex]), float(ahead[vertex])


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
        interval=_bounded(1, _widest_gaps),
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
        interval=_bounded(0.5, _areas),
        influence=_area_influence,
        section="costs",
        needs="scores",
        direction="lower",
        range=(0.0, 0.25),
    ),
)
