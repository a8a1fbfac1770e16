"""A control chart: metrics from run to run against their levels, with the rows and the prevalence beneath."""

from collections.abc import Sequence

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_LINES, foremost_note, with_pens
from reportgen.figures.panel import Panel
from reportgen.figures.plot import Plot
from reportgen.figures.style import FAILED, INK, KeyEntry, Pen
from reportgen.predictions import Array
from reportgen.results import Estimate, Trend

_LEVEL = (2.0, 1.5)
_MOST_WITH_BANDS = 3


def trends(voice: Canvas) -> Plot | None:
    history, pens = voice.evaluation.history, {model.name: line for model, line in with_pens(voice, MOST_LINES)}
    drawn = [(trend, pens[trend.model]) for trend in (history.trends if history else ()) if trend.model in pens]
    if not drawn:
        return None
    longest = max((trend for trend, _ in drawn), key=lambda trend: len(trend.created))
    data = {"data.rows": np.array(longest.rows, float), "history.prevalence": np.array(longest.prevalence, float)}
    metrics, beneath = list(longest.metrics), {key: own for key, own in data.items() if np.isfinite(own).any()}
    plot, panels = grid(voice, len(metrics) + len(beneath), 2, 76, titled=True, left=40)
    for panel in panels:
        panel.x_axis(padded([-len(longest.created), -1], 0.14), at=_ticks(longest.created))
    for panel, metric in zip(panels, metrics, strict=False):
        panel.title(voice.name(metric))
        _draw_metric(panel, drawn, metric)
    for panel, (key, values) in zip(panels[len(metrics) :], beneath.items(), strict=True):
        panel.title(voice(key))
        panel.y_axis((0, 1.15 * np.nanmax(values) or 1))
        _draw_runs(panel, longest, values, Pen(INK))
    plot.key += [KeyEntry(trend.model, line) for trend, line in drawn]
    plot.key += [KeyEntry(voice("figures.trends.level"), Pen(INK, _LEVEL, 0.7))] * bool(longest.levels)
    if not all(passed for trend, _ in drawn for passed in trend.passed):
        plot.key.append(KeyEntry(voice("figures.trends.failed"), Pen(FAILED), "diamond"))
    plot.note = foremost_note(voice, MOST_LINES)
    return plot


def _ticks(dates: Sequence[str]) -> dict[float, str]:
    marked = sorted({0, len(dates) // 2, len(dates) - 1})
    shown = slice(10) if len({dates[run][:10] for run in marked}) == len(marked) else slice(5, 16)
    return {float(run - len(dates)): dates[run][shown].replace("T", " ") for run in marked}


def _ends(estimates: Sequence[Estimate]) -> Array:
    return np.array([(own.value, own.low, own.high) for own in estimates], float).T


def _draw_metric(panel: Panel, drawn: Sequence[tuple[Trend, Pen]], metric: str) -> None:
    values = [_ends(trend.metrics[metric])[0] for trend, _ in drawn]
    bands = [_ends((trend.levels or trend.metrics)[metric]) for trend, _ in drawn]
    # One short night's band must not flatten all the others.
    usual = [np.median(end[np.isfinite(end)]) for band in bands for end in band if np.isfinite(end).any()]
    limits = padded([*np.concatenate(values), *usual], 0.12)
    panel.y_axis(limits)
    for (trend, line), own, band in zip(drawn, values, bands, strict=True):
        runs, (level, low, high) = np.arange(-len(own), 0), np.clip(band, *limits)
        if (banded := np.isfinite(low) & np.isfinite(high)).any() and len(drawn) <= _MOST_WITH_BANDS:
            steps = np.repeat(runs[banded], 2) + np.tile([-0.5, 0.5], banded.sum())
            panel.band(steps, np.repeat(low[banded], 2), np.repeat(high[banded], 2), line.colour)
            if trend.levels:
                panel.line(steps, np.repeat(level[banded], 2), Pen(line.colour, _LEVEL, 0.7))
        _draw_runs(panel, trend, own, line)


def _draw_runs(panel: Panel, trend: Trend, values: Array, line: Pen) -> None:
    runs = np.arange(-len(values), 0)
    panel.line(runs, values, line)
    if trend.passed[-1]:
        panel.dots(runs[-1], values[-1], line.colour)
    if (failed := ~np.array(trend.passed)).any():
        panel.marks(runs[failed], values[failed], "diamond", FAILED, 4.5)


FIGURES = (trends,)
