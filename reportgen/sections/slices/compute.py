"""Where a model fails: metrics per level of each `--by` column, and each level against the rest."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

from reportgen.analysis.association import association_p
from reportgen.analysis.estimates import jointly, unpaired_difference
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample
from reportgen.results import Estimate, Evaluation, Gap, Metrics, Slice, replace
from reportgen.sections.slices.factors import factor_effects
from reportgen.sections.slices.levels import Levels, Outcomes, column_levels
from reportgen.sections.slices.losses import FEWEST_UNITS
from reportgen.sections.slices.weakness import ExcessLoss, by_metric, has_every_class, steady_metric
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
    """The first metric is the primary one. P-values are adjusted over all the slices of the model."""
    sample = model.sample
    columns = [_of_column(model, column, sample.once(column_levels, column), metrics) for column in sample.rows.by]
    found = [piece for pieces, _ in columns for piece in pieces]
    of_mistakes = holm([piece.p for piece in found])
    of_contrasts = holm([piece.against_others.p if piece.against_others else None for piece in found])
    pieces = [
        replace(
            piece, p_adjusted=p, against_others=piece.against_others and replace(piece.against_others, p_adjusted=q)
        )
        for piece, p, q in zip(found, of_mistakes, of_contrasts, strict=True)
    ]
    return pieces, [gap for _, gaps in columns for gap in gaps]


def _of_column(model: Judged, column: str, levels: Levels, key: Sequence[Metric]) -> tuple[list[Slice], list[Gap]]:
    task, sample, members = model.task, model.sample, rows_by_code(levels.codes)
    steady, confidence = steady_metric(task, sample, key[0]), sample.context.confidence
    metrics = {m.id: m for m in (*key, *task.slice_rates, *task.slice_checks, *filter(None, [steady]))}
    rows, context = dataclasses.replace(sample.rows, by={}), dataclasses.replace(sample.context, resample_below=1000)

    def of_level(level: int) -> tuple[Slice, Metrics, bool]:
        part = type(sample)(rows[members[level]], context)
        usable = (m for m in metrics.values() if not m.across_repeats and (m in key or part.has(m.needs)))
        estimates = {metric.id: metric.estimate(part) for metric in usable}
        piece = Slice(model.name, column, levels.names[level], levels.kinds[level], round(part.weighting.n), estimates)
        # The widest gap is picked from all pairs of levels, so its interval must hold for them all at once.
        for_gaps = part.at_confidence(jointly(confidence, math.comb(len(members), 2)))
        rates = {metric.id: metric.estimate(for_gaps) for metric in task.slice_rates}
        return piece, rates, steady is not None and has_every_class(part)

    described = dict(zip(members, spread(of_level, list(members), len(rows)), strict=True))
    pieces, gaps = {level: d[0] for level, d in described.items()}, list(_gaps([d[:2] for d in described.values()]))
    if len(members) < 2:
        return list(pieces.values()), gaps
    contrasts = by_metric({k: p for k, p in pieces.items() if described[k][2]}, steady, confidence) if steady else {}
    if rest := [level for level in members if level not in contrasts]:
        contrasts |= zip(rest, spread(ExcessLoss(task, sample, levels.codes).of, rest, len(rows)), strict=True)
    assert task.row_loss is not None
    errors = Outcomes(sample, levels, task.row_loss.of(sample)) if task.row_loss.yes_or_no else None
    return [_against_rest(replace(p, against_others=contrasts[k]), errors, k) for k, p in pieces.items()], gaps


def _against_rest(piece: Slice, errors: Outcomes | None, level: int) -> Slice:
    """The plain losses or mistakes, whatever the mix of classes."""
    if errors is None:
        assert piece.against_others is not None
        return replace(piece, loss_difference=piece.against_others.difference, p=piece.against_others.p)
    table = errors.contrast(level)
    if table.rows.groups is not None and table.weighting.thinner_side < FEWEST_UNITS:
        point = labels.ODDS_RATIO.point(table)
        return replace(piece, error_odds_ratio=Estimate(point.value, reason=point.reason or "too_few_rows"))
    return replace(piece, error_odds_ratio=labels.ODDS_RATIO.estimate(table), p=association_p(table))


def _gaps(levels: Sequence[tuple[Slice, Metrics]]) -> Iterator[Gap]:
    for metric in levels[0][1]:
        rated = [(piece, rates[metric]) for piece, rates in levels if rates[metric].value is not None]
        rated.sort(key=lambda entry: entry[1].value or 0)
        if len(rated) > 1:
            (lowest, least), (highest, most) = rated[0], rated[-1]
            difference = unpaired_difference(most, least)
            yield Gap(highest.model, highest.column, metric, highest.level, lowest.level, difference)
