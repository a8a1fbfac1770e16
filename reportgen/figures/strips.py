"""A row of dots for each model, with their mean."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import padded
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.style import INK, KeyEntry, Pen
from reportgen.results import Model

_MOST_DOTS = 200


def draw_strips(
    voice: Canvas, sheet: Sheet, corner: tuple[float, float], strips: list[tuple[Model, Pen, list[float]]]
) -> None:
    labels = shortened([model.name for model, _, _ in strips], voice.width / 4)
    left = max(map(text_width, labels)) + 10
    panel = Panel(sheet, left, 6, corner[0] - left, corner[1] - 34)
    panel.x_axis(
        padded(value for _, _, values in strips for value in values), voice.name(voice.evaluation.primary_metric)
    )
    panel.y_range((len(strips) - 0.5, -0.5))
    reach = min(0.3, 16 * len(strips) / panel.height)
    for row, (label, (_, line, values)) in enumerate(zip(labels, strips, strict=True)):
        sheet.text(left - 6, panel.y_at(row) + 2.8, label, align="right")
        shown = values[:_MOST_DOTS]
        panel.dots(shown, row + np.linspace(-reach, reach, len(shown)), line.colour, 3.6, alpha=0.75)
        panel.line([np.mean(values)] * 2, [row - reach * 1.3, row + reach * 1.3], Pen(INK, (), 1.2))
    sheet.key.append(KeyEntry(voice("figures.mean"), Pen(INK, (), 1.2)))
