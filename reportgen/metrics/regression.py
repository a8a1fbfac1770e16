"""Metrics of a predicted number. A residual is the prediction minus the truth."""

import math
from collections.abc import Callable

import numpy as np

from reportgen.metrics.means import bootstrap_t, exactly, mean_influence, mean_loss, mean_of, studentized
from reportgen.metrics.record import ANY_NUMBER, NON_NEGATIVE, SIGNED_SHARE, Metric, Terms, interval
from reportgen.metrics.samples import RegressionSample
from reportgen.predictions import Array, Rows
from reportgen.stats.intervals import Bounds, covering
from reportgen.stats.ranks import BinnedDistribution, Distribution, Ranks
from reportgen.stats.tails import unseen_squares
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence

LARGEST = 1e70
"""The variance of a squared error is a fourth power, which must fit in a float."""


def squared_error(rows: Rows) -> Array:
    return np.square(rows.predicted - rows.truth)


absolute_error = exactly("mae", lambda rows: np.abs(rows.predicted - rows.truth))


def _relative_error(rows: Rows) -> Array:
    known = rows.summary.losses.get("mape") if rows.summary else None
    if np.abs(rows.truth).min() < 1 / LARGEST or (known is not None and np.isinf(known).any()):
        raise Undefined("zero_truth")
    return absolute_error(rows) / np.abs(rows.truth) if known is None else known


def _unseen(sample: RegressionSample) -> float:
    return unseen_squares(sample.once(absolute_errors), sample.weighting.n)


_WITH_TAIL = (*bootstrap_t.methods, "heavy_tail")


@interval(*_WITH_TAIL)
def _with_unseen_tail(metric: Metric, sample: RegressionSample, value: float) -> tuple[Bounds, str]:
    (low, high), method = bootstrap_t.compute(metric, sample, value)
    return (low, high + sample.once(_unseen)), "heavy_tail" if sample.once(_unseen) else method


@interval(*_WITH_TAIL)
def _root_interval(metric: Metric, sample: RegressionSample, value: float) -> tuple[Bounds, str]:
    (low, high), method = _with_unseen_tail.compute(MSE, sample, value**2)
    return (math.sqrt(max(low, 0)), math.sqrt(high)), method


def absolute_errors(sample: RegressionSample) -> Distribution:
    summary, mass = sample.rows.summary, sample.weighting.mass
    if summary and summary.losses and mass is not None:
        return BinnedDistribution(summary.low, summary.high, mass)
    return Distribution(np.abs(sample.residuals), mass)


def _median(sample: RegressionSample) -> float:
    return float(sample.once(absolute_errors).quantiles(np.array(0.5)))


def true_values(sample: RegressionSample) -> Distribution:
    return Distribution(sample.truth, sample.weighting.mass)


def _always_the_median(sample: RegressionSample) -> RegressionSample:
    """The trivial model to beat on absolute errors. On a skewed truth the mean would be too easy."""
    median = sample.once(true_values).quantiles(np.array(0.5))
    return sample.on(sample.rows.predicting(np.full(len(sample.rows), median)))


def _below_median(sample: RegressionSample) -> Influence:
    median = sample.once(_median)
    return mean_influence(sample, lambda rows: (1 - np.sign(absolute_error(rows) - median)) / 2)


def _around_median(sample: RegressionSample, z: float) -> tuple[Bounds, float]:
    """Woodruff's interval: the quantiles at the ends of an interval for the share below the median."""
    rows = sample.weighting.total * sample.weighting.inverse_design_effect(_below_median(sample))
    reach = min(z / (2 * math.sqrt(rows)) + 0.5 / rows, 0.5)
    low, high = sample.once(absolute_errors).quantiles(np.array([0.5 - reach, 0.5 + reach]))
    return (low, high), reach


@interval("order_statistics")
def _median_interval(metric: Metric, sample: RegressionSample, value: float) -> tuple[Bounds, str]:
    return _around_median(sample, sample.z)[0], "order_statistics"


def _median_influence(sample: RegressionSample, value: float) -> Influence:
    (low, high), reach = _around_median(sample, 2.0)
    return _below_median(sample).scaled((low - high) / (2 * reach))


def _centred(sample: RegressionSample, values: Array, reason: str) -> Array:
    if np.ptp(values) == 0:
        raise Undefined(reason)
    return values - sample.weighting.mean(values)


