"""Whether two-class probabilities can be taken at their word."""

import math
import operator
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.metrics.means import CLIP, effective_rows, exactly, mean_loss, surprise
from reportgen.metrics.record import ANY_NUMBER, NON_NEGATIVE, SHARE, Metric, interval
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import Array, Rows
from reportgen.stats.intervals import Bounds, implied_wilson, normal_interval
from reportgen.stats.logistic import Fit, Observations, fit_logistic
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence, spread_about

BINS = 10
_BINNED_FROM = 100_000
_BIN_WIDTH, _STEEPEST_FOR_BINS = 0.01, 3
"""In log odds. Up to this slope, a fit to the bins is that to the rows to seven places."""


def binary_log_loss(rows: Rows) -> Array:
    return surprise(np.abs(rows.scores - ~rows.truth))


def binary_brier(rows: Rows) -> Array:
    return np.square(rows.scores - rows.truth, dtype=np.float64)


class Bins(NamedTuple):
    """Sums over the rows of each equal-width bin of probability."""

    mass: Array
    predicted: Array
    positives: Array
    squared_error: Array
    predicted_for_positives: Array
    predicted_squared: Array


def bin_of(scores: Array) -> Array:
    return np.minimum((scores * BINS).astype(np.intp), BINS - 1)


def bins(sample: BinarySample) -> Bins:
    edges = (np.arange(1, BINS) / BINS).astype(sample.scores.dtype)
    # The number just under an edge may round up to it when multiplied.
    under = np.nextafter(edges, 0)
    rows, first, second = sample.sorted_scores.moments(np.where(bin_of(under) == bin_of(edges), under, edges))
    squared = second.sum(axis=1)
    squared_error = squared - 2 * first[:, 1] + rows[:, 1]
    return Bins(rows.sum(axis=1), first.sum(axis=1), rows[:, 1], squared_error, first[:, 1], squared)


def _ece(sample: BinarySample) -> float:
    binned = sample.once(bins)
    return float(np.abs(binned.positives - binned.predicted).sum() / binned.mass.sum())


def _ece_influence(sample: BinarySample, value: float) -> Influence:
    binned, total = sample.once(bins), sample.weighting.total
    signs = np.where(binned.positives >= binned.predicted, 1.0, -1.0)
    return Influence(
        lambda: (signs[bin_of(sample.scores)] * (sample.truth - sample.scores) - value) / total,
        lambda: spread_about(value, binned.squared_error.sum(), total) / total**2,
    )


