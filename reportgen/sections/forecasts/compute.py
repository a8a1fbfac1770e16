"""Forecasts over time, by horizon and by series, and against repeating the last known truth."""

import dataclasses

import numpy as np

from reportgen.analysis.estimates import bonferroni_level
from reportgen.analysis.judged import Judged
from reportgen.analysis.skill import gap_from
from reportgen.analysis.study import Study
from reportgen.metrics.bounds import COVERAGE
from reportgen.metrics.regression import MAE, RMSE, WAPE
from reportgen.metrics.samples import RegressionSample, Sample
from reportgen.predictions import Array
from reportgen.results import Forecast, LastValue, Model, Part, replace
from reportgen.stats.codes import combine, densify, first_repeated, rows_by_code
from reportgen.stats.persistence import Steps

_MOST_POINTS = 150
_ROWS_IN_A_POINT = 5
_MOST_HORIZONS = 24
_MOST_SERIES = 8
_FEWEST_ROWS = 10


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    sample, times = judged.sample, judged.rows.times
    if not isinstance(sample, RegressionSample) or times is None or np.isnan(times).all():
        return model
    forecast = replace(
        _over_time(sample, times),
        horizons=_horizons(judged, times),
        weakest_series=_weakest_series(judged.as_given),
        last_value=_last_value(study, judged, times),
    )
    return replace(model, forecast=forecast)


def _over_time(sample: RegressionSample, times: Array) -> Forecast:
    """Means of several rows, so that the report holds no row's own values."""
    weighting, known = sample.weighting, ~np.isnan(times)
    steps = Steps.of(times).merged(max(min(_MOST_POINTS, int(weighting.n // _ROWS_IN_A_POINT)), 1))
    codes, size = np.where(known, steps.codes(times), len(steps.starts)), len(steps.starts) + 1
    kept = np.flatnonzero(np.bincount(codes, weighting.counts, size)[:-1] >= 2)
    bounds: list[Array] = [] if sample.rows.bounds is None else list(sample.rows.bounds.T[[0, -1]])
    columns, mass = (np.nan_to_num(times), sample.truth, sample.predicted, *bounds), weighting.tally(codes, size)[kept]
    when, truth, predicted, *ends = ((weighting.tally(codes, size, own)[kept] / mass).tolist() for own in columns)
    return Forecast(when, truth, predicted, ends[0] if ends else [], ends[1] if ends else [])


def _part(name: str, model: Judged, rows: Array) -> Part:
    part = model.on(rows)
    metrics = {m.id: part.estimate(m) for m in (RMSE, MAE, WAPE, COVERAGE) if part.sample.has(m.needs)}
    return Part(name, round(part.sample.weighting.n), metrics)


def _horizons(model: Judged, times: Array) -> list[Part]:
    """In steps of the usual gap between times, and in ranges where they are many."""
    moments = np.unique(times[~np.isnan(times)])
    if model.rows.cutoffs is None or len(moments) < 2:
        return []
    ahead = np.rint((times - model.rows.cutoffs) / np.median(np.diff(moments)))
    known = np.flatnonzero(ahead >= 0)
    width = int(ahead[known].max(initial=1) - 1) // _MOST_HORIZONS + 1
    ranges = rows_by_code(((ahead[known] + width - 1) // width).astype(np.int64)) if len(known) else {}
    names = {end: str(end) if width == 1 or not end else f"{(end - 1) * width + 1}–{end * width}" for end in ranges}
    return [_part(names[end], model, known[rows]) for end, rows in ranges.items()]


def _weakest_series(model: Judged) -> list[Part]:
    """By WAPE, so that the large series do not lead for being large. Their values alone: a series' errors persist."""
    series, sample = model.rows.series, model.sample
    if series is None or len(series.levels) < 2:
        return []
    codes, size = series.codes + 1, len(series.levels) + 1
    errors, volumes = (
        sample.weighting.tally(codes, size, np.abs(own))[1:] for own in (sample.predicted - sample.truth, sample.truth)
    )
    shares = np.divide(errors, volumes, out=np.full(size - 1, -1.0), where=volumes > 0)
    parts = [
        (k, model.on(np.flatnonzero(series.codes == k)).sample)
        for k in np.argsort(-shares)[:_MOST_SERIES]
        if volumes[k] > 0
    ]
    return [
        Part(series.levels[k], round(own.weighting.n), {m.id: m.point(own) for m in (RMSE, MAE, WAPE)})
        for k, own in parts
    ]


def _last_value(study: Study, model: Judged, times: Array) -> LastValue | None:
    """Where each series has one truth a moment, and the file holds the last one that a forecast could know."""
    rows = model.rows
    if np.isnan(times).any() or (rows.cutoffs is not None and np.isnan(rows.cutoffs).any()):
        return None
    moments, step = np.unique(times, return_inverse=True)
    series = np.zeros(len(rows), np.int64) if rows.series is None else rows.series.codes.astype(np.int64) + 1
    places, first, of_rows = np.unique(series * len(moments) + step, return_index=True, return_inverse=True)
    if not np.array_equal(rows.truth[first][of_rows], rows.truth):
        return None
    if rows.cutoffs is None:
        last, regular = step - 1, np.ones(len(rows), bool)
        gaps = np.diff(moments)
        # Events at odd times are no series.
        if (
            first_repeated(combine(series, densify(step)[0])) is not None
            or not len(gaps)
            or np.median(gaps) > 1.2 * gaps.min()
        ):
            return None
    else:
        last = np.searchsorted(moments, rows.cutoffs, "right") - 1
        regular = moments[last] == rows.cutoffs
    at = np.searchsorted(places, series * len(moments) + last).clip(max=len(places) - 1)
    known = np.flatnonzero(regular & (last >= 0) & (places[at] == series * len(moments) + last))
    if len(known) < max(_FEWEST_ROWS, len(rows) / 3):
        return None
    metric, part = MAE if study.key[0].trivial_model else RMSE, model.on(known)

    def repeating(sample: Sample) -> Sample:
        return sample.on(dataclasses.replace(sample.rows, predicted=rows.truth[first][at[known]]))

    gap = gap_from(
        part, metric, repeating, bonferroni_level(study.settings.confidence, len(study.models), one_sided=True)
    )
    return LastValue(
        round(part.sample.weighting.n), metric.id, metric.value(repeating(part.sample)), gap, rows.cutoffs is not None
    )
