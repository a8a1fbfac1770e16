"""Text that fits: its width, and shortened names."""

import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from reportgen.figures.style import FONT_SIZE


def text_width(text: str) -> float:
    """An upper estimate, in points."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    capitals = sum(character.isupper() or character in "mw%@" for character in text)
    return FONT_SIZE * (0.5 * len(text) + 0.5 * wide + 0.2 * capitals)


def shortened(labels: Sequence[str], room: float) -> list[str]:
    """Cut to fit, wherever that leaves them most distinct: in the middle, at the end or at the start."""

    if all(text_width(label) <= room for label in labels):
        return list(labels)

    def cut(label: str, head_share: float) -> str:
        kept, short = min(len(label), 80), label
        while text_width(short) > room and kept > 2:
            kept -= 1
            head = round(kept * head_share)
            short = f"{label[:head]}…{label[len(label) - kept + head :]}"
        return short

    shared = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*labels, strict=False)))
    from_difference = [label if text_width(label) <= room else "…" + label[max(shared - 3, 0) :] for label in labels]
    ways = [(labels, 0.5), (labels, 1), (labels, 0), (from_difference, 1)]
    best = max(([cut(text, share) for text in texts] for texts, share in ways), key=lambda short: len(set(short)))
    alike: dict[str, list[str]] = {}
    for label, short in dict(zip(labels, best, strict=True)).items():
        alike.setdefault(short, []).append(label)
    # What no cut tells apart is numbered.
    return [
        short if len(alike[short]) == 1 else f"{short[:-2]}#{alike[short].index(label) + 1}"
        for label, short in zip(labels, best, strict=True)
    ]
