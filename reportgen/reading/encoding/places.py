"""Some of a table's rows."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.predictions import Array, Rows
from reportgen.reading.table.factors import compact


@dataclass(frozen=True, eq=False)
class Places:
    """Positions in a longer run of rows. None stands for all of them, which saves copying every column."""

    at: Array | None = None

    def of(self, values: Array) -> Array:
        return values if self.at is None else values[self.at]

    def position(self, row: int) -> int:
        return row if self.at is None else int(self.at[row])

    def where(self, chosen: Array) -> Places:
        return self if chosen.all() else Places(np.flatnonzero(chosen) if self.at is None else self.at[chosen])

    def rows(self, rows: Rows) -> Rows:
        return rows if self.at is None else rows[self.at]


def lacks(values: Array) -> Array:
    """Which rows hold NaN or, among class codes, -1."""
    if values.dtype.kind == "i":
        return np.asarray(values < 0)
    return np.asarray(np.isnan(values if values.ndim == 1 else values.sum(axis=1)))


def how_many(counts: Array | None, which: Array) -> int:
    return int(which.sum() if counts is None else np.nansum(counts[which]))


def compacted(rows: Rows) -> Rows:
    return replace(rows, folds=compact(rows.folds), repeats=compact(rows.repeats), datasets=compact(rows.datasets))
