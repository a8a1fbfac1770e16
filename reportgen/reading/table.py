"""A table whose columns are read when they are first needed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.cells import Cells, concatenate, take
from reportgen.reading.column import Column
from reportgen.reading.numerals import Mark
from reportgen.reading.vocabulary import parse_name, squash
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note

Reader = Callable[[list[str]], Mapping[str, Cells]]
UNNAMED = "Unnamed: {}"
NUMBERED = "column{}"


@dataclass(eq=False)
class Table:
    file: str
    names: list[str]
    read: Reader
    locate: Callable[[int], str]
    mark: Mark = "."
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The column names inside those columns that are matrices."""
    notes: list[Note] = field(default_factory=list)
    _columns: dict[str, Column] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.names:
            raise InputError(f"{self.file} holds no table.")
        if len(self.names) > limits.COLUMNS:
            raise InputError(f"{self.file} has {len(self.names):,} columns; the limit is {limits.COLUMNS:,}.")

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())) if self._columns else self[self.names[0]])

    def __getitem__(self, name: str) -> Column:
        return self.columns([name])[0]

    def columns(self, names: Sequence[str]) -> list[Column]:
        """Ask for many at once: each call may be a pass over the file."""
        if unread := [name for name in dict.fromkeys(names) if name not in self._columns]:
            for name, cells in self.read(unread).items():
                self._columns[name] = Column(name, cells, self.file, self.locate, self.mark, self.headers.get(name))
        return [self._columns[name] for name in names]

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

    def likely(self, options: Options) -> list[str]:
        """The columns that an option names or whose names suggest a role."""
        named = {self.find(name) for name in named_columns(options)}
        return [name for name in self.names if name in named or parse_name(name).known] or self.names[:1]

    def keeping(self, rows: Array) -> "Table":
        def read(names: list[str]) -> dict[str, Cells]:
            return {column.name: take(column.cells, rows) for column in self.columns(names)}

        return Table(self.file, self.names, read, lambda row: self.locate(int(rows[row])), self.mark, notes=self.notes)

    def adding(self, added: Mapping[str, Cells], headers: Mapping[str, tuple[str, ...]] | None = None) -> "Table":
        def read(names: list[str]) -> dict[str, Cells]:
            own = self.columns([name for name in names if name not in added])
            return {column.name: column.cells for column in own} | {n: added[n] for n in names if n in added}

        names = list(dict.fromkeys([*self.names, *added]))
        return Table(self.file, names, read, self.locate, self.mark, {**self.headers, **(headers or {})}, self.notes)


def named_columns(options: Options) -> list[str]:
    single = options.truth, options.id, options.model_column, options.fold, options.repeat, options.split
    names = *single, options.group, options.weight, options.count, *options.pred, *options.score, *options.by
    return [name for name in names if name is not None]


def row_locator(file: str, first_row: int = 1) -> Callable[[int], str]:
    return lambda row: f"{file}, row {row + first_row}"


def table_of_cells(file: str, columns: Mapping[str, Cells]) -> Table:
    lengths = {name: len(cells) for name, cells in columns.items()}
    if len(set(lengths.values())) > 1:
        shown = ", ".join(f"{quoted(name)} has {length:,}" for name, length in list(lengths.items())[:8])
        raise InputError(f"{file}: the columns differ in length: {shown}.")
    return Table(file, list(columns), lambda names: {name: columns[name] for name in names}, row_locator(file))


def unique_names(header: Iterable[str]) -> list[str]:
    """Names without stray spaces. Empty and repeated ones are numbered, as in `Unnamed: 0` and `score (2)`."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = " ".join(cell.split()) or UNNAMED.format(position)
        while name in names:
            name = f"{name} ({position + 1})"
        names[name] = None
    return list(names)


def stacked(file: str, tables: Sequence[Table]) -> Table:
    """The rows of several tables that have the same columns."""
    first = tables[0]
    for table in tables:
        if odd := set(table.names) ^ set(first.names):
            raise InputError(f"{table.file} and {first.file} are parts of one model, but only one has {listed(odd)}.")
    starts = np.cumsum([0, *map(len, tables)])

    def read(names: list[str]) -> dict[str, Cells]:
        columns = zip(*(table.columns(names) for table in tables), strict=True)
        return {parts[0].name: concatenate([part.cells for part in parts]) for parts in columns}

    def locate(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return tables[part].locate(row - int(starts[part]))

    return Table(file, first.names, read, locate, first.mark, notes=[note for t in tables for note in t.notes])
