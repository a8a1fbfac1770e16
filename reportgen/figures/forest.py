"""Forest plots: a dot for each estimate and a line for its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import padded
from reportgen.figures.models import MOST_ROWS, foremost_note, with_pens
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.style import FAILED, GUIDE, MUTED, Pen
from reportgen.figures.ticks import round_ticks
from reportgen.language import digits
from reportgen.results import Estimate

ROW = 11
MARGIN = Pen(FAILED, (), 1.0)
ABSENT = Estimate(None)
_LABELS_SHARE = 0.33
_TALL = 8
"""With more rows than this, a second tier of panels would take most of a page."""


@dataclass(frozen=True)
class Facet:
    """One panel: an estimate for each row, and for some rows a value to hold it against."""

    title: str
    estimates: Sequence[Estimate]
    marks: Sequence[float | None] = ()
    neutral: float | None = None
    margin: float | None = None
    """A second line, for the end of what can be tolerated."""
    log: bool = False
    limits: tuple[float, float] | None = None
    possible: tuple[float, float] = (-math.inf, math.inf)


def forest(
    voice: Canvas, labels: Sequence[str], colours: Sequence[str], facets: Sequence[Facet], across: int = 3
) -> Sheet:
    facets = facets[:across] if len(labels) > _TALL else facets
    sheet, panels = forest_panels(voice, labels, [facet.title for facet in facets], ROW, across)
    for panel, facet in zip(panels, facets, strict=True):
        draw_facet(panel, facet, colours)
    return sheet


def forest_panels(
    voice: Canvas, labels: Sequence[str], titles: Sequence[str], row: float, across: int = 3
) -> tuple[Sheet, list[Panel]]:
    """Titled panels, with the rows' labels at the left of each line of them."""
    labels = shortened(labels, voice.width * (0.46 if voice.narrow else _LABELS_SHARE))
    left, height = max(map(text_width, labels)) + 8, row * len(labels) + 4
    across = 1 + (left < 50) if voice.narrow else across if len(titles) != 4 else 2
    across = min(across, len(titles))
    pitch, row_pitch, tiers = (voice.width - left) / across, height + 34, math.ceil(len(titles) / across)
    sheet, panels = Sheet(voice.width, row_pitch * tiers), []
    sheet.cuts = [row_pitch * tier for tier in range(1, tiers)]
    for index, title in enumerate(titles):
        panels.append(
            panel := Panel(sheet, left + index % across * pitch, 16 + index // across * row_pitch, pitch - 18, height)
        )
        panel.title(title)
        label_rows(panel, labels, shown=index % across == 0)
    return sheet, panels


def label_rows(panel: Panel, labels: Sequence[str], shown: bool = True) -> None:
    panel.y_range((len(labels) - 0.35, -0.65))
    for row, label in enumerate(labels if shown else ()):
        panel.sheet.text(panel.left - 6, panel.y_at(row) + 2.8, label, align="right")


def draw_facet(
    panel: Panel, facet: Facet, colours: Sequence[str], rows: Sequence[float] = (), tags: Sequence[str] = ()
) -> None:
    """Each estimate has its own row, unless `rows` say where it is. `tags` are the attributes of each one's marks."""

    def scaled(value: float | None) -> float:
        if value is None or not facet.log:
            return math.nan if value is None else value
        return math.log10(value) if value > 0 else -math.inf

    points = np.array([[scaled(end) for end in (e.value, e.low, e.high)] for e in facet.estimates])
    marks, neutral = np.array([scaled(mark) for mark in facet.marks]), scaled(facet.neutral)
    # Beside an end at zero or infinity, a narrow axis would make a vast ratio look slight.
    reach = (-1, 1) if facet.log and np.isinf(points).any() else ()
    limits = facet.limits or _within(padded([*points.ravel(), *marks, neutral, facet.margin, *reach]), facet.possible)
    panel.x_axis(limits, at=_log_ticks(limits, panel.width) if facet.log else None)
    if facet.neutral is not None:
        panel.line([neutral] * 2, panel.y_limits, GUIDE)
    if facet.margin is not None:
        panel.line([facet.margin] * 2, panel.y_limits, MARGIN)
    heights, (value, low, high) = np.array(rows or range(len(points))), np.clip(points, *limits).T
    kinds = list(zip(colours, tags or [""] * len(colours), strict=True))
    for kind in dict.fromkeys(kinds):
        own, (colour, panel.attributes) = np.array([other == kind for other in kinds]), kind
        panel.segments(np.column_stack([low, heights, high, heights])[own], Pen(colour))
        panel.dots(value[own & np.isfinite(points[:, 0])], heights[own & np.isfinite(points[:, 0])], colour)
        for end, marker, edge in ((-math.inf, "<", limits[0]), (math.inf, ">", limits[1])):
            if len(open_ended := heights[own & (points == end).any(axis=1)]):
                panel.marks(np.full(len(open_ended), edge), open_ended, marker, colour)
    panel.attributes = ""
    if np.isfinite(marks).any():
        panel.marks(np.where(np.isfinite(marks), marks, np.nan), heights, "D", MUTED)


def _within(limits: tuple[float, float], possible: tuple[float, float]) -> tuple[float, float]:
    spare = 0.03 * (limits[1] - limits[0])
    low, high = max(limits[0], possible[0] - spare), min(limits[1], possible[1] + spare)
    return (low, high) if high - low > 10 * spare else limits


def _log_ticks(limits: tuple[float, float], width: float) -> dict[float, str]:
    decades = range(math.floor(limits[0]), math.ceil(limits[1]) + 1)
    span = limits[1] - limits[0]
    if span < 0.3:
        values = list(round_ticks((10 ** limits[0], 10 ** limits[1]), width, across=True))
    elif width / span > 90:
        steps = (1, 1.5, 2, 3, 5, 7) if width / span > 170 else (1, 2, 5)
        values = [step * 10.0**decade for decade in decades for step in steps]
    else:
        values = [10.0**decade for decade in decades if decade % math.ceil(span * 42 / width) == 0]
    return {x: digits.plain(value) for value in values if limits[0] <= (x := math.log10(value)) <= limits[1]}


def forest_of_models(voice: Canvas, columns: list[Facet]) -> Sheet:
    drawn = with_pens(voice, MOST_ROWS)
    sheet = forest(voice, [model.name for model, _ in drawn], [line.colour for _, line in drawn], columns)
    sheet.note = foremost_note(voice, MOST_ROWS)
    return sheet
