"""Numbers as people and programs write them in text."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

type Mark = Literal[".", ","]

# Ways to write "no value". The first few may be labels too; `classes` decides.
MAYBE_LABELS = frozenset({"na", "n/a", "none", "null"})
MISSING = MAYBE_LABELS | {"", "nan", "<na>", "#n/a", "?", "\\n"}

_WRAPPED = re.compile(r"(?:tensor|array|np\.\w+)\(\[?([^,()\[\]]*)\]?(?:, *\w+=.*)?\)|\[([^,\[\]]*)\]")
CURRENCY = "[$€£¥₹₩₽]"
_MONEY = re.compile(rf"(\()?([+-]?)(?:{CURRENCY} ?([+-]?[\d.,' ]+)|([\d.,' ]+?) ?{CURRENCY})(?(1)\))")
_PLAIN = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d*)?%?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?%?"),
}


def bare(text: str) -> str:
    """Without full-width digits, typographic minus signs and wrappers such as `tensor(...)`."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip().strip('"')
    wrapped = _WRAPPED.fullmatch(text)
    return (wrapped[1] or wrapped[2] or "").strip() if wrapped else text


def parse_number(text: str, mark: Mark = ".") -> float | None:
    """NaN for a missing value, and None for text that is no number with this decimal mark."""
    text = bare(text)
    if text.casefold() in MISSING:
        return math.nan
    if money := _MONEY.fullmatch(text):
        # Dollars and pounds have a decimal point, and accountants bracket a loss.
        if mark == "," and re.search(r"[$£].*,\d{3}\)?$", text):
            return None
        text = ("-" if money[1] else money[2]) + (money[3] or money[4])
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(f"[^-+%0-9{mark}]", "", text)
    if mark == "," and "." in text:
        return None
    # A star marks the highest of a row's probabilities.
    digits = text.removeprefix("*").removesuffix("%").rstrip().replace(mark, ".")
    if not _PLAIN.fullmatch(digits):
        return None
    return float(digits) / 100 if text.endswith("%") else float(digits)


def is_number(text: str) -> bool:
    return text.strip().casefold() not in MISSING and any(parse_number(text, mark) is not None for mark in _MARKS)


def decimal_mark(texts: Iterable[str]) -> Mark | None:
    """The mark of the first number that can be read in only one way, unlike 1,234 or 1.234."""
    for text in texts:
        fitting = [mark for mark in _MARKS if parse_number(text, mark) is not None]
        if len(fitting) == 1:
            return fitting[0]
    return None


def spell(number: float) -> str:
    return str(int(number)) if float(number).is_integer() and abs(number) < 1e19 else str(number)


_MARKS: tuple[Mark, Mark] = (".", ",")
