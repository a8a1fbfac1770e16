"""Metrics and odds ratios by level."""

from collections import Counter
from collections.abc import Sequence

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import ABSENT, ROW, Facet, draw_facet, forest, forest_panels
from reportgen.figures.labels import shortened
from reportgen.figures.layout import grid
from reportgen.figures.models import MOST_PANELS, MOST_ROWS, pen_of
from reportgen.figures.plot import Plot
from reportgen.figures.risk import draw_risk_curves
from reportgen.figures.style import INK, KeyEntry
from reportgen.results import FactorEffect, Slice
from reportgen.sections.selection import worst_first

_MOST_SLICES = 12
_LANES = (-0.17, 0.17)


def _labels(voice: Canvas, rows: Sequence[Slice | FactorEffect]) -> list[str]:
    names, levels = shortened([row.column for row in rows], 52), shortened([voice.level(row.level) for row in rows], 88)
    return [f"{name}: {level}" for name, level in zip(names, levels, strict=True)]


def slices(voice: Canvas) -> Plot | None:
    e, metric = voice.evaluation, voice.evaluation.primary_metric
    rows, models = worst_first(e), voice.choices
    if not rows:
        return None
    shown, row_of = rows[:_MOST_SLICES], {(own.column, own.level): at for at, own in enumerate(rows[:_MOST_SLICES])}
    lanes = {model.name: _LANES[at > 0] for at, model in enumerate(models) if len(models) > 1}
    tags = {model.name: voice.only_if_chosen(model) for model in models}
    pieces = [own for own in e.slices if own.model in tags and (own.column, own.level) in row_of]
    contrasts = [piece.against_others for piece in pieces]
    if any(contrasts):
        # The gap that the table tests. A level with too few rows of a class has one in another metric.
        id = Counter(own.metric for own in contrasts if own).most_common(1)[0][0]
        gaps = [own.difference if own and own.metric == id else ABSENT for own in contrasts]
        against = Facet(voice("slices.against_others", metric=voice.name(id, True)), gaps, neutral=0)
    elif voice.task.labels:
        against = Facet(voice("slices.error_odds"), [p.error_odds_ratio or ABSENT for p in pieces], neutral=1, log=True)
    else:
        against = Facet(voice("slices.loss_difference"), [p.loss_difference or ABSENT for p in pieces], neutral=0)
    own = Facet(
        voice.name(metric), [p.metrics.get(metric, ABSENT) for p in pieces], neutral=models[0].metrics[metric].value
    )
    plot, panels = forest_panels(voice, _labels(voice, shown), [own.title, against.title], 15 if lanes else ROW)
    heights = [row_of[piece.column, piece.level] + lanes.get(piece.model, 0) for piece in pieces]
    for panel, facet in zip(panels, (own, against), strict=True):
        draw_facet(
            panel, facet, [pen_of(voice, p.model).colour for p in pieces], heights, [tags[p.model] for p in pieces]
        )
    plot.key += [KeyEntry(m.name, pen_of(voice, m.name), "dot", tags[m.name]) for m in models if lanes]
    plot.note = voice("figures.worst_only", count=len(shown)) if len(rows) > len(shown) else ""
    return plot


def slice_calibration(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    own = [piece for piece in worst_first(e) if piece.calibration]
    flagged = {(finding.column, finding.level) for finding in e.findings if finding.code == "miscalibrated"}
    telling = sorted(own, key=lambda piece: ((piece.column, piece.level) not in flagged, -piece.n))[:MOST_PANELS]
    if len(pieces := [piece for piece in own if piece in telling]) < 2:
        return None
    plot, panels = grid(voice, len(pieces), 4 if len(pieces) in (4, 7, 8) else 3, titled=True, left=34, most=120)
    titles = shortened([f"{piece.column}: {voice.level(piece.level)}" for piece in pieces], panels[0].frame.width + 10)
    tags = {model.name: voice.only_if_chosen(model) for model in voice.choices}
    for panel, title, piece in zip(panels, titles, pieces, strict=True):
        alike = [p for p in e.slices if (p.column, p.level) == (piece.column, piece.level) and p.model in tags]
        curves = [(p.calibration, pen_of(voice, p.model)) for p in alike if p.calibration]
        panel.title(title)
        x, y = (
            voice("figures.slice_calibration.x"),
            voice("figures.slice_calibration.y") * any(panel is row[0] for row in plot.rows),
        )
        draw_risk_curves(panel, curves, x, y, bands=True, tags=[tags[p.model] for p in alike if p.calibration])
    plot.key += [KeyEntry(name, pen_of(voice, name), "line", tag) for name, tag in tags.items() if len(tags) > 1]
    plot.note = voice("figures.largest_only", count=len(pieces)) if len(own) > len(pieces) else ""
    return plot


def factors(voice: Canvas) -> Plot | None:
    every = voice.evaluation.factors
    telling = sorted(every, key=lambda effect: 2 if effect.p is None else effect.p)[:MOST_ROWS]
    if not (effects := [effect for effect in every if effect in telling]):
        return None
    columns = [
        Facet(voice("factors.crude"), [effect.odds_ratio for effect in effects], neutral=1, log=True),
        Facet(voice("factors.adjusted"), [effect.adjusted_odds_ratio for effect in effects], neutral=1, log=True),
    ]
    plot = forest(voice, _labels(voice, effects), [INK] * len(effects), columns)
    plot.note = voice("figures.most_telling", count=len(effects)) if len(every) > len(effects) else ""
    return plot


FIGURES = (
    slices,
    slice_calibration,
    factors,
)
