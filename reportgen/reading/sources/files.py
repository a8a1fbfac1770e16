"""What the user gave, as files: globs and folders expanded."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.reading.labels import natural_order
from reportgen.reading.sources.folders import FILE_NUMBERS, check_not_versioned, parts_of, visible
from reportgen.reading.sources.raw import Columnar, Lazy
from reportgen.reading.sources.values import Values

STDIN = "-"
_LARGE_JSON = 2**24
_STDIN_DESCRIPTOR = 0

type Declared = tuple[str, str | None, str | None]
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

    origin: str | os.PathLike[str] | Pipe | Columnar | Lazy
    name: str | None = None
    added: Mapping[str, Values] = field(default_factory=dict)
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    models: tuple[Declared, ...] = ()


type Source = str | os.PathLike[str] | Data


def files_read(sources: Iterable[Source], options: Options) -> list[Path | int]:
    """Every file that `read` would open, with standard input as its descriptor."""
    given = [*sources, *(path for path in (options.truth_file, options.costs) if path is not None)]
    origins = [data.origin for data in expand(given)]
    paths = [origin for origin in origins if isinstance(origin, Path)]
    files: list[Path | int] = [part for path in paths for part in (parts_of(path) if path.is_dir() else [path])]
    return files + [_STDIN_DESCRIPTOR] * (Pipe() in origins)


def possible_json(sources: Iterable[Data]) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of each source that could be a saved report."""
    for origin in (data.origin for data in sources):
        if isinstance(origin, Pipe):
            yield str(origin.path or "stdin"), origin.content
        elif isinstance(origin, Path) and origin.suffix.lower() == ".json":
            with suppress(OSError):
                with origin.open("rb") as stream:
                    # A log of gigabytes is not read whole for this. The key may be in UTF-16.
                    large = origin.stat().st_size > _LARGE_JSON
                    if large and b'"schema_version"' not in stream.read(4096).replace(b"\0", b""):
                        continue
                yield str(origin), origin.read_bytes()


@contextmanager
def unchanged(sources: Sequence[Source], options: Options) -> Iterator[None]:
    """A file is hashed and parsed in several passes, which must all see the same bytes."""

    def states() -> dict[Path, object]:
        return {path: _state(path) for path in paths + [part for folder in folders for part in parts_of(folder)]}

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


def expand(sources: Iterable[Source]) -> list[Data]:
    """With a `Path`, a `Pipe` or a `Columnar` as each origin. Expanding again changes nothing."""
    expanded = []
    for source in sources:
        data = source if isinstance(source, Data) else Data(source)
        if isinstance(data.origin, Columnar | Pipe | Lazy):
            expanded.append(data)
        elif data.origin == STDIN:
            expanded.append(replace(data, origin=Pipe()))
        else:
            for path in _matches(os.fspath(data.origin)):
                if path.suffix == ".parquet" or path.is_dir():
                    check_not_versioned(path)
                expanded.append(replace(data, origin=path if path.is_file() or path.is_dir() else Pipe(path)))
    return expanded


def _matches(given: str) -> list[Path]:
    path = Path(os.path.expanduser(given))
    if os.path.isdir(path) and (logs := [*path.glob("samples_*.jsonl"), *path.glob("*/samples_*.jsonl")]):
        return sorted(logs)
    if os.path.exists(path) and given:
        inside = sorted(visible(path), key=lambda file: natural_order(file.name)) if path.is_dir() else []
        if (
            path.is_dir()
            and not parts_of(path)
            and not (inside and all(FILE_NUMBERS["fold"].match(f.name) for f in inside))
        ):
            raise InputError(f"{given} is a folder with no parts of a table. Give its files, as in {path / '*.csv'}.")
        return inside if inside and not parts_of(path) else [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True), key=natural_order))  # noqa: PTH207
    if found := [match for match in matches if os.path.isfile(match) or parts_of(match)]:
        return found
    if os.path.islink(path):
        raise InputError(f"{given} is a link that leads to no file.")
    beside = [file.name for file in visible(path.parent)] if os.path.isdir(path.parent) else []
    raise InputError(f"There is no file {given!r}.{did_you_mean(path.name, beside[:2000])}")
