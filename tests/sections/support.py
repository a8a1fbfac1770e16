"""A report's figures and tables, read back as the numbers that they show."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest

from reportgen.figures.canvas import Canvas
from reportgen.figures.style import pen
from reportgen.render.gallery import figures_of

FIRST, SECOND = pen(0).colour, pen(1).colour


def figures(report, model=None):
    """Those that are drawn for each model show `model`, or else the first."""
    voice = report.formats.voice
    canvas = Canvas(voice, model=model and voice.evaluation.model(model))
    return {name: sheet for name, draw in figures_of(voice.evaluation.task).items() if (sheet := draw(canvas))}


def _drawn(sheet, panel, kind, colour=None):
    return [own.points for own in sheet.panels[panel].drawn if own.kind == kind and colour in (None, own.pen.colour)]


def curves(sheet, panel, colour=FIRST):
    return [points[0] for points in _drawn(sheet, panel, "line", colour)]


def dots(sheet, panel, colour=FIRST):
    return np.vstack(_drawn(sheet, panel, "dots", colour))[:, 0]


def segments(sheet, panel, colour=FIRST):
    """As rows of x1, y1, x2, y2."""
    return np.vstack(_drawn(sheet, panel, "segments", colour)).reshape(-1, 4)


def marks(sheet, panel, colour):
    return np.vstack(_drawn(sheet, panel, "markers", colour))[:, 0]


def boxes(sheet, panel):
    """For each fill, its boxes as rows of left, bottom, right, top."""
    return [points[:, [0, 2]].reshape(-1, 4) for points in _drawn(sheet, panel, "fill")]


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
