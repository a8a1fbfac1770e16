"""Figures for choosing a threshold, and for trusting the probabilities."""

from statistics import NormalDist

import numpy as np

from reportgen.figures.curves import OPERATING, Series, draw_cost_curves, series_of, unit_square
from reportgen.figures.labels import shortened
from reportgen.figures.layout import UNIT, grid, padded
from reportgen.figures.models import MOST_LINES, MOST_PANELS, foremost_note, model_key, with_pens
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.style import FAINT, GUIDE, HAIRLINE, INK, MUTED, KeyEntry, Pen
from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.metrics.probabilities import BINS
from reportgen.predictions import Array

_MOST_WITH_INTERVALS = 3
_DET_FLOOR = 0.0004
"""Zero lies infinitely far out, so it is drawn at the edge."""
_DET_TICKS = (0.001, 0.02, 0.2, 0.6)


def scores(voice: Voice) -> Sheet | None:
    drawn = [(m, line, m.curves.scores) for m, line in with_pens(voice, MOST_PANELS) if m.curves and m.curves.scores]
    if not drawn:
        return None
    sheet, panels = grid(
        len(drawn),
        3 if len(drawn) in (3, 5, 6, 9) else 4,
        76 if len(drawn) <= 4 else 52,
        titled=len(drawn) > 1,
        left=34,
    )
    sheet.note = foremost_note(voice, MOST_PANELS)
    titles = shortened([model.name for model, _, _ in drawn], panels[0].width + 16)
    for panel, title, (model, line, histogram) in zip(panels, titles, drawn, strict=True):
        edges, above, below = np.array(histogram.edges), np.sqrt(histogram.positive), np.sqrt(histogram.negative)
        peak = max(*above, *below) * 1.05
        panel.title(title if len(drawn) > 1 else "")
        panel.x_axis(padded(edges, 0.01), voice("figures.score"))
        shares = [float(f"{(peak * part) ** 2:.1g}") for part in (0.35, 0.8)]
        panel.y_axis((-peak, peak), "", {side * s**0.5: digits.percent(s, 2) for s in shares for side in (-1, 1)})
        inset = np.diff(edges) * 0.05
        panel.boxes(edges[:-1] + inset, 0, edges[1:] - inset, above, line.colour)
        panel.boxes(edges[:-1] + inset, 0, edges[1:] - inset, -below, FAINT)
        if model.threshold is not None:
            panel.line([model.threshold] * 2, panel.y_limits, OPERATING)
    upper = drawn[0][1] if len(drawn) == 1 else Pen(INK)
    sheet.key += [
        KeyEntry(voice("figures.scores.above"), upper, "box"),
        KeyEntry(voice("figures.scores.below"), Pen(FAINT), "box"),
    ]
    if any(model.threshold is not None for model, _, _ in drawn):
        sheet.key.append(KeyEntry(voice("figures.threshold_in_use"), OPERATING))
    return sheet


def _focus(voice: Voice, drawn: list[Series]) -> Series:
    return next((series for series in drawn if series.label == voice.evaluation.verdict.leader), drawn[0])


def costs(voice: Voice) -> Sheet | None:
    drawn, e = series_of(voice), voice.evaluation
    if not drawn or e.task != "binary":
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
    if not drawn or voice.evaluation.task != "binary":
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


def calibration(voice: Voice) -> Sheet | None:
    drawn = [(model, line, model.calibration) for model, line in with_pens(voice, MOST_LINES) if model.calibration]
    if not drawn:
        return None
    sheet, (diagram, histogram) = grid(2, 2, most=140)
    sheet.note = foremost_note(voice, MOST_LINES)
    kind = "top_label" if drawn[0][2].top_label else "positive"
    unit_square(diagram, voice(f"figures.calibration.{kind}_x"), voice(f"figures.calibration.{kind}_y"))
    histogram.x_axis(UNIT, voice(f"figures.calibration.{kind}_x"))
    histogram.y_axis((0, max(b.share for _, _, c in drawn for b in c.bins) * 1.05), voice("figures.share_of_rows"))
    diagram.line([0, 1], [0, 1], GUIDE)
    for model, line, calibrated in drawn:
        x, y = [b.predicted for b in calibrated.bins], [b.observed.value for b in calibrated.bins]
        if len(drawn) <= _MOST_WITH_INTERVALS or model.name == voice.evaluation.verdict.leader:
            ends = [(b.predicted, b.observed.low, b.predicted, b.observed.high) for b in calibrated.bins]
            diagram.segments(ends, Pen(line.colour, (), 0.8), alpha=0.55)
        diagram.line(x, y, line)
        diagram.dots(x, y, line.colour, 4)
        shares = np.zeros(BINS)
        shares[[round(BINS * b.low) for b in calibrated.bins]] = [b.share for b in calibrated.bins]
        edges = np.linspace(0, 1, BINS + 1)
        histogram.boxes(edges[:-1], 0, edges[1:], shares, line.colour, 0.25 if len(drawn) == 1 else 0.06)
        histogram.line(np.repeat(edges, 2), np.r_[0, np.repeat(shares, 2), 0], line)
    sheet.key += [
        *model_key((model, line) for model, line, _ in drawn),
        KeyEntry(voice("figures.calibration.perfect"), GUIDE),
    ]
    return sheet
