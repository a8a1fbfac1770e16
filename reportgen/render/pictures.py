"""A row of a figure's panels as markup. Their widths are shares of the row, for CSS to arrange."""

import math
from collections.abc import Sequence
from xml.etree import ElementTree

from markupsafe import Markup

from reportgen.figures.drawing import AGAIN, AWAY, JOINED, Label, Picture
from reportgen.language.printable import unmarked
from reportgen.render.markup import data_uri

_PHONE = 240
"""The points that fill a phone's width."""


def _percent(part: float, whole: float) -> str:
    return f"{math.floor(10_000 * part / whole) / 100:g}%"


def on_screen(row: Sequence[Picture], width: float, alt: str) -> Markup:
    """With no `alt`, it continues the row above."""
    pictures = []
    for at, picture in enumerate(row):
        role = Markup('role="img" aria-label="{}"').format(unmarked(alt)) if alt and not at else 'aria-hidden="true"'
        phone = max(picture.gutter + picture.width, _PHONE)
        shares = {"page": (picture.width, width), "phone": (picture.width, phone), "gutter": (picture.gutter, phone)}
        style = ";".join(f"--{name}:{_percent(*share)}" for name, share in shares.items())
        pictures.append(picture.svg.replace("<svg", f'<svg {role} style="{style}"', 1))
    return Markup("".join(pictures))


def on_paper(row: Sequence[Picture], width: float, alt: str) -> Markup:
    markup = Markup('<span class="panel" style="width:{}"><img src="{}" alt="{}">{}</span>')
    return Markup().join(
        markup.format(
            _percent(picture.width, width),
            data_uri(_as_printed(picture.svg).encode(), "image/svg+xml"),
            unmarked(alt),
            Markup().join(_set_by_the_page(label, picture) for label in picture.joined),
        )
        for picture in row
    )


def _as_printed(svg: str) -> str:
    root = ElementTree.fromstring(svg)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.get("class") not in (AWAY, AGAIN, JOINED)]
    return ElementTree.tostring(root, "unicode")


def _set_by_the_page(label: Label, picture: Picture) -> Markup:
    """In an SVG, WeasyPrint sets a letter at a time, which leaves Arabic unjoined and backwards."""
    style = (
        f"left:{_percent(label.x, picture.width)};top:{_percent(label.y, picture.height)};"
        f"transform:rotate({-label.angle:g}deg) translate({-100 * label.share:g}%, -.84em);"
        f"font-size:{label.size:g}pt;font-weight:{label.weight};color:{label.colour}"
    )
    return Markup('<span class="{}" style="{}">{}</span>').format(JOINED, style, label.text)