@interval("influence_and_noise")
def _ece_interval(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    """Chance alone opens a gap in every bin, so the lower end also gives up what noise may have added."""
    binned, weighting = sample.once(bins), sample.weighting
    worth = weighting.inverse_design_effect(metric.influence_on(sample))
    noise = np.sqrt(np.maximum(binned.squared_error, 1e-300) / worth)
    real_gap = np.maximum(np.abs(binned.positives - binned.predicted) / noise - 1, 0)
    added = 2 * noise * (np.exp(-(real_gap**2) / 2) / math.sqrt(2 * math.pi) - real_gap * scipy.special.ndtr(-real_gap))
    variance = max(metric.variance(sample), (weighting.total * worth) ** -2)
    low, high = normal_interval(value, variance, sample.z)
    return (low - added.sum() / weighting.total, high), "influence_and_noise"


def logits(scores: Array) -> Array:
    """Finite, and five times as quick as SciPy's."""
    clipped = np.clip(scores, CLIP, 1 - CLIP)
    return np.log(clipped / (1 - clipped))


def _block(log_odds: Array, outcome: Array, mass: Array | None, with_slope: bool) -> Observations:
    terms = np.ones((1 + with_slope, len(log_odds)))
    terms[1:] = log_odds
    return Observations(terms, outcome, mass, None if with_slope else log_odds)


def _rows_block(sample: BinarySample, part: slice, with_slope: bool) -> Observations:
    mass = sample.weighting.mass
    return _block(logits(sample.scores[part]), sample.truth[part], None if mass is None else mass[part], with_slope)


def _condensed(sample: BinarySample, with_slope: bool) -> Observations:
    """The rows, or for many rows a few thousand that stand for them."""
    if len(sample.rows) < _BINNED_FROM:
        return _rows_block(sample, slice(None), with_slope)
    return _block(*sample.once(_stand_ins), with_slope)


def _stand_ins(sample: BinarySample) -> tuple[Array, Array, Array]:
    """The log odds of each, its outcome and its mass."""
    r = sample.ranking
    negative, positive = (own.condensed(logits, _BIN_WIDTH) for own in (r.negative, r.positive))
    log_odds, mass = np.hstack([negative, positive])
    return log_odds, np.arange(len(mass)) >= negative.shape[1], mass


def _too_steep_for_bins(fit: Fit) -> bool:
    return not np.all(np.abs(fit.coefficients[1:]) <= _STEEPEST_FOR_BINS)


def _recalibration(sample: BinarySample, with_slope: bool) -> Fit:
    positives, negatives = -sample.ranking.positive.keys[[-1, 0]], -sample.ranking.negative.keys[[-1, 0]]
    if positives[0] == 0 or negatives[1] == 1:
        raise Undefined("certain_and_wrong")
    if with_slope and (positives[0] >= negatives[1] or negatives[0] >= positives[1]):
        raise Undefined("constant_scores" if np.ptp([positives, negatives]) == 0 else "separation")
    fit = fit_logistic(lambda _: sample.once(_condensed, with_slope), 1, np.zeros(1 + with_slope))
    if len(sample.rows) >= _BINNED_FROM and _too_steep_for_bins(fit):
        fit = fit_logistic(lambda part: _rows_block(sample, part, with_slope), len(sample.rows), fit.coefficients)
    if not fit.estimable.all():
        raise Undefined("separation")
    return fit


def _coefficient(id: str, formula: str, with_slope: bool) -> Metric:
    def influence(sample: BinarySample, value: float) -> Influence:
        fit = sample.once(_recalibration, with_slope)

        def rows() -> Observations:
            return _rows_block(sample, slice(None), with_slope)

        def squares() -> float:
            """The model's own variance is too small where its curve does not fit, as with a slope wrongly held at 1."""
            block = rows() if _too_steep_for_bins(fit) else sample.once(_condensed, with_slope)
            return max(float(fit.covariance[-1, -1]), fit.robust_variance(block, -1))

        return Influence(lambda: fit.influence(rows(), -1), squares)

    return Metric(
        id=id,
        formula=formula,
        function=lambda sample: sample.once(_recalibration, with_slope).coefficients[-1],
        terms=lambda sample, _: dict(zip("ab", sample.once(_recalibration, with_slope).coefficients, strict=False)),
        interval=_wald,
        influence=influence,
        section="calibration",
        needs="probabilities",
        direction=None,
        range=ANY_NUMBER,
    )


@interval("wald")
def _wald(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    return normal_interval(value, metric.variance(sample), sample.z), "wald"


def _observed_and_expected(sample: BinarySample) -> dict[str, float]:
    binned = sample.once(bins)
    if not binned.predicted.sum():
        raise Undefined("no_predicted_positives")
    return {"Σ y": binned.positives.sum(), "Σ p": binned.predicted.sum()}


def _ratio_influence(sample: BinarySample, value: float) -> Influence:
    binned, expected = sample.once(bins), _observed_and_expected(sample)["Σ p"]
    squares = binned.positives - 2 * value * binned.predicted_for_positives + value**2 * binned.predicted_squared
    return Influence(
        lambda: (sample.truth - value * sample.scores) / expected, lambda: max(float(squares.sum()), 0) / expected**2
    )


@interval("effective_wilson")
def _ratio_interval(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    """That of the share of positives, over the share expected."""
    expected = _observed_and_expected(sample)["Σ p"] / sample.weighting.total
    variance, one_row = metric.variance(sample) * expected**2, 1 / effective_rows(metric, sample)
    low, high = implied_wilson(value * expected, variance, SHARE, one_row, sample.z)
    return (low / expected, high / expected), "effective_wilson"


OBSERVED_OVER_EXPECTED = Metric(
    id="observed_over_expected",
    formula="{Σ y} / {Σ p}",
    function=lambda sample: operator.truediv(*_observed_and_expected(sample).values()),
    terms=lambda sample, _: _observed_and_expected(sample),
    interval=_ratio_interval,
    influence=_ratio_influence,
    section="calibration",
    needs="probabilities",
    direction=None,
    range=NON_NEGATIVE,
    is_ratio=True,
)
ECE = Metric(
    id="ece",
    formula="{Σ |o_b − e_b|} / {n}",
    function=_ece,
    terms=lambda sample, value: {"Σ |o_b − e_b|": value * sample.weighting.total, "n": sample.weighting.total},
    interval=_ece_interval,
    influence=_ece_influence,
    section="calibration",
    needs="probabilities",
    direction="lower",
)
BRIER = mean_loss(
    "brier", "Σ (p − y)²", exactly("brier", binary_brier), section="calibration", needs="probabilities", range=SHARE
)
SLOPE = _coefficient("calibration_slope", "logit P(y = 1) = {a} + {b} × logit p", with_slope=True)
PROBABILITY_METRICS = (
    mean_loss(
        "log_loss", "−Σ ln p_true", exactly("log_loss", binary_log_loss), section="calibration", needs="probabilities"
    ),
    BRIER,
    ECE,
    OBSERVED_OVER_EXPECTED,
    SLOPE,
    _coefficient("calibration_intercept", "logit P(y = 1) = {a} + logit p", with_slope=False),
)
