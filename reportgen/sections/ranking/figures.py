"""Ranks and scores over data sets."""

import math

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import Facet, forest
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.models import MOST_ROWS, foremost_note, with_pens
from reportgen.figures.panel import Frame
from reportgen.figures.plot import Plot
from reportgen.figures.strips import draw_strips
from reportgen.figures.style import INK, MUTED, WIDEST_PANEL, Pen
from reportgen.results import Estimate, Ranking


def critical_difference(voice: Canvas) -> Plot | None:
    """Demšar's diagram: the best on the left, and a bar under each run of models that the test cannot tell apart."""
    if (ranking := voice.evaluation.ranking) is None:
        return None
    if len(ranking.mean_ranks) > MOST_ROWS:
        return _mean_ranks(voice, ranking)
    drawn = sorted(with_pens(voice), key=lambda entry: ranking.mean_ranks[entry[0].name])
    ranks, k, reach = [ranking.mean_ranks[model.name] for model, _ in drawn], len(drawn), ranking.critical_difference
    ends = [max(j for j in range(i, k) if ranks[j] - ranks[i] <= reach) for i in range(k)]
    runs = [(i, j) for i, j in enumerate(ends) if j > i and (i == 0 or ends[i - 1] < j)]
    labels = [
        f"{label} ({rank:.2f})" for label, rank in zip(shortened([m.name for m, _ in drawn], 62), ranks, strict=True)
    ]
    margin, half, first_row = max(map(text_width, labels)) + 6, math.ceil(k / 2), 58 + 6 * len(runs)
    plot, width, height = Plot(voice), WIDEST_PANEL - 2 * margin, first_row + 13 * half
    panel, last = plot.add(Frame(width, height, margin, margin, 0, 0)), max(k, 1 + reach)
    # Across are ranks, and down are points.
    point = (last - 1) / (width - 20)
    panel.axes.set(xlim=(1 - 10 * point, last + 10 * point), ylim=(height, 0))
    ticks = [(rank, 35, rank, 39) for rank in range(1, k + 1)]
    ruler = [(1, 14, 1 + reach, 14), *((end, 11.5, end, 16.5) for end in (1, 1 + reach))]
    panel.segments([(1, 39, k, 39), *ticks, *ruler], Pen(INK, (), 0.8))
    panel.text(1, 5, voice("figures.critical_difference.ruler", value=f"{reach:.2f}"), align="left")
    for tick in range(1, k + 1, math.ceil(13 * point)):
        panel.text(tick, 28, str(tick), colour=MUTED)
    for index, ((_, line), rank, label) in enumerate(zip(drawn, ranks, labels, strict=True)):
        side, row = (-1, index) if index < half else (1, k - 1 - index)
        edge, y = panel.x_limits[side > 0], first_row + 13 * row
        panel.line([rank, rank, edge], [39, y, y], Pen(line.colour, line.dashes, 1.1))
        panel.text(edge, y, label, align="left" if side > 0 else "right", shift=(4 * side, 0))
    bars = [(ranks[i] - 3 * point, 47 + 6 * row, ranks[j] + 3 * point, 47 + 6 * row) for row, (i, j) in enumerate(runs)]
    panel.segments(bars, Pen(INK, (), 2.6))
    return plot


def _mean_ranks(voice: Canvas, ranking: Ranking) -> Plot:
    """Where that diagram has no room: half the critical difference to each side, so that such models overlap."""
    drawn = sorted(with_pens(voice, MOST_ROWS), key=lambda entry: ranking.mean_ranks[entry[0].name])
    ranks, half = [ranking.mean_ranks[model.name] for model, _ in drawn], ranking.critical_difference / 2
    facet = Facet(voice("ranking.mean_rank"), [Estimate(rank, rank - half, rank + half) for rank in ranks])
    plot = forest(voice, [model.name for model, _ in drawn], [line.colour for _, line in drawn], [facet])
    plot.note = foremost_note(voice, MOST_ROWS)
    return plot


def datasets(voice: Canvas) -> Plot | None:
    if (ranking := voice.evaluation.ranking) is None:
        return None
    strips = [(model, line, ranking.scores[model.name]) for model, line in with_pens(voice, MOST_ROWS)]
    plot = Plot(voice)
    draw_strips(voice, plot, (WIDEST_PANEL, max(min(22, 170 / len(strips)), 11) * len(strips) + 34), strips)
    plot.note = foremost_note(voice, MOST_ROWS)
    return plot


FIGURES = (
    critical_difference,
    datasets,
)
