"""Forest plots: a dot for each estimate and a line for its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.figures.labels import round_ticks, shortened, text_width
from reportgen.figures.layout import padded
from reportgen.figures.models import MOST_ROWS, foremost_note, with_pens
from reportgen.figures.sheet import WIDTH, Panel, Sheet
from reportgen.figures.style import FAILED, GUIDE, MUTED, Pen
from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.results import Estimate

ROW = 11
MARGIN = Pen(FAILED, (), 1.0)
ABSENT = Estimate(None)
_LABEL_ROOM = 150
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


def forest(labels: Sequence[str], colours: Sequence[str], facets: Sequence[Facet], across: int = 3) -> Sheet:
    labels = shortened(labels, _LABEL_ROOM)
    left = max(map(text_width, labels)) + 8
    across = min(across if len(facets) != 4 else 2, len(facets))
    if len(labels) > _TALL:
        facets = facets[:across]
    height = ROW * len(labels) + 4
    pitch, row_pitch = (WIDTH - left) / across, height + 36
    sheet = Sheet(row_pitch * math.ceil(len(facets) / across) - 4)
    for index, facet in enumerate(facets):
        panel = Panel(sheet, left + index % across * pitch, 16 + index // across * row_pitch, pitch - 18, height)
        panel.title(facet.title)
        draw_facet(panel, facet, labels if index % across == 0 else (), colours)
    return sheet


def draw_facet(panel: Panel, facet: Facet, labels: Sequence[str], colours: Sequence[str]) -> None:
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
    panel.y_range((len(points) - 0.35, -0.65))
    for row, label in enumerate(labels):
        panel.sheet.text(panel.left - 6, panel.y_at(row) + 2.8, label, align="right")
    if facet.neutral is not None:
        panel.line([neutral] * 2, panel.y_limits, GUIDE)
    if facet.margin is not None:
        panel.line([facet.margin] * 2, panel.y_limits, MARGIN)
    rows, (value, low, high) = np.arange(len(points)), np.clip(points, *limits).T
    for colour in dict.fromkeys(colours):
        own = np.array(colours) == colour
        panel.segments(np.column_stack([low, rows, high, rows])[own], Pen(colour))
        panel.dots(value[own & np.isfinite(points[:, 0])], rows[own & np.isfinite(points[:, 0])], colour)
        for end, marker, edge in ((-math.inf, "<", limits[0]), (math.inf, ">", limits[1])):
            if len(open_ended := rows[own & (points == end).any(axis=1)]):
                panel.marks(np.full(len(open_ended), edge), open_ended, marker, colour)
    if np.isfinite(marks).any():
        panel.marks(np.where(np.isfinite(marks), marks, np.nan), rows, "D", MUTED, 3.4)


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


def forest_of_models(voice: Voice, columns: list[Facet]) -> Sheet:
    drawn = with_pens(voice, MOST_ROWS)
    sheet = forest([model.name for model, _ in drawn], [line.colour for _, line in drawn], columns)
    sheet.note = foremost_note(voice, MOST_ROWS)
    return sheet
