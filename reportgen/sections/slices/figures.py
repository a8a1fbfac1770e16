"""Metrics and odds ratios by level."""

from collections.abc import Sequence
from typing import TypeVar

from reportgen.figures.forest import ABSENT, Facet, forest
from reportgen.figures.labels import shortened
from reportgen.figures.layout import grid
from reportgen.figures.models import MOST_PANELS, MOST_ROWS, pen_of
from reportgen.figures.risk import draw_risk_curves
from reportgen.figures.sheet import Sheet
from reportgen.figures.style import INK, Pen
from reportgen.language.voice import Voice
from reportgen.results import FactorEffect, Slice

Level = TypeVar("Level", Slice, FactorEffect)


def _most_telling(rows: Sequence[Level]) -> list[Level]:
    def p(row: Level) -> float:
        own = (row.against_others or row).p if isinstance(row, Slice) else row.p
        return 2 if own is None else own

    telling = sorted(rows, key=p)[:MOST_ROWS]
    return [row for row in rows if row in telling]


def _by_level(voice: Voice, rows: Sequence[Level], total: int, colour: str, columns: list[Facet]) -> Sheet:
    names = shortened([row.column for row in rows], 52)
    levels = shortened([voice.level(row.level) for row in rows], 88)
    sheet = forest(
        [f"{name}: {level}" for name, level in zip(names, levels, strict=True)], [colour] * len(rows), columns
    )
    sheet.note = voice("figures.most_telling", count=len(rows)) if total > len(rows) else ""
    return sheet


def slices(voice: Voice) -> Sheet | None:
    e, metric = voice.evaluation, voice.evaluation.primary_metric
    own = [piece for piece in e.slices if piece.model == e.verdict.leader]
    if not (pieces := _most_telling(own)):
        return None
    estimates = [piece.metrics.get(metric, ABSENT) for piece in pieces]
    if not voice.task.labels:
        against = Facet(voice("slices.loss_difference"), [p.loss_difference or ABSENT for p in pieces], neutral=0)
    else:
        against = Facet(voice("slices.error_odds"), [p.error_odds_ratio or ABSENT for p in pieces], neutral=1, log=True)
    columns = [Facet(voice.name(metric), estimates, neutral=e.leader.metrics[metric].value), against]
    return _by_level(voice, pieces, len(own), pen_of(voice, e.verdict.leader).colour, columns)


def slice_calibration(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    own = [piece for piece in e.slices if piece.model == e.verdict.leader and piece.calibration]
    flagged = {(finding.column, finding.level) for finding in e.findings if finding.code == "miscalibrated"}
    telling = sorted(own, key=lambda piece: ((piece.column, piece.level) not in flagged, -piece.n))[:MOST_PANELS]
    if len(pieces := [piece for piece in own if piece in telling]) < 2:
        return None
    sheet, panels = grid(len(pieces), 4, titled=True, left=34, most=110)
    titles = shortened([f"{piece.column}: {voice.level(piece.level)}" for piece in pieces], panels[0].width + 10)
    for index, (panel, piece) in enumerate(zip(panels, pieces, strict=True)):
        assert piece.calibration is not None
        panel.title(titles[index])
        x, y = voice("figures.slice_calibration.x"), voice("figures.slice_calibration.y") * (index % 4 == 0)
        draw_risk_curves(panel, [(piece.calibration, Pen(pen_of(voice, piece.model).colour))], x, y, bands=True)
    sheet.note = voice("figures.most_telling", count=len(pieces)) if len(own) > len(pieces) else ""
    return sheet


def factors(voice: Voice) -> Sheet | None:
    if not (effects := _most_telling(voice.evaluation.factors)):
        return None
    columns = [
        Facet(voice("factors.crude"), [effect.odds_ratio for effect in effects], neutral=1, log=True),
        Facet(voice("factors.adjusted"), [effect.adjusted_odds_ratio for effect in effects], neutral=1, log=True),
    ]
    return _by_level(voice, effects, len(voice.evaluation.factors), INK, columns)


FIGURES = (
    slices,
    slice_calibration,
    factors,
)
