"""The history folder: one JSON file per run, named so that they sort by time. Entries are never changed."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from reportgen.analysis.past import Past
from reportgen.errors import InputError
from reportgen.results import SCHEMA_VERSION, Run
from reportgen.results.codec import decode, encode

_PATTERN = "run-*.json"


def load_past(folder: str | None) -> Past:
    if folder is None:
        return Past()
    runs, unreadable = [], []
    try:
        entries = sorted(path for path in Path(folder).iterdir() if path.match(_PATTERN))
    except FileNotFoundError:
        return Past()
    except OSError as error:
        raise InputError(f"--history {folder} is not a folder that can be read: {error.strerror}.") from None
    for path in entries:
        try:
            # Reading a pipe could wait for ever.
            run = decode(path.read_bytes(), Run) if path.is_file() else None
        except (OSError, ValueError, RecursionError):
            run = None
        if run is None or run.schema_version > SCHEMA_VERSION:
            unreadable.append(path.name)
        else:
            runs.append(run)
    return Past(runs, unreadable)


def new_entry(folder: str, run: Run) -> dict[Path, bytes]:
    """The file that would record this run."""
    # The real time, whatever SOURCE_DATE_EPOCH says, since it is what orders the runs.
    name = _PATTERN.replace("*", f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{secrets.token_hex(4)}")
    return {Path(folder, name): encode(run)}
