"""A row of dots for each model, with their mean."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import padded
from reportgen.figures.panel import Frame
from reportgen.figures.plot import Plot
from reportgen.figures.style import INK, KeyEntry, Pen
from reportgen.results import Model

_MOST_DOTS = 200


def draw_strips(
    voice: Canvas, plot: Plot, size: tuple[float, float], strips: list[tuple[Model, Pen, list[float]]]
) -> None:
    """In a new panel, whose `size` takes in its margins."""
    labels = shortened([model.name for model, _, _ in strips], voice.width / 4)
    left = max(map(text_width, labels)) + 10
    panel = plot.add(Frame(size[0] - left - 14, size[1] - 34, left, 14))
    panel.x_axis(
        padded(value for _, _, values in strips for value in values), voice.name(voice.evaluation.primary_metric)
    )
    panel.rows(labels)
    reach = min(0.3, 16 * len(strips) / panel.frame.height)
    for row, (_, line, values) in enumerate(strips):
        shown = values[:_MOST_DOTS]
        panel.dots(shown, row + np.linspace(-reach, reach, len(shown)), line.colour, 3.6, alpha=0.75)
        panel.line([np.mean(values)] * 2, [row - reach * 1.3, row + reach * 1.3], Pen(INK, (), 1.2))
    plot.key.append(KeyEntry(voice("figures.mean"), Pen(INK, (), 1.2)))
