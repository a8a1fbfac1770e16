"""A report's own JSON, as input."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from reportgen.errors import InputError
from reportgen.options import DECLARATIONS, Options, flag
from reportgen.results import SCHEMA_VERSION, Evaluation
from reportgen.results.codec import decode


def saved_report(sources: Sequence[object], options: Options) -> Evaluation | None:
    """The evaluation in the input, if that is a saved report and not predictions."""
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    path, evaluation = next(((path, found) for path in paths if (found := _report_in(path))), (None, None))
    if evaluation is None:
        return None
    if len(sources) > 1:
        raise InputError(f"{path} is a saved report, which is rendered again on its own. Leave out the other files.")
    for name, declared in DECLARATIONS.items():
        if declared.panel != "Output" and name != "config" and getattr(options, name) != declared.default:
            raise InputError(f"{path} is a saved report, whose numbers are fixed. {flag(name)} needs the predictions.")
    return evaluation


class _Marks(msgspec.Struct):
    """What every version of a report has, and predictions do not."""

    schema_version: int
    primary_metric: str
    models: msgspec.Raw


def _report_in(path: Path) -> Evaluation | None:
    if path.suffix.lower() != ".json":
        return None
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Marks).schema_version
    except (OSError, ValueError, RecursionError):
        return None  # Reading it as predictions will say what is wrong with it.
    if version > SCHEMA_VERSION:
        raise InputError(f"{path} is in format {version}, and this reportgen reads up to {SCHEMA_VERSION}. Upgrade it.")
    try:
        evaluation = decode(content, Evaluation)
        evaluation.model(evaluation.verdict.leader)
    except (msgspec.DecodeError, KeyError) as error:
        raise InputError(f"{path} looks like a saved report, but is damaged: {error}") from None
    return evaluation
