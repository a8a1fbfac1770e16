"""What a format gives, before any column's name is understood."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import InputError
from reportgen.predictions import Array
from reportgen.reading.numerals import Mark
from reportgen.reading.sources.json_lines import Lines
from reportgen.reading.sources.values import Values, values_of_objects
from reportgen.reading.wording import quoted

type Reader = Callable[[list[str]], Mapping[str, Values]]
LONG_TEXT = 150
UNNAMED = "Unnamed: {}"
NUMBERED = "column{}"
VALUES = "values"
"""The name of a column that comes without one."""
type Grid = Sequence[Sequence[str]]


class NoRowsError(InputError):
    """A file has a header alone, which is no fault in one part of a table."""


@dataclass(frozen=True)
class Columnar:
    """Named columns of one length, read when they are asked for."""

    file: str
    names: list[str]
    read: Reader
    first_row: int = 1
    """The number that messages give to the first row."""
    mark: Mark = "."
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The column names inside those columns that are matrices."""
    passed_over: Sequence[str] = ()
    """What the file has beside its columns."""
    peek: Reader | None = None
    """Reads only the first rows, for a format where all of them cost a pass over the file."""
    wordy: frozenset[str] = frozenset()
    """The columns of long texts, which are not read on the off chance."""
    locate: Callable[[int], str] | None = None
    """For some of a file's rows, where each of them is."""
    dialect: tuple[str, str, str | None] | None = None
    """Of text: the separator, the quote and the escape."""


@dataclass(frozen=True, eq=False)
class Lazy:
    """A frame whose rows are still in their engine, or the address of files that only Spark can read."""

    frame: Any
    library: str


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int
    """The row that the data starts on, from 0."""


@dataclass(frozen=True)
class Sheet:
    """Rows of cells, of which any may be the header."""

    name: str
    head: Grid
    """The first rows, stripped."""
    below: Callable[[Header], Columnar]
    header: Header | None = None
    """There where the format declares it."""
    comment: Sequence[str] = ()
    """The cells of a first line that is a comment, which counts as empty in `head`."""


@dataclass(frozen=True)
class Sheets:
    file: str
    sheets: Sequence[Sheet]


@dataclass(frozen=True)
class Document:
    """Parsed JSON."""

    file: str
    value: Any


@dataclass(frozen=True)
class NamedArrays:
    """Arrays of any shape, of which some are columns."""

    file: str
    arrays: dict[str, Array]
    pickled: Sequence[str] = ()
    """Arrays of objects, which are never opened."""


type Raw = Columnar | Sheets | Document | Lines | NamedArrays


def columnar(file: str, columns: Mapping[str, Values]) -> Columnar:
    lengths = {name: len(cells) for name, cells in columns.items()}
    if len(set(lengths.values())) > 1:
        shown = ", ".join(f"{quoted(name)} has {length:,}" for name, length in list(lengths.items())[:8])
        raise InputError(f"{file}: the columns differ in length: {shown}.")
    return Columnar(file, list(columns), lambda names: {name: columns[name] for name in names})


def unique_names(header: Iterable[str]) -> list[str]:
    """Names without stray spaces. Empty and repeated ones are numbered, as in `Unnamed: 0` and `score (2)`."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = " ".join(cell.split()) or UNNAMED.format(position)
        while name in names:
            name = f"{name} ({position + 1})"
        names[name] = None
    return list(names)


def is_wordy(examples: Sequence[object]) -> bool:
    texts = [cell for cell in examples if isinstance(cell, str) and not cell.startswith(("[", "tensor("))]
    return sum(map(len, texts)) > LONG_TEXT * len(examples)


def lazy_columns(file: str, columns: Mapping[str, Sequence[Any]]) -> Columnar:
    """Of Python's values, which are converted when they are asked for."""
    wordy = frozenset(name for name, values in columns.items() if is_wordy(values[:100]))
    return Columnar(file, list(columns), lambda names: {n: values_of_objects(columns[n]) for n in names}, wordy=wordy)
