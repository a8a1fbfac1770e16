"""Matplotlib's SVG, made fit to stand inside a page."""

import re
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

_FONT = "'Report Sans','Report Han',sans-serif"
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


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
        style = f'text-anchor="{_ANCHORS[self.align]}" fill="{self.colour}" font-size="{self.size:g}"'
        if self.bold:
            style += ' font-weight="700"'
        if self.rotation:
            style += f' transform="rotate({-self.rotation:g} {self.x:.2f} {self.y:.2f})"'
        return f'<text x="{self.x:.2f}" y="{self.y:.2f}" {style}>{escape(self.text, quote=False)}</text>'


def tidy(svg: str, texts: Iterable[Text]) -> str:
    """With the texts on top, and with no prologue, no style rule and no ids that other figures repeat."""
    svg = re.sub(r"<defs>\s*<style.*?</defs>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    svg = re.sub(r'<g id="[a-z\d]+_\d+">\s*(<path[^>]*/>)\s*</g>', r"\1", svg)
    svg = re.sub(r"<[^>]+>", lambda tag: _tidy_tag(tag[0]), svg).replace("<svg", '<svg stroke-linejoin="round"', 1)
    return svg.replace("</svg>", f'<g font-family="{_FONT}">{"".join(text.element for text in texts)}</g></svg>')


def _tidy_tag(tag: str) -> str:
    return re.sub(r"(\.\d\d)\d+(?= )", r"\1", re.sub(r' id="[a-z\d]+_\d+"', "", " ".join(tag.split())))
