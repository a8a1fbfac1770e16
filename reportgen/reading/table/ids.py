"""Ids as integers that agree across files."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.predictions import Array
from reportgen.reading.sources.arrow import Arrow, encode, from_texts, to_numpy
from reportgen.reading.sources.values import as_text, concatenate, is_text, take, values_of_arrow
from reportgen.reading.table.column import Column
from reportgen.stats.codes import first_repeated


def identify(columns: Sequence[Column]) -> list[Array]:
    """For each column, non-negative codes that are equal where the ids are, and -1 for an empty cell."""
    distinct = list(dict.fromkeys(columns))
    for column in distinct:
        _check_digits(column)
    codes = [whole for column in distinct if (whole := whole_numbers(column)) is not None]
    if len(codes) < len(distinct):
        joined, values = encode(concatenate([spelled(column) for column in distinct]))
        empty = np.flatnonzero(to_numpy(pc.binary_length(values)) == 0)
        joined = np.where(joined == empty[0], -1, joined) if len(empty) else joined
        codes = np.split(joined, np.cumsum([len(column) for column in distinct])[:-1])
    return [codes[distinct.index(column)] for column in columns]


def identify_repeating(columns: Sequence[Column]) -> list[Array]:
    """The same, and quicker where each id has many rows."""
    distinct = [replace(column, cells=values_of_arrow(column.encoded[1])) for column in columns]
    return [
        np.concatenate([ids, [-1]])[column.encoded[0]] for column, ids in zip(columns, identify(distinct), strict=True)
    ]


def without_text(column: Column) -> Column:
    """Where a question or a query is its own id, a short hash stands for it, so that no report can show it."""
    if column.numeric or not any(" " in text or not text.isascii() for text in column.factor.levels):
        return column
    marks = [hashlib.sha256(text.encode()).hexdigest()[:12] for text in column.factor.levels]
    return replace(column, cells=take(from_texts(marks), column.factor.codes))


def is_unique(column: Column) -> bool:
    return first_repeated(identify([column])[0]) is None


def whole_numbers(column: Column) -> Array | None:
    """The ids, if all are natural numbers. `007` is not: it differs from `7`."""
    cells = column.cells
    if isinstance(cells, np.ndarray):
        fits = cells.ndim == 1 and cells.min() >= 0 and cells.max() < 2**62 and not column.fractional
        return cells.astype(np.int64, copy=False) if fits else None
    if not column.text(0).isdigit():
        return None
    text = cells if is_text(cells.type) else as_text(cells)
    try:
        numbers = to_numpy(text.cast(pa.int64()), null=-1)
    except pa.ArrowInvalid:
        return None
    padded = to_numpy(pc.starts_with(text, "0"), null=False) & (numbers != 0)
    return numbers if numbers.min() >= 0 and not padded.any() else None


def spelled(column: Column) -> Arrow:
    text = pc.utf8_trim_whitespace(as_text(column.cells))
    if re.fullmatch(r"\d+\.0", column.text(0)):
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    return text


def _check_digits(column: Column) -> None:
    cells = column.cells
    floats = isinstance(cells, np.ndarray) and cells.dtype.kind == "f" and cells.ndim == 1
    if floats and (rounded := np.abs(cells) > 2.0 ** (np.finfo(cells.dtype).nmant + 1)).any():
        column.refuse(
            int(rounded.argmax()), "an id too long for floating point, which has rounded it. Save it as text."
        )
