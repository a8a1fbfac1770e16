"""What the page needs to know of the rows that our own macros wrote."""

import re
from collections.abc import Sequence
from html import escape, unescape

from markupsafe import Markup

from reportgen.figures.labels import text_width
from reportgen.figures.style import WIDE
from reportgen.language.printable import unmarked

_ROW = re.compile(r"<tr.*?</tr>", re.DOTALL)
_CELL = re.compile(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", re.DOTALL)
_TAG = re.compile(r"<[^>]*>")
_PADDING = 12


def under(rows: str, heads: Sequence[str]) -> Markup:
    """Each cell with its column's heading, which a phone shows in the place of the table's head."""
    labels = [escape(unmarked(Markup.escape(head).striptags())) for head in heads]

    def labelled(row: re.Match[str]) -> str:
        own = iter(labels)
        return re.sub(r"<t[dh]\b", lambda cell: f'{cell[0]} data-head="{next(own, "")}"', row[0])

    return Markup(_ROW.sub(labelled, rows))


def column_widths(rows: str, heads: Sequence[str]) -> list[float]:
    """In percent, if a page has room for every cell's whole text. WeasyPrint then need not measure each letter."""
    columns = [{str(Markup.escape(head))} for head in heads]
    for cells in map(_CELL.findall, _ROW.findall(rows)):
        if len(cells) == len(columns):
            for column, content in zip(columns, cells, strict=True):
                column.update(content.split('<small class="under">'))
    widths = [_PADDING + max(text_width(unescape(_TAG.sub("", text))) for text in column) for column in columns]
    return [int(1000 * width / sum(widths)) / 10 for width in widths] if sum(widths) <= WIDE else []
