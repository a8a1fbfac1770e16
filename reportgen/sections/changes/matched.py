"""Two models at the same recall, and at the same false positive rate, so that a threshold is not taken for skill."""

import math

import numpy as np

from reportgen.analysis.design import Differences, groupings
from reportgen.analysis.estimates import as_estimate
from reportgen.analysis.judged import Judged
from reportgen.analysis.plain_rows import label_counts
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array
from reportgen.results import Matched
from reportgen.stats.cells import Cells
from reportgen.stats.difference import Component, Difference

_POINTS_PER_CLASS = 4000
_FEWEST_ON_EACH_SIDE = 5


def fine_curve(sample: Sample) -> tuple[Array, Cells] | None:
    """Falling thresholds and their cells, where there are scores."""
    if not (isinstance(sample, BinarySample) and ROC_AUC.defined(sample)):
        return None
    thresholds = sample.ranking.landmarks(_POINTS_PER_CLASS)
    return thresholds, sample.ranking.cells_at(thresholds)


def matched_points(model: Judged, reference: Judged) -> list[Matched]:
    """The model's scores against the reference's labels, whether or not those came from scores."""
    own, theirs = model.as_given.sample, reference.as_given.sample
    curve = own.once(fine_curve)
    if not (isinstance(own, BinarySample) and isinstance(theirs, BinarySample) and curve) or model.datasets:
        return []
    beyond_rows = _design_effect(model, reference)
    points = (_matched(own, theirs, held, *curve, beyond_rows) for held in ("fpr", "recall"))
    return [point for point in points if point]


def _design_effect(model: Judged, reference: Judged) -> tuple[float, float]:
    """How many times the variance of the pair's ranking exceeds that of its rows, with its degrees of freedom."""
    first, second = model.as_given, reference.as_given
    if len(first.blocks) < 2 and len(groupings(first, second)) == 1:
        return 1.0, math.inf
    metric = ROC_AUC if ROC_AUC.defined(second.sample) else model.task.metrics["accuracy"]
    gap, weighting = Differences(metric).of(model, reference), first.sample.weighting.for_pairs
    if gap is None or not gap.tested:
        return 1.0, math.inf
    a, b = (own.sample.weighting.for_pairs.unit_sums(own.influence(metric)) for own in (first, second))
    return max(gap.variance / (weighting.variance_of_sums(a - b) or math.inf), 1), gap.df


def _matched(
    model: BinarySample,
    reference: BinarySample,
    held: str,
    thresholds: Array,
    cells: Cells,
    design_effect: tuple[float, float],
) -> Matched | None:
    weighting, theirs = model.weighting, reference.cells
    recall, fpr = cells.tp / cells.positives, cells.fp / cells.negatives
    their_recall, their_fpr = theirs.tp / theirs.positives, theirs.fp / theirs.negatives
    held_rows = model.truth if held == "recall" else ~model.truth
    x, y, at, their_value = (
        (recall, fpr, their_recall, their_fpr) if held == "recall" else (fpr, recall, their_fpr, their_recall)
    )
    rows = float(np.count_nonzero(held_rows) if weighting.counts is None else weighting.counts[held_rows].sum())
    if min(at, 1 - at) * rows < _FEWEST_ON_EACH_SIDE or weighting.df < 1:
        return None
    # Of the points that share a rate, the better one: the last for recall, the first for false positives.
    step = int(np.searchsorted(x, at, "left" if held == "recall" else "right"))
    between = (at - x[step - 1]) / (x[step] - x[step - 1])
    value = float(y[step - 1] + between * (y[step] - y[step - 1]))
    # Other rows would match at another threshold. That moves the value along the curve, at its slope here.
    ends = np.clip(at + np.array([-2, 2]) * math.sqrt(at * (1 - at) / rows), 0, 1)
    slope = float(np.diff(np.interp(ends, x, y))[0] / np.diff(ends)[0])
    difference, masses = value - their_value, (theirs.negatives, theirs.positives)[:: 1 if held == "recall" else -1]

    def influence(flagged: list[float], rate: float) -> Array:
        """By band and truth. `flagged` says how far the rows of each band are."""
        by_class = [(np.array(flagged) - rate) / masses[0], -slope * (np.array(flagged) - at) / masses[1]]
        return np.column_stack(by_class if held == "recall" else by_class[::-1])

    tables = influence([0, between, 1], value), influence([0, 1], their_value)
    # One more disagreement each way in each class, as in the other paired tests of labels.
    unseen = 2 * (slope / rows) ** 2 + 2 / (weighting.n - rows) ** 2
    variance = _variance(model, reference, thresholds[[step, step - 1]], *tables) + unseen
    component = Component("rows", variance * design_effect[0], min(weighting.df, design_effect[1]))
    gap = Difference(float(difference), (component,), limit=1)
    estimate = as_estimate(gap, model.context.confidence, "paired_influence")
    return Matched(held, float(at), "fpr" if held == "recall" else "recall", value, estimate, gap.p)


def _variance(model: BinarySample, reference: BinarySample, cuts: Array, own: Array, theirs: Array) -> float:
    """Of the gap between two influences: the model's by the bands of two rising cuts, and the other's by its labels."""
    loose, strict = (model.binary(model.truth, model.scores >= cut) for cut in cuts)
    wide, narrow = label_counts(loose, reference), label_counts(strict, reference)
    if wide is not None and narrow is not None:
        counts = np.stack([wide[:, 0], wide[:, 1] - narrow[:, 1], narrow[:, 1]], axis=1)
        return float(np.sum(counts * (own.T[:, :, None] - theirs.T[:, None]) ** 2))

    def unit_sums(sample: BinarySample, table: Array, bands: Array) -> Array:
        return sample.weighting.for_pairs.unit_sums(table.take(2 * bands + sample.truth))

    sums = unit_sums(model, own, loose.predicted.view(np.uint8) + strict.predicted.view(np.uint8))
    sums -= unit_sums(reference, theirs, reference.predicted.view(np.uint8))
    return model.weighting.for_pairs.variance_of_sums(sums)
