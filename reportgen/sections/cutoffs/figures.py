"""Metrics against k."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_LINES, foremost_note, model_key, with_pens
from reportgen.figures.plot import Plot
from reportgen.figures.style import GUIDE, KeyEntry

_MOST_WITH_BANDS = 3


def cutoffs(voice: Canvas) -> Plot | None:
    drawn = [(model, line, model.by_cutoff) for model, line in with_pens(voice, MOST_LINES) if model.by_cutoff]
    if not drawn:
        return None
    ks, ids = drawn[0][2].k, list(drawn[0][2].metrics)
    plot, panels = grid(voice, len(ids), 2, 110, titled=True, left=36)
    limits = np.power(10, padded(np.log10(ks), 0.03))
    for panel, id in zip(panels, ids, strict=True):
        points = [np.array([(e.value, e.low, e.high) for e in own.metrics[id]], float).T for *_, own in drawn]
        panel.title(voice(f"figures.cutoffs.{id}"))
        panel.x_axis(tuple(limits), "k", {k: str(k) for k in ks[:: 1 + (len(ks) > 8)]}, log=True)
        panel.y_axis((0, min(1.08 * float(np.nanmax(points)), 1.015) or 1))
        panel.line([voice.evaluation.settings.k or 1] * 2, panel.y_limits, GUIDE)
        for (_, line, _), (value, low, high) in zip(drawn, points, strict=True):
            if len(drawn) <= _MOST_WITH_BANDS and np.isfinite(low).all():
                panel.band(ks, low, high, line.colour)
            panel.line(ks, value, line)
    plot.key += [
        *model_key((model, line) for model, line, _ in drawn),
        KeyEntry(voice("figures.cutoffs.in_use"), GUIDE),
    ]
    plot.note = foremost_note(voice, MOST_LINES)
    return plot


FIGURES = (cutoffs,)
