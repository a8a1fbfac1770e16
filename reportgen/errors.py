"""The failures that a user can mend. Anything else that is raised is a bug."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path


class ReportgenError(Exception):
    """A failure whose message is complete without a traceback."""

    exit_code = 3


class InputError(ReportgenError, ValueError):
    """Bad usage or input. The message names the file, the column or row, the cause and the mending option."""

    exit_code = 2


class OutputError(ReportgenError):
    """A report could not be written."""

    written: Sequence[Path] = ()
    """The other files, which were."""


class MissingGlyphWarning(UserWarning):
    """The PDF shows a box for a character that no font has."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the choices nearest to a misspelt word; empty if none is near."""
    spellings = {choice.casefold(): choice for choice in choices}
    near = [repr(spellings[match]) for match in get_close_matches(word.casefold(), spellings, n=2)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
