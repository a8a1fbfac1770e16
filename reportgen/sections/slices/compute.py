"""Where a model fails: metrics per level of each `--by` column, and each level against the rest."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

from reportgen.analysis.association import association_p
from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample
from reportgen.results import Estimate, Evaluation, Gap, Metrics, Slice, replace
from reportgen.sections.slices.factors import factor_effects
from reportgen.sections.slices.levels import Levels, Outcomes, column_levels
from reportgen.sections.slices.losses import FEWEST_UNITS, loss_difference
from reportgen.stats.codes import rows_by_code
from reportgen.stats.paired import holm
from reportgen.stats.parallel import spread


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    sliced, first = [slices(model, study.key) for model in study.models], study.models[0].sample
    return replace(
        evaluation,
        slices=[piece for pieces, _ in sliced for piece in pieces],
        gaps=[gap for _, gaps in sliced for gap in gaps],
        factors=factor_effects(first) if isinstance(first, BinarySample) else [],
    )


def slices(model: Judged, metrics: Sequence[Metric]) -> tuple[list[Slice], list[Gap]]:
    """P-values are adjusted over all the slices of the model."""
    sample = model.sample
    metrics = [*metrics, *model.task.slice_rates]
    columns = [_of_column(model, column, sample.once(column_levels, column), metrics) for column in sample.rows.by]
    found = [piece for pieces, _ in columns for piece in pieces]
    adjusted = holm([piece.p for piece in found])
    pieces = [replace(piece, p_adjusted=p) for piece, p in zip(found, adjusted, strict=True)]
    return pieces, [gap for _, gaps in columns for gap in gaps]


def _of_column(model: Judged, column: str, levels: Levels, metrics: Sequence[Metric]) -> tuple[list[Slice], list[Gap]]:
    sample, members = model.sample, rows_by_code(levels.codes)
    rows, context = dataclasses.replace(sample.rows, by={}), dataclasses.replace(sample.context, resample_below=1000)
    assert model.task.row_loss is not None
    losses = model.task.row_loss.of(sample)
    errors = Outcomes(sample, levels, losses) if model.task.row_loss.yes_or_no else None
    # The widest gap is picked from all pairs of levels, so its interval must hold for them all at once.
    jointly = dataclasses.replace(context, confidence=1 - (1 - context.confidence) / max(math.comb(len(members), 2), 1))

    def against_rest(piece: Slice, level: int) -> Slice:
        if errors is None:
            difference, p = loss_difference(sample, losses, levels.codes == level)
            return replace(piece, loss_difference=difference, p=p)
        table = errors.contrast(level)
        if rows.groups is not None and table.weighting.thinner_side < FEWEST_UNITS:
            point = labels.ODDS_RATIO.point(table)
            return replace(piece, error_odds_ratio=Estimate(point.value, reason=point.reason or "too_few_rows"))
        return replace(piece, error_odds_ratio=labels.ODDS_RATIO.estimate(table), p=association_p(table))

    def of_level(level: int) -> tuple[Slice, Metrics]:
        part = type(sample)(rows[members[level]], context)
        estimates = {metric.id: metric.estimate(part) for metric in metrics if not metric.across_repeats}
        piece = Slice(model.name, column, levels.names[level], levels.kinds[level], round(part.weighting.n), estimates)
        for_gaps = type(sample)(part.rows, jointly)
        rates = {metric.id: metric.estimate(for_gaps) for metric in model.task.slice_rates}
        return against_rest(piece, level) if len(members) > 1 else piece, rates

    described = spread(of_level, list(members), len(rows))
    return [piece for piece, _ in described], list(_gaps(described))


def _gaps(levels: Sequence[tuple[Slice, Metrics]]) -> Iterator[Gap]:
    for metric in levels[0][1]:
        rated = [(piece, rates[metric]) for piece, rates in levels if rates[metric].value is not None]
        rated.sort(key=lambda entry: entry[1].value or 0)
        if len(rated) > 1:
            (lowest, least), (highest, most) = rated[0], rated[-1]
            difference = unpaired_difference(most, least)
            yield Gap(highest.model, highest.column, metric, highest.level, lowest.level, difference)
