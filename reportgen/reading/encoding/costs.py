"""A cost matrix, with true classes as rows and predicted ones as columns."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array
from reportgen.reading.labels import find_label
from reportgen.reading.sources.raw import NUMBERED
from reportgen.reading.table.column import stack
from reportgen.reading.table.table import Table
from reportgen.reading.wording import listed


def read_costs(table: Table, classes: Sequence[str]) -> Array:
    """Rows and columns are matched by name. Rows without names follow the header, and a bare matrix the classes."""
    columns = table.columns(table.names)
    if len(columns) == 1 and columns[0].bracketed:
        costs, rows, header = columns[0].matrix.astype(np.float64), None, None
    else:
        labelled = len(columns) == len(table) + 1
        rows = columns.pop(0).texts(np.arange(len(table))) if labelled else None
        header = None if table.names[0] == NUMBERED.format(1) else [column.name for column in columns]
        costs = stack(columns, None).cells
    if header is None and costs.shape == (len(classes) + 1, len(classes)):
        # A header of numbered classes looks like a row of costs.
        header, costs = [f"{number:g}" for number in costs[0]], costs[1:]
    if costs.shape[0] != costs.shape[1] or (header is None and len(costs) != len(classes)):
        raise InputError(f"{table.file}: --costs needs a row and a column for each class: {listed(classes)}.")
    if not (np.isfinite(costs) & (costs >= 0)).all() or not costs.any():
        raise InputError(f"{table.file}: --costs needs a number from 0 up in every cell, and not only zeros.")
    order = np.ix_(_positions(table, rows or header, classes), _positions(table, header or rows, classes))
    return np.asarray(costs[order])


def _positions(table: Table, names: Sequence[str] | None, classes: Sequence[str]) -> list[int]:
    if names is None:
        return list(range(len(classes)))
    found = {label: names.index(label) if label in names else find_label(label, names) for label in classes}
    if absent := [label for label, position in found.items() if position is None]:
        raise InputError(f"{table.file} has no costs for {listed(absent)}; it names {listed(names)}. Mend --costs.")
    return [position for position in found.values() if position is not None]
