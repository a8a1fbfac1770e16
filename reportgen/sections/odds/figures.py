"""Odds and likelihood ratios."""

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import Facet, forest_of_models
from reportgen.figures.models import MOST_ROWS, with_pens
from reportgen.figures.plot import Plot


def odds_ratios(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    if not any(model.odds for model in e.models):
        return None
    ids = ("odds_ratio", "lr_positive", "lr_negative")
    return forest_of_models(
        voice,
        [
            Facet(voice.name(id, True), [m.metrics[id] for m, _ in with_pens(voice, MOST_ROWS)], neutral=1, log=True)
            for id in ids
        ],
    )


FIGURES = (odds_ratios,)
