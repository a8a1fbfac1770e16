"""What the user gave, as files: globs and folders expanded, folds put together, and each file named and hashed."""

import glob
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options, as_unicode
from reportgen.reading.cells import Cells, named_codes
from reportgen.reading.content import Content
from reportgen.reading.formats import read_table
from reportgen.reading.labels import natural_order
from reportgen.reading.table import Table, stacked
from reportgen.reading.vocabulary import parse_name

STDIN = "-"
_STDIN_DESCRIPTOR = 0
_NUMBERS = {
    "fold": re.compile(r"(?i)(?:(?<!scaf)k?fold|(?<![a-z])part|折)[-_ =]?(\d+)"),
    "repeat": re.compile(r"(?i)(?<![a-z])(?:repeat|rep)[-_ =]?(\d+)"),
}
_SUFFIXES = re.compile(r"(?i)(?:\.[a-z][a-z0-9]{0,6})?(?:\.(?:gz|bz2|xz|zip))?$")

Declared = tuple[str, str | None, str | None]
"""A model that the caller gave as arrays: its name, and its columns of predictions and of scores."""


@dataclass(frozen=True)
class Pipe:
    """Standard input, or a path that is no regular file. It can be read only once."""

    path: Path | None = None

    @cached_property
    def content(self) -> bytes:
        try:
            return self.path.read_bytes() if self.path else sys.stdin.buffer.read()
        except OSError as error:
            raise InputError(f"{self.path or 'stdin'} cannot be read: {error.strerror or error}.") from None


@dataclass(frozen=True)
class Data:
    """A path or a table in memory, with whatever else the caller gave for it."""

    origin: "str | os.PathLike[str] | Pipe | Table"
    name: str | None = None
    added: Mapping[str, Cells] = field(default_factory=dict)
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    models: tuple[Declared, ...] = ()


Source = str | os.PathLike[str] | Data


@dataclass(frozen=True)
class File:
    name: str
    rows: int
    sha256: "Future[str] | None"


@dataclass(frozen=True)
class Input:
    """One table, from one file or from several parts."""

    name: str
    """What a lone model in it is called."""
    table: Table
    files: tuple[File, ...]
    models: tuple[Declared, ...] = ()


def files_read(sources: Iterable[Source], options: Options) -> list[Path | int]:
    """Every file that `read` would open, with standard input as its descriptor."""
    given = [*sources, *(path for path in (options.truth_file, options.costs) if path is not None)]
    origins = [data.origin for data in expand(given)]
    paths = [origin for origin in origins if isinstance(origin, Path)]
    files: list[Path | int] = [part for path in paths for part in (_parts(path) if path.is_dir() else [path])]
    return files + [_STDIN_DESCRIPTOR] * (Pipe() in origins)


def possible_json(sources: Iterable[Data]) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each source that could be a saved report."""
    for origin in (data.origin for data in sources):
        if isinstance(origin, Pipe):
            yield str(origin.path or "stdin"), origin.content
        elif isinstance(origin, Path) and origin.suffix.lower() == ".json":
            with suppress(OSError):
                yield str(origin), origin.read_bytes()


@contextmanager
def unchanged(sources: Sequence[Source], options: Options) -> Iterator[None]:
    """A file is hashed and parsed in several passes, which must all see the same bytes."""

    def states() -> dict[Path, object]:
        return {path: _state(path) for path in paths + [part for folder in folders for part in _parts(folder)]}

    paths = [file for file in files_read(sources, options) if isinstance(file, Path)]
    folders = [data.origin for data in expand(sources) if isinstance(data.origin, Path) and data.origin.is_dir()]
    before = states()
    try:
        yield
    finally:
        # Whatever else went wrong may have come of this.
        if changed := [path for path, state in states().items() if state != before.get(path)]:
            raise InputError(
                f"{changed[0]} changed while it was being read. Run again when it is complete. A program that writes "
                "it should give it its name only at the end."
            ) from None


def _state(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def open_inputs(sources: Iterable[Source], options: Options, hasher: Executor) -> list[Input]:
    given = expand(sources)
    shown = _shortest_names([_place(data) for data in given])
    inputs = [_open(data, name, options, hasher) for data, name in zip(given, shown, strict=True)]
    sets: dict[object, list[int]] = {}
    for position, data in enumerate(given):
        pattern = _without_numbers(_place(data), "*")
        one_each = data.name is not None or len(options.name) == len(given) or _place(data) == pattern
        sets.setdefault(position if one_each else pattern, []).append(position)
    merged = [_merge([inputs[at] for at in ats], [_place(given[at]) for at in ats]) for ats in sets.values()]
    stems = _shortest_names([_SUFFIXES.sub("", one.name, count=1) or one.name for one in merged])
    firsts = [given[positions[0]] for positions in sets.values()]
    return [replace(one, name=data.name or stem) for one, data, stem in zip(merged, firsts, stems, strict=True)]


def expand(sources: Iterable[Source]) -> list[Data]:
    """With a `Path`, a `Pipe` or a `Table` as each origin. Expanding again changes nothing."""
    expanded = []
    for source in sources:
        data = source if isinstance(source, Data) else Data(source)
        if isinstance(data.origin, Table | Pipe):
            expanded.append(data)
        elif data.origin == STDIN:
            expanded.append(replace(data, origin=Pipe()))
        else:
            for path in _matches(os.fspath(data.origin)):
                expanded.append(replace(data, origin=path if path.is_file() or path.is_dir() else Pipe(path)))
    return expanded


def _matches(given: str) -> list[Path]:
    path = Path(os.path.expanduser(given))
    if os.path.exists(path) and given:
        inside = sorted(_visible(path), key=lambda file: natural_order(file.name)) if path.is_dir() else []
        if path.is_dir() and not _parts(path) and not (inside and all(_NUMBERS["fold"].match(f.name) for f in inside)):
            raise InputError(f"{given} is a folder with no Parquet parts. Give its files, as in {path / '*.csv'}.")
        return inside if inside and not _parts(path) else [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True), key=natural_order))  # noqa: PTH207
    if found := [match for match in matches if os.path.isfile(match) or _parts(match)]:
        return found
    if os.path.islink(path):
        raise InputError(f"{given} is a link that leads to no file.")
    beside = [file.name for file in _visible(path.parent)] if os.path.isdir(path.parent) else []
    raise InputError(f"There is no file {given!r}.{did_you_mean(path.name, beside[:2000])}")


def _visible(folder: Path) -> list[Path]:
    return [file for file in folder.glob("*") if not file.name.startswith((".", "_"))]


def _parts(folder: Path) -> list[Path]:
    """The Parquet files of a folder and of its `key=value` partitions."""
    parts = []
    for entry in sorted(_visible(folder)):
        if entry.is_dir() and "=" in entry.name:
            parts += _parts(entry)
        elif entry.suffix.casefold() in (".parquet", ".pq"):
            parts.append(entry)
    return parts


def _place(data: Data) -> str:
    if isinstance(data.origin, Table):
        return data.origin.file
    path = data.origin.path if isinstance(data.origin, Pipe) else Path(data.origin)
    return as_unicode(path.absolute().as_posix()) if path else "stdin"


def _shortest_names(places: Sequence[str]) -> list[str]:
    """Each path's last part, with as many of its folders as tell it from the others."""
    paths = [tuple(part for part in place.split("/") if part not in ("", "..")) or (place,) for place in places]
    names = []
    for path in paths:
        rivals = [other for other in paths if other != path and other[-1] == path[-1]]
        depth = next(d for d in range(1, len(path) + 2) if d > len(path) or all(r[-d:] != path[-d:] for r in rivals))
        names.append("/".join(path[-depth:]))
    return names


