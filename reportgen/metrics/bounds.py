"""Metrics of predicted intervals and quantiles."""

import numpy as np

from reportgen.metrics.means import bootstrap_t, mean_loss, share_of_rows
from reportgen.metrics.record import NON_NEGATIVE, SHARE, Metric
from reportgen.metrics.samples import RegressionSample
from reportgen.predictions import Array, Rows
from reportgen.stats.weighting import Influence


def _ends(rows: Rows) -> tuple[Array, Array]:
    """Of the widest interval."""
    assert rows.bounds is not None
    return rows.bounds[:, 0], rows.bounds[:, -1]


def _covered(rows: Rows) -> Array:
    lower, upper = _ends(rows)
    return ((lower <= rows.truth) & (rows.truth <= upper)).astype(np.float64)


def _width(rows: Rows) -> Array:
    lower, upper = _ends(rows)
    return np.abs(upper - lower)


def _pinball_losses(sample: RegressionSample) -> Array:
    assert sample.rows.bounds is not None
    misses, shares = sample.truth[:, None] - sample.rows.bounds, np.array(sample.context.quantiles, float)
    return np.maximum(shares * misses, (shares - 1) * misses).mean(axis=1)


COVERAGE = mean_loss(
    "interval_coverage",
    "inside",
    _covered,
    needs="interval",
    section="forecasts",
    direction=None,
    range=SHARE,
    interval=share_of_rows,
)
BOUND_METRICS = (
    COVERAGE,
    mean_loss("interval_width", "Σ (upper − lower)", _width, needs="interval", section="forecasts", direction=None),
    Metric(
        id="pinball",
        formula="{Σ loss} / {n}",
        function=lambda sample: sample.weighting.mean(sample.once(_pinball_losses)),
        terms=lambda sample, value: {"Σ loss": value * sample.weighting.total, "n": sample.weighting.total},
        influence=lambda sample, value: Influence(
            lambda: (sample.once(_pinball_losses) - value) / sample.weighting.total
        ),
        interval=bootstrap_t,
        section="forecasts",
        needs="quantiles",
        direction="lower",
        range=NON_NEGATIVE,
        test="paired_t",
    ),
)
