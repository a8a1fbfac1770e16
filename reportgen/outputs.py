"""Where reports go, and writing them whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError, OutputError

SUFFIXES = (".html", ".pdf", ".json", ".md", ".xml")
DEFAULT_SUFFIXES = (".html", ".pdf", ".json")
_STEM = "model-report"

type Opened = Path | int
"""A file that a run reads: its path, or the descriptor of standard input."""


def output_paths(given: Sequence[str], in_folder: Sequence[str] = DEFAULT_SUFFIXES) -> list[Path]:
    paths = []
    for text in given:
        if text == "-":
            raise InputError("--output -: reports go to files, not to standard output. Name one, as in -o report.json.")
        path = Path(os.path.expanduser(text))
        known = path.suffix.lower() in SUFFIXES
        if text.endswith(("/", os.sep)) or not path.suffix or (not known and os.path.isdir(path)):
            paths += [path / f"{_STEM}{suffix}" for suffix in in_folder]
        elif known:
            paths.append(path)
        else:
            raise InputError(
                f"--output {text}: the formats are {', '.join(SUFFIXES)}. For a folder, end the path with /."
            )
    return list(dict.fromkeys(paths))


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Opened], option: str = "--output") -> None:
    read = set(map(_identity, inputs)) - {None}
    for output in outputs:
        if _identity(output) in read:
            raise InputError(f"{output} is an input, and would be overwritten. Choose another {option}.")


def _identity(file: Opened) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Each file goes to a hidden one beside its place. When all are on the disk, they are moved in, in order."""
    staged: dict[Path, tuple[Path, Path]] = {}
    path = Path()
    try:
        for path, content in contents.items():
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            part = target.with_name(f".{_STEM}-{secrets.token_hex(6)}.part")
            staged[path] = part, target
            _write_through(part, content, _mode_of(target))
        for path in contents:
            part, target = staged[path]
            part.replace(target)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        for part, _ in staged.values():
            with suppress(OSError):
                part.unlink()


def _mode_of(target: Path) -> int | None:
    """The permissions of the file that is to be replaced, if there is one."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(0, "it is not a regular file")
    return mode


def _write_through(path: Path, content: bytes, mode: int | None) -> None:
    with path.open("xb") as file:
        if mode is not None:
            path.chmod(mode)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
