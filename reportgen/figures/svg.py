"""What a figure is made of, and how each part is written as SVG.

Matplotlib's paths do the geometry. Its figures are not used: they take ten times as long, and heed global settings.
"""

from html import escape
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from reportgen.figures.style import Pen
from reportgen.predictions import Array

FONT = "'Report Sans','Report Han',sans-serif"
type Box = tuple[float, float, float, float]
_FEW_POINTS = 20
_UNSEEN = 0.2
_COMMANDS = {int(Path.MOVETO): "M", int(Path.LINETO): "L"}
_ANCHORS = {"left": ' text-anchor="start"', "center": "", "right": ' text-anchor="end"'}
_TURN = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_MARKERS = {
    "D": np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]),
    "<": np.array([(-1, 0), (1, -1), (1, 1)]),
    ">": np.array([(1, 0), (-1, -1), (-1, 1)]),
    "o": np.column_stack([np.cos(_TURN), np.sin(_TURN)]),
}


class Text(NamedTuple):
    x: float
    y: float
    text: str
    align: str
    colour: str
    size: float
    bold: bool
    rotation: float

    @property
    def element(self) -> str:
        style = (
            f'fill="{self.colour}" font-size="{self.size:g}"{_ANCHORS[self.align]}' + ' font-weight="700"' * self.bold
        )
        if self.rotation:
            style += f' transform="rotate({-self.rotation:g} {self.x:.1f} {self.y:.1f})"'
        return f'<text x="{self.x:.1f}" y="{self.y:.1f}" {style}>{escape(self.text, quote=False)}</text>'


class Mark(NamedTuple):
    """`points` are (shapes, corners, 2), in the units of the axes."""

    kind: Literal["fill", "line", "segments", "markers", "dots"]
    points: Array
    pen: Pen
    alpha: float | None = None
    marker: str = ""
    attributes: str = ""

    def element(self, points: Array, box: Box) -> str:
        """From the same points on the sheet, as far as they lie in the box."""
        pen = self.pen
        if self.kind == "dots":
            path = "".join(f"M{x:g} {y:g}h.01" for x, y in points[_inside(points, box)].round(1).tolist())
        elif self.kind == "markers":
            shapes = points[_inside(points, box)][:, None] + _MARKERS[self.marker] * pen.width / 2
            path = "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in own) + "z" for own in shapes.round(2).tolist())
        else:
            path = _outline(points, box, self.kind == "fill") if points.size else ""
        if self.kind == "fill":
            style = f'fill="{pen.colour}"' + (f' fill-opacity="{self.alpha}"' if self.alpha else "")
        else:
            style = f'stroke="{pen.colour}"' + (' fill="#fff"' if self.marker else f' stroke-width="{pen.width}"')
            style += ' stroke-linecap="round"' * (self.kind == "dots")
            dashes = " ".join(f"{part * pen.width:g}" for part in pen.dashes)
            style += f' stroke-dasharray="{dashes}"' if dashes else ""
            style += f' stroke-opacity="{self.alpha}"' if self.alpha else ""
        return f'<path d="{path}" {style}{self.attributes}/>' if path else ""


def _inside(points: Array, box: Box) -> Array:
    return np.asarray(((points >= np.subtract(box[:2], 1)) & (points <= np.add(box[2:], 1))).all(axis=-1))


def _outline(points: Array, box: Box, filled: bool) -> str:
    """Clipped here, and without the points that lie in line. Both would cost the PDF renderer dearly."""
    codes = np.full(points.shape[:2], Path.LINETO)
    codes[:, 0] = Path.MOVETO
    path = Path(points.reshape(-1, 2).clip(-1e6, 1e6), codes.ravel())
    if filled and not _inside(points, box).all():
        path = path.cleaned(remove_nans=True).clip_to_bbox(Bbox.from_extents(*box))
    path.simplify_threshold = _UNSEEN
    path = path.cleaned(remove_nans=True, clip=None if filled else box, simplify=points.shape[1] > _FEW_POINTS)
    steps = zip(np.asarray(path.codes).tolist(), np.asarray(path.vertices).round(1).tolist(), strict=True)
    return "".join(f"{_COMMANDS[code]}{x:g} {y:g}" for code, (x, y) in steps if code in _COMMANDS)
