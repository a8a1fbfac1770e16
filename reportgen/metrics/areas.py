"""Metrics of the whole ranking: the areas under the ROC and precision-recall curves, and the break-even point."""

import math

import numpy as np

from reportgen.metrics.means import effective_wilson
from reportgen.metrics.record import Metric, Terms, interval
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array
from reportgen.stats.intervals import Bounds, auc_score_interval, covering, logit_interval, wilson
from reportgen.stats.parallel import dot
from reportgen.stats.weighting import Influence

MAX_FPR = 0.1
_SCORE_INTERVAL_BELOW = 500
_WILSON_BELOW = 100
_CHANCE_AREA = MAX_FPR**2 / 2
_PARTIAL_RANGE = ((1 - _CHANCE_AREA / (MAX_FPR - _CHANCE_AREA)) / 2, 1.0)


def _auc(sample: BinarySample) -> float:
    r = sample.ranking
    return 1 - (dot(r.gained, r.fp_above) + dot(r.gained, r.fp)) / (2 * r.positives * r.negatives)


def unbiasing(sample: Sample, rows: float) -> float:
    """The factor on a class's influence values that makes up for centring them on their own mean."""
    return math.sqrt(rows / (rows - 1)) if sample.weighting.independent and rows >= 2 else 1.0


def _auc_influence(sample: BinarySample, value: float) -> Influence:
    """DeLong's placement values: the share of the other class that a row is ranked rightly against."""
    r = sample.ranking
    pairs = r.positives * r.negatives
    scales = -unbiasing(sample, r.positives) / pairs, unbiasing(sample, r.negatives) / pairs
    return r.influence(lambda: ((r.fp_above + r.fp) / 2, np.append(0.0, r.tp), r.tp - r.gained / 2), scales)


def effective_classes(sample: BinarySample) -> tuple[float, float]:
    """How many independent positives and negatives the rows are worth for ranking."""
    r, weighting = sample.ranking, sample.weighting
    if weighting.independent:
        return r.positives, r.negatives
    influence = ROC_AUC.influence_on(sample)
    return r.positives * weighting.inverse_design_effect(
        influence, sample.truth
    ), r.negatives * weighting.inverse_design_effect(influence, ~sample.truth)


