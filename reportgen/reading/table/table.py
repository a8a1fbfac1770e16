"""A table whose columns are read when they are first needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import NONE, Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.numerals import Mark
from reportgen.reading.sources.raw import Columnar, Reader
from reportgen.reading.sources.values import Values, concatenate, named_codes, take
from reportgen.reading.table.column import Column
from reportgen.reading.vocabulary import names_a_grade, names_a_query, parse_name, squash
from reportgen.reading.wording import listed, quoted


@dataclass(eq=False)
class Table:
    file: str
    names: list[str]
    read: Reader
    locate: Callable[[int], str]
    mark: Mark = "."
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The column names inside those columns that are matrices."""
    passed_over: Sequence[str] = ()
    """What the file has beside its columns."""
    peek: Reader | None = None
    wordy: frozenset[str] = frozenset()
    _columns: dict[str, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, raw: Columnar) -> Table:
        return cls(
            raw.file,
            raw.names,
            raw.read,
            raw.locate or (lambda row: f"{raw.file}, row {row + raw.first_row}"),
            raw.mark,
            raw.headers,
            raw.passed_over,
            raw.peek,
            raw.wordy,
        )

    def __post_init__(self) -> None:
        if not self.names:
            raise InputError(f"{self.file} holds no table.")
        if len(self.names) > limits.COLUMNS:
            raise InputError(f"{self.file} has {len(self.names):,} columns; the limit is {limits.COLUMNS:,}.")

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())) if self._columns else self[self.first_short])

    def __getitem__(self, name: str) -> Column:
        return self.columns([name])[0]

    def columns(self, names: Sequence[str]) -> list[Column]:
        """Ask for many at once: each call may be a pass over the file."""
        if unread := [name for name in dict.fromkeys(names) if name not in self._columns]:
            for name, cells in self.read(unread).items():
                self._columns[name] = Column(name, cells, self.file, self.locate, self.mark, self.headers.get(name))
        return [self._columns[name] for name in names]

    def first_rows(self, names: Sequence[str]) -> list[Column]:
        """Of those columns that have not been read, if that is cheaper than reading them."""
        unread = [name for name in names if name not in self._columns]
        cells = self.peek(unread) if self.peek and unread else {}
        return [Column(name, own, self.file, self.locate, self.mark) for name, own in cells.items()]

    def find(self, wanted: str) -> str | None:
        """The column that an option means, whatever its case and punctuation."""
        if wanted in self.names:
            return wanted
        alike = [name for name in self.names if squash(name) == squash(wanted)]
        return alike[0] if len(alike) == 1 else None

    def require(self, wanted: str, option: str) -> str:
        if (name := self.find(wanted)) is None:
            raise InputError(
                f"{self.file} has no column {quoted(wanted)} for {option}.{did_you_mean(wanted, self.names)} "
                f"{self.contents}"
            )
        return name

    @property
    def contents(self) -> str:
        return f"Its columns are {listed(self.names, 20)}."

    @property
    def first_short(self) -> str:
        return next((name for name in self.names if name not in self.wordy), self.names[0])

    def likely(self, options: Options) -> list[str]:
        """The columns that an option names or whose names suggest a role."""
        named = {self.find(name) for name in named_columns(options)}
        hinted = {name for name in self.names if parse_name(name).known or names_a_grade(name) or names_a_query(name)}
        return [name for name in self.names if name in named or (name in hinted and name not in self.wordy)] or [
            self.first_short
        ]

    def keeping(self, rows: Array) -> Table:
        def read(names: list[str]) -> dict[str, Values]:
            return {column.name: take(column.cells, rows) for column in self.columns(names)}

        return Table(self.file, self.names, read, lambda row: self.locate(int(rows[row])), self.mark, wordy=self.wordy)

    def adding(self, added: Mapping[str, Values], headers: Mapping[str, tuple[str, ...]] | None = None) -> Table:
        def read(names: list[str]) -> dict[str, Values]:
            own = self.columns([name for name in names if name not in added])
            return {column.name: column.cells for column in own} | {n: added[n] for n in names if n in added}

        names = list(dict.fromkeys([*self.names, *added]))
        headers, wordy = {**self.headers, **(headers or {})}, self.wordy - set(added)
        return Table(self.file, names, read, self.locate, self.mark, headers, self.passed_over, wordy=wordy)

    def only(self, names: Sequence[str]) -> Table:
        return replace(self, names=list(names))


def named_columns(options: Options) -> list[str]:
    single = options.truth, options.id, options.model_column, options.fold, options.repeat, options.split
    design = options.group, options.weight, options.count, options.time, options.query
    several = *options.pred, *options.score, *options.grade, *options.lower, *options.upper, *options.by, *options.show
    return [name for name in (*single, *design, *several) if name is not None and name != NONE]


def stacked(file: str, tables: Sequence[Table]) -> Table:
    """The rows of several tables that have the same columns."""
    first = tables[0]
    for table in tables:
        if odd := set(table.names) ^ set(first.names):
            raise InputError(f"{table.file} and {first.file} are parts of one model, but only one has {listed(odd)}.")
    starts = np.cumsum([0, *map(len, tables)])

    def read(names: list[str]) -> dict[str, Values]:
        columns = zip(*(table.columns(names) for table in tables), strict=True)
        return {parts[0].name: concatenate([part.cells for part in parts]) for parts in columns}

    def locate(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return tables[part].locate(row - int(starts[part]))

    return Table(file, first.names, read, locate, first.mark, wordy=frozenset().union(*(t.wordy for t in tables)))


def padded(table: Table, names: Sequence[str]) -> Table:
    """With an empty column for each of these that it lacks."""
    empty = named_codes(np.zeros(len(table), np.intp), [""])
    return table.adding({name: empty for name in names if name not in table.names})


def unclaimed(table: Table, options: Options) -> list[str]:
    """The columns that no option has given a role, other than slicing."""
    claimed = {table.find(name) for name in named_columns(options) if name not in (*options.by, *options.show)}
    return [name for name in table.names if name not in claimed]
