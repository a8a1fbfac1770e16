"""Ranks and scores over data sets."""

import math

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import Facet, forest
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.models import MOST_ROWS, foremost_note, with_pens
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.strips import draw_strips
from reportgen.figures.style import INK, MUTED, Pen
from reportgen.results import Estimate, Ranking


def critical_difference(voice: Canvas) -> Sheet | None:
    """Demšar's diagram: the best on the left, and a bar under each run of models that the test cannot tell apart."""
    if (ranking := voice.evaluation.ranking) is None:
        return None
    if len(ranking.mean_ranks) > (4 if voice.narrow else MOST_ROWS):
        return _mean_ranks(voice, ranking)
    drawn = sorted(with_pens(voice), key=lambda entry: ranking.mean_ranks[entry[0].name])
    ranks, k, reach = [ranking.mean_ranks[model.name] for model, _ in drawn], len(drawn), ranking.critical_difference
    ends = [max(j for j in range(i, k) if ranks[j] - ranks[i] <= reach) for i in range(k)]
    runs = [(i, j) for i, j in enumerate(ends) if j > i and (i == 0 or ends[i - 1] < j)]
    labels = [
        f"{label} ({rank:.2f})"
        for label, rank in zip(shortened([m.name for m, _ in drawn], 34 if voice.narrow else 90), ranks, strict=True)
    ]
    margin, half, first_row = max(map(text_width, labels)) + 22, math.ceil(k / 2), 58 + 6 * len(runs)
    sheet = Sheet(voice.width, first_row + 13 * half)
    panel = Panel(sheet, 0, 0, voice.width, sheet.height)
    panel.x_range((0, voice.width))
    panel.y_range((sheet.height, 0))

    def x(rank: float) -> float:
        return margin + (voice.width - 2 * margin) * (rank - 1) / (max(k, 1 + reach) - 1)

    ticks = [(x(rank), 35, x(rank), 39) for rank in range(1, k + 1)]
    ruler = [(x(1), 14, x(1 + reach), 14), *((x(end), 11.5, x(end), 16.5) for end in (1, 1 + reach))]
    panel.segments([(x(1), 39, x(k), 39), *ticks, *ruler], Pen(INK, (), 0.8))
    sheet.text(x(1), 8, voice("figures.critical_difference.ruler", value=f"{reach:.2f}"), align="left")
    for tick in range(1, k + 1, math.ceil(k / 20)):
        sheet.text(x(tick), 31, str(tick), colour=MUTED)
    for index, ((_, line), rank, label) in enumerate(zip(drawn, ranks, labels, strict=True)):
        side, row = (-1, index) if index < half else (1, k - 1 - index)
        edge, y = voice.width / 2 + side * (voice.width / 2 - margin + 12), first_row + 13 * row
        panel.line([x(rank), x(rank), edge], [39, y, y], Pen(line.colour, line.dashes, 1.1))
        sheet.text(edge + 4 * side, y + 2.8, label, align="left" if side > 0 else "right")
    bars = [(x(ranks[i]) - 3, 47 + 6 * row, x(ranks[j]) + 3, 47 + 6 * row) for row, (i, j) in enumerate(runs)]
    panel.segments(bars, Pen(INK, (), 2.6))
    return sheet


def _mean_ranks(voice: Canvas, ranking: Ranking) -> Sheet:
    """Where that diagram has no room: half the critical difference to each side, so that such models overlap."""
    drawn = sorted(with_pens(voice, MOST_ROWS), key=lambda entry: ranking.mean_ranks[entry[0].name])
    ranks, half = [ranking.mean_ranks[model.name] for model, _ in drawn], ranking.critical_difference / 2
    facet = Facet(voice("ranking.mean_rank"), [Estimate(rank, rank - half, rank + half) for rank in ranks])
    sheet = forest(voice, [model.name for model, _ in drawn], [line.colour for _, line in drawn], [facet])
    sheet.note = foremost_note(voice, MOST_ROWS)
    return sheet


def datasets(voice: Canvas) -> Sheet | None:
    if (ranking := voice.evaluation.ranking) is None:
        return None
    strips = [(model, line, ranking.scores[model.name]) for model, line in with_pens(voice, MOST_ROWS)]
    sheet = Sheet(voice.width, max(min(22, 170 / len(strips)), 11) * len(strips) + 34)
    draw_strips(voice, sheet, (voice.width - 14, sheet.height), strips)
    sheet.note = foremost_note(voice, MOST_ROWS)
    return sheet


FIGURES = (
    critical_difference,
    datasets,
)
