"""A sample for the usual reader. It also holds a row for each thing that all rows show and it alone would not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.engines.dialects import ROW
from reportgen.engines.tables import EngineTable, Expression, among, fetch, nw
from reportgen.options import Options
from reportgen.reading import limits
from reportgen.reading.sources.arrow import to_numpy
from reportgen.reading.sources.files import Data
from reportgen.reading.sources.frames import columns_of_frame
from reportgen.reading.table.column import Column
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import TIME, names_a_group, names_an_item, parse_name

ROWS = 50_000
_MOST_OTHER_COLUMNS = 30
_MOST_LABELS = limits.CLASSES + 3
_ODD_CELLS = 20
_TELLING_VALUES = np.array([-1e70, -1e-6, -1e-12, 0, 1e-12, 0.5, 1 - 1e-12, 1 + 1e-6, 10, 100 - 1e-10, 100, 1e70])
"""A column's meaning can turn on which side of these it reaches."""


def as_data(table: EngineTable, cells: pa.Table, names: Sequence[str], *, whole: bool) -> Data:
    """The last column of `cells` numbers the rows."""
    numbers = to_numpy(cells.column(len(names)))

    def locate(row: int) -> str:
        # Spark numbers each partition apart, and DuckDB each file.
        part, number = divmod(int(numbers[row]), 2**33)
        return f"{table.file}, row {number + table.rows_above}" + " of a later part" * bool(part)

    columns = columns_of_frame(table.file, cells.select(range(len(names))).rename_columns(names))
    located = replace(columns, mark=table.mark, first_row=1 + table.rows_above, locate=None if whole else locate)
    return Data(located, table.model_name)


def needed_columns(table: EngineTable, options: Options) -> list[str]:
    """All that may have a role, and the first few others."""
    names = list(table.aliases)
    head = as_data(table, table.fetched(table.frame.head(100), names, f"Opening {table.file}"), names, whole=True)
    seen = Table.of(head.origin)  # type: ignore[arg-type]
    likely = {*seen.likely(options), *(n for n in names if names_a_group(n) or parse_name(n).has(TIME))}
    others = [name for name in names if name not in likely and name not in seen.wordy][:_MOST_OTHER_COLUMNS]
    return [name for name in names if name in likely or name in others]


def id_column(table: EngineTable, options: Options) -> str | None:
    names = [name for name in table.aliases if parse_name(name).role == "id" or names_an_item(name)]
    given = (
        Table(table.file, list(table.aliases), lambda _: {}, str).require(options.id, "--id") if options.id else None
    )
    return given or min(names, key=lambda name: not names_an_item(name), default=None)


@dataclass(frozen=True)
class Census:
    """One column over all rows. `low` and `high` are of its finite numbers, and `odd` counts its other cells."""

    labels: dict[object, int] | None = None
    low: float | None = None
    high: float | None = None
    odd: int = 0


