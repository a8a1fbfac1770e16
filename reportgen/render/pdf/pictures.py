"""Our own figures, painted straight onto the page.

WeasyPrint would set their text a letter at a time, which is slow and leaves Arabic unjoined and backwards. Only what
`figures/svg.py` writes is known here, and any other picture is left to WeasyPrint.
"""

import base64
import math
import re
from functools import cache
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from weasyprint.draw.text import draw_text
from weasyprint.svg.utils import color
from weasyprint.text.line_break import split_first_line

from reportgen.render.markup import FIGURE_TYPE

_FIGURE = re.compile(rf'(?<=<img src=")data:{re.escape(FIGURE_TYPE)};base64,([^"]*)')
_SVG = "{http://www.w3.org/2000/svg}"
_STEP, _DOT = re.compile(r"([MLz])([^MLz]*)"), re.compile(r"M(\S+) (\S+?)h\.01")
_ROUND = 1
_SHARE_BEFORE = {"start": 0, "middle": 0.5, "end": 1}
_colour = cache(color)


def without_figures(html: str) -> tuple[str, dict[str, Any]]:
    """The page with a short address for each figure, which spares its parser half the text, and what those lead to."""
    pictures: dict[str, Any] = {}

    def address(figure: re.Match[str]) -> str:
        url = f"figure:{len(pictures)}"
        pictures[url] = Picture(fromstring(base64.b64decode(figure[1])))
        return url

    return _FIGURE.sub(address, html), pictures


class Picture:
    def __init__(self, svg: Element) -> None:
        self._svg = svg
        self._left, self._top, self._width, self._height = map(float, svg.attrib["viewBox"].split())

    def get_intrinsic_size(self, *_: object) -> tuple[None, None, float]:
        return None, None, self._width / self._height

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        scale = min(width / self._width, height / self._height)
        stream.transform(a=scale, d=scale, e=-self._left * scale, f=-self._top * scale)
        stream.set_line_join(_ROUND)
        for path in self._svg.iter(f"{_SVG}path"):
            with stream.stacked():
                _paint_path(stream, path.attrib)

        @cache
        def styled(colour: str, size: str, weight: str) -> Any:
            own = style.copy()
            own.update(color=_colour(colour), font_size=float(size), font_weight=int(weight))
            own.update(white_space="nowrap", text_decoration_line="none")
            return own

        for text in self._svg.iter(f"{_SVG}text"):
            _paint_text(stream, text, styled(text.get("fill"), text.get("font-size"), text.get("font-weight", "400")))


def _paint_path(stream: Any, path: dict[str, str]) -> None:
    for part in ("fill", "stroke"):
        if part in path:
            stream.set_color(_colour(path[part]), part == "stroke")
            stream.set_alpha(float(path.get(f"{part}-opacity", 1)), part == "stroke")
    stream.set_line_width(path.get("stroke-width", 1))
    if "stroke-linecap" in path:
        stream.set_line_cap(_ROUND)
    if "stroke-dasharray" in path:
        stream.set_dash(path["stroke-dasharray"].split(), 0)
    steps = _DOT.sub(lambda dot: f"M{dot[1]} {dot[2]}L{float(dot[1]) + 0.01:.2f} {dot[2]}", path["d"])
    operators = " ".join([f"{point} {command}" for command, point in _STEP.findall(steps)])
    stream.stream.append(operators.lower().replace("z", "h").encode())
    (stream.stroke if "fill" not in path else stream.fill_and_stroke if "stroke" in path else stream.fill)()


def _paint_text(stream: Any, text: Element, style: Any) -> None:
    words, x, y = " ".join((text.text or "").split()), float(text.attrib["x"]), float(text.attrib["y"])
    layout, _, _, width, _, baseline = split_first_line(words, style, None, None, 0)
    box = SimpleNamespace(text=words, style=style, pango_layout=layout, baseline=baseline, position_y=-baseline)
    box.position_x = -width * _SHARE_BEFORE[text.get("text-anchor", "middle")]
    angle = math.radians(float(text.get("transform", "rotate(0").removeprefix("rotate(").split()[0]))
    with stream.stacked():
        stream.transform(math.cos(angle), math.sin(angle), -math.sin(angle), math.cos(angle), x, y)
        draw_text(stream, box, 0, "clip", "none")
