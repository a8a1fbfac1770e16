"""Folds, training against test, and bias against variance."""

import math

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import ROW, Facet, forest
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import unit_square
from reportgen.figures.models import MOST_ROWS, model_key, with_pens
from reportgen.figures.panel import Frame
from reportgen.figures.plot import Plot
from reportgen.figures.strips import draw_strips
from reportgen.figures.style import GUIDE, INK, MUTED, WIDEST_PANEL, KeyEntry, Pen


def folds(voice: Canvas) -> Plot | None:
    metric = voice.evaluation.primary_metric
    strips = [
        (model, line, values)
        for model, line in with_pens(voice, MOST_ROWS)
        if (
            values := [
                v
                for fold in model.folds
                if metric in fold.metrics and (v := fold.metrics[metric].value) is not None and math.isfinite(v)
            ]
        )
    ]
    if not strips:
        return None
    curves = [(line, [fold.roc for fold in model.folds if fold.roc]) for model, line, _ in strips]
    with_roc = any(rocs for _, rocs in curves)
    plot, height = Plot(voice), max(max(min(24, 170 / len(strips)), 11) * len(strips), 140 if with_roc else 48)
    draw_strips(voice, plot, (288 if with_roc else WIDEST_PANEL, height + 34), strips)
    if with_roc:
        panel = plot.add(Frame(140, 140, 42), "fold_roc")
        unit_square(panel, voice("figures.fpr"), voice("figures.tpr"))
        panel.line([0, 1], [0, 1], GUIDE)
        for line, rocs in curves:
            points = np.array([point for roc in rocs for point in (*roc, (np.nan, np.nan))]).reshape(-1, 2)
            panel.line(points[:, 0], points[:, 1], Pen(line.colour, line.dashes, 0.5))
        plot.key[:0] = model_key((model, line) for model, line, _ in strips)
    return plot


def training(voice: Canvas) -> Plot | None:
    drawn = [(model, line, model.training) for model, line in with_pens(voice, MOST_ROWS) if model.training]
    if not drawn:
        return None
    columns = [
        Facet(
            voice.name(id),
            [m.metrics[id] for m, _, _ in drawn],
            [fit.metrics[id].value for _, _, fit in drawn],
            possible=voice.task.metrics[id].range,
        )
        for id in voice.evaluation.headline_metrics
        if all(id in fit.metrics for _, _, fit in drawn)
    ]
    plot = forest(voice, [model.name for model, _, _ in drawn], [line.colour for _, line, _ in drawn], columns[:3])
    plot.key += [
        KeyEntry(voice("resampling.test"), Pen(INK), "dot"),
        KeyEntry(voice("resampling.train"), Pen(MUTED), "diamond"),
    ]
    return plot


def bias_variance(voice: Canvas) -> Plot | None:
    drawn = [
        (m, line)
        for m, line in with_pens(voice, MOST_ROWS)
        if "bias" in m.metrics and m.metrics["bias"].value is not None
    ]
    if not drawn:
        return None
    labels = shortened([model.name for model, _ in drawn], voice.width / 3.5)
    left, plot = max(map(text_width, labels)) + 10, Plot(voice)
    panel = plot.add(Frame(WIDEST_PANEL - left - 14, (ROW + 6 * (len(drawn) < 9)) * len(drawn), left, 14))
    terms = [[model.metrics[id].value or 0.0 for id in ("bias", "variance")] for model, _ in drawn]
    squared = not voice.task.labels
    panel.x_axis(
        (0, max(map(sum if squared else max, terms)) * 1.04 or 1),
        voice(f"figures.bias_variance.{'squared' if squared else 'zero_one'}"),
    )
    panel.rows(labels)
    for row, ((_, line), (bias, variance)) in enumerate(zip(drawn, terms, strict=True)):
        # Only squared loss adds up, so only its bars are stacked.
        panel.boxes(0, row - 0.34, bias, row + (0.34 if squared else 0), line.colour)
        panel.boxes(bias * squared, row - 0.34 * squared, bias * squared + variance, row + 0.34, line.colour, 0.35)
    colour = drawn[0][1].colour if len(drawn) == 1 else INK
    plot.key += [
        KeyEntry(voice.name("bias"), Pen(colour), "box"),
        KeyEntry(voice.name("variance"), Pen(colour), "pale box"),
    ]
    return plot


FIGURES = (
    folds,
    training,
    bias_variance,
)
