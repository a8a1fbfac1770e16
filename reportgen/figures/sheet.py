"""A Matplotlib figure of the page's width, laid out in points. Fixed margins are twice as quick as a layout engine."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from reportgen.figures.labels import round_ticks, shortened, text_width
from reportgen.figures.style import FAINT, FONT_SIZE, GRID, INK, MUTED, SHADES, Drawing, KeyEntry, Pen
from reportgen.figures.svg import Text, tidy

WIDTH = 480
_FEW_POINTS = 100
_KEY_ROOM = 145
"""Three entries to a line, so that a long key does not push its figure off the page."""
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))
_SETTINGS: dict[Any, Any] = {
    "path.simplify_threshold": 0.15,
    "lines.scale_dashes": True,
    "lines.solid_capstyle": "butt",
}
_ONE_AT_A_TIME = threading.Lock()
"""Matplotlib's settings are global. Two threads that overlapped would each restore the other's."""


@contextmanager
def own_settings() -> Iterator[None]:
    """Ours on top of Matplotlib's defaults, whatever the caller has set, and the caller's back afterwards."""
    # Even to read its settings, Matplotlib swaps the warning filters for a moment, so that too is done in turn.
    with _ONE_AT_A_TIME:
        defaults: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
        with mpl.rc_context(defaults | _SETTINGS):
            yield


class Panel:
    """One pair of axes. Ticks and labels are plain texts and two paths: Matplotlib's own cost four times as much."""

    def __init__(self, sheet: "Sheet", left: float, top: float, width: float, height: float) -> None:
        self.sheet, self.left, self.top, self.width, self.height = sheet, left, top, width, height
        box = (left / WIDTH, 1 - (top + height) / sheet.height, width / WIDTH, height / sheet.height)
        self.axes: Axes = sheet.figure.add_axes(box)
        self.axes.set_axis_off()
        self.axes.set_autoscale_on(False)
        self.x_limits = self.y_limits = (0.0, 1.0)

    def x_range(self, limits: tuple[float, float]) -> None:
        self.x_limits = self.axes.set_xlim(limits)

    def y_range(self, limits: tuple[float, float]) -> None:
        self.y_limits = self.axes.set_ylim(limits)

    def x_axis(self, limits: tuple[float, float], label: str = "", at: dict[float, str] | None = None) -> None:
        self.x_range(limits)
        bottom = self.top + self.height
        ticks = round_ticks(limits, self.width, across=True) if at is None else at
        places = [self.x_at(value) for value in ticks]
        self.sheet.rules(GRID, [(x, self.top, x, bottom) for x in places])
        self.sheet.rules(FAINT, [(self.left, bottom, self.left + self.width, bottom)])
        for x, text in zip(places, ticks.values(), strict=True):
            self.sheet.text(x, bottom + 10.5, text, colour=MUTED, size=8)
        self.sheet.text(self.left + self.width / 2, bottom + 22.5, label)

    def y_axis(self, limits: tuple[float, float], label: str = "", at: dict[float, str] | None = None) -> None:
        self.y_range(limits)
        ticks = round_ticks(limits, self.height, across=False) if at is None else at
        places = [self.y_at(value) for value in ticks]
        self.sheet.rules(GRID, [(self.left, y, self.left + self.width, y) for y in places])
        self.sheet.rules(FAINT, [(self.left, self.top, self.left, self.top + self.height)])
        for y, text in zip(places, ticks.values(), strict=True):
            self.sheet.text(self.left - 3.5, y + 2.7, text, align="right", colour=MUTED, size=8)
        clearance = max((text_width(text) * 0.88 for text in ticks.values()), default=0)
        self.sheet.text(max(self.left - clearance - 9, 8), self.top + self.height / 2, label, rotation=90)

    def x_at(self, value: Any) -> Any:
        return self.left + self.width * (value - self.x_limits[0]) / (self.x_limits[1] - self.x_limits[0])

    def y_at(self, value: Any) -> Any:
        return self.top + self.height * (self.y_limits[1] - value) / (self.y_limits[1] - self.y_limits[0])

    def title(self, text: str) -> None:
        self.sheet.text(self.left + self.width / 2, self.top - 5, shortened([text], self.width + 16)[0], bold=True)

    def line(self, x: Any, y: Any, pen: Pen, **style: Any) -> None:
        style |= {"linewidth": pen.width, "linestyle": (0, pen.dashes) if pen.dashes else "-", "color": pen.colour}
        x, y = np.asarray(x, float), np.asarray(y, float)
        if len(x) > _FEW_POINTS and not np.isnan(x).any():
            # Neighbours within one point's square cannot be told apart, and each costs the PDF renderer dearly.
            squares = np.floor([self.x_at(x), self.y_at(y)])
            moved = (squares[:, 1:] != squares[:, :-1]).any(axis=0)
            kept = np.r_[True, moved[:-1], True]
            x, y = x[kept], y[kept]
        self.axes.add_artist(Line2D(x, y, **style))

    def segments(self, ends: Any, pen: Pen, **style: Any) -> None:
        """Many (x1, y1, x2, y2) as one path."""
        x1, y1, x2, y2 = np.asarray(ends, float).reshape(-1, 4).T
        gap = np.full(len(x1), np.nan)
        self.line(np.column_stack([x1, x2, gap]).ravel(), np.column_stack([y1, y2, gap]).ravel(), pen, **style)

    def dots(self, x: Any, y: Any, colour: str, size: float = 5, alpha: float | None = None) -> None:
        """Round-capped strokes of no length: one path, where markers would be an element each."""
        x, y = np.atleast_1d(np.asarray(x, float)), np.atleast_1d(np.asarray(y, float))
        nudge = (self.x_limits[1] - self.x_limits[0]) * 0.02 / self.width
        ends = np.column_stack([x, y, x + nudge, y])
        self.segments(ends, Pen(colour, (), size), solid_capstyle="round", alpha=alpha, clip_on=False, zorder=3)

    def marks(self, x: Any, y: Any, marker: str, colour: str, size: float = 4.5) -> None:
        """Hollow markers."""
        style = {"marker": marker, "markersize": size, "markerfacecolor": "white", "markeredgewidth": 1}
        self.line(np.atleast_1d(x), np.atleast_1d(y), Pen(colour, (), 0), clip_on=False, zorder=2.5, **style)

    def fill(self, polygons: Any, colour: str, alpha: float | None = None) -> None:
        """Polygons with equally many corners, as one path."""
        path = Path.make_compound_path_from_polys(np.asarray(polygons, float))
        self.axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, alpha=alpha, zorder=1))

    def boxes(self, left: Any, bottom: Any, right: Any, top: Any, colour: str, alpha: float | None = None) -> None:
        x1, y1, x2, y2 = np.broadcast_arrays(*map(np.atleast_1d, (left, bottom, right, top)))
        self.fill(np.stack([x1, y1, x2, y1, x2, y2, x1, y2], axis=1).reshape(-1, 4, 2), colour, alpha)

    def heat(self, x: Any, y: Any, cell: tuple[float, float], strength: Any) -> None:
        """Cells centred on (x, y), shaded from light to dark as strength goes from 0 to 1."""
        shades = np.clip(np.ceil(np.asarray(strength) * (len(SHADES) - 1)), 0, len(SHADES) - 1).astype(int)
        for shade in np.unique(shades):
            across, up = np.asarray(x)[shades == shade], np.asarray(y)[shades == shade]
            self.boxes(across - cell[0] / 2, up - cell[1] / 2, across + cell[0] / 2, up + cell[1] / 2, SHADES[shade])


