"""The headline metrics by period, with the rows, the prevalence and the shift of the predictions beneath."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_LINES, foremost_note, model_key, with_pens
from reportgen.figures.plot import Plot
from reportgen.figures.style import INK, Pen

_MOST_METRICS = 4
_MOST_WITH_BANDS = 3


def timeline(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    names = sorted({stretch.period for stretch in e.timeline})
    drawn = [
        (model, line, [s for s in e.timeline if s.model == model.name]) for model, line in with_pens(voice, MOST_LINES)
    ]
    if len(names) < 2 or not (drawn := [own for own in drawn if own[2]]):
        return None
    first, place = drawn[0][2], {name: at for at, name in enumerate(names)}
    beneath = ["data.rows", *["history.prevalence"] * voice.task.positive_class, "timeline.shift"]
    metrics = list(first[0].metrics)[: _MOST_METRICS - len(beneath) % 2]
    plot, panels = grid(voice, len(metrics) + len(beneath), 2, 70, titled=True, left=40)
    for panel, title in zip(panels, [*map(voice.name, metrics), *map(voice, beneath)], strict=True):
        panel.title(title)
        panel.x_axis(
            padded([0, len(names) - 1], 0.1),
            at={float(at): names[at] for at in sorted({0, len(names) // 2, len(names) - 1})},
        )
    for panel, id in zip(panels, metrics, strict=False):
        points = [
            np.array(
                [(place[s.period], s.metrics[id].value, s.metrics[id].low, s.metrics[id].high) for s in own], float
            ).T
            for *_, own in drawn
        ]
        ends = np.concatenate([own[2:].ravel() for own in points])
        usual = np.nanquantile(ends, [0.1, 0.9]) if np.isfinite(ends).any() else ()
        panel.y_axis(limits := padded([*np.concatenate([own[1] for own in points]), *usual], 0.1))
        for (_, line, _), (x, value, low, high) in zip(drawn, points, strict=True):
            if len(drawn) <= _MOST_WITH_BANDS and (known := np.isfinite(low + high)).any():
                panel.band(x[known], low[known].clip(*limits), high[known].clip(*limits), line.colour)
            panel.line(x, value, line)
    data = np.array([(s.n, s.prevalence or 0) for s in first]).T
    for panel, values in zip(panels[len(metrics) : -1], data, strict=False):
        panel.y_axis((0, 1.15 * max(values) or 1))
        panel.line([place[s.period] for s in first], values, Pen(INK))
    panels[-1].y_axis((0, 1.15 * max(0.2, *(s.psi or 0 for *_, own in drawn for s in own))))
    for _, line, own in drawn:
        panels[-1].line([place[s.period] for s in own], [s.psi for s in own], line)
    plot.key += model_key((model, line) for model, line, _ in drawn)
    plot.note = foremost_note(voice, MOST_LINES)
    return plot


FIGURES = (timeline,)
