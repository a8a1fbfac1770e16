"""The curves of one yes-or-no ranking, thinned for drawing."""

import math

import numpy as np

from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import Array
from reportgen.results import CostCurve, Curves, DecisionCurve, Histogram, ThresholdCurve
from reportgen.stats.cells import quietly
from reportgen.stats.ranking import Ranking

_HISTOGRAM_BINS = 25


def listed(values: Array) -> list[float]:
    return np.round(values, 6).tolist()


def evenly(length: int, most: int) -> Array:
    """At most this many indices, with the first and the last."""
    return np.unique(np.linspace(0, length - 1, min(length, most)).round().astype(int))


def outline(sample: BinarySample, points_per_class: int, threshold: float | None = None) -> Curves:
    r = sample.ranking
    corners = r.hull.thresholds[evenly(len(r.hull.thresholds), points_per_class)]
    marked = [] if threshold is None else [threshold]
    thresholds = np.unique(np.concatenate([r.landmarks(points_per_class), corners, marked]))[::-1]
    return Curves(
        _by_threshold(sample, thresholds), _cost_curve(r, points_per_class), r.positives / (r.positives + r.negatives)
    )


def curves(sample: BinarySample, threshold: float | None) -> Curves:
    basic, probabilities = outline(sample, 150, threshold), sample.context.probabilities
    decision = _decision_curve(sample.ranking) if probabilities else None
    return Curves(basic.thresholds, basic.cost, basic.prevalence, _histogram(sample.ranking, probabilities), decision)


def _by_threshold(sample: BinarySample, thresholds: Array) -> ThresholdCurve:
    cells = sample.ranking.cells_at(thresholds)

    def along(metric: Metric) -> list[float]:
        return listed(quietly(lambda c: metric.on_cells(c, sample.context), cells))

    return ThresholdCurve(
        threshold=thresholds.tolist(),
        tp=listed(cells.tp),
        fp=listed(cells.fp),
        recall=along(labels.RECALL),
        fpr=along(labels.FPR),
        precision=[None if math.isnan(value) else value for value in along(labels.PRECISION)],
        f1=along(labels.F1),
        accuracy=along(labels.ACCURACY),
        cost=along(labels.COST),
        flagged=along(labels.SELECTION_RATE),
    )


def _cost_curve(r: Ranking, most: int) -> CostCurve:
    x, y = r.hull.envelope()
    corners, lines = evenly(len(x), most), evenly(len(r.hull.tpr), 24)
    return CostCurve(listed(x[corners]), listed(y[corners]), listed(r.hull.fpr[lines]), listed(1 - r.hull.tpr[lines]))


def _histogram(r: Ranking, probabilities: bool) -> Histogram:
    """Off the probability scale, the outermost half percent of each class joins the end bins."""
    ends = np.concatenate(
        [sorted_class.quantiles(np.array([0.005, 0.995])) for sorted_class in (r.positive, r.negative)]
    )
    low, high = (0.0, 1.0) if probabilities else (float(ends.min()), float(ends.max()))
    edges = np.linspace(low, high if high > low else low + 1, _HISTOGRAM_BINS + 1)
    cells = r.cells_at(np.concatenate([[-np.inf], edges[1:-1], [np.inf]]))
    return Histogram(edges.tolist(), listed(-np.diff(cells.fp) / r.negatives), listed(-np.diff(cells.tp) / r.positives))


def _decision_curve(r: Ranking) -> DecisionCurve:
    thresholds = np.arange(1, 100) / 100
    cells, harm = r.cells_at(thresholds), thresholds / (1 - thresholds)
    flag_all = (r.positives - harm * r.negatives) / cells.n
    return DecisionCurve(listed(thresholds), listed((cells.tp - harm * cells.fp) / cells.n), listed(flag_all))
