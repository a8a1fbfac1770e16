"""A plot's panels as SVG for the report's pages, whose own fonts set the text."""

import io
import math
import re
import unicodedata
from dataclasses import replace
from typing import Any

from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex

from reportgen.figures.drawing import AGAIN, JOINED, Drawing, Label, Picture
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.panel import Panel
from reportgen.figures.plot import Plot
from reportgen.figures.style import FONT_SIZE, WIDE

_FONTS = "'Report Sans','Report Han',sans-serif"
_KEY_ROOM = 145
"""Three entries to a line, so that a long key does not push its figure off the page."""
_ANCHORS = {"left": (0, "start"), "center": (0.5, "middle"), "right": (1, "end")}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_FEW_POINTS = 20
_UNSEEN = 0.2
_RANDOM_ID = re.compile(r'(?:(?<=id=")|(?<=href="#)|(?<=url\(#))[mp][0-9a-f]{10}')
_TAG = re.compile(r"<(?:path|use|rect) [^>]*>")
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")


class _Renderer(RendererSVG):
    """Matplotlib's own, but for what it would take from the caller's settings: the form of text, and simplification."""

    def __init__(self, width: float, height: float, file: io.StringIO) -> None:
        super().__init__(width, height, file, metadata=_NO_METADATA)
        self.labels: list[Label] = []
        self._groups: list[dict[str, str]] = []

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Only where an artist has attributes for the page, in the place of its id."""
        self._groups.append(attributes := dict(re.findall(r'([\w-]+)="(.*?)"', gid or "")))
        if attributes:
            self.writer.start("g", attributes)

    def close_group(self, s: str) -> None:
        if self._groups.pop():
            self.writer.end("g")

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        path.should_simplify, path.simplify_threshold = len(path) > _FEW_POINTS, _UNSEEN
        super().draw_path(gc, path, transform, rgbFace)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        """Roughly, since the page aligns each text on its anchor."""
        size = prop.get_size_in_points()
        return text_width(s) * size / FONT_SIZE, 0.7 * size, 0

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = False, mtext: Any = None
    ) -> None:
        share, anchor = _ANCHORS[mtext.get_horizontalalignment() if mtext else "left"]
        along = share * self.get_text_width_height_descent(s, prop, ismath)[0]
        x, y = x + along * math.cos(math.radians(angle)), y - along * math.sin(math.radians(angle))
        label = Label(s, x, y, share, angle, prop.get_size_in_points(), prop.get_weight(), to_hex(gc.get_rgb()))
        attributes = {"x": f"{x:.1f}", "y": f"{y:.1f}", "fill": label.colour, "font-size": f"{label.size:g}"}
        attributes |= {"text-anchor": anchor, "font-weight": str(label.weight)}
        if angle:
            attributes["transform"] = f"rotate({-angle:g} {x:.1f} {y:.1f})"
        if _is_shaped(s) and not any(self._groups):
            self.labels.append(label)
            attributes["class"] = JOINED
        self.writer.element("text", s, attributes)


def _is_shaped(text: str) -> bool:
    """Whether its letters join, combine or run from right to left."""
    return not text.isascii() and any(
        unicodedata.bidirectional(own) in ("R", "AL") or unicodedata.category(own) in ("Mn", "Mc", "Cf") for own in text
    )


def with_lasting_ids(svg: str, prefix: str) -> str:
    """Matplotlib's are random. A page also needs them to differ from picture to picture."""
    ids: dict[str, str] = {}
    return _RANDOM_ID.sub(lambda found: ids.setdefault(found[0], f"{prefix}-{len(ids)}"), svg)


def _place_label(panel: Panel, axis: Axis) -> None:
    """From the margins, which spares Matplotlib measuring each tick's label."""
    frame = panel.frame
    if axis is panel.axes.xaxis:
        axis.set_label_coords(0.5, -max(frame.bottom - 13.5, 0) / frame.height)
    else:
        ticks = axis.get_majorticklabels() if axis.label.get_text() else []
        room = max((8 if own.get_rotation() else 0.88 * text_width(own.get_text()) for own in ticks), default=0)
        axis.set_label_coords(-min(room + 7, frame.left - 10) / frame.width, 0.5)


def _picture(panel: Panel, id: str) -> Picture:
    frame, (width, height), file = panel.frame, panel.frame.outer, io.StringIO()
    for axis in (panel.axes.xaxis, panel.axes.yaxis):
        _place_label(panel, axis)
    if panel.gutter:
        panel.axes.yaxis.set_gid(f'class="{AGAIN}"')
    renderer = _Renderer(width, height, file)
    panel.figure.draw(renderer)
    renderer.finalize()
    # Matplotlib's opening has a style sheet, which would hold for the whole page.
    body = file.getvalue().partition("</defs>")[2].rpartition("</svg>")[0]
    body = _TAG.sub(lambda tag: _SPARE_DIGITS.sub("", " ".join(tag[0].split())), with_lasting_ids(body, id))
    if panel.explored:
        limits = " ".join(f"{end:g}" for end in (*panel.x_limits, *panel.y_limits))
        place = f'x="{frame.left:g}" y="{frame.top:g}" width="{frame.width:g}" height="{frame.height:g}"'
        body += f'<rect {place} fill="none" data-plot="{panel.explored}" data-limits="{limits}"/>'
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="{_FONTS}" stroke-linejoin="round">'
        f"{re.sub(r'>\s+<', '><', body).strip()}</svg>"
    )
    return Picture(svg, width, height, panel.gutter, tuple(renderer.labels))


def drawing_of(plot: Plot, id: str) -> Drawing:
    labels = shortened([entry.label for entry in plot.key], _KEY_ROOM if len(plot.key) > 8 else 2 * WIDE)
    key = tuple(replace(entry, label=label) for entry, label in zip(plot.key, labels, strict=True))
    rows = tuple(tuple(_picture(panel, f"{id}-{plot.panels.index(panel)}") for panel in row) for row in plot.rows)
    return Drawing(rows, plot.width, key, plot.note)
