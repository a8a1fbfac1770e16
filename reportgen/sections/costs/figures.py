"""Figures for choosing a threshold."""

from statistics import NormalDist

import numpy as np

from reportgen.figures.canvas import Canvas, per_model
from reportgen.figures.layout import UNIT, grid, padded, unit_square
from reportgen.figures.models import MOST_LINES, foremost_note, pen_of
from reportgen.figures.panel import Panel
from reportgen.figures.plot import Plot
from reportgen.figures.series import Series, series_of
from reportgen.figures.style import FAINT, GRID, GUIDE, HAIRLINE, INK, MUTED, OPERATING, KeyEntry, Pen
from reportgen.language import digits
from reportgen.predictions import Array

_DET_FLOOR = 0.0004
"""Zero lies infinitely far out, so it is drawn at the edge."""
_DET_TICKS = (0.001, 0.02, 0.2, 0.6)


_RATIOS = (0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


def _draw_cost_curves(voice: Canvas, plot: Plot, drawn: list[Series], scaled_to: list[Series]) -> None:
    panel = plot.panels[0]
    highest = max(cost for series in scaled_to for cost in series.curves.cost.expected_cost)
    panel.x_axis((0, 1), voice("figures.probability_cost"))
    panel.y_axis((0, min(max(1.35 * highest, 0.01), 0.52)), voice("figures.normalised_cost"))
    panel.line([0, 0.5, 1], [0, 0.5, 0], GUIDE)
    for series in drawn:
        panel.line(series.curves.cost.probability_cost, series.curves.cost.expected_cost, series.pen)
    plot.key += [KeyEntry(series.label, series.pen) for series in drawn]
    plot.key.append(KeyEntry(voice("figures.trivial_classifiers"), GUIDE))


@per_model
def class_costs(voice: Canvas) -> Plot | None:
    if not voice.model.class_curves:
        return None
    plot, _ = grid(voice, ["costs"], 1, 120)
    alongside = [series for model in voice.alongside for series in series_of(Canvas(voice, model=model))]
    _draw_cost_curves(voice, plot, series_of(voice), alongside)
    return plot


def _focus(voice: Canvas, drawn: list[Series]) -> Series:
    return next((series for series in drawn if series.label == voice.model.name), drawn[0])


def costs(voice: Canvas) -> Plot | None:
    drawn, e = series_of(voice), voice.evaluation
    if not drawn or not voice.task.positive_class:
        return None
    focus, (plot, (panel,)) = _focus(voice, drawn), grid(voice, 1, 1, 146)
    plot.note, cost, panel.explored = foremost_note(voice, MOST_LINES), focus.curves.cost, "cost"
    panel.segments([(0, fpr, 1, fnr) for fpr, fnr in zip(cost.fpr, cost.fnr, strict=True)], HAIRLINE, alpha=0.7)
    panel.fill([np.column_stack([cost.probability_cost, cost.expected_cost])], focus.pen.colour, 0.12)
    _draw_cost_curves(voice, plot, drawn, drawn)
    panel.line([e.probability_cost(focus.curves.prevalence)] * 2, panel.y_limits, OPERATING)
    plot.key.append(KeyEntry(voice("figures.costs.yours"), OPERATING))
    strip = plot.add(panel.frame._replace(height=8, top=3))
    _draw_cheapest(voice, strip, e.settings.prevalence or focus.curves.prevalence)
    return plot


def _draw_cheapest(voice: Canvas, strip: Panel, prevalence: float) -> None:
    """The same axis as ratios of the two costs, and who is cheapest along it."""

    def at(ratio: float) -> float:
        return prevalence * ratio / (prevalence * ratio + 1 - prevalence)

    ticks = {at(1): "1"}
    for ratio in _RATIOS:
        if all(abs(at(ratio) - other) * strip.frame.width > 22 for other in ticks):
            ticks[at(ratio)] = digits.plain(ratio)
    strip.x_axis((0, 1), voice("figures.costs.ratio"), ticks)
    for span in voice.evaluation.cheapest:
        colour = pen_of(voice, span.models[0]).colour if len(span.models) == 1 else FAINT if span.models else GRID
        strip.boxes(at(span.low), 0, at(span.high), 1, colour)


@per_model
def by_threshold(voice: Canvas) -> Plot | None:
    model = voice.model
    if model.curves is None or model.curves.scores is None:
        return None
    plot, (rates, expense) = grid(voice, 2, 2, 84)
    curve, limits = model.curves.thresholds, padded(model.curves.scores.edges, 0.01)
    thresholds = np.clip(curve.threshold, *limits)
    rates.y_axis(UNIT, voice("figures.costs.rates"))
    dearest = max(max(other.curves.thresholds.cost) for other in voice.alongside if other.curves)
    expense.y_axis((0, dearest * 1.05), voice("figures.costs.cost"))
    styles = {"recall": Pen(INK, (), 1.2), "precision": Pen(MUTED, (4, 1.6), 1.2), "f1": Pen(INK, (1, 1.4), 1.2)}
    for id, style in styles.items():
        rates.line(thresholds, np.array(getattr(curve, id), float), style, steps="post")
    expense.line(thresholds, curve.cost, Pen(pen_of(voice, model.name).colour), steps="post")
    for panel in (rates, expense):
        panel.x_axis(limits, voice("figures.threshold"))
        if model.threshold is not None:
            panel.line([model.threshold] * 2, panel.y_limits, OPERATING)
    plot.key += [KeyEntry(voice.name(id), style) for id, style in styles.items()]
    return plot


def _probit(shares: Array) -> Array:
    return np.array([NormalDist().inv_cdf(share) for share in np.clip(shares, _DET_FLOOR, 1 - 1e-9)])


def gains(voice: Canvas) -> Plot | None:
    drawn = series_of(voice)
    if not drawn or not voice.task.positive_class:
        return None
    decisions = [(series.pen, series.curves.decision) for series in drawn if series.curves.decision]
    plot, panels = grid(voice, ["gains", "lift", "det", *["decision_curve"] * bool(decisions)], 2, 104, titled=True)
    plot.note = foremost_note(voice, MOST_LINES)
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
    plot.key += [*(KeyEntry(series.label, series.pen) for series in drawn), KeyEntry(voice("figures.chance"), GUIDE)]
    if decisions:
        benefit, flag_all = panels[3], Pen(MUTED, (), 0.8)
        benefit.x_axis(UNIT, voice("figures.threshold"))
        benefit.y_axis((-0.15 * prevalence, 1.05 * prevalence), voice("figures.gains.benefit"))
        benefit.line(decisions[0][1].threshold, decisions[0][1].flag_all, flag_all)
        benefit.line([0, 1], [0, 0], HAIRLINE)
        for line, decision in decisions:
            benefit.line(decision.threshold, decision.model, line)
        plot.key.append(KeyEntry(voice("figures.gains.flag_all"), flag_all))
    return plot


FIGURES = (costs, by_threshold, class_costs, gains)
