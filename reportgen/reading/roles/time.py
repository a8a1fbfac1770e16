"""When each row happened and, for forecasts, which series it is of and when it was forecast."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.options import NONE, Options
from reportgen.predictions import Array
from reportgen.reading.sources.values import as_text
from reportgen.reading.table.column import Column
from reportgen.reading.table.moments import AmbiguousDatesError, moments
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import CUTOFFS, OTHER_DATES, SERIES, TIME, parse_name, squash
from reportgen.reading.wording import quoted
from reportgen.results import Note

_MOST_CANDIDATES = 8


class Dated(NamedTuple):
    column: Column
    seconds: Array


class Timing(NamedTuple):
    time: Dated
    cutoff: Dated | None
    series: Column | None

    @property
    def columns(self) -> dict[str, Column]:
        found = {"time": self.time.column, "cutoff": self.cutoff and self.cutoff.column, "series": self.series}
        return {role: column for role, column in found.items() if column is not None}

    @property
    def key(self) -> Column | None:
        """What names a forecast: its series, time and cutoff together."""
        if self.series is None:
            return None
        parts = self.columns.values()
        texts = [as_text(column.cells).cast(pa.string()) for column in parts]
        cells = pc.binary_join_element_wise(*texts, " ", null_handling="replace")
        return Column(self.series.name, cells, self.series.file, self.series.locate, parts=tuple(c.name for c in parts))


def find_timing(table: Table, free: Sequence[str], options: Options, notes: list[Note]) -> Timing | None:
    if options.time == NONE:
        return None
    time = (
        inferred_time(table, free, notes)
        if options.time is None
        else _given(table[table.require(options.time, "--time")])
    )
    if time is None:
        if options.period and not options.by:
            raise InputError(f"--period needs a column of dates. Name it with --time. {table.contents}")
        return None
    others = [name for name in free if name != time.column.name]
    cutoffs = (_dated(table[name], []) for name in others if squash(name) in CUTOFFS)
    series = (table[name] for name in others if squash(name) in SERIES)
    repeating = (column for column in series if not column.bracketed and 2 * column.distinct <= len(column))
    return Timing(time, next(filter(None, cutoffs), None), next(repeating, None))


def _given(column: Column) -> Dated:
    try:
        seconds = moments(column, numbers_too=True)
    except AmbiguousDatesError:
        raise InputError(
            f"{column.title} has dates such as {quoted(column.text(0))}, whose day and month could be either way "
            "round. Write them as 2026-01-31."
        ) from None
    if seconds is None:
        raise InputError(
            f"{column.title} starts {quoted(column.text(0))}, and --time needs dates in one format, such as 2026-01-31."
        )
    return Dated(column, seconds)


def _dated(column: Column, notes: list[Note]) -> Dated | None:
    # `time` may be a duration, and `year` that of a car.
    named = parse_name(column.name).has(frozenset({"date", "ds", "timestamp", "ts", "datetime", "dt"}))
    try:
        seconds = moments(column, numbers_too=named)
    except AmbiguousDatesError:
        notes.append(column.note("dates_ambiguous"))
        return None
    return None if seconds is None else Dated(column, seconds)


def inferred_time(table: Table, free: Sequence[str], notes: list[Note]) -> Dated | None:
    """A plain name before one such as `order_date`, and then the first."""
    names = [name for name in free if parse_name(name).has(TIME) and not parse_name(name).has(OTHER_DATES)]
    names.sort(key=lambda name: (squash(name) in CUTOFFS, squash(name) not in TIME))
    found = (_dated(column, notes) for column in table.columns(names[:_MOST_CANDIDATES]))
    return next((own for own in found if own and np.nanmin(own.seconds) < np.nanmax(own.seconds)), None)
