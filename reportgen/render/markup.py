"""The few ways in which text becomes markup. Everything else is escaped by Jinja."""

import base64
import re
from html import escape

from markupsafe import Markup

from reportgen.figures.style import KeyEntry
from reportgen.language.printable import END_STRONG, STRONG, unmarked
from reportgen.options import DECLARATIONS, flag

_FLAG = re.compile(rf"(?<![\w-])(?:{'|'.join(map(flag, DECLARATIONS))})(?![\w-])")
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|$~#!@:]")


def prose(value: object) -> object:
    """Sets names in bold and keeps flags on one line. It sees every value that a template prints."""
    if not isinstance(value, str) or isinstance(value, Markup) or (STRONG not in value and "--" not in value):
        return value
    return Markup(_FLAG.sub(r"<code>\g<0></code>", escape(value)).replace(STRONG, "<b>").replace(END_STRONG, "</b>"))


def formula(text: str) -> Markup:
    """Lowers subscripts, which follow a single letter or a few capitals. For the catalogue's text only."""
    return Markup(re.sub(r"(?<=[A-Za-z])_([A-Za-zŷ\d]+)", r"<sub>\1</sub>", escape(unmarked(text))))


def markdown(value: object) -> str:
    # A colon only matters before two slashes or between words, where it makes a link or an emoji.
    text = escape(str(value), quote=False)
    text = _MARKDOWN_SIGNS.sub(
        lambda sign: sign[0] if text[sign.start() : sign.end() + 1] == ": " else "\\" + sign[0], text
    )
    return text.replace(STRONG, "**").replace(END_STRONG, "**")


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def swatch(entry: KeyEntry) -> str:
    """The sample of a line or mark that stands before a key's label."""
    pen = entry.pen
    dashes = " ".join(f"{length * pen.width:g}" for length in pen.dashes) or "none"
    hollow = f'fill="white" stroke="{pen.colour}"'
    shape = {
        "line": f'<path d="M0 4H20" stroke="{pen.colour}" stroke-width="{pen.width}" stroke-dasharray="{dashes}"/>',
        "dot": f'<circle cx="16" cy="4" r="2.7" fill="{pen.colour}"/>',
        "ring": f'<circle cx="16" cy="4" r="2.6" {hollow}/>',
        "diamond": f'<path d="M16 1.3l2.7 2.7l-2.7 2.7l-2.7-2.7z" {hollow}/>',
        "box": f'<path d="M11 1h9v6h-9z" fill="{pen.colour}"/>',
        "pale box": f'<path d="M11 1h9v6h-9z" fill="{pen.colour}" fill-opacity="0.35"/>',
    }[entry.mark]
    return data_uri(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 8">{shape}</svg>'.encode(), "image/svg+xml"
    )
