"""Folders that hold one table in several files, as Spark, Hive and Delta Lake write them."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from reportgen.errors import InputError
from reportgen.reading.sources.content import refusing_damage

_TYPED_SUFFIXES = (".parquet", ".pq", ".orc", ".feather", ".arrow")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
FILE_NUMBERS = {
    "fold": re.compile(r"(?i)(?:(?<!scaf)k?fold|折)[-_ =]?(\d+)"),
    "repeat": re.compile(r"(?i)(?<![a-z])(?:repeat|rep|seed)[-_ =]?(\d+)"),
}
"""Numbers in a file's name that are a role's values."""
SHARD = re.compile(r"(?i)(?:(?<![a-z])(?:part|shard|chunk)[-_ .=]?(?:[rm]-)?\d+(?:-of-\d+)?|(?<!\d)\d+-of-\d+)")
"""A number that only says where a table was cut."""


def visible(folder: Path) -> list[Path]:
    return [file for file in folder.glob("*") if not file.name.startswith((".", "_"))]


def is_delta(folder: Path) -> bool:
    return os.path.isdir(folder / "_delta_log")


def parts_of(folder: Path) -> list[Path]:
    """The files of the table in a folder and in its `key=value` partitions."""
    if is_delta(folder):
        return sorted(map(_local, delta_table(folder).file_uris()))
    parts = []
    for entry in sorted(visible(folder)):
        if "=" in entry.name and os.path.isdir(entry) and not entry.is_symlink():
            parts += parts_of(entry)
        elif entry.suffix.casefold() in _TYPED_SUFFIXES or SHARD.search(entry.name) or "=" in folder.name:
            # Spark writes a file for an empty task too.
            parts += [entry] if os.path.isfile(entry) and entry.stat().st_size else []
    return parts


def partition_values(folder: Path, part: Path) -> dict[str, str]:
    pairs = (step.split("=", 1) for step in part.relative_to(folder).parts[:-1])
    return {unquote(key): "" if value == _HIVE_NULL else unquote(value) for key, value in pairs}


def delta_table(folder: Path) -> Any:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(
            f"{folder} is a Delta table, and only its log says which files count. Install reportgen with its [delta] "
            "extra, which adds deltalake."
        ) from None
    with refusing_damage(str(folder), DeltaError):
        table = DeltaTable(folder.absolute())
        # Refuses the features that it cannot apply, such as deletion vectors.
        if all(map(_is_local, table.file_uris())):
            table.to_pyarrow_dataset()
            return table
    raise InputError(f"The Delta table {folder} keeps files on another machine. Export it to Parquet here.")


def _is_local(uri: str) -> bool:
    return "://" not in unquote(uri).removeprefix("file://")


def _local(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path) if uri.startswith("file:") else uri)


def check_not_versioned(path: Path) -> None:
    """A table format keeps the files of replaced rows beside the live ones."""
    place = path.absolute()
    folders = [folder for folder in (place, *place.parents) if "=" not in folder.name and folder.is_dir()]
    root = folders[0]
    if is_delta(root) and root != place:
        raise InputError(f"{path} is part of a Delta table, and may hold replaced rows. Give its folder, {root}.")
    above = root.parent if root.name == "data" else root
    if os.path.isdir(root / ".hoodie") or any(above.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{path} belongs to an Iceberg or Hudi table, whose files may hold replaced rows. Export it to Parquet."
        )
