"""What the user gave, as files: globs and folders expanded, folds put together, and each file named and hashed."""

import glob
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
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
_NUMBERS = {
    "fold": re.compile(r"(?i)(?:(?<!scaf)k?fold|(?<![a-z])part|折)[-_ =]?(\d+)"),
    "repeat": re.compile(r"(?i)(?<![a-z])(?:repeat|rep)[-_ =]?(\d+)"),
}
_SUFFIXES = re.compile(r"(?i)(?:\.[a-z][a-z0-9]{0,6})?(?:\.(?:gz|bz2|xz|zip))?$")

Declared = tuple[str, str | None, str | None]
"""A model that the caller gave as arrays: its name, and its columns of predictions and of scores."""


@dataclass(frozen=True)
class Data:
    """A path or a table in memory, with whatever else the caller gave for it."""

    origin: "str | os.PathLike[str] | Table"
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


def paths_read(sources: Iterable[Source], options: Options) -> list[Path]:
    """Every file that `read` would open."""
    given = [*sources, *(path for path in (options.truth_file, options.costs) if path is not None)]
    paths = [data.origin for data in _expand(given) if isinstance(data.origin, Path)]
    return [part for path in paths for part in (_parts(path) if path.is_dir() else [path])]


def open_inputs(sources: Iterable[Source], options: Options, hasher: Executor) -> list[Input]:
    given = _expand(sources)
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


def _expand(sources: Iterable[Source]) -> list[Data]:
    expanded = []
    for source in sources:
        data = source if isinstance(source, Data) else Data(source)
        if isinstance(data.origin, Table) or data.origin == STDIN:
            expanded.append(data)
        else:
            expanded += [replace(data, origin=path) for path in _matches(os.fspath(data.origin))]
    return expanded


def _matches(given: str) -> list[Path]:
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - pathlib's raises for an unknown user.
    if os.path.exists(path) and given:  # noqa: PTH110 - pathlib's raises for a name that is too long.
        inside = sorted(_visible(path), key=lambda file: natural_order(file.name)) if path.is_dir() else []
        if path.is_dir() and not _parts(path) and not (inside and all(_NUMBERS["fold"].match(f.name) for f in inside)):
            raise InputError(f"{given} is a folder with no Parquet parts. Give its files, as in {path / '*.csv'}.")
        return inside if inside and not _parts(path) else [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True), key=natural_order))  # noqa: PTH207
    if found := [match for match in matches if match.is_file() or _parts(match)]:
        return found
    beside = [file.name for file in _visible(path.parent)] if os.path.isdir(path.parent) else []  # noqa: PTH112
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
    return as_unicode(data.origin.absolute().as_posix()) if isinstance(data.origin, Path) else "stdin"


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
        content = _content(name, data.origin)
        digest, table = hasher.submit(_sha256, [content]), read_table(content, options)
    for column, cells in data.added.items():
        if len(cells) != len(table):
            raise InputError(f"{name} has {len(table):,} rows, but {column} has {len(cells):,} values.")
    table = table.adding(data.added, data.headers) if data.added or data.headers else table
    if not len(table):
        raise InputError(f"{name} has no rows.")
    return Input(_place(data), table, (File(name, len(table), digest),), data.models)


def _content(name: str, origin: object) -> Content:
    if not isinstance(origin, Path):
        return Content(name, sys.stdin.buffer.read())
    # A pipe can be read only once.
    return Content(name, origin if origin.is_file() else origin.read_bytes())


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
