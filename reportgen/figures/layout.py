"""Arrangements and scales that several figures share."""

import math
from collections.abc import Iterable, Sequence

from reportgen.figures.canvas import Canvas
from reportgen.figures.panel import Frame, Panel
from reportgen.figures.plot import Plot
from reportgen.figures.style import WIDEST_PANEL

UNIT = (-0.015, 1.015)


def grid(
    voice: Canvas,
    panels: int | Sequence[str],
    columns: int,
    height: float | None = None,
    *,
    titled: bool = False,
    left: float = 42,
    most: float = 160,
) -> tuple[Plot, list[Panel]]:
    """So many equal panels, or one for each name. With no height given they are square, and no larger than `most`."""
    names = [""] * panels if isinstance(panels, int) else panels
    columns = min(max(columns // 2, 1) if voice.narrow else columns, len(names))
    pitch = min(voice.width / columns, WIDEST_PANEL)
    width = pitch - left - (10 if height or columns < 3 else 8)
    width, height = (width, height) if height else (min(width, most), min(width, most))
    # With all of its share of the row, so that no further panel fits there.
    spare = pitch - left - width
    right = max(min(spare, 16), spare / 2)
    frame, plot = Frame(width, height, pitch - width - right, right, 17 if titled else 6), Plot(voice)
    return plot, [plot.add(frame, name) for name in names]


def padded(values: Iterable[float | None], share: float = 0.06) -> tuple[float, float]:
    finite = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    spare = (high - low) * share if high - low > 1e-9 * abs(high) else abs(high) * 0.1 or 0.5
    return low - spare, high + spare


def unit_square(panel: Panel, x: str, y: str) -> None:
    panel.x_axis(UNIT, x)
    panel.y_axis(UNIT, y)