@interval("logit_delong", "logit_delong_and_score", "score")
def _auc_interval(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    variance, classes = metric.variance(sample), sample.once(effective_classes)
    delong = logit_interval(value, variance, sample.z)
    if variance > 0 and min(classes) >= _SCORE_INTERVAL_BELOW:
        return delong, "logit_delong"
    score = auc_score_interval(value, *classes, sample.z)
    return covering(delong, score), "logit_delong_and_score" if variance > 0 else "score"


def _auc_terms(sample: BinarySample, value: float) -> Terms:
    r = sample.ranking
    return {"U": value * r.positives * r.negatives, "P": r.positives, "N": r.negatives}


def _precisions(sample: BinarySample) -> Array:
    """Ties share the precision at their end. In a bin of reduced rows, the average positive comes halfway."""
    r = sample.ranking
    if r.merged_steps is None:
        return r.tp / (r.tp + r.fp)
    one_row = np.minimum(sample.weighting.total / sample.weighting.n, r.gained)
    tp, fp = r.tp - r.merged_steps * (r.gained - one_row) / 2, r.fp - r.merged_steps * (r.fp - r.fp_above) / 2
    return tp / (tp + fp)


def _average_precision(sample: BinarySample) -> float:
    return dot(sample.ranking.gained, _precisions(sample)) / sample.ranking.positives


def _average_precision_influence(sample: BinarySample, value: float) -> Influence:
    """A row moves the precision of its own step and of every later one."""
    r = sample.ranking

    def values() -> tuple[Array, Array, Array]:
        precision, reach = _precisions(sample), r.gained / (r.tp + r.fp)
        dilution, reach = (own[::-1].cumsum()[::-1] for own in (reach * precision, reach))
        precision += reach - dilution - value
        return precision, dilution, dilution

    return r.influence(values, (1 / r.positives, -1 / r.positives), centre=False)


def average_precision_optimism(sample: BinarySample) -> float:
    """What each positive adds to the average precision by being counted in its own precision."""
    r, precision = sample.ranking, _precisions(sample)
    row = r.positives / sample.once(effective_classes)[0]
    return dot(r.gained, (1 - precision) * np.minimum(row / np.maximum(r.tp + r.fp - row, row), 1)) / r.positives


@interval("wilson_positives", "logit_influence")
def _average_precision_interval(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    positives = sample.once(effective_classes)[0]
    if positives < _WILSON_BELOW or value >= 1:
        return wilson(value, positives, sample.z), "wilson_positives"
    return logit_interval(value, metric.variance(sample), sample.z), "logit_influence"


def _mean_headroom(limit: float, start: Array, end: Array) -> Array:
    """The mean of max(limit - u, 0) for u from start to end."""
    room, width = np.maximum(limit - start, 0), end - start
    means, crossing = room - width / 2, np.flatnonzero(width > room)
    means[crossing] = room[crossing] ** 2 / (2 * width[crossing])
    return means


def _early_steps(sample: BinarySample) -> Array:
    """How far under the false positive limit the positives of each step lie, for the steps that reach under it."""
    r = sample.ranking
    steps = np.searchsorted(r.fp_above, MAX_FPR * r.negatives)
    return _mean_headroom(MAX_FPR * r.negatives, r.fp_above[:steps], r.fp[:steps]) / r.negatives


def _partial_area(sample: BinarySample) -> float:
    headroom = _early_steps(sample)
    return dot(sample.ranking.gained[: len(headroom)], headroom) / sample.ranking.positives


def _partial_auc(sample: BinarySample) -> float:
    return (1 + (sample.once(_partial_area) - _CHANCE_AREA) / (MAX_FPR - _CHANCE_AREA)) / 2


def _partial_auc_influence(sample: BinarySample, value: float) -> Influence:
    r = sample.ranking

    def values() -> tuple[Array, Array, Array]:
        headroom = _early_steps(sample)
        end = r.tp[: len(headroom)]
        start = end - r.gained[: len(headroom)]
        reached, last = 0.0, len(headroom) - 1
        if last >= 0:
            # The curve's height at the limit, which may fall inside the last step's ties.
            reached = float(np.interp(MAX_FPR * r.negatives, [r.fp_above[last], r.fp[last]], [start[last], end[last]]))
        return headroom, np.maximum(reached - start, 0), _mean_headroom(reached, start, end)

    stretch = 1 / (2 * (MAX_FPR - _CHANCE_AREA) * r.positives)
    return r.influence(values, (stretch, -stretch / r.negatives))


@interval("effective_wilson")
def _partial_auc_interval(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    # One more positive may be missed, or one more negative may take its share of the allowed false positives.
    positives, negatives = sample.once(effective_classes)
    mistake = (metric.range[1] - metric.range[0]) / min(positives, 2 * MAX_FPR * negatives)
    return effective_wilson(metric, sample, value, metric.range, mistake), "effective_wilson"


def _break_even(sample: BinarySample) -> float:
    r = sample.ranking
    return r.positives_in_top(r.positives) / r.positives


def _break_even_influence(sample: BinarySample, value: float) -> Influence:
    """Each positive also deepens the cut, and each row above the cut pushes one out."""
    r = sample.ranking
    marginal = r.precision_at_cut(r.positives)
    return r.top_influence(r.positives, np.array([0, -marginal, marginal - value, 1 - value]) / r.positives)


@interval("wilson_positives")
def _break_even_interval(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    return wilson(value, sample.once(effective_classes)[0], sample.z), "wilson_positives"


def _per_positive(symbol: str, sample: BinarySample, value: float) -> Terms:
    return {symbol: value * sample.ranking.positives, "P": sample.ranking.positives}


ROC_AUC = Metric(
    id="roc_auc",
    formula="{U} / ({P} × {N})",
    function=_auc,
    terms=_auc_terms,
    interval=_auc_interval,
    influence=_auc_influence,
    section="curves",
    needs="scores",
    test="delong",
    chance=0.5,
)
AVERAGE_PRECISION = Metric(
    id="average_precision",
    formula="{Σ p_i} / {P}",
    function=_average_precision,
    terms=lambda sample, value: _per_positive("Σ p_i", sample, value),
    interval=_average_precision_interval,
    influence=_average_precision_influence,
    section="curves",
    needs="scores",
)
AREA_METRICS = (
    ROC_AUC,
    Metric(
        id="partial_auc",
        formula=f"(1 + ({{A}} − {_CHANCE_AREA:g}) / {MAX_FPR - _CHANCE_AREA:g}) / 2",
        function=_partial_auc,
        terms=lambda sample, _: {"A": sample.once(_partial_area)},
        interval=_partial_auc_interval,
        influence=_partial_auc_influence,
        section="curves",
        needs="scores",
        range=_PARTIAL_RANGE,
    ),
    AVERAGE_PRECISION,
    Metric(
        id="break_even",
        formula="{TP_top} / {P}",
        function=_break_even,
        terms=lambda sample, value: _per_positive("TP_top", sample, value),
        interval=_break_even_interval,
        influence=_break_even_influence,
        section="curves",
        needs="scores",
    ),
)