def _unexplained(id: str, symbol: str, centre: bool) -> Metric:
    """One minus the ratio of the residuals' squares, about zero or their mean, to those of the truth."""

    def squares(sample: RegressionSample) -> tuple[Array, Array]:
        residuals = sample.residuals - (sample.weighting.mean(sample.residuals) if centre else 0)
        return residuals**2, _centred(sample, sample.truth, "constant_truth") ** 2

    def terms(sample: RegressionSample) -> Terms:
        return dict(zip((symbol, "SST"), map(sample.weighting.sum, squares(sample)), strict=True))

    def influence(sample: RegressionSample, value: float) -> Influence:
        missed, spread = squares(sample)
        per_row = ((1 - value) * spread - missed) / sample.once(terms)["SST"]
        return Influence(lambda: per_row)

    return Metric(
        id=id,
        formula=f"1 − {{{symbol}}} / {{SST}}",
        function=lambda sample: 1 - sample.once(terms)[symbol] / sample.once(terms)["SST"],
        terms=lambda sample, _: sample.once(terms),
        influence=influence,
        interval=_on_log_remainder,
        range=(-math.inf, 1.0),
        chance=0.0,
    )


def _least_skill(metric: Metric, sample: RegressionSample, value: float) -> float:
    """One extreme truth skews the resamples, so whether there is any skill is for Student's t to say.

    That truth sways the ratio of the squares if the model misses it, and their difference if it does not. Without
    skill the two are one test.
    """
    (reach, _), _ = studentized(metric, sample, fewest_to_resample=sample.context.resample_below)
    of_ratio = 1 - (1 - value) * math.exp(min(-reach / (1 - value), 50))
    assert metric.influence is not None
    at_zero = sample.weighting.variance(metric.influence(sample, 0.0))
    return max(of_ratio, value + reach * math.sqrt(at_zero / metric.variance(sample)))


@interval(*_WITH_TAIL)
def _on_log_remainder(metric: Metric, sample: RegressionSample, value: float) -> tuple[Bounds, str]:
    (below, above), method = studentized(metric, sample)
    if value >= 1:
        raise Undefined("no_variation")
    low, high = (1 - (1 - value) * math.exp(min(-reach / (1 - value), 50)) for reach in (below, above))
    if low <= 0 < value and (sure := _least_skill(metric, sample, value)) > 0:
        low = sure
    if not (unseen := sample.once(_unseen)):
        return (low, high), method
    # Where the worst errors come from extreme truths, unseen ones would add to the truth's spread as well.
    errors, spread = squared_error(sample.rows), np.square(sample.truth - sample.weighting.mean(sample.truth))
    worst = errors >= min(
        sample.once(absolute_errors).quantiles(np.array(1 - sample.weighting.n**-0.5)) ** 2, errors.max()
    )
    shared = min(sample.weighting.sum(spread * worst) / (sample.weighting.sum(errors * worst) or math.inf), 1)
    unseen /= sample.weighting.mean(spread)
    return (min(1 - (1 - low + unseen) / (1 + shared * unseen), low), high), "heavy_tail"


def _standardised(sample: RegressionSample, truth: Array, predicted: Array) -> tuple[Array, Array, Terms]:
    x, y = _centred(sample, truth, "constant_truth"), _centred(sample, predicted, "constant_predictions")
    mean = sample.weighting.mean
    sx, sy = math.sqrt(mean(x * x)), math.sqrt(mean(y * y))
    return x / sx, y / sy, {"cov": mean(x * y), "s_y": sx, "s_ŷ": sy}


def _values(sample: RegressionSample) -> tuple[Array, Array, Terms]:
    return _standardised(sample, sample.truth, sample.predicted)


def _ranks(sample: RegressionSample) -> tuple[Ranks, Ranks]:
    return Ranks.of(sample.truth, sample.weighting.mass), Ranks.of(sample.predicted, sample.weighting.mass)


def _midranks(sample: RegressionSample) -> tuple[Array, Array, Terms]:
    return _standardised(sample, *(ranks.midranks() for ranks in sample.once(_ranks)))


