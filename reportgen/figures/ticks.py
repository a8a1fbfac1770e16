"""Round values along an axis, and their labels."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from reportgen.figures.labels import text_width
from reportgen.language import digits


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
