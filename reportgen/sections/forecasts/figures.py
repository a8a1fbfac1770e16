"""The truth and the forecasts over time, and the error by horizon."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_LINES, foremost_note, model_key, with_pens
from reportgen.figures.plot import Plot
from reportgen.figures.style import INK, KeyEntry, Pen

_MOST_FORECASTS = 4
_TRUTH = Pen(INK, (), 1.6)


def forecasts(voice: Canvas) -> Plot | None:
    drawn = [
        (m, line, m.forecast)
        for m, line in with_pens(voice, _MOST_FORECASTS)
        if m.forecast and len(m.forecast.times) > 2
    ]
    if not drawn:
        return None
    plot, (panel,) = grid(voice, 1, 1, 130)
    first, banded = drawn[0][2], [(line, own) for m, line, own in drawn if own.lower and m is voice.evaluation.subject]
    marked, unit = (
        np.linspace(first.times[0], first.times[-1], 3),
        "D" if np.ptp(first.times) > 4 * 86400 else "m",
    )
    names = marked.astype(np.int64).astype("M8[s]").astype(f"M8[{unit}]").astype(str).tolist()
    panel.x_axis(
        padded([when for *_, own in drawn for when in own.times], 0.1),
        at=dict(zip(marked.tolist(), (name.replace("T", " ") for name in names), strict=True)),
    )
    values = [*first.truth, *(value for *_, own in drawn for value in own.predicted)]
    panel.y_axis(padded([*values, *(end for _, own in banded for end in (*own.lower, *own.upper))]))
    for line, own in banded:
        panel.band(own.times, own.lower, own.upper, line.colour)
    panel.line(first.times, first.truth, _TRUTH)
    for _, line, own in drawn:
        panel.line(own.times, own.predicted, line)
    plot.key += [KeyEntry(voice("figures.actual"), _TRUTH), *model_key((model, line) for model, line, _ in drawn)]
    plot.note = foremost_note(voice, _MOST_FORECASTS)
    return plot


def horizons(voice: Canvas) -> Plot | None:
    drawn = [
        (m, line, m.forecast.horizons)
        for m, line in with_pens(voice, MOST_LINES)
        if m.forecast and len(m.forecast.horizons) > 1
    ]
    if not drawn:
        return None
    names = list(dict.fromkeys(part.name for *_, parts in drawn for part in parts))
    metrics = [
        "mae",
        "interval_coverage" if any("interval_coverage" in parts[0].metrics for *_, parts in drawn) else "rmse",
    ]
    plot, panels = grid(voice, 2, 2, 90, titled=True)
    for panel, id in zip(panels, metrics, strict=True):
        points = [
            (line, np.array([(names.index(p.name), p.metrics[id].value) for p in parts], float))
            for _, line, parts in drawn
            if id in parts[0].metrics
        ]
        panel.title(voice.name(id))
        panel.x_axis(
            padded([0, len(names) - 1]),
            voice("forecasts.ahead"),
            {float(at): names[at] for at in range(0, len(names), len(names) // 7 + 1)},
        )
        panel.y_axis((0, 1.1 * max(own[:, 1].max() for _, own in points) or 1))
        for line, own in points:
            panel.line(own[:, 0], own[:, 1], line)
    plot.key += model_key((model, line) for model, line, _ in drawn)
    return plot


FIGURES = (forecasts, horizons)
