"""The reliability diagram."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.layout import UNIT, grid
from reportgen.figures.models import MOST_LINES, foremost_note, model_key, with_pens
from reportgen.figures.plot import Plot
from reportgen.figures.risk import draw_risk_curves
from reportgen.figures.style import GUIDE, KeyEntry
from reportgen.metrics.probabilities import BINS
from reportgen.results import RiskCurve

_MOST_WITH_INTERVALS = 3


def calibration(voice: Canvas) -> Plot | None:
    drawn = [(model, line, model.calibration) for model, line in with_pens(voice, MOST_LINES) if model.calibration]
    if not drawn:
        return None
    plot, (diagram, histogram) = grid(voice, ("calibration", "probabilities"), 2, most=156)
    plot.note = foremost_note(voice, MOST_LINES)
    kind = "top_label" if drawn[0][2].top_label else "positive"
    x, y = voice(f"figures.calibration.{kind}_x"), voice(f"figures.calibration.{kind}_y")
    curves = [(calibrated.curve or RiskCurve(calibrated.bins), line) for _, line, calibrated in drawn]
    draw_risk_curves(diagram, curves, x, y, bands=len(drawn) <= _MOST_WITH_INTERVALS)
    histogram.x_axis(UNIT, x)
    histogram.y_axis((0, max(b.share for _, _, c in drawn for b in c.bins) * 1.05), voice("figures.share_of_rows"))
    for _, line, calibrated in drawn:
        shares = np.zeros(BINS)
        shares[[round(BINS * b.low) for b in calibrated.bins]] = [b.share for b in calibrated.bins]
        edges = np.linspace(0, 1, BINS + 1)
        histogram.boxes(edges[:-1], 0, edges[1:], shares, line.colour, 0.25 if len(drawn) == 1 else 0.06)
        histogram.line(np.repeat(edges, 2), np.r_[0, np.repeat(shares, 2), 0], line)
    plot.key += [
        *model_key((model, line) for model, line, _ in drawn),
        KeyEntry(voice("figures.calibration.perfect"), GUIDE),
    ]
    return plot


FIGURES = (calibration,)
