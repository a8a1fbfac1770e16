"""The rows of a sheet that are no data: empty ones, repeated headers and totals."""

import re

import numpy as np

from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.numerals import is_number, parse_number
from reportgen.reading.table.column import Column
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import SUMMARIES, parse_name, squash
from reportgen.results import Note

_SUMMARY_ROWS = 6


def tidy(table: Table, options: Options, notes: list[Note]) -> Table:
    """Without empty rows, repeated headers and the totals at the end."""
    columns = table.columns([*table.likely(options), table.first_short])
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
        notes.append(Note("rows_skipped", {"file": table.file, "rows": int(skipped.sum())}))
    kept &= ~skipped
    return table if kept.all() else table.keeping(np.flatnonzero(kept))


def _rows_where(columns: list[Column], empty: bool) -> Array:
    """The rows whose every cell is empty, or else its own column's name."""
    found = np.ones(len(columns[0]), bool)
    # Numbers first: they settle it cheaply.
    for column in sorted(columns, key=lambda column: not isinstance(column.cells, np.ndarray)):
        if found.any():
            found &= column.matches("" if empty else re.sub(r"(?=[\x00-\x7f])([^\w\s])", r"\\\1", column.name))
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
