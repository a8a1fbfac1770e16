"""A figure and its panels, laid out in points and written as SVG."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from reportgen.figures.labels import shortened, text_width
from reportgen.figures.style import FAINT, FONT_SIZE, GRID, INK, MUTED, SHADES, Drawing, KeyEntry, Pen
from reportgen.figures.svg import FONT, Mark, Text
from reportgen.figures.ticks import round_ticks

WIDE, NARROW = 480, 236
"""A page, and half of one or a phone."""
_KEPT_WHOLE = 200
"""With its caption, a higher figure could leave a third of a page blank."""
_KEY_ROOM = 145
"""Three entries to a line, so that a long key does not push its figure off the page."""
_LAYERS = {"fill": 0, "line": 1, "segments": 1, "markers": 2, "dots": 3}


class Panel:
    """One pair of axes. `name` lets the page's script find it."""

    def __init__(self, sheet: Sheet, left: float, top: float, width: float, height: float, name: str = "") -> None:
        self.sheet, self.left, self.top, self.width, self.height, self.name = sheet, left, top, width, height, name
        self.x_limits = self.y_limits = (0.0, 1.0)
        self.drawn: list[Mark] = []
        self.attributes = ""
        """For whatever is drawn next."""
        sheet.panels.append(self)

    def x_range(self, limits: tuple[float, float]) -> None:
        self.x_limits = limits

    def y_range(self, limits: tuple[float, float]) -> None:
        self.y_limits = limits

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

    def _add(self, kind: Any, points: Any, pen: Pen, alpha: float | None = None, marker: str = "") -> None:
        self.drawn.append(Mark(kind, np.asarray(points, float), pen, alpha, marker, self.attributes))

    def line(self, x: Any, y: Any, pen: Pen, steps: Literal["before", "after"] | None = None) -> None:
        """With `steps`, each height holds before or after its own x."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        if steps:
            x, y = np.repeat(x, 2), np.repeat(y, 2)
            x, y = (x[:-1], y[1:]) if steps == "before" else (x[1:], y[:-1])
        self._add("line", np.column_stack([x, y])[None], pen)

    def segments(self, ends: Any, pen: Pen, alpha: float | None = None) -> None:
        """Many (x1, y1, x2, y2) as one path."""
        self._add("segments", np.asarray(ends, float).reshape(-1, 2, 2), pen, alpha)

    def dots(self, x: Any, y: Any, colour: str, size: float = 5, alpha: float | None = None) -> None:
        self._add("dots", np.column_stack([x, y])[:, None], Pen(colour, (), size), alpha)

    def marks(self, x: Any, y: Any, marker: str, colour: str, size: float = 5.5) -> None:
        """Hollow ones: a diamond D, a ring o, or an arrowhead < or >."""
        self._add("markers", np.column_stack([x, y])[:, None], Pen(colour, (), size), marker=marker)

    def fill(self, polygons: Any, colour: str, alpha: float | None = None) -> None:
        """Polygons with equally many corners, as one path."""
        self._add("fill", polygons, Pen(colour), alpha)

    def boxes(self, left: Any, bottom: Any, right: Any, top: Any, colour: str, alpha: float | None = None) -> None:
        x1, y1, x2, y2 = np.broadcast_arrays(*map(np.atleast_1d, (left, bottom, right, top)))
        self.fill(np.stack([x1, y1, x2, y1, x2, y2, x1, y2], axis=1).reshape(-1, 4, 2), colour, alpha)

    def heat(self, x: Any, y: Any, cell: tuple[float, float], strength: Any) -> None:
        """Cells centred on (x, y), shaded from light to dark as strength goes from 0 to 1."""
        shades = np.clip(np.ceil(np.asarray(strength) * (len(SHADES) - 1)), 0, len(SHADES) - 1).astype(int)
        for shade in np.unique(shades):
            across, up = np.asarray(x)[shades == shade], np.asarray(y)[shades == shade]
            self.boxes(across - cell[0] / 2, up - cell[1] / 2, across + cell[0] / 2, up + cell[1] / 2, SHADES[shade])

    def elements(self) -> str:
        box = (self.left, self.top, self.left + self.width, self.top + self.height)
        parts = [
            mark.element(np.stack([self.x_at(mark.points[..., 0]), self.y_at(mark.points[..., 1])], axis=-1), box)
            for mark in sorted(self.drawn, key=lambda mark: _LAYERS[mark.kind])
        ]
        place = f'x="{self.left:g}" y="{self.top:g}" width="{self.width:g}" height="{self.height:g}"'
        limits = " ".join(f"{end:g}" for end in (*self.x_limits, *self.y_limits))
        return "".join(parts) + f'<rect {place} data-plot="{self.name}" data-limits="{limits}"/>' * bool(self.name)


class Sheet:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.key: list[KeyEntry] = []
        self.note = ""
        self.texts: list[Text] = []
        self.panels: list[Panel] = []
        self.cuts: Sequence[float] = ()
        """Heights at which a page may end."""
        self._rules: list[tuple[str, float, str]] = []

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
        """At a point of its baseline, measured from the top left."""
        if text:
            self.texts.append(Text(x, y, text, align, colour, size, bold, rotation))

    def rules(self, colour: str, ends: Sequence[tuple[float, float, float, float]]) -> None:
        self._rules += [(colour, y1, f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}") for x1, y1, x2, y2 in ends]

    def drawing(self) -> Drawing:
        labels = shortened([entry.label for entry in self.key], _KEY_ROOM if len(self.key) > 8 else 2 * WIDE)
        key = tuple(replace(entry, label=label) for entry, label in zip(self.key, labels, strict=True))
        cuts = self.cuts if self.height > _KEPT_WHOLE else ()
        bands = tuple(self._band(top, bottom) for top, bottom in pairwise([0, *cuts, self.height]))
        return Drawing(bands, key, self.note)

    def _band(self, top: float, bottom: float) -> str:
        rules = {
            colour: "".join(d for c, y, d in self._rules if c == colour and top <= y < bottom)
            for colour in (GRID, FAINT)
        }
        parts = [f'<path d="{path}" stroke="{colour}" stroke-width=".6"/>' for colour, path in rules.items() if path]
        parts += [own.elements() for own in self.panels if top <= own.top < bottom]
        texts = "".join(text.element for text in self.texts if top <= text.y < bottom)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 {top:g} {self.width} {bottom - top:g}" fill="none" '
            f'stroke-linejoin="round">{"".join(parts)}<g font-family="{FONT}" text-anchor="middle">{texts}</g></svg>'
        )
