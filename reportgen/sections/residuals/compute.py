"""The shape of a regression's errors."""

import dataclasses
import math

import numpy as np
import scipy

from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.regression import MAE, MEAN_ERROR, RMSE, true_values
from reportgen.metrics.samples import RegressionSample
from reportgen.predictions import Array
from reportgen.results import Cloud, Model, Residuals, TargetRange, replace
from reportgen.stats.codes import rows_by_code
from reportgen.stats.ranks import Distribution

_MOST_POINTS = 1000
_GRID = 48
_BINS = 30
_RANGES = 5
_FEWEST_PER_RANGE = 10


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    if not isinstance(sample := judged.sample, RegressionSample):
        return model
    return replace(model, residuals=residuals(sample), trivial_prediction=sample.weighting.mean(sample.truth))


def residuals(sample: RegressionSample) -> Residuals:
    weighting, errors = sample.weighting, sample.residuals
    distribution, mean = Distribution(errors, weighting.mass), weighting.mean(errors)
    low, high = _span(distribution.quantiles(np.array([0.0005, 0.9995])))
    density, edges = np.histogram(
        errors, min(math.ceil(math.sqrt(weighting.n)) + 2, _BINS), (low, high), weights=weighting.mass
    )
    reach = -scipy.special.ndtri(0.5 / max(weighting.n, 1))
    normal = np.linspace(-reach, reach, min(math.ceil(weighting.n), 81))
    return Residuals(
        predicted_by_actual=_cloud(sample, sample.truth, sample.predicted),
        residual_by_predicted=_cloud(sample, sample.predicted, errors),
        edges=edges.tolist(),
        density=(density / weighting.total / np.diff(edges)).tolist(),
        mean=mean,
        sd=math.sqrt(weighting.mean((errors - mean) ** 2)),
        normal_quantiles=normal.tolist(),
        quantiles=distribution.quantiles(scipy.special.ndtr(normal)).tolist(),
        by_target=_by_target(sample),
    )


def _span(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    spare = 0.5 * max(abs(low), 1) if high - low <= 1e-9 * abs(high) else 0
    return low - spare, high + spare


def _cloud(sample: RegressionSample, x: Array, y: Array) -> Cloud:
    """Points are put on a fine grid and in its order, so that a report holds no row's own values."""
    few = max(sample.weighting.n, len(x) / 3) <= _MOST_POINTS
    side = 400 if few else _GRID
    (x_low, x_high), (y_low, y_high) = _span(x), _span(y)
    width, height = (x_high - x_low) / side, (y_high - y_low) / side
    column, row = (np.minimum(steps.astype(np.intp), side - 1) for steps in ((x - x_low) / width, (y - y_low) / height))
    mass = sample.weighting.tally(column * side + row, side * side)
    filled = np.flatnonzero(mass)
    xs, ys = (x_low + (filled // side + 0.5) * width).tolist(), (y_low + (filled % side + 0.5) * height).tolist()
    return Cloud(xs, ys) if few else Cloud(xs, ys, mass[filled].tolist(), (width, height))


def _by_target(sample: RegressionSample) -> list[TargetRange]:
    count = min(_RANGES, int(sample.weighting.n // _FEWEST_PER_RANGE))
    if count < 2:
        return []
    cuts = sample.once(true_values).quantiles(np.arange(1, count) / count)
    context, ranges = dataclasses.replace(sample.context, resample_below=1000), []
    for rows in rows_by_code(np.searchsorted(cuts, sample.truth)).values():
        part = RegressionSample(sample.rows[rows], context)
        metrics = {metric.id: metric.estimate(part) for metric in (RMSE, MAE, MEAN_ERROR)}
        ranges.append(TargetRange(part.truth.min(), part.truth.max(), round(part.weighting.n), metrics))
    return ranges if len(ranges) > 1 else []
