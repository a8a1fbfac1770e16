"""When two spellings are one label, how labels sort, and which of two is positive by convention."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from reportgen.errors import InputError
from reportgen.reading.numerals import MAYBE_LABELS, MISSING, bare, parse_number, spell

OPPOSITES = (
    ("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("f", "t"), ("negative", "positive"), ("neg", "pos"),
    ("-", "+"), ("absent", "present"), ("否", "是"), ("阴性", "阳性"), ("负", "正"), ("负例", "正例"), ("反例", "正例"),
    ("负类", "正类"), ("无", "有"), ("假", "真"),
)  # fmt: skip
_NEGATIVE, _POSITIVE = (frozenset(side) for side in zip(*OPPOSITES, strict=True))
_NEGATION = re.compile(r"(?:not|non|no)[-_ ]?|[非不未无]")
_NUMBERED = re.compile(r"^\d+:")


@lru_cache(maxsize=2**14)
def label_key(text: str) -> str:
    """The same for 1, 1.0 and True, and for cat, Cat and CAT. Short codes keep their case: `a` and `A` may differ."""
    plain = bare(text).casefold()
    if plain in ("true", "false"):
        return str(int(plain == "true"))
    if plain in MISSING or (len(plain) > 1 and plain in _NEGATIVE | _POSITIVE):
        return plain
    if whole := re.fullmatch(r"([+-]?[0-9]{1,30})(?:\.0*|,00?)?", plain):
        return str(int(whole[1]))
    number = parse_number(plain) if "." in plain else None
    word = unicodedata.normalize("NFC", text.strip())
    ordinary = len(word) > 2 and word in (word.upper(), word.capitalize(), word.title())
    return spell(number) if number is not None else word.lower() if ordinary else word


def label_name(text: str) -> str:
    """As the report shows it: 1 for 1.0, and otherwise as written."""
    if re.fullmatch(r"[^\d]*|\d+", text):
        return text
    return text.strip() if label_number(key := label_key(text)) is None else key


def label_number(key: str) -> float | None:
    return None if key in MISSING else parse_number(key)


@lru_cache(maxsize=2**14)
def loose_key(text: str) -> str:
    """Blind to case, and to the class number in a label such as `2:yes`."""
    return label_key(_NUMBERED.sub("", text)).casefold()


def natural_order(text: str) -> tuple[int, float, list[tuple[int, str]]]:
    number = label_number(label_key(text))
    if number is not None:
        return 0, number, []
    runs = re.findall(r"([0-9]{0,30})([^0-9]*)", text.casefold())
    return 1, 0, [(int(digits) if digits else 10**30, rest) for digits, rest in runs] + [(0, text)]


def polarity(text: str) -> bool | None:
    """True for the likes of 1 and yes, False for 0 and no."""
    key = loose_key(text)
    return True if key in _POSITIVE else False if key in _NEGATIVE else None


def conventional_positive(labels: Sequence[str]) -> int | None:
    """Which of two labels anyone would call positive."""
    if len(labels) != 2:
        return None
    for positive in (1, 0):
        yes, no = loose_key(labels[positive]), loose_key(labels[1 - positive])
        negated = no.endswith(yes) and len(yes) > 1 and _NEGATION.fullmatch(no.removesuffix(yes))
        if negated or (yes in _POSITIVE and no in _NEGATIVE):
            return positive
    return None


def opposite(text: str) -> str | None:
    """The other label of a conventional pair."""
    if text.casefold() in ("true", "false"):
        return str(text.casefold() == "false")
    key = loose_key(text)
    return next((pair[1 - pair.index(key)] for pair in OPPOSITES if key in pair), None)


def find_label(text: str, labels: Iterable[str]) -> int | None:
    """The position of the one label that a spelling means."""
    labels = list(labels)
    for key in (label_key, loose_key):
        wanted = key(text)
        found = [position for position, label in enumerate(labels) if key(label) == wanted]
        if len(found) == 1:
            return found[0]
    return None


def check_distinct_labels(labels: Sequence[str]) -> None:
    """Refuse classes that a table could not keep apart."""
    seen: dict[str, str] = {}
    for label in labels:
        key = label_key(" ".join(label.split()))
        if key in MISSING - MAYBE_LABELS:
            raise InputError(f"The class {label!r} would be read as a missing value. Rename it.")
        if seen.setdefault(key, label) != label:
            raise InputError(f"The classes {seen[key]!r} and {label!r} would be read as one. Merge or rename them.")
