"""Where a model fails: metrics per level of each `--by` column, and each level against the rest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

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
from reportgen.results import Estimate, Gap, Metrics, Slice
from reportgen.stats.intervals import covering, normal_interval
from reportgen.stats.paired import holm
from reportgen.stats.parallel import spread
from reportgen.stats.weighting import Weighting, critical_value, two_sided_p

_GAP_METRICS = (labels.RECALL, labels.FPR, labels.SELECTION_RATE)
_FEWEST_UNITS = 5
"""Fewer groups, or fewer losses, say too little about their own spread for a test."""


def slices(model: Judged, metrics: Sequence[Metric]) -> tuple[list[Slice], list[Gap]]:
    """P-values are adjusted over all the slices of the model."""
    sample = model.sample
    metrics = [*metrics, *(_GAP_METRICS if isinstance(sample, BinarySample) else ())]
    columns = [_of_column(model, column, sample.once(column_levels, column), metrics) for column in sample.rows.by]
    found = [piece for pieces, _ in columns for piece in pieces]
    adjusted = holm([piece.p for piece in found])
    pieces = [msgspec.structs.replace(piece, p_adjusted=p) for piece, p in zip(found, adjusted, strict=True)]
    return pieces, [gap for _, gaps in columns for gap in gaps]


def column_levels(sample: Sample, column: str) -> Levels:
    return levels_of(sample.rows.by[column], sample.weighting)


def _of_column(model: Judged, column: str, levels: Levels, metrics: Sequence[Metric]) -> tuple[list[Slice], list[Gap]]:
    sample, members = model.sample, rows_by_code(levels.codes)
    rows, context = replace(sample.rows, by={}), replace(sample.context, resample_below=1000)
    regression = isinstance(sample, RegressionSample)
    losses = absolute_error(rows) if regression else sample.wrong
    errors = None if regression else Outcomes(sample, levels, losses)
    # The widest gap is picked from all pairs of levels, so its interval must hold for them all at once.
    jointly = replace(context, confidence=1 - (1 - context.confidence) / max(math.comb(len(members), 2), 1))

    def against_rest(level: int) -> dict[str, Any]:
        if errors is None:
            difference, p = _loss_difference(sample, losses, levels.codes == level)
            return {"loss_difference": difference, "p": p}
        table = errors.contrast(level)
        if rows.groups is not None and table.weighting.thinner_side < _FEWEST_UNITS:
            point = labels.ODDS_RATIO.point(table)
            return {"error_odds_ratio": Estimate(point.value, reason=point.reason or "too_few_rows")}
        return {"error_odds_ratio": labels.ODDS_RATIO.estimate(table), "p": association_p(table)}

    def of_level(level: int) -> tuple[Slice, Metrics]:
        part = type(sample)(rows[members[level]], context)
        estimates = {metric.id: metric.estimate(part) for metric in metrics if metric.section != "resampling"}
        contrast = against_rest(level) if len(members) > 1 else {}
        n = round(part.weighting.n)
        piece = Slice(model.name, column, levels.names[level], levels.kinds[level], n, estimates, **contrast)
        if not isinstance(part, BinarySample):
            return piece, {}
        rates = BinarySample(part.rows, jointly)
        return piece, {metric.id: metric.estimate(rates) for metric in _GAP_METRICS}

    described = spread(of_level, list(members), len(rows))
    return [piece for piece, _ in described], list(_gaps(described))


def _loss_difference(sample: Sample, losses: Array, inside: Array) -> tuple[Estimate, float | None]:
    """The mean absolute error inside minus that outside, by the more cautious of Welch's and the pooled t test."""
    weighting, side = sample.weighting.contrasting(inside), inside.view(np.uint8)
    masses, fewest = weighting.tally(inside, 2), weighting.thinner_side
    means = weighting.tally(inside, 2, losses) / masses
    difference = float(means[1] - means[0])
    if fewest < _FEWEST_UNITS:
        return Estimate(difference, reason="too_few_rows"), None
    deviations, contrast = losses - means[side], (np.array([-1, 1]) / masses)[side]
    own = weighting.sum_of_squares(weighting.unit_sums(deviations * contrast)) * fewest / (fewest - 1)
    # Losses are skewed, so a small level that missed the tail looks both good and certain. The common spread guards it.
    common = _variance_if_alike(weighting, deviations, contrast)
    if common <= (1e-12 * means.max()) ** 2:
        return Estimate(difference, reason="no_variation"), None
    ways = [(variance, df) for variance, df in ((own, fewest - 1), (common, weighting.units - 2)) if variance > 0]
    confidence = sample.context.confidence
    bounds = covering(*(normal_interval(difference, v, critical_value(confidence, df)) for v, df in ways))
    return Estimate(difference, *bounds, "t"), max(two_sided_p(difference / math.sqrt(v), df) for v, df in ways)


def _variance_if_alike(weighting: Weighting, deviations: Array, contrast: Array) -> float:
    """Of the contrast, if all rows have one variance and all pairs within a group one covariance."""
    by_row, common = replace(weighting, groups=None), weighting.mean(deviations * deviations)

    def squares(of: Weighting, values: Array) -> float:
        return of.sum_of_squares(of.unit_sums(values))

    def pairs(values: Array) -> float:
        return squares(weighting, values) - squares(by_row, values)

    all_pairs = 0 if weighting.groups is None else pairs(np.ones(weighting.size))
    shared = min(max(pairs(deviations) / all_pairs, 0), common) * pairs(contrast) if all_pairs > 0 else 0
    return common * squares(by_row, contrast) + shared


def _gaps(levels: Sequence[tuple[Slice, Metrics]]) -> Iterator[Gap]:
    for metric in levels[0][1]:
        rated = [(piece, rates[metric]) for piece, rates in levels if rates[metric].value is not None]
        rated.sort(key=lambda entry: entry[1].value or 0)
        if len(rated) > 1:
            (lowest, least), (highest, most) = rated[0], rated[-1]
            difference = unpaired_difference(most, least)
            yield Gap(highest.model, highest.column, metric, highest.level, lowest.level, difference)
