"""Folds, training against test, bias against variance, and ranks over data sets."""

import math

import numpy as np

from reportgen.figures.curves import unit_square
from reportgen.figures.forest import ROW, Column, forest
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import padded
from reportgen.figures.models import model_key, with_pens
from reportgen.figures.sheet import WIDTH, Panel, Sheet
from reportgen.figures.style import GUIDE, INK, MUTED, KeyEntry, Pen
from reportgen.language.voice import Voice
from reportgen.metrics import METRICS
from reportgen.results import Model

_MOST_DOTS = 200


def _strips(voice: Voice, sheet: Sheet, right: float, strips: list[tuple[Model, Pen, list[float]]]) -> None:
    labels = shortened([model.name for model, _, _ in strips], 110)
    left = max(map(text_width, labels)) + 10
    panel = Panel(sheet, left, 6, right - left, sheet.height - 34)
    panel.x_axis(
        padded(value for _, _, values in strips for value in values), voice.name(voice.evaluation.primary_metric)
    )
    panel.y_range((len(strips) - 0.5, -0.5))
    reach = min(0.3, 16 * len(strips) / panel.height)
    for row, (label, (_, line, values)) in enumerate(zip(labels, strips, strict=True)):
        sheet.text(left - 6, panel.y_at(row) + 2.8, label, align="right")
        shown = values[:_MOST_DOTS]
        panel.dots(shown, row + np.linspace(-reach, reach, len(shown)), line.colour, 3.6, alpha=0.75)
        panel.line([np.mean(values)] * 2, [row - reach * 1.3, row + reach * 1.3], Pen(INK, (), 1.2), zorder=4)
    sheet.key.append(KeyEntry(voice("figures.mean"), Pen(INK, (), 1.2)))


