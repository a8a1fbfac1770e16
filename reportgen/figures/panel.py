"""One `Axes` in the report's style.

Matplotlib's settings are global and the caller's. So none is changed, and every artist is told its whole look.
"""

import io
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, NullLocator
from matplotlib.transforms import Bbox, TransformedBbox, offset_copy

from reportgen.figures.fonts import font
from reportgen.figures.labels import shortened
from reportgen.figures.style import FAINT, FONT_SIZE, GRID, INK, MUTED, SHADES, Mark, Pen
from reportgen.figures.ticks import RoundLabels, RoundTicks

type Limits = tuple[float, float]
type Align = Literal["left", "center", "right"]

POINTS_PER_INCH = 72
_NOTEBOOK_DPI = 130
_TICK_SIZE = 8
_MARKERS = {"dot": "o", "ring": "o", "diamond": "D", "left": "<", "right": ">"}
_FILLS, _LINES, _HOLLOW_MARKS, _DOTS = range(1, 5)


class Frame(NamedTuple):
    """The size of the axes and the margins around them, in points."""

    width: float
    height: float
    left: float
    right: float = 10
    top: float = 6
    bottom: float = 28

    @property
    def outer(self) -> tuple[float, float]:
        return self.left + self.width + self.right, self.top + self.height + self.bottom


class ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows other figures only once pyplot has drawn one."""
        self.savefig(file := io.BytesIO(), format="png", dpi=_NOTEBOOK_DPI)
        return file.getvalue()


def blank_figure(width: float, height: float, dpi: float = POINTS_PER_INCH) -> Figure:
    size = width / POINTS_PER_INCH, height / POINTS_PER_INCH
    figure = ShownFigure(size, dpi, facecolor="white", edgecolor="none", frameon=False)
    figure.set_layout_engine("none")
    return figure


def plain[A: Artist](artist: A) -> A:
    artist.set_sketch_params(None)
    artist.set_path_effects([])
    artist.set_snap(False)
    return artist


def lettered(text: Text, size: float = FONT_SIZE, colour: str = INK, bold: bool = False) -> Text:
    text.set_fontproperties(font(size, bold))
    text.set_color(colour)
    text.set_usetex(False)
    text.set_parse_math(False)
    return plain(text)


def stroke(x: Any, y: Any, pen: Pen, alpha: float | None = None) -> Line2D:
    line = Line2D(x, y, linewidth=pen.width, color=pen.colour, marker="", alpha=alpha, zorder=_LINES)
    return _stroked(line, pen)


def _stroked(line: Line2D, pen: Pen) -> Line2D:
    scale = 1 if matplotlib.rcParams["lines.scale_dashes"] else pen.width
    line.set_linestyle((0, [length * scale for length in pen.dashes]) if pen.dashes else "-")
    line.set_solid_capstyle("butt")
    line.set_dash_capstyle("butt")
    line.set_solid_joinstyle("round")
    line.set_dash_joinstyle("round")
    return plain(line)


def markers(x: Any, y: Any, mark: Mark, colour: str, size: float, alpha: float | None = None) -> Line2D:
    """A dot is filled, and the others are hollow."""
    filled = mark == "dot"
    line = Line2D(
        np.atleast_1d(np.asarray(x, float)),
        np.atleast_1d(np.asarray(y, float)),
        linestyle="none",
        color=colour,
        marker=_MARKERS[mark],
        fillstyle="full",
        markersize=size * 0.71 if mark == "diamond" else size,
        markerfacecolor="auto" if filled else "white",
        markeredgecolor=colour,
        markeredgewidth=0 if filled else 1,
        alpha=alpha,
        zorder=_DOTS if filled else _HOLLOW_MARKS,
    )
    return plain(line)


class Panel:
    """On a figure of its own, unless it is given one to share."""

    def __init__(self, frame: Frame, shared: Figure | None = None, name: str = "") -> None:
        self.frame, (width, height) = frame, frame.outer
        self.figure = shared or blank_figure(width, height)
        place = frame.left / width, frame.bottom / height, frame.width / width, frame.height / height
        self.axes = self.figure.add_axes(place, facecolor="none", axisbelow=True, autoscale_on=False)
        self.name = name
        """Under which it is exported, if not with the rest of its plot."""
        self.explored = ""
        """The curve on which the page's threshold explorer points."""
        self.gutter = 0.0
        """The room that its rows' labels need, where they only repeat those of the panel to its left."""
        self.attributes = ""
        """Of the SVG group around whatever is drawn next."""
        self.drawn: list[tuple[Mark, Pen, Artist]] = []
        self.axes.patch.set_visible(False)
        for spine in self.axes.spines.values():
            plain(spine).set(visible=False, edgecolor=FAINT, linewidth=0.6)
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_visible(False)

    @property
    def x_limits(self) -> Limits:
        return self.axes.get_xlim()

    @property
    def y_limits(self) -> Limits:
        return self.axes.get_ylim()

    def x_axis(self, limits: Limits, label: str = "", at: Mapping[float, str] | None = None, log: bool = False) -> None:
        if log:
            self.axes.set_xscale("log")
        self.axes.set_xlim(limits)
        self.axes.spines["bottom"].set_visible(True)
        self._ticks(self.axes.xaxis, label, at)

    def y_axis(self, limits: Limits, label: str = "", at: Mapping[float, str] | None = None) -> None:
        self.axes.set_ylim(limits)
        self.axes.spines["left"].set_visible(True)
        self._ticks(self.axes.yaxis, label, at)

    def rows(
        self, labels: Sequence[str], label: str = "", colour: str = INK, spare: float = 0.5, turned: bool = False
    ) -> None:
        """Named rows, from the top down."""
        self.axes.set_ylim(len(labels) - 1 + spare, -spare)
        self._ticks(self.axes.yaxis, label, dict(enumerate(labels)), colour, ruled=False, turned=turned)

    def columns(self, labels: Sequence[str], label: str, turned: bool = False) -> None:
        self.axes.set_xlim(-0.5, len(labels) - 0.5)
        self._ticks(self.axes.xaxis, label, dict(enumerate(labels)), ruled=False, turned=turned)

    def _ticks(
        self,
        axis: Axis,
        label: str,
        at: Mapping[Any, str] | None,
        colour: str = MUTED,
        ruled: bool = True,
        turned: bool = False,
    ) -> None:
        across = axis is self.axes.xaxis
        axis.set_visible(True)
        axis.set_minor_locator(NullLocator())
        axis.set_tick_params(
            which="both", tick1On=False, tick2On=False, label1On=True, label2On=False, gridOn=ruled,
            length=0, direction="out", pad=3.5 if ruled or turned or across else 6,
        )  # fmt: skip
        if at is None:
            axis.set_major_locator(RoundTicks(self.frame.width if across else self.frame.height, across=across))
        else:
            axis.set_major_locator(FixedLocator(list(at)))
        axis.set_major_formatter(RoundLabels(at))
        # Text that is turned is aligned along its own baseline.
        ha, va = ("center", "top" if across else "bottom") if across != turned else ("right", "center_baseline")
        for tick in axis.get_major_ticks():
            text = lettered(tick.label1, _TICK_SIZE if colour == MUTED else FONT_SIZE, colour)
            text.set(ha=ha, va=va, rotation=90 * turned, rotation_mode="anchor")
            _stroked(tick.gridline, Pen(GRID)).set(color=GRID, linewidth=0.6, alpha=1)
        axis.labelpad = 3
        axis.set_label_text(label)
        lettered(axis.label)

    def title(self, *lines: str) -> None:
        text = "\n".join(shortened([line], self.frame.width + 16)[0] for line in lines)
        lettered(self.axes.set_title(text, loc="center", y=1, pad=5), bold=True)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        align: Align = "center",
        colour: str = INK,
        size: float = FONT_SIZE,
        bold: bool = False,
        shift: tuple[float, float] = (0, 0),
    ) -> None:
        """Centred on this height, and then shifted by some points."""
        if text:
            place = offset_copy(self.axes.transData, self.figure, shift[0], shift[1] - size / 3, "points")
            drawn = lettered(self.axes.text(x, y, text, ha=align, transform=place, zorder=_DOTS), size, colour, bold)
            self._clip_beyond(drawn, self.frame.right, size / 2)

    def _add(self, mark: Mark, pen: Pen, artist: Artist) -> None:
        artist.set_gid(self.attributes)
        artist.set_in_layout(False)
        self.drawn.append((mark, pen, self.axes.add_artist(artist)))

    def line(self, x: Any, y: Any, pen: Pen, steps: Literal["pre", "post"] | None = None) -> None:
        line = stroke(np.asarray(x, float), np.asarray(y, float), pen)
        line.set_drawstyle("default" if steps is None else "steps-pre" if steps == "pre" else "steps-post")
        self._add("line", pen, line)

    def segments(self, ends: Any, pen: Pen, alpha: float | None = None) -> None:
        """Many (x1, y1, x2, y2) as one line with gaps."""
        pairs = np.asarray(ends, float).reshape(-1, 2, 2)
        x, y = np.concatenate([pairs, np.full((len(pairs), 1, 2), np.nan)], axis=1).reshape(-1, 2).T
        self._add("line", pen, stroke(x, y, pen, alpha))

    def dots(self, x: Any, y: Any, colour: str, size: float = 5, alpha: float | None = None) -> None:
        self.marks(x, y, "dot", colour, size, alpha)

    def marks(self, x: Any, y: Any, mark: Mark, colour: str, size: float = 5.5, alpha: float | None = None) -> None:
        line = markers(x, y, mark, colour, size, alpha)
        self._add(mark, Pen(colour), line)
        self._clip_beyond(line, size / 2 + 1, size / 2 + 1)

    def _clip_beyond(self, artist: Artist, across: float, up: float) -> None:
        """So many points outside the axes, so that what stands on their edge stays whole."""
        x, y = across / self.frame.width, up / self.frame.height
        artist.set_clip_box(TransformedBbox(Bbox.from_extents(-x, -y, 1 + x, 1 + y), self.axes.transAxes))
        artist.set_clip_on(True)

    def fill(self, polygons: Any, colour: str, alpha: float | None = None) -> None:
        """Polygons with equally many corners, as one patch."""
        path = Path.make_compound_path_from_polys(np.asarray(polygons, float))
        patch = PathPatch(path, facecolor=colour, edgecolor="none", linewidth=0, alpha=alpha, zorder=_FILLS)
        self._add("box", Pen(colour), plain(patch))

    def band(self, x: Any, low: Any, high: Any, colour: str) -> None:
        self.fill([np.column_stack([np.r_[x, np.flip(x)], np.r_[low, np.flip(high)]])], colour, 0.14)

    def boxes(self, left: Any, bottom: Any, right: Any, top: Any, colour: str, alpha: float | None = None) -> None:
        x1, y1, x2, y2 = np.broadcast_arrays(*map(np.atleast_1d, (left, bottom, right, top)))
        self.fill(np.stack([x1, y1, x2, y1, x2, y2, x1, y2], axis=1).reshape(-1, 4, 2), colour, alpha)

    def heat(self, x: Any, y: Any, cell: tuple[float, float], strength: Any) -> None:
        """Cells centred on (x, y), shaded from light to dark as strength goes from 0 to 1."""
        shades = np.clip(np.ceil(np.asarray(strength) * (len(SHADES) - 1)), 0, len(SHADES) - 1).astype(int)
        for shade in np.unique(shades):
            across, up = np.asarray(x)[shades == shade], np.asarray(y)[shades == shade]
            self.boxes(across - cell[0] / 2, up - cell[1] / 2, across + cell[0] / 2, up + cell[1] / 2, SHADES[shade])
