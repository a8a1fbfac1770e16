"""The figures that set estimates side by side."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from reportgen.figures.forest import Column, draw_column, forest
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import UNIT, grid, padded
from reportgen.figures.models import foremost_note, model_key, pen_of, with_pens
from reportgen.figures.sheet import WIDTH, Panel, Sheet
from reportgen.figures.style import GUIDE, INK, MUTED, KeyEntry, Pen
from reportgen.language.voice import Voice
from reportgen.results import Estimate, FactorEffect, Slice

Level = TypeVar("Level", Slice, FactorEffect)

_MOST_ROWS = 22
_ABSENT = Estimate(None)


def trivial_key(voice: Voice) -> KeyEntry:
    return KeyEntry(voice("words.trivial"), Pen(MUTED), "diamond")


def headlines(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if len(e.models) < 2 or (e.ranking and e.task == "benchmark"):
        return None
    columns = [
        Column(voice.name(id), [model.metrics[id] for model, _ in with_pens(voice, _MOST_ROWS)])
        for id in e.headline_metrics
        if any(model.metrics[id].value is not None for model in e.models)
    ]
    return _by_model(voice, columns) if columns else None


def _by_model(voice: Voice, columns: list[Column]) -> Sheet:
    drawn = with_pens(voice, _MOST_ROWS)
    sheet = forest([model.name for model, _ in drawn], [line.colour for _, line in drawn], columns)
    sheet.note = foremost_note(voice, _MOST_ROWS)
    return sheet


def draw_shares(voice: Voice, sheet: Sheet, left: float, ids: list[str]) -> None:
    """One model's metrics on a common scale, from `left` to the sheet's edge."""
    model, labels = voice.evaluation.leader, [voice.name(id) for id in ids]
    left += max(map(text_width, labels)) + 6
    estimates, marks = [model.metrics[id] for id in ids], [model.trivial[id] for id in ids]
    lowest = min(0.0, *(estimate.low or 0 for estimate in estimates))
    panel = Panel(sheet, left, 4, WIDTH - left - 10, sheet.height - 20)
    column = Column("", estimates, marks, limits=(lowest + UNIT[0], UNIT[1]))
    draw_column(panel, column, labels, [pen_of(voice, model.name).colour] * len(ids))
    sheet.key += [KeyEntry(voice("figures.estimate_key"), pen_of(voice, model.name), "dot"), trivial_key(voice)]


def differences(voice: Voice) -> Sheet | None:
    e, reference = voice.evaluation, voice.evaluation.verdict.reference
    rivals = [model.name for model, _ in with_pens(voice, _MOST_ROWS) if model.name != reference]
    columns = []
    for id in e.headline_metrics if not e.ranking else ():
        tests = [e.deciding_test(*e.against_reference(rival), id) for rival in rivals]
        estimates = [test.difference if test and test.difference else _ABSENT for test in tests]
        if any(estimate.value is not None for estimate in estimates):
            columns.append(Column(voice.name(id), estimates, neutral=0))
    if not columns:
        return None
    colours = [pen_of(voice, rival).colour for rival in rivals]
    short = dict(zip([reference, *rivals], shortened([reference, *rivals], 68), strict=True))
    sheet = forest(
        [" − ".join(short[name] for name in e.against_reference(rival)) for rival in rivals], colours, columns
    )
    sheet.note = foremost_note(voice, _MOST_ROWS)
    return sheet


def odds_ratios(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if not any(model.odds for model in e.models):
        return None
    ids = ("odds_ratio", "lr_positive", "lr_negative")
    return _by_model(
        voice,
        [
            Column(voice.name(id, True), [m.metrics[id] for m, _ in with_pens(voice, _MOST_ROWS)], neutral=1, log=True)
            for id in ids
        ],
    )


def _most_telling(rows: Sequence[Level]) -> list[Level]:
    telling = sorted(rows, key=lambda row: 2 if row.p is None else row.p)[:_MOST_ROWS]
    return [row for row in rows if row in telling]


def _by_level(voice: Voice, rows: Sequence[Level], total: int, colour: str, columns: list[Column]) -> Sheet:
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
    estimates = [piece.metrics.get(metric, _ABSENT) for piece in pieces]
    if e.task == "regression":
        against = Column(voice("slices.loss_difference"), [p.loss_difference or _ABSENT for p in pieces], neutral=0)
    else:
        against = Column(
            voice("slices.error_odds"), [p.error_odds_ratio or _ABSENT for p in pieces], neutral=1, log=True
        )
    columns = [Column(voice.name(metric), estimates, neutral=e.leader.metrics[metric].value), against]
    return _by_level(voice, pieces, len(own), pen_of(voice, e.verdict.leader).colour, columns)


def factors(voice: Voice) -> Sheet | None:
    if not (effects := _most_telling(voice.evaluation.factors)):
        return None
    columns = [
        Column(voice("factors.crude"), [effect.odds_ratio for effect in effects], neutral=1, log=True),
        Column(voice("factors.adjusted"), [effect.adjusted_odds_ratio for effect in effects], neutral=1, log=True),
    ]
    return _by_level(voice, effects, len(voice.evaluation.factors), INK, columns)


def posterior(voice: Voice) -> Sheet | None:
    drawn = with_pens(voice)
    belief = drawn[0][0].posterior
    if len(drawn) > 1 or belief is None:
        return None
    spread = 5 * np.sqrt(belief.alpha * belief.beta / (belief.alpha + belief.beta) ** 3)
    x = np.linspace(max(belief.map - spread, 1e-12), min(belief.map + spread, 1 - 1e-12), 200)
    log_density = (belief.alpha - 1) * np.log(x) + (belief.beta - 1) * np.log1p(-x)
    density = np.exp(log_density - log_density.max())
    sheet, (panel,) = grid(1, 1, 62, left=20)
    low, high = padded([x[0], x[-1], belief.target], 0.04)
    panel.x_axis((max(low, 0), min(high, 1)), voice("figures.posterior.x"))
    panel.y_axis((0, 1.08), voice("figures.posterior.y"), {})
    if (below := x <= belief.target).any():
        outline = np.column_stack([np.r_[x[0], x[below], x[below][-1]], np.r_[0, density[below], 0]])
        panel.fill([outline], drawn[0][1].colour, 0.2)
    panel.line(x, density, drawn[0][1])
    panel.line([belief.target] * 2, panel.y_limits, GUIDE)
    target = "words.trivial" if voice.evaluation.settings.target_error is None else "words.target"
    sheet.key += [*model_key(drawn), KeyEntry(voice(target), GUIDE)]
    return sheet
