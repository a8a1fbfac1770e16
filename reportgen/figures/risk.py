"""Curves of outcomes against predicted probability."""

from collections.abc import Sequence

import numpy as np

from reportgen.figures.panel import Panel
from reportgen.figures.style import GUIDE, Pen
from reportgen.results import RiskCurve


def draw_risk_curves(
    panel: Panel, curves: Sequence[tuple[RiskCurve, Pen]], x: str, y: str, *, bands: bool, tags: Sequence[str] = ()
) -> None:
    """On axes that end where the predictions do, so that a rare outcome fills the panel."""
    tops = [
        value for curve, _ in curves for group in curve.groups for value in (group.predicted, group.observed.value or 0)
    ]
    top = min(1.15 * max([*tops, *(curve.predicted[-1] for curve, _ in curves if curve.predicted)]), 1.0) or 1.0
    limits = (-0.015 * top, 1.015 * top)
    panel.x_axis(limits, x)
    panel.y_axis(limits, y)
    panel.line([0, top], [0, top], GUIDE)
    for (curve, line), panel.attributes in zip(curves, tags or [""] * len(curves), strict=True):
        predicted, observed = (
            [group.predicted for group in curve.groups],
            [group.observed.value for group in curve.groups],
        )
        if curve.predicted and bands:
            panel.band(curve.predicted, curve.low, curve.high, line.colour)
        if curve.predicted:
            shown = np.array(curve.observed) <= limits[1]
            panel.line(np.array(curve.predicted)[shown], np.array(curve.observed)[shown], line)
        if bands:
            ends = [
                (g.predicted, g.observed.low, g.predicted, min(g.observed.high, limits[1]))
                for g in curve.groups
                if g.observed.high is not None
            ]
            panel.segments(ends, Pen(line.colour, (), 0.8), alpha=0.55)
        panel.dots(predicted, observed, line.colour, 4)
