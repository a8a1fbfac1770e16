"""A report's figures and tables, read back as the numbers that they show."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest

from reportgen.figures.sheet import own_settings
from reportgen.figures.style import pen
from reportgen.render.gallery import sheets

FIRST, SECOND = pen(0).colour, pen(1).colour


def figures(report):
    with own_settings():
        return dict(sheets(report.formats.voice))


def _drawn(sheet, panel, colour, wanted):
    lines = [line for line in sheet.figure.axes[panel].lines if line.get_color() == colour and wanted(line)]
    return [np.array(line.get_xydata()) for line in lines]


def _is_dots(line):
    return line.get_solid_capstyle() == "round"


def _is_segments(line):
    return len(line.get_xdata()) % 3 == 0 and np.isnan(line.get_xdata()[2::3]).all()


def curves(sheet, panel, colour=FIRST):
    return _drawn(sheet, panel, colour, lambda line: line.get_linewidth() and not _is_segments(line))


def dots(sheet, panel, colour=FIRST):
    return np.vstack([points[::3] for points in _drawn(sheet, panel, colour, _is_dots)])


def segments(sheet, panel, colour=FIRST):
    """As rows of x1, y1, x2, y2."""
    found = _drawn(sheet, panel, colour, lambda line: _is_segments(line) and not _is_dots(line))
    return np.vstack([points.reshape(-1, 6)[:, :4] for points in found])


def marks(sheet, panel, colour):
    return np.vstack(_drawn(sheet, panel, colour, lambda line: line.get_marker() != "None"))


def boxes(sheet, panel):
    """For each fill, its boxes as rows of left, bottom, right, top."""
    return [
        patch.get_path().vertices.reshape(-1, 5, 2)[:, [0, 2]].reshape(-1, 4)
        for patch in sheet.figure.axes[panel].patches
    ]


def texts(sheet):
    """From the top left, line by line."""
    return [text.text for text in sorted(sheet.texts, key=lambda text: (round(text.y), text.x))]


class _Tables(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tables, self._cell = [], None

    def handle_starttag(self, tag, _):
        if tag == "table":
            self.tables.append([])
        if tag in ("tr", "caption"):
            self.tables[-1].append([])
        if tag in ("td", "th", "caption"):
            self._cell = self.tables[-1][-1]
            self._cell.append("")
        self.handle_data(" ")

    def handle_endtag(self, tag):
        if tag in ("td", "th", "caption"):
            self._cell[-1], self._cell = " ".join(self._cell[-1].split()), None

    def handle_data(self, data):
        if self._cell is not None:
            self._cell[-1] += data


def tables(report, section):
    """Each as its rows of cells, without the caption and the heads."""
    parser, page = _Tables(), report.formats.render(".html").decode()
    html = re.search(rf'(?s)<section id="{section}">.*?</section>', page)[0]
    parser.feed(re.sub(r"(?s)<form.*?</form>|<caption>.*?</caption>|<thead>.*?</thead>", "", html))
    return parser.tables


def row(table, title):
    return next(cells[1:] for cells in table if cells[0] == title)


class Printed:
    """Equal to any number that rounds to the first one in a cell."""

    def __init__(self, cell):
        self.cell = cell

    def __eq__(self, value):
        text = re.search(r"−?[\d,.]+%?", self.cell)[0].replace("−", "-").replace(",", "")
        scale, digits = (100 if text.endswith("%") else 1), text.rstrip("%")
        return float(digits) == pytest.approx(value * scale, abs=0.51 * 10.0 ** -len(digits.partition(".")[2]))

    def __repr__(self):
        return repr(self.cell)


def printed(cells):
    return [Printed(cell) for cell in cells]
