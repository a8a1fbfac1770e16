"""Where the table is on a sheet that people have laid out: below titles, above totals, between empty rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.column import Column
from reportgen.reading.labels import polarity
from reportgen.reading.numerals import is_number, parse_number
from reportgen.reading.table import NUMBERED, Table, named_columns, unique_names
from reportgen.reading.vocabulary import SUMMARIES, parse_name, squash
from reportgen.results import Note

Grid = Sequence[Sequence[str]]
_TITLE_ROWS = 40
_SUMMARY_ROWS = 6


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int
    """The row that the data starts on, from 0."""


def usual_width(rows: Grid) -> tuple[int, int]:
    """The number of cells that most rows have, and how many rows have it."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(0, 0))


def known_names(row: Sequence[str], options: Options) -> int:
    named = set(map(squash, named_columns(options)))
    words = {cell for cell in row if cell.strip("0123456789.,-+eE")}
    return sum(1 for cell in words if squash(cell) in named or parse_name(cell).known)


def find_header(rows: Grid, options: Options) -> Header:
    """The first full row, unless one below it has more names that are known. `rows` are stripped, not all empty."""
    width = usual_width(rows)[0]
    filled = [sum(map(bool, row)) for row in rows]
    typical = Counter(count for count in filled if count).most_common(1)[0][0]
    # An index has no name, so its header is one short.
    first = next(at for at, count in enumerate(filled) if count >= max(typical - 1, min(typical, 2)))
    known = {at: known_names(rows[at], options) for at in range(min(len(rows), first + _TITLE_ROWS))}
    best = max(known, key=lambda at: known[at] if filled[at] > 1 else 0)
    # One known word may be a label, unless the numbers start just below it.
    tops_numbers = best + 1 < len(rows) and any(map(is_number, rows[best + 1])) and not any(map(is_number, rows[best]))
    # The header of a long vector has too few names to look full.
    in_place = best > first or (best == first - 1 and known[best] > 2)
    at = best if in_place and known[best] >= max(2 - tops_numbers, known[first] + 1) else first
    header, below = list(rows[at]), [row for row in rows[at + 1 :] if len(row) == width]
    if len(header) == width and _is_data(header, below, options):
        return Header([NUMBERED.format(number + 1) for number in range(width)], at)
    if any(cell.startswith("*") and is_number(cell) for row in below for cell in row[len(header) - 1 :]):
        header += [""] * (width - len(header))
    elif len(header) == width - 1 and len(below) > 1:
        # Either every row ends in a separator, or it starts with a name of its own, as R writes it.
        if not any(row[-1] for row in below):
            header.append("")
        elif len({row[0] for row in below}) == len(below) and not any("." in row[0] for row in below):
            header.insert(0, "")
    return Header(unique_names(header), at + 1)


def _is_data(row: list[str], below: Grid, options: Options) -> bool:
    if known_names([cell for cell in row if polarity(cell) is None], options) or not row[0]:
        return False
    if len(row) > 1 and row == list(map(str, range(len(row)))) and any("." in cell for r in below for cell in r):
        return False
    return all(is_number(cell) or any(other[at] == cell for other in below) for at, cell in enumerate(row))


def tidy(table: Table, options: Options) -> Table:
    """Without empty rows, repeated headers and the totals at the end."""
    columns = table.columns([*table.likely(options), table.names[0]])
    kept = ~_rows_where(columns, empty=True)
    if not kept.all():
        kept = ~_rows_where(table.columns(table.names[:200]) + columns, empty=True)
    named = [
        column for column in dict.fromkeys(columns) if parse_name(column.name).role not in (None, "aside", "counter")
    ]
    skipped = _rows_where(named, empty=False) if len(named) > 1 else np.zeros(len(kept), bool)
    last = np.arange(max(0, len(kept) - 1000), len(kept))
    for row in last[kept[last]][: -_SUMMARY_ROWS - 1 : -1]:
        if not _is_summary(columns, int(row)) and not _is_sum(named, int(row)):
            break
        skipped[row] = True
    if skipped.any():
        table.notes.append(Note("rows_skipped", {"file": table.file, "rows": int(skipped.sum())}))
    kept &= ~skipped
    return table if kept.all() else table.keeping(np.flatnonzero(kept))


def _rows_where(columns: list[Column], empty: bool) -> Array:
    """The rows whose every cell is empty, or else its own column's name."""
    found = np.ones(len(columns[0]), bool)
    # Numbers first: they settle it cheaply.
    for column in sorted(columns, key=lambda column: not isinstance(column.cells, np.ndarray)):
        if found.any():
            found &= column.matches("" if empty else re.sub(r"([^\w\s\x80-\U0010ffff])", r"\\\1", column.name))
    return found


def _is_summary(columns: list[Column], row: int) -> bool:
    texts = {column: column.text(row) for column in columns}
    words = [(column, text) for column, text in texts.items() if text and not is_number(text)]
    if len(words) != 1 or squash(words[0][1]) not in SUMMARIES:
        return False
    column, word = words[0]
    # "Average" may be a class, but then other rows have it too.
    return all(c.matches(rf"\W*{squash(word)}\W*").sum() <= (c is column) for c in columns)


def _is_sum(columns: list[Column], row: int) -> bool:
    """A totals row that does not say so."""
    values = [c for c in columns if parse_name(c.name).role in ("truth", "target", "pred") and c.numeric]
    if len(values) < 2 or row < 3 or any(abs(parse_number(column.text(row)) or 2) <= 1 for column in values):
        return False
    above = (column.loose_numbers[: row + 1] for column in values)
    return all(np.count_nonzero(n[:100]) > 3 and np.isclose(np.nansum(n[:-1]), n[-1], rtol=1e-6) for n in above)
