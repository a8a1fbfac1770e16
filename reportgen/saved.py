"""A report's own JSON, as input."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from reportgen.errors import InputError
from reportgen.options import DECLARATIONS, Options, flag
from reportgen.results import SCHEMA_VERSION, Evaluation
from reportgen.results.codec import decode

_HEAD = 1 << 16


def saved_report(sources: Sequence[object], options: Options) -> Evaluation | None:
    """The evaluation in the input, if that is a saved report and not predictions."""
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    path = next(filter(_is_report, paths), None)
    if path is None:
        return None
    if len(sources) > 1:
        raise InputError(f"{path} is a saved report, which is rendered again on its own. Leave out the other files.")
    for name, declared in DECLARATIONS.items():
        if declared.panel != "Output" and name != "config" and getattr(options, name) != declared.default:
            raise InputError(f"{path} is a saved report, whose numbers are fixed. {flag(name)} needs the predictions.")
    return _decoded(path)


def _is_report(path: Path) -> bool:
    if path.suffix.lower() != ".json" or not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD)
    # A tool that sorts keys puts the second of these near the top.
    return head.lstrip().startswith(b"{") and (b'"primary_metric"' in head or b'"headline_metrics"' in head)


class _Version(msgspec.Struct):
    schema_version: int


def _decoded(path: Path) -> Evaluation:
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Version).schema_version
        if version > SCHEMA_VERSION:
            raise InputError(
                f"{path} is in format {version}, and this reportgen reads up to {SCHEMA_VERSION}. Upgrade it."
            )
        evaluation = decode(content, Evaluation)
        evaluation.model(evaluation.verdict.leader)
    except (msgspec.DecodeError, UnicodeDecodeError, KeyError) as error:
        raise InputError(f"{path} looks like a saved report, but is damaged: {error}") from None
    return evaluation