def _correlation(id: str, standardised: Callable[[RegressionSample], tuple[Array, Array, Terms]]) -> Metric:
    def function(sample: RegressionSample) -> float:
        terms = sample.once(standardised)[2]
        return terms["cov"] / (terms["s_y"] * terms["s_ŷ"])

    def influence(sample: RegressionSample, value: float) -> Influence:
        (x, y, terms), weighting = sample.once(standardised), sample.weighting
        per_row = x * y - value * (x * x + y * y) / 2
        if standardised is _midranks:
            # A row also pushes up the rank of every row above it.
            mass = 1 if weighting.mass is None else weighting.mass
            of_truth, of_predicted = sample.once(_ranks)
            per_row += of_truth.mass_above(mass * (y - value * x)) / terms["s_y"]
            per_row += of_predicted.mass_above(mass * (x - value * y)) / terms["s_ŷ"]
        return Influence(lambda: per_row / weighting.total)

    return Metric(
        id=id,
        formula="{cov} / ({s_y} × {s_ŷ})",
        function=function,
        terms=lambda sample, _: sample.once(standardised)[2],
        influence=influence,
        interval=_fisher_z,
        chance=0.0,
        range=SIGNED_SHARE,
    )


@interval("fisher_z")
def _fisher_z(metric: Metric, sample: RegressionSample, value: float) -> tuple[Bounds, str]:
    if abs(value) > 1 - 1e-12 or sample.weighting.units < 4:
        raise Undefined("no_variation")
    # Resamples of a few rows have almost no spread now and then, and pivots without bound.
    (below, above), _ = studentized(metric, sample, fewest_to_resample=50)
    # Bonett and Wright's variance of a rank correlation.
    normal_theory = sample.z * math.sqrt((1 + value**2 / 2 * (metric is SPEARMAN)) / (sample.weighting.n - 3))
    reaches = covering((below / (1 - value**2), above / (1 - value**2)), (-normal_theory, normal_theory))
    return (math.tanh(math.atanh(value) + reaches[0]), math.tanh(math.atanh(value) + reaches[1])), "fisher_z"


MSE = mean_loss("mse", "Σ e²", squared_error, test="paired_t", interval=_with_unseen_tail)
RMSE = Metric(
    id="rmse",
    formula="√{MSE}",
    function=lambda sample: math.sqrt(mean_of(sample, squared_error)),
    terms=lambda _, value: {"MSE": value**2},
    influence=lambda sample, value: mean_influence(sample, squared_error).scaled(1 / (2 * value) if value else 0),
    interval=_root_interval,
    direction="lower",
    range=NON_NEGATIVE,
    test="paired_t",
)
MAE = mean_loss(
    "mae",
    "Σ |e|",
    absolute_error,
    test="paired_t",
    trivial_model=_always_the_median,
)
MEAN_ERROR = mean_loss(
    "mean_error", "Σ e", lambda rows: rows.predicted - rows.truth, direction=None, range=ANY_NUMBER, trivial=lambda _: 0
)


def _volume(sample: RegressionSample) -> float:
    if not (volume := sample.weighting.sum(exactly("volume", lambda rows: np.abs(rows.truth))(sample.rows))):
        raise Undefined("zero_truth")
    return volume


WAPE = Metric(
    id="wape",
    formula="{Σ |e|} / {Σ |y|}",
    function=lambda sample: mean_of(sample, absolute_error) * sample.weighting.total / sample.once(_volume),
    terms=lambda sample, value: {"Σ |e|": value * sample.once(_volume), "Σ |y|": sample.once(_volume)},
    influence=lambda s, value: Influence(lambda: (absolute_error(s.rows) - value * np.abs(s.truth)) / s.once(_volume)),
    interval=bootstrap_t,
    trivial_model=_always_the_median,
    direction="lower",
    range=NON_NEGATIVE,
)
R2 = _unexplained("r2", "SSE", centre=False)
PEARSON = _correlation("pearson", _values)
SPEARMAN = _correlation("spearman", _midranks)

REGRESSION_METRICS = (
    MSE,
    RMSE,
    MAE,
    Metric(
        id="median_ae",
        formula="median |e|",
        function=_median,
        terms=lambda *_: {},
        influence=_median_influence,
        interval=_median_interval,
        trivial_model=_always_the_median,
        direction="lower",
        range=NON_NEGATIVE,
    ),
    Metric(
        id="max_error",
        formula="max |e|",
        function=lambda sample: exactly("max_error", absolute_error)(sample.rows).max(),
        terms=lambda *_: {},
        influence=None,
        interval=None,
        pooled=True,
        direction="lower",
        range=NON_NEGATIVE,
    ),
    mean_loss("mape", "Σ |e / y|", _relative_error, test="paired_t"),
    WAPE,
    MEAN_ERROR,
    R2,
    _unexplained("explained_variance", "Σ (e − ē)²", centre=True),
    PEARSON,
    SPEARMAN,
)
