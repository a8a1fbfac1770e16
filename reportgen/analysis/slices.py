"""Where a model fails: metrics per level of each `--by` column, and each level against the rest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.judged import Judged, rows_by_code
from reportgen.analysis.levels import Levels, Outcomes, levels_of
from reportgen.analysis.odds import association_p
from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.regression import absolute_error
from reportgen.metrics.samples import BinarySample, RegressionSample, Sample
from reportgen.predictions import Array
from reportgen.results import Estimate, Gap, Slice
from reportgen.stats.intervals import normal_interval
from reportgen.stats.paired import holm
from reportgen.stats.parallel import spread
from reportgen.stats.weighting import Influence, critical_value, two_sided_p

_GAP_METRICS = (labels.RECALL, labels.FPR, labels.SELECTION_RATE)
_FEWEST_UNITS = 5
"""Fewer groups, or fewer losses, say too little about their own spread for a test."""


def slices(model: Judged, metrics: Sequence[Metric]) -> list[Slice]:
    """P-values are adjusted over all the slices of the model."""
    sample = model.sample
    metrics = [*metrics, *(_GAP_METRICS if isinstance(sample, BinarySample) else ())]
    found = [
        piece
        for column in sample.rows.by
        for piece in _of_column(model, column, sample.once(column_levels, column), metrics)
    ]
    adjusted = holm([piece.p for piece in found])
    return [msgspec.structs.replace(piece, p_adjusted=p) for piece, p in zip(found, adjusted, strict=True)]


def column_levels(sample: Sample, column: str) -> Levels:
    return levels_of(sample.rows.by[column], sample.weighting)


def _of_column(model: Judged, column: str, levels: Levels, metrics: Sequence[Metric]) -> list[Slice]:
    sample, members = model.sample, rows_by_code(levels.codes)
    rows, context = replace(sample.rows, by={}), replace(sample.context, resample_below=1000)
    regression = isinstance(sample, RegressionSample)
    losses = absolute_error(rows) if regression else sample.wrong
    errors = None if regression else Outcomes(sample, levels, losses)

    def of_level(level: int) -> Slice:
        part = type(sample)(rows[members[level]], context)
        estimates = {metric.id: metric.estimate(part) for metric in metrics if metric.section != "resampling"}
        piece = Slice(model.name, column, levels.names[level], levels.kinds[level], round(part.weighting.n), estimates)
        if len(members) < 2:
            return piece
        fewest = min(part.weighting.units, _units_outside(sample, part, levels.codes, level))
        if errors is None:
            difference, p = _loss_difference(sample, losses, levels.codes == level, fewest)
            return msgspec.structs.replace(piece, loss_difference=difference, p=p)
        table = errors.contrast(level)
        if rows.groups is not None and fewest < _FEWEST_UNITS:
            return msgspec.structs.replace(piece, error_odds_ratio=labels.ODDS_RATIO.point(table))
        return msgspec.structs.replace(
            piece, error_odds_ratio=labels.ODDS_RATIO.estimate(table), p=association_p(table)
        )

    return spread(of_level, list(members), len(rows))


def _units_outside(sample: Sample, part: Sample, codes: Array, level: int) -> float:
    groups = sample.rows.groups
    if groups is None:
        return sample.weighting.n - part.weighting.n
    return float(np.count_nonzero(np.bincount(groups[codes != level])))


def _loss_difference(sample: Sample, losses: Array, inside: Array, fewest: float) -> tuple[Estimate, float | None]:
    """The mean absolute error inside minus that outside, by a t test on the smaller side's degrees of freedom."""
    weighting = sample.weighting
    masses = weighting.tally(inside, 2)
    means = weighting.tally(inside, 2, losses) / masses
    difference = float(means[1] - means[0])
    per_row = np.where(inside, (losses - means[1]) / masses[1], (means[0] - losses) / masses[0])
    variance = weighting.variance(Influence(lambda: per_row))
    if fewest < _FEWEST_UNITS or variance <= (1e-12 * means.max()) ** 2:
        return Estimate(difference, reason="too_few_rows" if fewest < _FEWEST_UNITS else "no_variation"), None
    variance *= fewest / (fewest - 1)
    # Losses are skewed, so a small level that missed the tail looks both good and certain. The common spread guards it.
    common = weighting.mean((losses - means[inside.view(np.uint8)]) ** 2) * weighting.total / weighting.n
    variance = max(variance, common * float(np.sum(1 / masses)))
    bounds = normal_interval(difference, variance, critical_value(sample.context.confidence, fewest - 1))
    return Estimate(difference, *bounds, "t"), two_sided_p(difference / math.sqrt(variance), fewest - 1)


def gaps(pieces: Sequence[Slice]) -> Iterator[Gap]:
    for model, column in dict.fromkeys((piece.model, piece.column) for piece in pieces):
        levels = [piece for piece in pieces if (piece.model, piece.column) == (model, column)]
        for metric in _GAP_METRICS if labels.SELECTION_RATE.id in levels[0].metrics else ():
            rated = [piece for piece in levels if piece.metrics[metric.id].value is not None]
            rated.sort(key=lambda piece: piece.metrics[metric.id].value or 0)
            if len(rated) > 1:
                difference = unpaired_difference(rated[-1].metrics[metric.id], rated[0].metrics[metric.id])
                yield Gap(model, column, metric.id, rated[-1].level, rated[0].level, difference)