class Sample:
    def __init__(self, table: EngineTable, options: Options, one_in: int) -> None:
        """Rows are drawn by their id, so that a case comes with all its rows in every table."""
        self.table, self.names, self.census = table, needed_columns(table, options), dict[str, Census]()
        for key in dict.fromkeys([id_column(table, options), None]):
            drawn = nw.col(table.hashed(key)) % one_in == 0
            cells = table.fetched(table.frame.filter(drawn).head(20 * ROWS), self.names, f"Sampling {table.file}")
            if table.rows / one_in / 3 <= len(cells) <= 3 * table.rows / one_in:
                break
        self.cells = cells.sort_by(ROW)
        self.drawn, self.unreadable = len(cells), dict[int, str]()

    @property
    def data(self) -> Data:
        return as_data(self.table, self.cells, self.names, whole=False)

    def column(self, name: str) -> Column:
        return Table.of(self.data.origin)[name]  # type: ignore[arg-type]

    def raw(self, name: str) -> pa.ChunkedArray:
        return self.cells.column(self.table.aliases[name])

    def add(self, condition: Expression, distinct: str | None = None, most: int = 1) -> list[int]:
        """Some rows that meet the condition, with a value of `distinct` each. Returns their numbers."""
        frame = self.table.frame.filter(condition)
        frame = frame if distinct is None else frame.unique(self.table.aliases[distinct])
        found = self.table.fetched(frame.head(most), self.names, f"Looking at odd values in {self.table.file}")
        new = found.filter(pc.invert(pc.is_in(found.column(ROW), self.cells.column(ROW))))
        self.cells = pa.concat_tables([self.cells, new.sort_by(ROW)], promote_options="permissive")
        return found.column(ROW).to_pylist()

    def check(self, names: Iterable[str]) -> bool:
        """Takes the census of these columns. Returns whether any was new."""
        nested = [
            n for n in self.names if pa.types.is_nested(self.raw(n).type) or pa.types.is_temporal(self.raw(n).type)
        ]
        columns = [self.column(n) for n in dict.fromkeys(names) if n in self.names and n not in (*self.census, *nested)]
        labelled = [
            c.name
            for c in columns
            if c.distinct < _MOST_LABELS and c.distinct <= max(len(c) / 5, 2) and (not c.fractional or c.distinct <= 20)
        ]
        numeric = [
            column.name for column in columns if column.numeric and not pa.types.is_boolean(self.raw(column.name).type)
        ]
        self.census |= {column.name: Census() for column in columns}
        # The numbers go along with the first column of labels, to save a pass.
        for at, name in enumerate(labelled or [None] * bool(numeric)):
            self._count(name, [] if at else numeric)
        for column in columns:
            self._add_witnesses(column)
        return bool(columns)

    def _count(self, label: str | None, numeric: Sequence[str]) -> None:
        table = self.table
        finite = {
            f"n{at}": nw.when((own := table.number(name)).is_finite()).then(own) for at, name in enumerate(numeric)
        }
        sums = [getattr(nw.col(own), how)().alias(f"{own}_{how}") for own in finite for how in ("min", "max", "count")]
        frame = table.frame.with_columns(key=nw.lit(0) if label is None else table.raw(label), **finite)
        found = fetch(
            frame.group_by("key").agg(nw.len(), *sums).head(_MOST_LABELS), f"Checking all rows of {table.file}"
        )
        if label is not None and len(found) < _MOST_LABELS:
            labels = dict(zip(found.column("key").to_pylist(), found.column("len").to_pylist(), strict=True))
            self.census[label] = replace(self.census[label], labels=labels)
        elif label is not None:
            self.add(~table.raw(label).is_null(), label, _MOST_LABELS)
            if numeric:
                self._count(None, numeric)
            return
        for at, name in enumerate(numeric):
            low, high = pc.min(found.column(f"n{at}_min")).as_py(), pc.max(found.column(f"n{at}_max")).as_py()
            odd = table.rows - int(pc.sum(found.column(f"n{at}_count")).as_py())
            self.census[name] = replace(self.census[name], low=low, high=high, odd=odd)

    def _add_witnesses(self, column: Column) -> None:
        table, name, census = self.table, column.name, self.census[column.name]
        if census.labels is not None:
            seen = set(map(repr, self.raw(name).unique().to_pylist()))
            if unseen := [label for label in census.labels if repr(label) not in seen]:
                self.add(among(table.raw(name), unseen), name, len(unseen))
            return
        if census.odd:
            rows = self.add(~table.number(name).is_finite().fill_null(False), name, _ODD_CELLS)
            self.unreadable |= dict.fromkeys(rows, name)
        if census.low is not None and census.high is not None and not np.isnan(column.loose_numbers).all():
            ends = ((census.low, np.nanmin(column.loose_numbers)), (census.high, np.nanmax(column.loose_numbers)))
            beyond = [end for end, seen in ends if len({*np.searchsorted(_TELLING_VALUES, [end, seen], "right")}) > 1]
            if beyond:
                self.add(reduce(or_, (table.number(name) == end for end in beyond)), name, 2)
