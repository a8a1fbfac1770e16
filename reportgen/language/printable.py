"""Users' text made safe to show, and the marks that set a name off inside a sentence."""

import re

STRONG, END_STRONG = "\x02", "\x03"
"""They bracket a name inside a sentence. Users' text cannot hold them: `printable` has spelt out control codes."""

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def strong(name: str) -> str:
    return f"{STRONG}{name}{END_STRONG}"


def unmarked(sentence: str) -> str:
    return sentence.replace(STRONG, "").replace(END_STRONG, "")
