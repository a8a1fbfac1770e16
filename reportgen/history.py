"""The history folder: one JSON file per run, named so that they sort by time. Entries are never changed."""

import secrets
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path

from reportgen.errors import InputError
from reportgen.results import SCHEMA_VERSION, Run, StoredModel, replace
from reportgen.results.codec import decode, encode

_PATTERN = "run-*.json"


class Entries:
    def __init__(self, folder: str | None) -> None:
        try:
            self._paths = (
                [] if folder is None else sorted(path for path in Path(folder).iterdir() if path.match(_PATTERN))
            )
        except FileNotFoundError:
            self._paths = []
        except OSError as error:
            raise InputError(f"--history {folder} is not a folder that can be read: {error.strerror}.") from None
        self.last = next(filter(None, map(_read, reversed(self._paths))), None)

    def each(self, metrics: Collection[str]) -> Iterator[Run | str]:
        """Oldest first and with only these metrics, or the name of a file that cannot be read."""

        def slim(model: StoredModel) -> StoredModel:
            return replace(model, metrics={id: model.metrics[id] for id in metrics if id in model.metrics})

        for path in self._paths:
            run = _read(path)
            yield path.name if run is None else replace(run, models=list(map(slim, run.models)))


def _read(path: Path) -> Run | None:
    try:
        # Reading a pipe could wait for ever.
        run = decode(path.read_bytes(), Run) if path.is_file() else None
    except OSError, ValueError, RecursionError:
        return None
    return run if run and run.schema_version <= SCHEMA_VERSION else None


def new_entry(folder: str, run: Run) -> dict[Path, bytes]:
    """The file that would record this run."""
    # The real time, whatever SOURCE_DATE_EPOCH says, since it is what orders the runs.
    name = _PATTERN.replace("*", f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{secrets.token_hex(4)}")
    return {Path(folder, name): encode(run)}
