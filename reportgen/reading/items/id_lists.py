"""Cells that each hold a list of documents."""

import re

import numpy as np
import pyarrow.compute as pc

from reportgen.predictions import Array
from reportgen.reading.sources.arrow import Arrow, to_numpy
from reportgen.reading.sources.values import as_text
from reportgen.reading.table.column import Column


def members(column: Column) -> tuple[Array, Arrow]:
    """Each document in order, with the row that it is in."""
    if isinstance(column.cells, np.ndarray):
        flat = column.cells.ravel()
        rows = np.repeat(np.arange(len(column)), flat.size // len(column))
        known = flat == flat
        return rows[known], as_text(flat[known].astype(np.int64))
    examples = " ".join(column.texts(np.arange(min(len(column), 200))))
    if re.search(r"""\{\s*['"]?[^{}]*['"]?\s*:""", examples):
        column.refuse(0, "where a list of ids belongs. For graded relevance, give each document a row of its own.")
    quoted = column.bracketed and re.search(r"""[\[({]\s*['"]""", examples)
    between = r"""['"]\s*,?\s*['"]""" if quoted else r"\s*[,;|]\s*" if re.search("[,;|]", examples) else r"\s+"
    lists = pc.split_pattern_regex(pc.utf8_trim(as_text(column.cells), " \t\r\n[](){}'\""), between)
    documents = pc.list_flatten(lists)
    rows = np.repeat(np.arange(len(column)), to_numpy(pc.list_value_length(lists), null=0).astype(np.intp))
    filled = pc.cast(pc.binary_length(documents), "bool")
    return rows[to_numpy(filled)], documents.filter(filled)
