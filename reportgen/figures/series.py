"""The curves to draw: one for each model, or for each class of the leading model."""

from dataclasses import dataclass

from reportgen.figures.models import MOST_LINES, with_pens
from reportgen.figures.style import INK, Pen, pen
from reportgen.language.voice import Voice
from reportgen.results import Curves, Metrics


@dataclass(frozen=True)
class Series:
    label: str
    pen: Pen
    curves: Curves
    metrics: Metrics


def series_of(voice: Voice) -> list[Series]:
    leader = voice.evaluation.leader
    of_classes = [
        Series(label, pen(index), curves, leader.per_class[label])
        for index, (label, curves) in enumerate(leader.class_curves.items())
    ]
    if leader.micro_curves:
        of_classes.append(Series(voice("figures.micro_average"), Pen(INK, (), 2.2), leader.micro_curves, {}))
    return of_classes or [
        Series(m.name, line, m.curves, m.metrics) for m, line in with_pens(voice, MOST_LINES) if m.curves
    ]