def folds(voice: Voice) -> Sheet | None:
    metric = voice.evaluation.primary_metric
    strips = [
        (model, line, values)
        for model, line in with_pens(voice)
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
    sheet = Sheet(max(24 * len(strips), 140 if with_roc else 48) + 34)
    _strips(voice, sheet, 280 if with_roc else WIDTH - 14, strips)
    if with_roc:
        panel = Panel(sheet, 332, sheet.height - 168, 140, 140)
        unit_square(panel, voice("figures.fpr"), voice("figures.tpr"))
        panel.line([0, 1], [0, 1], GUIDE)
        for line, rocs in curves:
            points = np.array([point for roc in rocs for point in (*roc, (np.nan, np.nan))]).reshape(-1, 2)
            panel.line(points[:, 0], points[:, 1], Pen(line.colour, line.dashes, 0.5), alpha=0.7)
        sheet.key[:0] = model_key((model, line) for model, line, _ in strips)
    return sheet


def datasets(voice: Voice) -> Sheet | None:
    if (ranking := voice.evaluation.ranking) is None:
        return None
    sheet = Sheet(22 * len(ranking.scores) + 34)
    _strips(voice, sheet, WIDTH - 14, [(model, line, ranking.scores[model.name]) for model, line in with_pens(voice)])
    return sheet


def training(voice: Voice) -> Sheet | None:
    drawn = [(model, line, model.training) for model, line in with_pens(voice) if model.training]
    if not drawn:
        return None
    columns = [
        Column(
            voice.name(id),
            [m.metrics[id] for m, _, _ in drawn],
            [fit.metrics[id].value for _, _, fit in drawn],
            possible=METRICS[voice.evaluation.task][id].range,
        )
        for id in voice.evaluation.headline_metrics
        if all(id in fit.metrics for _, _, fit in drawn)
    ]
    sheet = forest([model.name for model, _, _ in drawn], [line.colour for _, line, _ in drawn], columns[:3])
    sheet.key += [
        KeyEntry(voice("resampling.test"), Pen(INK), "dot"),
        KeyEntry(voice("resampling.train"), Pen(MUTED), "diamond"),
    ]
    return sheet


def bias_variance(voice: Voice) -> Sheet | None:
    drawn = [(m, line) for m, line in with_pens(voice) if "bias" in m.metrics and m.metrics["bias"].value is not None]
    if not drawn:
        return None
    labels = shortened([model.name for model, _ in drawn], 130)
    left, sheet = max(map(text_width, labels)) + 10, Sheet((ROW + 6) * len(drawn) + 34)
    panel = Panel(sheet, left, 6, WIDTH - left - 14, sheet.height - 34)
    terms = [[model.metrics[id].value or 0.0 for id in ("bias", "variance")] for model, _ in drawn]
    squared = voice.evaluation.task == "regression"
    panel.x_axis(
        (0, max(map(sum if squared else max, terms)) * 1.04 or 1),
        voice(f"figures.bias_variance.{'squared' if squared else 'zero_one'}"),
    )
    panel.y_range((len(drawn) - 0.5, -0.5))
    for row, (label, (_, line), (bias, variance)) in enumerate(zip(labels, drawn, terms, strict=True)):
        sheet.text(left - 6, panel.y_at(row) + 2.8, label, align="right")
        # Only squared loss adds up, so only its bars are stacked.
        panel.boxes(0, row - 0.34, bias, row + (0.34 if squared else 0), line.colour)
        panel.boxes(bias * squared, row - 0.34 * squared, bias * squared + variance, row + 0.34, line.colour, 0.35)
    colour = drawn[0][1].colour if len(drawn) == 1 else INK
    sheet.key += [
        KeyEntry(voice.name("bias"), Pen(colour), "box"),
        KeyEntry(voice.name("variance"), Pen(colour), "pale box"),
    ]
    return sheet


def critical_difference(voice: Voice) -> Sheet | None:
    """Demšar's diagram: the best on the left, and a bar under each run of models that the test cannot tell apart."""
    if (ranking := voice.evaluation.ranking) is None:
        return None
    drawn = sorted(with_pens(voice), key=lambda entry: ranking.mean_ranks[entry[0].name])
    ranks, k, reach = [ranking.mean_ranks[model.name] for model, _ in drawn], len(drawn), ranking.critical_difference
    ends = [max(j for j in range(i, k) if ranks[j] - ranks[i] <= reach) for i in range(k)]
    runs = [(i, j) for i, j in enumerate(ends) if j > i and (i == 0 or ends[i - 1] < j)]
    labels = [
        f"{label} ({rank:.2f})" for label, rank in zip(shortened([m.name for m, _ in drawn], 90), ranks, strict=True)
    ]
    margin, half, first_row = max(map(text_width, labels)) + 22, math.ceil(k / 2), 58 + 6 * len(runs)
    sheet = Sheet(first_row + 13 * half)
    panel = Panel(sheet, 0, 0, WIDTH, sheet.height)
    panel.x_range((0, WIDTH))
    panel.y_range((sheet.height, 0))

    def x(rank: float) -> float:
        return margin + (WIDTH - 2 * margin) * (rank - 1) / (max(k, 1 + reach) - 1)

    ticks = [(x(rank), 35, x(rank), 39) for rank in range(1, k + 1)]
    ruler = [(x(1), 14, x(1 + reach), 14), *((x(end), 11.5, x(end), 16.5) for end in (1, 1 + reach))]
    panel.segments([(x(1), 39, x(k), 39), *ticks, *ruler], Pen(INK, (), 0.8))
    sheet.text(x(1), 8, voice("figures.critical_difference.ruler", value=f"{reach:.2f}"), align="left")
    for tick in range(1, k + 1, math.ceil(k / 20)):
        sheet.text(x(tick), 31, str(tick), colour=MUTED)
    for index, ((_, line), rank, label) in enumerate(zip(drawn, ranks, labels, strict=True)):
        side, row = (-1, index) if index < half else (1, k - 1 - index)
        edge, y = WIDTH / 2 + side * (WIDTH / 2 - margin + 12), first_row + 13 * row
        panel.line([x(rank), x(rank), edge], [39, y, y], Pen(line.colour, line.dashes, 1.1))
        sheet.text(edge + 4 * side, y + 2.8, label, align="left" if side > 0 else "right")
    bars = [(x(ranks[i]) - 3, 47 + 6 * row, x(ranks[j]) + 3, 47 + 6 * row) for row, (i, j) in enumerate(runs)]
    panel.segments(bars, Pen(INK, (), 2.6), zorder=4)
    return sheet
