"""The curves to draw: one for each model, or for each class of one."""

from dataclasses import dataclass

from reportgen.figures.canvas import Canvas
from reportgen.figures.models import MOST_LINES, with_pens
from reportgen.figures.style import INK, Pen, pen
from reportgen.results import Curves, Metrics


@dataclass(frozen=True)
class Series:
    label: str
    pen: Pen
    curves: Curves
    metrics: Metrics


def series_of(voice: Canvas) -> list[Series]:
    model = voice.model
    of_classes = [
        Series(label, pen(index), curves, model.per_class[label])
        for index, (label, curves) in enumerate(model.class_curves.items())
    ]
    if model.micro_curves:
        of_classes.append(Series(voice("figures.micro_average"), Pen(INK, (), 2.2), model.micro_curves, {}))
    return of_classes or [
        Series(m.name, line, m.curves, m.metrics) for m, line in with_pens(voice, MOST_LINES) if m.curves
    ]
