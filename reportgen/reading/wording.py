"""Pieces of error messages."""

from collections.abc import Iterable


def quoted(text: object, longest: int = 60) -> str:
    text = str(text)
    return repr(text if len(text) <= longest else text[:longest] + "…")


def listed(names: Iterable[object], most: int = 12) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def some(names: Iterable[str], most: int = 6) -> str:
    """Names for a note, which gets translated and so cannot say "and 3 more"."""
    names = list(names)
    return ", ".join(names[:most] + ["…"] * (len(names) > most))
