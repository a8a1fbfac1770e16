"""ROC and precision-recall curves, and the scores of each class."""

from collections.abc import Callable, Iterable

import numpy as np

from reportgen.figures.canvas import Canvas, per_model
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_LINES, foremost_note, pen_of
from reportgen.figures.panel import Panel
from reportgen.figures.plot import Plot
from reportgen.figures.series import Series, series_of
from reportgen.figures.style import FAINT, GUIDE, HAIRLINE, INK, MUTED, OPERATING, KeyEntry, Pen
from reportgen.language import digits
from reportgen.results import Estimate

_NEARLY_PERFECT = 0.95
_CORNERS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)


def roc_and_pr(voice: Canvas) -> Plot | None:
    drawn = series_of(voice)
    if not drawn or not voice.task.positive_class:
        return None
    plot, (roc, pr) = _both(voice, drawn)
    plot.note, roc.explored, pr.explored = foremost_note(voice, MOST_LINES), "roc", "pr"
    pr.segments([(0, share, 1, share) for share in sorted({series.curves.prevalence for series in drawn})], GUIDE)
    plot.key.append(KeyEntry(voice.name("break_even"), Pen(INK), "ring"))
    return plot


@per_model
def class_curves(voice: Canvas) -> Plot | None:
    """Classes that are all nearly perfect are shown by their corner alone."""
    if not voice.model.class_curves:
        return None
    drawn = series_of(voice)
    return _both(
        voice,
        drawn,
        _corners([s for m in voice.alongside for s in series_of(Canvas(voice, model=m))], max),
    )[0]


def corner(voice: Canvas) -> Plot | None:
    drawn = series_of(voice) if voice.task.positive_class else []
    if not drawn or (corners := _corners(drawn, min))[0] == 1:
        return None
    plot, (roc, pr) = _both(voice, drawn, corners)
    roc.name, pr.name = "roc_corner", "pr_corner"
    roc.explored, pr.explored = "roc", "pr"
    return plot


def _corners(drawn: list[Series], pick: Callable[[Iterable[float]], float]) -> tuple[float, float]:
    """How much of each plot holds the bend of the best curve, or of the worst. 1 where no zoom is needed."""
    curves = [series.curves.thresholds for series in drawn]
    if pick(1 - float(np.trapezoid(curve.recall, curve.fpr)) for curve in curves) > 1 - _NEARLY_PERFECT:
        return 1, 1
    ways = ([curve.fpr for curve in curves], [[1 - (own or 0) for own in curve.precision] for curve in curves])
    bends = [
        pick(np.maximum(1 - np.array(c.recall), own).min() for c, own in zip(curves, way, strict=True)) for way in ways
    ]
    roc, pr = (next((size for size in _CORNERS if size >= 2.5 * bend), 1) for bend in bends)
    return (roc, pr) if bends[0] else (1, 1)


def _both(voice: Canvas, drawn: list[Series], corners: tuple[float, float] = (1, 1)) -> tuple[Plot, list[Panel]]:
    plot, (roc, pr) = grid(voice, ("roc", "pr"), 2, titled=True, most=156)
    for panel, name, size in zip((roc, pr), ("roc", "pr"), corners, strict=True):
        panel.title(voice(f"figures.roc_and_pr.{name}" + "_corner" * (size < 1)))
    near, far = ([padded(ends, 0.015) for ends in ((0, size), (1 - size, 1))] for size in corners)
    roc.x_axis(near[0], voice("figures.fpr"))
    roc.y_axis(near[1], voice("figures.tpr"))
    pr.x_axis(far[1], voice("figures.recall"))
    pr.y_axis(far[1], voice("figures.precision"))
    if corners[1] == 1:
        _f1_contours(pr)
    for series in drawn:
        _draw_roc_and_pr(roc, pr, series)
    plot.key += [KeyEntry(series.label, series.pen) for series in drawn]
    if corners[0] == 1:
        roc.line([0, 1], [0, 1], GUIDE)
        plot.key.append(KeyEntry(voice("figures.chance"), GUIDE))
    plot.key.append(KeyEntry(voice("figures.operating_point"), Pen(INK), "dot"))
    return plot, [roc, pr]


def _draw_roc_and_pr(roc: Panel, pr: Panel, series: Series) -> None:
    curve, colour = series.curves.thresholds, series.pen.colour
    roc.line(curve.fpr, curve.recall, series.pen)
    # Each gain in recall is held at the precision that it ends on, as average precision sums it.
    recall, precision = np.array(curve.recall), np.array([curve.precision[1], *curve.precision[1:]], float)
    pr.line(recall, precision, series.pen, steps="pre")
    found, cleared, right = (
        series.metrics.get(id, Estimate(None)).value for id in ("recall", "specificity", "precision")
    )
    if found is not None and cleared is not None:
        roc.dots(1 - cleared, found, colour, 6)
    if found is not None and right is not None:
        pr.dots(found, right, colour, 6)
    if "break_even" in series.metrics:
        pr.marks(series.metrics["break_even"].value, series.metrics["break_even"].value, "ring", colour, 5.5)


def _f1_contours(panel: Panel) -> None:
    for f1 in (0.2, 0.4, 0.6, 0.8):
        recall = np.geomspace(f1 / (2 - f1), 1, 24)
        panel.line(recall, f1 * recall / (2 * recall - f1), HAIRLINE)
        panel.text(1.025, f1 / (2 - f1), f"{f1}", align="left", colour=MUTED, size=6.5)


@per_model
def scores(voice: Canvas) -> Plot | None:
    model, line = voice.model, pen_of(voice, voice.model.name)
    if model.curves is None or (histogram := model.curves.scores) is None:
        return None
    plot, (panel,) = grid(voice, 1, 1, 84, left=34)
    edges, above, below = np.array(histogram.edges), np.sqrt(histogram.positive), np.sqrt(histogram.negative)
    shown = [other.curves.scores for other in voice.alongside if other.curves and other.curves.scores]
    peak = max(max(*own.positive, *own.negative) for own in shown) ** 0.5 * 1.05
    panel.x_axis(padded(edges, 0.01), voice("figures.score"))
    shares = [float(f"{(peak * part) ** 2:.1g}") for part in (0.35, 0.8)]
    panel.y_axis((-peak, peak), "", {side * s**0.5: digits.percent(s, 2) for s in shares for side in (-1, 1)})
    inset = np.diff(edges) * 0.05
    panel.boxes(edges[:-1] + inset, 0, edges[1:] - inset, above, line.colour)
    panel.boxes(edges[:-1] + inset, 0, edges[1:] - inset, -below, FAINT)
    upper = line if len(voice.evaluation.models) == 1 else Pen(INK)
    plot.key += [
        KeyEntry(voice("figures.scores.above"), upper, "box"),
        KeyEntry(voice("figures.scores.below"), Pen(FAINT), "box"),
    ]
    if model.threshold is not None:
        panel.line([model.threshold] * 2, panel.y_limits, OPERATING)
        plot.key.append(KeyEntry(voice("figures.threshold_in_use"), OPERATING))
    return plot


FIGURES = (roc_and_pr, corner, class_curves, scores)
