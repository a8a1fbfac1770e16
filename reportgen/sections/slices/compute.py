"""Where a model fails: metrics per level of each `--by` column, and each level against the rest."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.association import association_p
from reportgen.analysis.changes import change, reference_of, with_holm
from reportgen.analysis.estimates import bonferroni_level, unpaired_difference
from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import aligned, on_shared
from reportgen.analysis.risk_curve import risk_curve
from reportgen.analysis.rules import parse_rules
from reportgen.analysis.study import Study
from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import JOINT_VIEW
from reportgen.results import Contrast, Estimate, Evaluation, Gap, Metrics, Slice, replace
from reportgen.sections.slices.factors import factor_effects
from reportgen.sections.slices.levels import Outcomes, column_levels
from reportgen.sections.slices.losses import FEWEST_UNITS
from reportgen.sections.slices.search import search
from reportgen.sections.slices.weakness import against_others, steady_metric
from reportgen.stats.codes import rows_by_code
from reportgen.stats.paired import holm
from reportgen.stats.parallel import spread

_POINTS_OF_A_SLICE = 15


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    first, reference = study.models[0].view(JOINT_VIEW).sample, reference_of(study, evaluation)
    found: dict[str, list[Slice]] = {}
    gaps: list[Gap] = []
    for column in reference.source.sliced_by:
        theirs = Parts(reference.view(column), column)
        for model in study.models:
            parts = theirs if model is reference else Parts(model.view(column), column)
            pieces, own_gaps = of_column(parts, study.sliced)
            if model is not reference:
                pieces = _with_changes(pieces, parts, theirs, _watched(study))
            found.setdefault(model.name, []).extend(pieces)
            gaps += own_gaps
    return replace(
        evaluation,
        slices=[piece for pieces in found.values() for piece in adjusted(pieces)],
        found_slices=search(study, evaluation) if study.options.find_slices else [],
        gaps=sorted(gaps, key=lambda gap: list(found).index(gap.model)),
        factors=factor_effects(first) if isinstance(first, BinarySample) else [],
    )


class Parts:
    """A model on each level of a column."""

    def __init__(self, model: Judged, column: str) -> None:
        self.model, self.column, self.levels = model, column, model.sample.once(column_levels, column)
        self.members = rows_by_code(self.levels.codes)
        self.judged = dict(
            zip(self.members, spread(model.on, list(self.members.values()), len(model.rows)), strict=True)
        )


def adjusted(pieces: Sequence[Slice]) -> list[Slice]:
    """With each kind of p-value adjusted over all the slices of one model."""
    against = iter(with_holm([piece.against_others for piece in pieces if piece.against_others]))
    changes = iter(with_holm([change for piece in pieces for change in piece.changes]))
    return [
        replace(
            piece,
            p_adjusted=p,
            against_others=piece.against_others and next(against),
            changes=[next(changes) for _ in piece.changes],
        )
        for piece, p in zip(pieces, holm([piece.p for piece in pieces]), strict=True)
    ]


def of_column(parts: Parts, key: Sequence[Metric]) -> tuple[list[Slice], list[Gap]]:
    """The first metric is the primary one."""
    model, levels, members = parts.model, parts.levels, list(parts.members)
    task, sample = model.task, model.sample
    steady, confidence = steady_metric(task, sample, key[0]), sample.context.confidence
    metrics = {m.id: m for m in (*key, *task.slice_rates, *task.slice_checks, *filter(None, [steady]))}

    def of_level(level: int) -> tuple[Slice, Metrics]:
        part = parts.judged[level].sample
        usable = (m for m in metrics.values() if not m.across_repeats and (m in key or part.has(m.needs)))
        estimates = {metric.id: parts.judged[level].estimate(metric) for metric in usable}
        piece = Slice(
            model.name, parts.column, levels.names[level], levels.kinds[level], round(part.weighting.n), estimates
        )
        if isinstance(part, BinarySample) and part.has("probabilities"):
            piece = replace(piece, calibration=risk_curve(part, _POINTS_OF_A_SLICE))
        # The widest gap is picked from all pairs of levels, so its interval must hold for them all at once.
        for_gaps = part.at_confidence(bonferroni_level(confidence, math.comb(len(members), 2)))
        return piece, {metric.id: metric.estimate(for_gaps) for metric in task.slice_rates}

    described = spread(of_level, members, len(sample.rows))
    pieces, gaps = {k: piece for k, (piece, _) in zip(members, described, strict=True)}, list(_gaps(described))
    if len(members) < 2:
        return list(pieces.values()), gaps
    contrasts = against_others(model, levels.codes, parts.judged, steady, members)
    assert task.row_loss is not None
    errors = Outcomes(sample, levels, task.row_loss.of(sample)) if task.labels else None
    return [_against_rest(replace(p, against_others=contrasts[k]), errors, k) for k, p in pieces.items()], gaps


def _watched(study: Study) -> list[Metric]:
    """Scores can rank as well as before and yet cross the threshold, so the labels are watched too."""
    primary, accuracy = study.key[0], study.task.metrics.get("accuracy")
    rules = [
        rule
        for rule in parse_rules(study.options)
        if rule.column and rule.reference == "baseline" and rule.end != "value"
    ]
    gated = [metric for metric in study.sliced if any(rule.metric == metric.id for rule in rules)]
    return list(dict.fromkeys([primary, *([accuracy] if accuracy and primary.needs != "labels" else []), *gated]))


def _with_changes(pieces: Sequence[Slice], parts: Parts, theirs: Parts, metrics: Sequence[Metric]) -> list[Slice]:
    alike = aligned(parts.model, theirs.model) and (
        bool(parts.model.rows.summary) or np.array_equal(parts.levels.codes, theirs.levels.codes)
    )

    def of_level(level: int) -> list[Contrast]:
        pair = (
            (parts.judged[level], theirs.judged[level])
            if alike
            else on_shared(parts.model, theirs.model, parts.members[level])
        )
        return [change(*pair, metric) for metric in metrics] if pair else []

    changes = spread(of_level, list(parts.members), len(parts.model.rows))
    return [
        replace(piece, changes=own, difference=own[0].difference if own else None)
        for piece, own in zip(pieces, changes, strict=True)
    ]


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
