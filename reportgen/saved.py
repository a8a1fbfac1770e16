"""A report's own JSON, as input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from reportgen.analysis.decision import with_decision
from reportgen.errors import InputError, ReportgenError
from reportgen.options import DECLARATIONS, Options, flag
from reportgen.reading import Data, possible_json
from reportgen.results import SCHEMA_VERSION, Evaluation, Record
from reportgen.results.codec import decode


@dataclass(frozen=True)
class Saved:
    file: str
    evaluation: Evaluation


def saved_report(sources: Sequence[Data], options: Options) -> Saved | None:
    """The evaluation in the input, if that is a saved report and not predictions."""
    saved = next((found for file, content in possible_json(sources) if (found := _report_in(file, content))), None)
    if saved is None:
        return None
    if len(sources) > 1:
        raise InputError(
            f"{saved.file} is a saved report, which is rendered again on its own. Leave out the other files."
        )
    for name, declared in DECLARATIONS.items():
        if declared.panel != "Output" and name != "config" and getattr(options, name) != declared.default:
            raise InputError(
                f"{saved.file} is a saved report, whose numbers are fixed. {flag(name)} needs the predictions."
            )
    return saved


@contextmanager
def blaming(file: str | None) -> Iterator[None]:
    """A saved report can be well formed and yet not hang together, which shows only as it is rendered."""
    try:
        yield
    except ReportgenError, MemoryError, OSError, ImportError, Warning:
        raise
    except Exception as error:
        if file is None:
            raise
        cause = f"{type(error).__name__}: {error}"[:200]
        raise InputError(
            f"{file} looks like a saved report, but is damaged ({cause}). Make it again from the predictions."
        ) from error


class _Marks(Record, frozen=True):
    """What every version of a report has, and predictions do not."""

    schema_version: int
    primary_metric: str
    models: msgspec.Raw


def _report_in(file: str, content: bytes) -> Saved | None:
    try:
        version = decode(content, _Marks).schema_version
    except ValueError, RecursionError:
        return None  # Reading it as predictions will say what is wrong with it.
    if version > SCHEMA_VERSION:
        raise InputError(f"{file} is in format {version}, and this reportgen reads up to {SCHEMA_VERSION}. Upgrade it.")
    with blaming(file):
        evaluation = decode(content, Evaluation)
        evaluation.model(evaluation.verdict.leader)
        return Saved(file, with_decision(evaluation))
