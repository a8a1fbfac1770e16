"""Arrangements and scales that several figures share."""

import math
from collections.abc import Iterable

from reportgen.figures.canvas import Canvas
from reportgen.figures.sheet import Panel, Sheet

UNIT = (-0.015, 1.015)
_BELOW = 28


def grid(
    voice: Canvas,
    count: int,
    columns: int,
    height: float | None = None,
    *,
    titled: bool = False,
    left: float = 42,
    most: float = 160,
) -> tuple[Sheet, list[Panel]]:
    """Equal panels, centred. With no height given they are square, and no larger than `most`."""
    columns = min(max(columns // 2, 1) if voice.narrow else columns, count)
    width = (voice.width - 10) / columns - left - (6 if columns > 1 else 0)
    width, height = (width, height) if height else (min(width, most), min(width, most))
    above = 17 if titled else 6
    pitch, row_pitch = min((voice.width - 4) / columns, width + left + 34), above + height + _BELOW
    margin = (voice.width - 10 - pitch * (columns - 1) - width - left) / 2 + left
    rows = math.ceil(count / columns)
    sheet = Sheet(voice.width, row_pitch * rows)
    sheet.cuts = [row_pitch * row for row in range(1, rows)]
    places = ((margin + index % columns * pitch, above + index // columns * row_pitch) for index in range(count))
    return sheet, [Panel(sheet, x, y, width, height) for x, y in places]


def padded(values: Iterable[float | None], share: float = 0.06) -> tuple[float, float]:
    finite = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    spare = (high - low) * share if high - low > 1e-9 * abs(high) else abs(high) * 0.1 or 0.5
    return low - spare, high + spare


def unit_square(panel: Panel, x: str, y: str) -> None:
    panel.x_axis(UNIT, x)
    panel.y_axis(UNIT, y)
