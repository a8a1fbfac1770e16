"""Metrics that are the mean of one loss per row, and the intervals that follow from influence values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.metrics.record import NON_NEGATIVE, Metric, interval
from reportgen.metrics.samples import Sample
from reportgen.predictions import Array, Rows
from reportgen.stats.intervals import Bounds, bootstrap_t_pivots, implied_wilson, wilson
from reportgen.stats.parallel import sum_over_chunks
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence, critical_value, spread_about

type Loss = Callable[[Rows], Array]

CLIP = float(np.finfo(np.float64).eps)
_WIDEST_PIVOT = 4
"""In critical values. Resamples that miss a few extreme losses have almost no spread, and pivots without bound."""


def _moments(sample: Sample, loss: Loss) -> Array:
    def of_chunk(part: slice) -> Array:
        losses = np.asarray(loss(sample.rows[part]), dtype=np.float64)
        return np.array([sample.weighting.sum(losses, part), sample.weighting.sum(losses * losses, part)])

    width = math.prod((sample.truth if sample.rows.scores is None else sample.scores).shape[1:])
    return sum_over_chunks(of_chunk, len(sample.rows), max(width // 4, 1))


def exactly(id: str, loss: Loss) -> Loss:
    """Reduced rows bring the mean loss of their cells with them."""
    return lambda rows: rows.summary.losses[id] if rows.summary and id in rows.summary.losses else loss(rows)


def mean_of(sample: Sample, loss: Loss) -> float:
    return float(sample.once(_moments, loss)[0]) / sample.weighting.total


def mean_influence(sample: Sample, loss: Loss) -> Influence:
    mean, total = mean_of(sample, loss), sample.weighting.total
    return Influence(
        lambda: (loss(sample.rows) - mean) / total,
        lambda: spread_about(mean, float(sample.once(_moments, loss)[1]), total) / total**2,
    )


def studentized(metric: Metric, sample: Sample, fewest_to_resample: int = 10) -> tuple[Bounds, str]:
    """How far below and above the estimate its interval ends."""
    error, weighting, context = math.sqrt(metric.variance(sample)), sample.weighting, sample.context
    if error == 0 or weighting.units < 2:
        raise Undefined("no_variation")
    t = critical_value(context.confidence, min(weighting.units - 1, weighting.df))
    if not fewest_to_resample <= weighting.units < context.resample_below:
        reach = t * error * (math.sqrt(weighting.n / (weighting.n - 1)) if weighting.independent else 1)
        return (-reach, reach), "delta"
    pivots = bootstrap_t_pivots(metric.influence_on(sample).per_row(), weighting, context.confidence, context.seed)
    low, high = np.clip(pivots, -_WIDEST_PIVOT * t, _WIDEST_PIVOT * t)
    if weighting.df < (weighting.units - 1) / 2 and weighting.grouped:
        # Resamples of very unequal groups know as little of the large ones as the rows do.
        low, high = min(low, -t), max(high, t)
    return (-high * error, -low * error), "bootstrap_t"


@interval("bootstrap_t", "delta")
def bootstrap_t(metric: Metric, sample: Sample, value: float) -> tuple[Bounds, str]:
    (below, above), method = studentized(metric, sample)
    # A few rows can put the lower end under zero, which a mean of losses that are not all zero cannot be.
    low = value * math.exp(below / value) if metric.range[0] == 0 and 0 < value <= -below else value + below
    return (low, value + above), method


def effective_wilson(metric: Metric, sample: Sample, value: float, span: Bounds, mistake: float) -> Bounds:
    return implied_wilson(value, metric.variance(sample), span, mistake, sample.z)


def effective_rows(metric: Metric, sample: Sample) -> float:
    return sample.weighting.total * sample.weighting.inverse_design_effect(metric.influence_on(sample))


@interval("wilson")
def share_of_rows(metric: Metric, sample: Sample, value: float) -> tuple[Bounds, str]:
    return wilson(value, effective_rows(metric, sample), sample.z), "wilson"


@interval("effective_wilson")
def bounded_mean(metric: Metric, sample: Sample, value: float) -> tuple[Bounds, str]:
    return up_to(metric, sample, value, metric.range[1]), "effective_wilson"


def up_to(metric: Metric, sample: Sample, value: float, worst: float) -> Bounds:
    """For a mean of losses from zero to `worst`, of which the rows may hold no example."""
    return effective_wilson(metric, sample, value, (0, worst), worst / effective_rows(metric, sample))


def mean_loss(id: str, total_symbol: str, loss: Loss, **traits: Any) -> Metric:
    defaults: dict[str, Any] = {"interval": bootstrap_t, "direction": "lower", "range": NON_NEGATIVE}
    return Metric(
        id=id,
        formula=f"{{{total_symbol}}} / {{n}}",
        function=lambda sample: mean_of(sample, loss),
        influence=lambda sample, _: mean_influence(sample, loss),
        terms=lambda sample, value: {total_symbol: value * sample.weighting.total, "n": sample.weighting.total},
        **(defaults | traits),
    )


def surprise(chance_of_truth: Array) -> Array:
    return -np.log(np.clip(chance_of_truth, CLIP, 1 - CLIP, dtype=np.float64))