class Sheet:
    def __init__(self, height: float) -> None:
        self.height = height
        self.figure = Figure(figsize=(WIDTH / 72, height / 72), dpi=72, frameon=False)
        self.key: list[KeyEntry] = []
        self.note = ""
        self.texts: list[Text] = []

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        align: str = "center",
        colour: str = INK,
        size: float = FONT_SIZE,
        bold: bool = False,
        rotation: float = 0,
    ) -> None:
        """At a point of its baseline, measured from the top left. The page's fonts draw it, not Matplotlib's."""
        if text:
            self.texts.append(Text(x, y, text, align, colour, size, bold, rotation))

    def rules(self, colour: str, ends: Sequence[tuple[float, float, float, float]], width: float = 0.6) -> None:
        x = [value / WIDTH for x1, _, x2, _ in ends for value in (x1, x2, np.nan)]
        y = [1 - value / self.height for _, y1, _, y2 in ends for value in (y1, y2, np.nan)]
        self.figure.add_artist(Line2D(x, y, linewidth=width, color=colour, zorder=-1))

    def drawing(self, name: str) -> Drawing:
        buffer = io.StringIO()
        with mpl.rc_context({"svg.hashsalt": name}):
            FigureCanvasSVG(self.figure).print_svg(buffer, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
        labels = shortened([entry.label for entry in self.key], _KEY_ROOM if len(self.key) > 8 else 2 * WIDTH)
        key = tuple(replace(entry, label=label) for entry, label in zip(self.key, labels, strict=True))
        return Drawing(tidy(buffer.getvalue(), self.texts), key, self.note)
