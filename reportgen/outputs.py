"""Where reports go, and writing them whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from reportgen.errors import InputError, OutputError

SUFFIXES = (".html", ".pdf", ".json", ".md", ".xml")
DEFAULT_SUFFIXES = (".html", ".pdf", ".json")
_STEM = "model-report"


def output_paths(given: Sequence[str], in_folder: Sequence[str] = DEFAULT_SUFFIXES) -> list[Path]:
    paths = []
    for text in given:
        path = Path(text).expanduser()
        if text.endswith(("/", os.sep)) or not path.suffix or (path.suffix.lower() not in SUFFIXES and path.is_dir()):
            paths += [path / f"{_STEM}{suffix}" for suffix in in_folder]
        elif path.suffix.lower() in SUFFIXES:
            paths.append(path)
        else:
            raise InputError(
                f"--output {text}: the formats are {', '.join(SUFFIXES)}. For a folder, end the path with /."
            )
    return list(dict.fromkeys(paths))


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    read = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(path) for path in read):
            raise InputError(f"{output} is an input, and would be overwritten. Choose another --output.")


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Each file goes to a hidden one beside its place, and none is moved in until all are on the disk."""
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            target = path.resolve()
            if target.exists() and not target.is_file():
                raise OSError(0, "it is not a regular file")
            target.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = target.with_name(f".{_STEM}-{secrets.token_hex(6)}.part")
            _write_through(staged[path], content, like=target)
        for path, part in staged.items():
            part.replace(path.resolve())
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        for part in staged.values():
            if part.exists():
                part.unlink()


def _write_through(path: Path, content: bytes, like: Path) -> None:
    with path.open("xb") as file:
        if like.exists():
            path.chmod(like.stat().st_mode)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
