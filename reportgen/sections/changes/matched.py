"""Two models at the same recall, and at the same false positive rate, so that a threshold is not taken for skill."""

import math

import numpy as np

from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array
from reportgen.results import Estimate, Matched
from reportgen.stats.cells import Cells
from reportgen.stats.intervals import normal_interval
from reportgen.stats.weighting import two_sided_p

_POINTS_PER_CLASS = 4000
_FEWEST_ON_EACH_SIDE = 5


def matched_points(model: Sample, reference: Sample) -> list[Matched]:
    """The model's scores against the reference's labels, whether or not those came from scores."""
    if not (isinstance(model, BinarySample) and isinstance(reference, BinarySample) and ROC_AUC.defined(model)):
        return []
    thresholds = model.ranking.landmarks(_POINTS_PER_CLASS)
    cells = model.ranking.cells_at(thresholds)
    points = (_matched(model, reference, held, thresholds, cells) for held in ("fpr", "recall"))
    return [point for point in points if point]


def _matched(
    model: BinarySample, reference: BinarySample, held: str, thresholds: Array, cells: Cells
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
    passed = (model.scores >= thresholds[step - 1]).view(np.uint8) + (model.scores >= thresholds[step]).view(np.uint8)
    # Other rows would match at another threshold. That moves the value along the curve, at its slope here.
    ends = np.clip(at + np.array([-2, 2]) * math.sqrt(at * (1 - at) / rows), 0, 1)
    slope = float(np.diff(np.interp(ends, x, y))[0] / np.diff(ends)[0])
    difference, masses = value - their_value, (theirs.negatives, theirs.positives)[:: 1 if held == "recall" else -1]

    def unit_sums(sample: BinarySample, bands: Array, flagged: list[float], rate: float) -> Array:
        """`flagged` says how far the rows of each band are."""
        by_class = [(np.array(flagged) - rate) / masses[0], -slope * (np.array(flagged) - at) / masses[1]]
        table = np.column_stack(by_class if held == "recall" else by_class[::-1])
        return sample.weighting.for_pairs.unit_sums(table.take(2 * bands + sample.truth))

    sums = unit_sums(model, passed, [0, between, 1], value)
    sums -= unit_sums(reference, reference.predicted.view(np.uint8), [0, 1], their_value)
    # One more disagreement each way in each class, as in the other paired tests of labels.
    unseen = 2 * (slope / rows) ** 2 + 2 / (weighting.n - rows) ** 2
    variance = weighting.for_pairs.variance_of_sums(sums) + unseen
    low, high = normal_interval(difference, variance, model.z)
    estimate = Estimate(difference, max(low, -1.0), min(high, 1.0), "paired_influence")
    metric, p = "fpr" if held == "recall" else "recall", two_sided_p(difference / math.sqrt(variance), weighting.df)
    return Matched(held, float(at), metric, value, estimate, p)
