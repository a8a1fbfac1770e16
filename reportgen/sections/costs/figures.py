"""Figures for choosing a threshold."""

from statistics import NormalDist

import numpy as np

from reportgen.figures.layout import UNIT, grid, padded, unit_square
from reportgen.figures.models import MOST_LINES, foremost_note
from reportgen.figures.series import Series, series_of
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.style import GUIDE, HAIRLINE, INK, MUTED, OPERATING, KeyEntry, Pen
from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.predictions import Array

_DET_FLOOR = 0.0004
"""Zero lies infinitely far out, so it is drawn at the edge."""
_DET_TICKS = (0.001, 0.02, 0.2, 0.6)


def draw_cost_curves(voice: Voice, panel: Panel, drawn: list[Series], top: float = 0.52) -> None:
    panel.x_axis((0, 1), voice("figures.probability_cost"))
    panel.y_axis((0, top), voice("figures.normalised_cost"))
    lines = next((series for series in drawn if series.label == voice.evaluation.verdict.leader), None)
    if lines and voice.task.positive_class:
        cost = lines.curves.cost
        panel.segments([(0, fpr, 1, fnr) for fpr, fnr in zip(cost.fpr, cost.fnr, strict=True)], HAIRLINE, alpha=0.7)
        panel.fill([np.column_stack([cost.probability_cost, cost.expected_cost])], lines.pen.colour, 0.12)
    panel.line([0, 0.5, 1], [0, 0.5, 0], GUIDE)
    for series in drawn:
        panel.line(series.curves.cost.probability_cost, series.curves.cost.expected_cost, series.pen)
    panel.sheet.key += [KeyEntry(series.label, series.pen) for series in drawn]
    panel.sheet.key.append(KeyEntry(voice("figures.trivial_classifiers"), GUIDE))


def class_costs(voice: Voice) -> Sheet | None:
    if not voice.evaluation.leader.class_curves:
        return None
    sheet, (panel,) = grid(1, 1, 110)
    drawn = series_of(voice)
    highest = max(cost for series in drawn for cost in series.curves.cost.expected_cost)
    draw_cost_curves(voice, panel, drawn, min(max(1.3 * highest, 0.01), 0.52))
    return sheet


def _focus(voice: Voice, drawn: list[Series]) -> Series:
    return next((series for series in drawn if series.label == voice.evaluation.verdict.leader), drawn[0])


def costs(voice: Voice) -> Sheet | None:
    drawn, e = series_of(voice), voice.evaluation
    if not drawn or not voice.task.positive_class:
        return None
    focus, sheet = _focus(voice, drawn), Sheet(196)
    curve_panel, rates, expense = (
        Panel(sheet, 40, 17, 186, 150),
        Panel(sheet, 284, 17, 188, 84),
        Panel(sheet, 284, 111, 188, 56),
    )
    sheet.note = foremost_note(voice, MOST_LINES)
    curve_panel.title(voice("figures.costs.curve"))
    draw_cost_curves(voice, curve_panel, drawn)
    curve_panel.line([e.probability_cost(focus.curves.prevalence)] * 2, curve_panel.y_limits, OPERATING)

    curve, histogram = focus.curves.thresholds, focus.curves.scores
    assert histogram is not None
    limits = padded(histogram.edges, 0.01)
    thresholds = np.minimum(curve.threshold, limits[1])
    rates.title(voice("figures.costs.by_threshold") if len(drawn) == 1 else focus.label)
    expense.x_axis(limits, voice("figures.threshold"))
    rates.x_axis(limits, at={})
    rates.y_axis(UNIT, voice("figures.costs.rates"))
    expense.y_axis((0, max(curve.cost) * 1.05), voice("figures.costs.cost"))
    styles = {"recall": Pen(INK, (), 1.2), "precision": Pen(MUTED, (4, 1.6), 1.2), "f1": Pen(INK, (1, 1.4), 1.2)}
    for id, style in styles.items():
        rates.line(thresholds, np.array(getattr(curve, id), float), style, drawstyle="steps-post")
    expense.line(thresholds, curve.cost, Pen(focus.pen.colour), drawstyle="steps-post")
    for panel in (rates, expense) if (threshold := e.model(focus.label).threshold) is not None else ():
        panel.line([threshold] * 2, panel.y_limits, OPERATING)
    sheet.key += [KeyEntry(voice("figures.costs.right", name=voice.name(id)), style) for id, style in styles.items()]
    return sheet


def _probit(shares: Array) -> Array:
    return np.array([NormalDist().inv_cdf(share) for share in np.clip(shares, _DET_FLOOR, 1 - 1e-9)])


def gains(voice: Voice) -> Sheet | None:
    drawn = series_of(voice)
    if not drawn or not voice.task.positive_class:
        return None
    decisions = [(series.pen, series.curves.decision) for series in drawn if series.curves.decision]
    sheet, panels = grid(4 if decisions else 3, 4, titled=True, left=32, most=112)
    sheet.note = foremost_note(voice, MOST_LINES)
    gain, lift, det = panels[:3]
    for panel, title in zip(panels, ("gains", "lift", "det", "decision"), strict=False):
        panel.title(voice(f"figures.gains.{title}"))
    prevalence = _focus(voice, drawn).curves.prevalence
    unit_square(gain, voice("figures.gains.flagged"), voice("figures.recall"))
    lift.x_axis(UNIT, voice("figures.gains.flagged"))
    ticks = {
        float(x): digits.plain(100 * share) for x, share in zip(_probit(np.array(_DET_TICKS)), _DET_TICKS, strict=True)
    }
    det.x_axis((-3.4, 0.9), voice("figures.gains.fpr"), ticks)
    det.y_axis((-3.4, 0.9), voice("figures.gains.fnr"), ticks)
    lifts = []
    for series in drawn:
        curve = series.curves.thresholds
        depth = np.linspace(0.01, 1, 100)
        lifts.append(np.interp(depth, curve.flagged, curve.recall) / depth)
        gain.line(curve.flagged, curve.recall, series.pen)
        lift.line(depth, lifts[-1], series.pen)
        det.line(_probit(np.array(curve.fpr)), _probit(1 - np.array(curve.recall)), series.pen)
    lift.y_axis((0, float(np.max(lifts)) * 1.08), voice("figures.gains.lift"))
    gain.line([0, 1], [0, 1], GUIDE)
    lift.line([0, 1], [1, 1], GUIDE)
    det.line([-4, 4], [4, -4], GUIDE)
    sheet.key += [*(KeyEntry(series.label, series.pen) for series in drawn), KeyEntry(voice("figures.chance"), GUIDE)]
    if decisions:
        benefit, flag_all = panels[3], Pen(MUTED, (), 0.8)
        benefit.x_axis(UNIT, voice("figures.threshold"))
        benefit.y_axis((-0.15 * prevalence, 1.05 * prevalence), voice("figures.gains.benefit"))
        benefit.line(decisions[0][1].threshold, decisions[0][1].flag_all, flag_all)
        benefit.line([0, 1], [0, 0], HAIRLINE)
        for line, decision in decisions:
            benefit.line(decision.threshold, decision.model, line)
        sheet.key.append(KeyEntry(voice("figures.gains.flag_all"), flag_all))
    return sheet


FIGURES = (
    costs,
    class_costs,
    gains,
)