def _without_numbers(place: str, replacement: str) -> str:
    if not _NUMBERS["fold"].search(place):
        return place
    # Spark adds the job's id after the number.
    place = re.sub(r"(?<=\d)-[0-9a-f-]{36}[^/]*$", "", place)
    for pattern in _NUMBERS.values():
        place = pattern.sub(replacement, place)
    return place


def _open(data: Data, name: str, options: Options, hasher: Executor) -> Input:
    digest = None
    if isinstance(data.origin, Table):
        table = data.origin
    elif isinstance(data.origin, Path) and data.origin.is_dir():
        parts = [Content(f"{name}/{part.name}", part) for part in _parts(data.origin)]
        digest, table = hasher.submit(_sha256, parts), _read_folder(name, data.origin, options)
    else:
        content = Content(name, data.origin.content if isinstance(data.origin, Pipe) else Path(data.origin))
        digest, table = hasher.submit(_sha256, [content]), read_table(content, options)
    for column, cells in data.added.items():
        if len(cells) != len(table):
            raise InputError(f"{name} has {len(table):,} rows, but {column} has {len(cells):,} values.")
    table = table.adding(data.added, data.headers) if data.added or data.headers else table
    if not len(table):
        raise InputError(f"{name} has no rows.")
    return Input(_place(data), table, (File(name, len(table), digest),), data.models)


def _read_folder(name: str, folder: Path, options: Options) -> Table:
    tables = []
    for part in _parts(folder):
        table = read_table(Content(f"{name}/{part.name}", part), options)
        partitions = (step.split("=", 1) for step in part.relative_to(folder).parts[:-1])
        tables.append(table.adding({key: _repeated([value], [len(table)]) for key, value in partitions}))
    return stacked(name, [table for table in tables if len(table)] or tables)


def _sha256(contents: Sequence[Content]) -> str:
    digest = hashlib.sha256()
    for content in contents:
        with content.open() as stream:
            while block := stream.read(2**22):
                digest.update(block)
    return digest.hexdigest()


def _repeated(texts: Sequence[str], counts: Sequence[int]) -> Cells:
    return named_codes(np.repeat(np.arange(len(texts)), counts), texts)


def _merge(inputs: Sequence[Input], places: Sequence[str]) -> Input:
    """Files that differ only in their numbers, as one table with a column of those numbers."""
    if len(inputs) == 1:
        return inputs[0]
    tables = [one.table for one in inputs]
    table = stacked(f"{tables[0].file} … {tables[-1].file}", tables)
    for role, pattern in _NUMBERS.items():
        numbers = [pattern.findall(place) for place in places]
        differing = next((found for found in zip(*numbers, strict=False) if len(set(found)) > 1), None)
        if differing and not any(parse_name(name).role == role for name in table.names):
            table = table.adding({role: _repeated(differing, [len(part) for part in tables])})
    steps = (_SUFFIXES.sub("", step, count=1) for step in _without_numbers(places[0], "\0").split("/"))
    name = "/".join(filter(None, (re.sub(r"[-_. ]*\0[-_. ]*", "_", step).strip("_") for step in steps)))
    return Input(name or "model", table, tuple(file for one in inputs for file in one.files))
