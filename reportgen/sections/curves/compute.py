"""The curves of each yes-or-no ranking, thinned for drawing."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.estimates import evenly, rounded
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics import labels
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, ManyClassSample, MultilabelSample
from reportgen.predictions import Array, Rows
from reportgen.results import CostCurve, Curves, DecisionCurve, Histogram, Model, ThresholdCurve, replace
from reportgen.stats.cells import quietly
from reportgen.stats.ranking import SortedScores

_HISTOGRAM_BINS = 25
_MOST_CURVES = 10


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    sample = judged.sample
    if isinstance(sample, BinarySample) and ROC_AUC.defined(sample):
        return replace(model, curves=curves(sample, judged.threshold))
    if isinstance(sample, ManyClassSample):
        model = replace(model, class_curves=class_curves(sample, study.predictions.classes, model.weakest_classes))
    return replace(model, micro_curves=micro_curves(sample)) if isinstance(sample, MultilabelSample) else model


def outline(sample: BinarySample, points_per_class: int, marked: Sequence[float] = ()) -> Curves:
    r = sample.ranking
    corners = r.hull.thresholds[evenly(len(r.hull.thresholds), points_per_class)]
    own = r.roundest(np.concatenate([r.landmarks(points_per_class), corners]))
    thresholds = np.unique(np.concatenate([own, marked]))[::-1]
    return Curves(
        _by_threshold(sample, thresholds), _cost_curve(r, points_per_class), r.positives / (r.positives + r.negatives)
    )


def curves(sample: BinarySample, threshold: float | None) -> Curves:
    probabilities = sample.context.probabilities
    # Thresholds that people type into the explorer.
    marked = [*(np.arange(1, 100) / 100 if probabilities else ()), *([] if threshold is None else [threshold])]
    basic = outline(sample, 150, marked)
    decision = _decision_curve(sample.ranking) if probabilities else None
    return Curves(basic.thresholds, basic.cost, basic.prevalence, _histogram(sample.ranking, probabilities), decision)


def _by_threshold(sample: BinarySample, thresholds: Array) -> ThresholdCurve:
    cells = sample.ranking.cells_at(thresholds)

    def along(metric: Metric) -> list[float]:
        return rounded(quietly(lambda c: metric.on_cells(c, sample.context), cells))

    return ThresholdCurve(
        threshold=thresholds.tolist(),
        tp=rounded(cells.tp),
        fp=rounded(cells.fp),
        recall=along(labels.RECALL),
        fpr=along(labels.FPR),
        precision=[None if math.isnan(value) else value for value in along(labels.PRECISION)],
        f1=along(labels.F1),
        accuracy=along(labels.ACCURACY),
        cost=along(labels.COST),
        flagged=along(labels.SELECTION_RATE),
    )


def _cost_curve(r: SortedScores, most: int) -> CostCurve:
    x, y = r.hull.envelope()
    corners, lines = evenly(len(x), most), evenly(len(r.hull.tpr), 24)
    return CostCurve(
        rounded(x[corners]), rounded(y[corners]), rounded(r.hull.fpr[lines]), rounded(1 - r.hull.tpr[lines])
    )


def _histogram(r: SortedScores, probabilities: bool) -> Histogram:
    """Off the probability scale, the outermost half percent of each class joins the end bins."""
    ends = np.concatenate(
        [sorted_class.quantiles(np.array([0.005, 0.995])) for sorted_class in (r.positive, r.negative)]
    )
    low, high = (0.0, 1.0) if probabilities else (float(ends.min()), float(ends.max()))
    edges = np.linspace(low, high if high > low else low + 1, _HISTOGRAM_BINS + 1)
    cells = r.cells_at(np.concatenate([[-np.inf], edges[1:-1], [np.inf]]))
    return Histogram(
        edges.tolist(), rounded(-np.diff(cells.fp) / r.negatives), rounded(-np.diff(cells.tp) / r.positives)
    )


def _decision_curve(r: SortedScores) -> DecisionCurve:
    thresholds = np.arange(1, 100) / 100
    cells, harm = r.cells_at(thresholds), thresholds / (1 - thresholds)
    flag_all = (r.positives - harm * r.negatives) / cells.n
    return DecisionCurve(rounded(thresholds), rounded((cells.tp - harm * cells.fp) / cells.n), rounded(flag_all))


def class_curves(sample: ManyClassSample, classes: Sequence[str], weakest: list[str]) -> dict[str, Curves]:
    if not sample.has("scores"):
        return {}
    rankable = {label: s for label, s in zip(classes, sample.scored_classes, strict=True) if ROC_AUC.defined(s)}
    drawn = [label for label in weakest if label in rankable][:_MOST_CURVES]
    return {label: outline(scored, 50) for label, scored in rankable.items() if label in drawn}


def micro_curves(sample: MultilabelSample) -> Curves | None:
    """Of all (row, label) pairs ranked together."""
    if not sample.has("scores"):
        return None
    mass = sample.weighting.mass
    counts = None if mass is None else np.repeat(mass, sample.context.classes)
    pairs = BinarySample(Rows(sample.truth.ravel(), scores=sample.scores.ravel(), counts=counts), sample.context)
    return outline(pairs, 100) if ROC_AUC.defined(pairs) else None
