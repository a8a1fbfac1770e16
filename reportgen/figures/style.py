"""Colours and line styles. A model keeps its own throughout a report."""

from dataclasses import dataclass
from typing import Literal

type Mark = Literal["line", "dot", "ring", "diamond", "left", "right", "box", "pale box"]

WIDE, HALF = 480, 236
"""A page and half of one, in points."""
WIDEST_PANEL = 340
"""A wider one could not be read on a phone."""
FONT_SIZE = 8.5
INK, MUTED, FAINT, GRID = "#1d232b", "#5c6672", "#aab2bb", "#e7eaee"
FAILED = "#b3261e"
SHADES = ("#f2f6fa", "#dbe7f2", "#bcd3e7", "#97bada", "#6d9dc9", "#4580b5", "#25639b", "#12467a")

# From Okabe and Ito's and Tol's colour-blind-safe sets. Seven dashes, so that no two of 84 models look alike.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#56b4e9", "#3b3b3b"),
    *("#882255", "#999933", "#44aa99", "#aa4499"),
)
_DASHES = ((), (4, 1.6), (1, 1.3), (5, 1.3, 1, 1.3), (8, 2), (2.4, 2.4), (4, 1.2, 1, 1.2, 1, 1.2))


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: tuple[float, ...] = ()
    width: float = 1.4


GUIDE = Pen(MUTED, (2.5, 2.5), 0.7)
OPERATING = Pen(INK, (), 0.8)
HAIRLINE = Pen(FAINT, (), 0.5)


def pen(index: int) -> Pen:
    return Pen(_COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)])


@dataclass(frozen=True)
class KeyEntry:
    """A line of a figure's key. The page sets the key as text, so that long names wrap."""

    label: str
    pen: Pen
    mark: Mark = "line"
    attributes: str = ""
