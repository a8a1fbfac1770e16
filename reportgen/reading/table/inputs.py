"""Each source as a table, named and hashed, with the files of one model's folds put together."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, as_unicode
from reportgen.reading.sources.arrow_files import read_delta
from reportgen.reading.sources.content import Content
from reportgen.reading.sources.files import Data, Declared, Pipe, Source, expand
from reportgen.reading.sources.folders import FILE_NUMBERS, SHARD, is_delta, partition_values, parts_of
from reportgen.reading.sources.raw import Columnar, Lazy, NoRowsError
from reportgen.reading.sources.values import Values, named_codes
from reportgen.reading.table.shaping import read_table
from reportgen.reading.table.table import Table, stacked
from reportgen.reading.vocabulary import parse_name
from reportgen.reading.wording import listed
from reportgen.results import Note

_SUFFIXES = re.compile(r"(?i)(?:\.[a-z][a-z0-9]{0,6})?(?:\.(?:gz|bz2|xz|zip|zst|lz4))?$")


@dataclass(frozen=True)
class File:
    name: str
    rows: int
    sha256: Future[str] | None


@dataclass(frozen=True)
class Input:
    """One table, from one file or from several parts."""

    name: str
    """What a lone model in it is called."""
    table: Table
    files: tuple[File, ...]
    models: tuple[Declared, ...] = ()
    in_parts: bool = False
    place: str = ""
    """Its whole path, which no report shows."""
    given_name: str | None = None


def open_inputs(sources: Iterable[Source], options: Options, hasher: Executor, notes: list[Note]) -> list[Input]:
    given = expand(sources)
    shown = shortest_names([_place(data) for data in given])
    inputs = [_open(data, name, options, hasher, notes) for data, name in zip(given, shown, strict=True)]
    sets: dict[object, list[int]] = {}
    for position, data in enumerate(given):
        pattern = without_numbers(_place(data), "*")
        one_each = data.name is not None or len(options.name) == len(given) or _place(data) == pattern
        sets.setdefault(position if one_each else pattern, []).append(position)
    merged = [_merge([inputs[at] for at in ats], [_place(given[at]) for at in ats]) for ats in sets.values()]
    stems = shortest_names([_SUFFIXES.sub("", one.name, count=1) or one.name for one in merged])
    firsts = [given[positions[0]] for positions in sets.values()]
    return [
        replace(one, name=data.name or stem, place=one.name, given_name=data.name)
        for one, data, stem in zip(merged, firsts, stems, strict=True)
    ]


def _place(data: Data) -> str:
    if isinstance(data.origin, Columnar):
        return data.origin.file
    assert not isinstance(data.origin, Lazy)
    path = data.origin.path if isinstance(data.origin, Pipe) else Path(data.origin)
    return as_unicode(path.absolute().as_posix()) if path else "stdin"


def shortest_names(places: Sequence[str]) -> list[str]:
    """Each path's last part, with as many of its folders as tell it from the others."""
    paths = [tuple(part for part in place.split("/") if part not in ("", "..")) or (place,) for place in places]
    names = []
    for path in paths:
        rivals = [other for other in paths if other != path and other[-1] == path[-1]]
        depth = next(d for d in range(1, len(path) + 2) if d > len(path) or all(r[-d:] != path[-d:] for r in rivals))
        names.append("/".join(path[-depth:]))
    return names


def without_numbers(place: str, replacement: str) -> str:
    if not any(pattern.search(place) for pattern in (*FILE_NUMBERS.values(), SHARD)):
        return place
    # Spark adds the job's id after the number.
    place = re.sub(r"(?<=\d)-[0-9a-f-]{36}[^/]*$", "", place)
    for pattern in (*FILE_NUMBERS.values(), SHARD):
        place = pattern.sub(replacement, place)
    return place


def _open(data: Data, name: str, options: Options, hasher: Executor, notes: list[Note]) -> Input:
    digest, in_parts = None, isinstance(data.origin, Path) and data.origin.is_dir()
    if isinstance(data.origin, Columnar):
        table = Table.of(data.origin)
    elif isinstance(data.origin, Path) and data.origin.is_dir():
        parts = [Content(f"{name}/{part.name}", part) for part in parts_of(data.origin)]
        digest, table = hasher.submit(_sha256, parts), _read_folder(name, data.origin, options, notes)
    else:
        assert not isinstance(data.origin, Lazy)
        content = Content(name, data.origin.content if isinstance(data.origin, Pipe) else Path(data.origin))
        digest, table = hasher.submit(_sha256, [content]), read_table(content, options, notes)
    for column, cells in data.added.items():
        if len(cells) != len(table):
            raise InputError(f"{name} has {len(table):,} rows, but {column} has {len(cells):,} values.")
    table = table.adding(data.added, data.headers) if data.added or data.headers else table
    if not len(table):
        raise InputError(f"{name} has no rows.")
    return Input(_place(data), table, (File(name, len(table), digest),), data.models, in_parts)


def _read_folder(name: str, folder: Path, options: Options, notes: list[Note]) -> Table:
    if is_delta(folder):
        return Table.of(read_delta(name, folder))
    parts, tables = parts_of(folder), []
    for part in parts:
        try:
            table = read_table(Content(f"{name}/{part.name}", part), options, notes)
        except NoRowsError:
            continue
        values = partition_values(folder, part)
        tables.append(table.adding({key: _repeated([value], [len(table)]) for key, value in values.items()}))
    if not tables:
        raise NoRowsError(f"{name} has no rows.")
    kinds = {re.sub(r"[0-9a-f-]{8,}|\d+", "", part.name) for part in parts}
    if len(kinds) > 1 and len(set(map(len, tables))) == 1 and len({part.parent for part in parts}) == 1:
        raise InputError(
            f"{name} holds equally long files with names of their own, {listed((part.name for part in parts), 3)}. If "
            f"each is a model, give {folder / '*'}. If they are one table, call them part-1, part-2 and so on."
        )
    return stacked(name, [table for table in tables if len(table)] or tables)


def _sha256(contents: Sequence[Content]) -> str:
    digest = hashlib.sha256()
    for content in contents:
        with content.open() as stream:
            while block := stream.read(2**22):
                digest.update(block)
    return digest.hexdigest()


def _repeated(texts: Sequence[str], counts: Sequence[int]) -> Values:
    return named_codes(np.repeat(np.arange(len(texts)), counts), texts)


def _merge(inputs: Sequence[Input], places: Sequence[str]) -> Input:
    """Files that differ only in their numbers, as one table with a column of those numbers."""
    if len(inputs) == 1:
        return inputs[0]
    tables = [one.table for one in inputs]
    table = stacked(f"{tables[0].file} … {tables[-1].file}", tables)
    for role, pattern in FILE_NUMBERS.items():
        numbers = [pattern.findall(place) for place in places]
        differing = next((found for found in zip(*numbers, strict=False) if len(set(found)) > 1), None)
        if differing and not any(parse_name(name).role == role for name in table.names):
            table = table.adding({role: _repeated(differing, [len(part) for part in tables])})
    steps = (_SUFFIXES.sub("", step, count=1) for step in without_numbers(places[0], "\0").split("/"))
    name = "/".join(filter(None, (re.sub(r"[-_. ]*\0[-_. ]*", "_", step).strip("_") for step in steps)))
    return Input(name or "model", table, tuple(file for one in inputs for file in one.files), in_parts=True)
