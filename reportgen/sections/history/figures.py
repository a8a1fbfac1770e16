"""Metrics from run to run."""

import numpy as np

from reportgen.figures.layout import grid, padded
from reportgen.figures.models import pen_of
from reportgen.figures.sheet import Sheet
from reportgen.figures.style import FAILED, KeyEntry, Pen
from reportgen.language.voice import Voice


def trends(voice: Voice) -> Sheet | None:
    history = voice.evaluation.history
    if history is None or not history.trends:
        return None
    dates = max((trend.created for trend in history.trends), key=len)
    metrics = list(history.trends[0].metrics)
    sheet, panels = grid(len(metrics), 2, 84, titled=True, left=36)
    marked = {0, len(dates) // 2, len(dates) - 1}
    shown = slice(10) if len({dates[run][:10] for run in marked}) == len(marked) else slice(5, 16)
    ticks = {float(run - len(dates)): dates[run][shown].replace("T", " ") for run in marked}
    for panel, metric in zip(panels, metrics, strict=True):
        panel.title(voice.name(metric))
        panel.x_axis(padded([-len(dates), -1], 0.1), at=dict(sorted(ticks.items())))
        series = [
            np.array([(e.value, e.low, e.high) for e in trend.metrics[metric]], float) for trend in history.trends
        ]
        panel.y_axis(padded(np.concatenate(series).ravel()))
        for trend, points in zip(history.trends, series, strict=True):
            line, runs, (value, low, high) = pen_of(voice, trend.model), np.arange(-len(points), 0), points.T
            if (banded := np.isfinite(low) & np.isfinite(high)).any():
                band = np.column_stack(
                    [np.r_[runs[banded], runs[banded][::-1]], np.r_[low[banded], high[banded][::-1]]]
                )
                panel.fill([band], line.colour, 0.14)
            panel.line(runs, value, line)
            if trend.passed[-1]:
                panel.dots(runs[-1], value[-1], line.colour)
            if (failed := ~np.array(trend.passed)).any():
                panel.marks(runs[failed], value[failed], "D", FAILED, 4.5)
    sheet.key += [KeyEntry(trend.model, pen_of(voice, trend.model)) for trend in history.trends]
    if not all(passed for trend in history.trends for passed in trend.passed):
        sheet.key.append(KeyEntry(voice("figures.trends.failed"), Pen(FAILED), "diamond"))
    return sheet


FIGURES = (trends,)
