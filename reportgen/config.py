"""Options from a TOML file."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from reportgen.errors import InputError, did_you_mean
from reportgen.options import DECLARATIONS, parse_options

_FILES = "files"


def with_config(inputs: Sequence[object], given: Mapping[str, object]) -> tuple[Sequence[object], dict[str, object]]:
    """What was given directly wins over the file."""
    direct = {name: value for name, value in given.items() if value is not None}
    if "config" not in direct:
        return inputs, direct
    stored = _read(Path(str(direct["config"])))
    files = stored.pop(_FILES, [])
    return inputs or (files if isinstance(files, list) else [files]), stored | direct


def _read(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read --config {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"--config {path} is not valid TOML: {error}.") from None
    known, options = [_FILES, *(name for name in DECLARATIONS if name != "config")], {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in known:
            hint = did_you_mean(name, known) or f" The keys are the options' names, and {_FILES!r} for the input."
            raise InputError(f"{path} has the unknown key {key!r}.{hint}")
        options[name] = _beside(path, value) if name == _FILES or DECLARATIONS[name].path else value
    # Checked here, where a list is a mistake; past this point it would be taken for an array of values.
    parse_options({name: value for name, value in options.items() if name != _FILES})
    return options


def _beside(config: Path, value: object) -> object:
    if isinstance(value, list):
        return [_beside(config, item) for item in value]
    if value == "-":
        return value
    return str(config.parent / os.path.expanduser(str(value))) + ("/" if str(value).endswith("/") else "")
