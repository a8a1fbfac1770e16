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
    return {name: plot for name, draw in figures_of(voice.evaluation.task).items() if (plot := draw(canvas))}


def _drawn(plot, panel, marks, colour=None):
    return [own for mark, pen, own in plot.panels[panel].drawn if mark in marks and colour in (None, pen.colour)]


def _lines(plot, panel, colour, gaps):
    """With the corners of any steps."""
    lines = [line.get_path().vertices for line in _drawn(plot, panel, ["line"], colour)]
    return [own for own in lines if gaps == (len(own) % 3 == 0 and np.isnan(own[2::3]).all())]


def curves(plot, panel, colour=FIRST):
    return _lines(plot, panel, colour, gaps=False)


def dots(plot, panel, colour=FIRST):
    return np.vstack([own.get_xydata() for own in _drawn(plot, panel, ["dot"], colour)])


def segments(plot, panel, colour=FIRST):
    """As rows of x1, y1, x2, y2."""
    return np.vstack(_lines(plot, panel, colour, gaps=True)).reshape(-1, 6)[:, :4]


def marks(plot, panel, colour):
    return np.vstack([own.get_xydata() for own in _drawn(plot, panel, ["diamond", "ring"], colour)])


def boxes(plot, panel):
    """For each fill, its boxes as rows of left, bottom, right, top."""
    corners = [patch.get_path().vertices.reshape(-1, 5, 2) for patch in _drawn(plot, panel, ["box"])]
    return [own[:, [0, 2]].reshape(-1, 4) for own in corners]


def texts(plot):
    """Those inside the panels, as they were drawn."""
    return [text.get_text() for panel in plot.panels for text in panel.axes.texts]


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
