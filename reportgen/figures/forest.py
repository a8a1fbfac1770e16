"""Forest plots: a dot for each estimate and a line for its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import padded
from reportgen.figures.models import MOST_ROWS, foremost_note, with_pens
from reportgen.figures.panel import Frame, Panel
from reportgen.figures.plot import Plot
from reportgen.figures.style import FAILED, GUIDE, MUTED, WIDEST_PANEL, Pen
from reportgen.figures.ticks import RoundTicks
from reportgen.language import digits
from reportgen.results import Estimate

ROW = 11
MARGIN = Pen(FAILED, (), 1.0)
ABSENT = Estimate(None)
_LABELS_SHARE = 0.33
_BESIDE = 12
"""Room for half of a tick's label at the end of an axis."""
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
) -> Plot:
    facets = facets[:across] if len(labels) > _TALL else facets
    plot, panels = forest_panels(voice, labels, [facet.title for facet in facets], ROW, across)
    for panel, facet in zip(panels, facets, strict=True):
        draw_facet(panel, facet, colours)
    return plot


def forest_panels(
    voice: Canvas, labels: Sequence[str], titles: Sequence[str], row: float, across: int = 3
) -> tuple[Plot, list[Panel]]:
    """Titled panels, with the rows' labels at the left of each line of them."""
    labels = shortened(labels, voice.width * (0.46 if voice.narrow else _LABELS_SHARE))
    left, height = max(max(map(text_width, labels)) + 8 - _BESIDE, 0), row * len(labels) + 4
    across = 1 + (left < 38) if voice.narrow else across if len(titles) != 4 else 2
    across = min(across, len(titles))
    pitch, plot = min((voice.width - left) / across, WIDEST_PANEL - left), Plot(voice)
    for index, title in enumerate(titles):
        follows = index % across > 0
        panel = plot.add(Frame(pitch - 2 * _BESIDE, height, _BESIDE + left * (not follows), _BESIDE, 16, 18))
        panel.gutter = max(left, 1) * follows
        panel.title(title)
        panel.rows(labels, spare=0.65)
    return plot, plot.panels


def draw_facet(
    panel: Panel, facet: Facet, colours: Sequence[str], rows: Sequence[float] = (), tags: Sequence[str] = ()
) -> None:
    """Each estimate has its own row, unless `rows` say where it is. `tags` are the attributes of each one's marks."""
    points = np.array([(e.value, e.low, e.high) for e in facet.estimates], float)
    marks = np.array(facet.marks, float)
    if facet.log:
        points[points <= 0] = -math.inf
        limits = _log_limits([*points.ravel(), *marks, facet.neutral or 1])
    else:
        limits = facet.limits or _within(padded([*points.ravel(), *marks, facet.neutral, facet.margin]), facet.possible)
    panel.x_axis(limits, at=_log_ticks(limits, panel.frame.width) if facet.log else None, log=facet.log)
    if facet.neutral is not None:
        panel.line([facet.neutral] * 2, panel.y_limits, GUIDE)
    if facet.margin is not None:
        panel.line([facet.margin] * 2, panel.y_limits, MARGIN)
    heights, (value, low, high) = np.array(rows or range(len(points))), np.clip(points, *limits).T
    kinds = list(zip(colours, tags or [""] * len(colours), strict=True))
    for kind in dict.fromkeys(kinds):
        own, (colour, panel.attributes) = np.array([other == kind for other in kinds]), kind
        panel.segments(np.column_stack([low, heights, high, heights])[own], Pen(colour))
        panel.dots(value[own & np.isfinite(points[:, 0])], heights[own & np.isfinite(points[:, 0])], colour)
        for end, edge in zip((-math.inf, math.inf), limits, strict=True):
            if len(open_ended := heights[own & (points == end).any(axis=1)]):
                panel.marks(np.full(len(open_ended), edge), open_ended, "left" if end < 0 else "right", colour)
    panel.attributes = ""
    if np.isfinite(marks).any():
        panel.marks(np.where(np.isfinite(marks), marks, np.nan), heights, "diamond", MUTED)


def _log_limits(values: Sequence[float]) -> tuple[float, float]:
    # Beside an end at zero or infinity, a narrow axis would make a vast ratio look slight.
    reach = (-1, 1) if np.isinf(values).any() else ()
    low, high = np.clip(padded([*(math.log10(value) for value in values if value > 0), *reach]), -150, 150)
    return 10**low, 10**high


def _within(limits: tuple[float, float], possible: tuple[float, float]) -> tuple[float, float]:
    spare = 0.03 * (limits[1] - limits[0])
    low, high = max(limits[0], possible[0] - spare), min(limits[1], possible[1] + spare)
    return (low, high) if high - low > 10 * spare else limits


def _log_ticks(limits: tuple[float, float], width: float) -> dict[float, str]:
    low, high = np.log10(limits)
    decades, span = range(math.floor(low), math.ceil(high) + 1), high - low
    if span < 0.3:
        values = list(RoundTicks(width, across=True).tick_values(*limits))
    elif width / span > 90:
        steps = (1, 1.5, 2, 3, 5, 7) if width / span > 170 else (1, 2, 5)
        values = [step * 10.0**decade for decade in decades for step in steps]
    else:
        values = [10.0**decade for decade in decades if decade % math.ceil(span * 42 / width) == 0]
    return {value: digits.plain(value) for value in values if limits[0] <= value <= limits[1]}


def forest_of_models(voice: Canvas, columns: list[Facet]) -> Plot:
    drawn = with_pens(voice, MOST_ROWS)
    plot = forest(voice, [model.name for model, _ in drawn], [line.colour for _, line in drawn], columns)
    plot.note = foremost_note(voice, MOST_ROWS)
    return plot
