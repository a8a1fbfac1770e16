"""One language's sentences, by dotted key."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from reportgen.errors import InputError

TEMPLATES = Path(str(files("reportgen.templates")))

type Catalogue = dict[str, str]


def catalogue(lang: str, overrides: str | None = None) -> Catalogue:
    """With the entries of the user's own `locales/<lang>.toml`, if the `--templates` folder has one."""
    own = Path(overrides, "locales", f"{lang}.toml") if overrides else None
    if own is None or not own.is_file():
        return _built_in(lang)
    try:
        return _built_in(lang) | _read(own)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{own} is not valid TOML: {error}") from None


@cache
def _built_in(lang: str) -> Catalogue:
    return _read(TEMPLATES / "locales" / f"{lang}.toml")


def _read(path: Path) -> Catalogue:
    return _flattened(tomllib.loads(path.read_text("utf-8")))


def _flattened(table: dict[str, Any], prefix: str = "") -> Catalogue:
    entries: Catalogue = {}
    for key, entry in table.items():
        entries |= _flattened(entry, f"{prefix}{key}.") if isinstance(entry, dict) else {prefix + key: str(entry)}
    return entries
