"""Table cells that differ only in their digits are laid out once, and such text is set once.

In a number, our font's digits are equally wide and never kerned, so the pages are what WeasyPrint alone would make.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from weasyprint import draw
from weasyprint.formatting_structure import boxes
from weasyprint.layout import block

_OWN_FONT = "Report Sans"
_AS_DRAWN = {"direction": "ltr", "font_variant_numeric": "normal", "font_feature_settings": "normal"}
_NUMBER = re.compile(r"(?<![^ (−])[0-9][0-9.,]*(?![^ %)])")
_DIGITS = frozenset("0123456789")
_ZEROS = str.maketrans(dict.fromkeys(_DIGITS, "0"))
_PLAIN_BOXES = {boxes.TableCellBox, boxes.BlockBox, boxes.LineBox, boxes.InlineBox, boxes.TextBox}
_IN_TABLES = ("td", "th", "small", "span")
_GLYPH = re.compile(rb"([0-9a-f]{4})(?=(?:[0-9a-f]{4})*>)")


@contextmanager
def sparing_repeats() -> Iterator[None]:
    lay_out, paint = block.block_container_layout, draw.draw_text
    block.block_container_layout, draw.draw_text = _Cells(lay_out).lay_out, _Texts(paint).paint
    try:
        yield
    finally:
        block.block_container_layout, draw.draw_text = lay_out, paint


def _in_own_font(style: Any) -> bool:
    return style["font_family"][0] == _OWN_FONT and all(style[name] == value for name, value in _AS_DRAWN.items())


@lru_cache(maxsize=4096)
def _with_zeros(text: str) -> str:
    return _NUMBER.sub(lambda number: number[0].translate(_ZEROS), text)


def _look(box: Any) -> tuple[Any, ...]:
    """WeasyPrint gives like elements one style. Whoever remembers a look must hold that, or its id could come again."""
    if type(box) is not boxes.TextBox:
        return id(box.style), type(box), len(box.children)
    # Once laid out, a box has lost the space at its end, which Pango still sets.
    text = box.pango_layout.text if hasattr(box, "pango_layout") else box.text
    return id(box.style), _with_zeros(text) if _in_own_font(box.style) else text


def _texts(parts: Iterable[Any]) -> list[str]:
    return [box.text for box in parts if type(box) is boxes.TextBox]


class _LaidOut(NamedTuple):
    cell: Any
    outcome: list[Any]
    """What WeasyPrint returned beside the cell."""
    parts: list[Any]
    """The boxes whose looks are its key."""


class _Cells:
    def __init__(self, lay_out: Callable[..., Any]) -> None:
        self._lay_out = lay_out
        self._known: dict[Hashable, _LaidOut] = {}

    def lay_out(self, context: Any, box: Any, bottom_space: float, skip_stack: Any, *rest: Any, **named: Any) -> Any:
        if type(box) is not boxes.TableCellBox or skip_stack:
            return self._lay_out(context, box, bottom_space, skip_stack, *rest, **named)
        parts = list(box.descendants())
        known = self._known.get(key := (box.width, *map(_look, parts)))
        if known and not context.overflows_page(bottom_space, box.position_y + known.cell.border_height()):
            return _like(known.cell, box, iter(_texts(parts))), *known.outcome
        cell, *outcome = self._lay_out(context, box, bottom_space, skip_stack, *rest, **named)
        if cell and not outcome[0] and _is_plain_and_unbroken(parts, cell):
            if all(map(_only_holds_lines, cell.children)):
                cell.children = [line for child in cell.children for line in child.children]
            self._known[key] = _LaidOut(cell.deepcopy(), outcome, parts)
        return cell, *outcome


def _is_plain_and_unbroken(parts: list[Any], cell: Any) -> bool:
    given, laid_out = ([text.rstrip() for text in _texts(own)] for own in (parts, cell.descendants()))
    return given == laid_out and all(type(box) in _PLAIN_BOXES and not box.link for box in parts)


def _only_holds_lines(box: Any) -> bool:
    """Such a block paints nothing, and would only add a tag."""
    bare = type(box) is boxes.BlockBox and set(getattr(box.style, "cascaded", ())) <= {"display", "color", "font_size"}
    return bare and all(type(child) is boxes.LineBox for child in box.children)


def _like(model: Any, cell: Any, texts: Iterator[str]) -> Any:
    """The cell with a copy of the model's boxes, which hold these texts."""
    right, down = cell.content_box_x() - model.content_box_x(), cell.content_box_y() - model.content_box_y()
    cell = cell.copy_with_children([_moved(child, right, down, texts) for child in model.children])
    cell.height = model.height
    return cell


def _moved(model: Any, right: float, down: float, texts: Iterator[str]) -> Any:
    box = model.copy()
    box.position_x += right
    box.position_y += down
    if type(box) is boxes.TextBox:
        text, box.pango_layout = next(texts), copy.copy(box.pango_layout)
        box.text, box.pango_layout.text = text[: len(box.text)], text[: len(box.pango_layout.text)]
    else:
        box.children = [_moved(child, right, down, texts) for child in model.children]
    return box


class _Run(NamedTuple):
    style: Any
    font: tuple[str, float]
    operator: bytes
    """That shows the text, with a blank for each digit's glyph."""


class _Texts:
    def __init__(self, paint: Callable[..., None]) -> None:
        self._paint = paint
        self._known: dict[Hashable, _Run] = {}
        self._digits: dict[str, dict[str, bytes]] = defaultdict(dict)
        """By font, the glyphs of those that have been painted, and so are in the file."""

    def paint(self, stream: Any, box: Any, offset: float, overflow: str, ellipsis: Any) -> None:
        if box.element_tag not in _IN_TABLES or box.justification_spacing or (overflow, ellipsis) != ("clip", "none"):
            self._paint(stream, box, offset, overflow, ellipsis)
            return
        if run := self._known.get(look := _look(box)):
            known = self._digits[run.font[0]]
            glyphs = tuple([known.get(digit) for digit in box.pango_layout.text if digit in _DIGITS])
            if None not in glyphs:
                stream.set_color(box.style["color"])
                stream.begin_text()
                stream.set_text_matrix(1, 0, 0, -1, box.position_x, box.position_y + box.baseline)
                stream.set_font_size(*run.font)
                stream.stream.append(run.operator % glyphs)
                stream.end_text()
                return
        start = len(stream.stream)
        self._paint(stream, box, offset, overflow, ellipsis)
        self._remember(look, box, stream.stream[start:], stream._old_font)

    def _remember(self, look: Hashable, box: Any, operators: list[bytes], font: tuple[str, float]) -> None:
        """Only plain text: in one run of our font, with a glyph for each character."""
        shown, style = [own for own in operators if own.endswith(b"TJ")], box.style
        plain = _in_own_font(style) and style["text_decoration_line"] == "none"
        text = box.pango_layout.text
        if not plain or len(shown) != 1 or not text.replace("−", "").isascii():
            return
        pieces = _GLYPH.split(shown[0])
        if len(pieces) == 2 * len(text) + 1:
            for at, character in enumerate(text):
                if character in _DIGITS:
                    self._digits[font[0]][character], pieces[2 * at + 1] = pieces[2 * at + 1], b"%b"
            self._known[look] = _Run(style, font, b"".join(pieces))
