"""Text that fits: shortened names, and tick labels."""

import unicodedata
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from matplotlib.ticker import MaxNLocator

from reportgen.figures.style import FONT_SIZE
from reportgen.language import digits


def text_width(text: str) -> float:
    """An upper estimate, in points."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    capitals = sum(character.isupper() or character in "mw%@" for character in text)
    return FONT_SIZE * (0.5 * len(text) + 0.5 * wide + 0.2 * capitals)


def shortened(labels: Sequence[str], room: float) -> list[str]:
    """Cut to fit, wherever that leaves them most distinct: in the middle, at the end or at the start."""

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
    return max(([cut(text, share) for text in texts] for texts, share in ways), key=lambda short: len(set(short)))


def round_ticks(limits: tuple[float, float], length: float, *, across: bool) -> dict[float, str]:
    """Round values, as many as their labels have room for."""
    low, high = sorted(limits)
    for most in range(max(min(int(length / 24), 6), 2), 1, -1):
        candidates = np.asarray(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
        step = candidates[1] - candidates[0]
        places = -int(np.floor(np.log10(step) + 1e-9))
        places += abs(step * 10.0**places - 2.5) < 1e-6
        values = candidates[(candidates >= low - step * 1e-9) & (candidates <= high + step * 1e-9)].tolist()
        texts = [_tick_label(value if abs(value) > step * 1e-6 else 0, places) for value in values]
        if not across or max(map(text_width, texts), default=0) + 4 < length * step / (high - low):
            break
    return dict(zip(values, texts, strict=True))


def _tick_label(value: float, places: int) -> str:
    for power, prefix in ((9, "G"), (6, "M"), (3, "k")):
        if places <= 1 - power and 10 ** max(power, 4) <= abs(value) < 1e12:
            return digits.plain(value / 10**power) + prefix
    return digits.fixed(value, places) if value else "0"
