"""Round values along an axis, and their labels."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from matplotlib.ticker import Formatter, Locator, MaxNLocator

from reportgen.figures.labels import text_width
from reportgen.language import digits


class RoundTicks(Locator):
    """As many as their labels have room for, on an axis of this length in points."""

    def __init__(self, length: float, *, across: bool) -> None:
        self._length, self._across = length, across

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        return self.tick_values(*self.axis.get_view_interval())

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        return _round_values(min(vmin, vmax), max(vmin, vmax), self._length, self._across)


class RoundLabels(Formatter):
    """Numbers, unless the ticks have `names`."""

    def __init__(self, names: Mapping[float, str] | None = None) -> None:
        self._names = names

    def __call__(self, x: float, pos: int | None = None) -> str:
        return (self._names or {}).get(x, digits.plain(x))

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        return list(map(self, values) if self._names else _labels(tuple(values)))


@lru_cache(maxsize=256)
def _round_values(low: float, high: float, length: float, across: bool) -> tuple[float, ...]:
    for most in range(max(min(int(length / 24), 6), 2), 1, -1):
        candidates = np.asarray(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
        step = candidates[1] - candidates[0]
        values = tuple(candidates[(candidates >= low - step * 1e-9) & (candidates <= high + step * 1e-9)].tolist())
        if not across or max(map(text_width, _labels(values)), default=0) + 4 < length * step / (high - low):
            break
    return values


@lru_cache(maxsize=256)
def _labels(values: tuple[float, ...]) -> tuple[str, ...]:
    """With the fewest places that show each value."""
    step = min(np.abs(np.diff(values)), default=0)
    if not step:
        return tuple(map(digits.plain, values))
    coarsest = -int(np.floor(np.log10(step) + 1e-9))
    places = next(
        (own for own in (coarsest, coarsest + 1) if all(abs(round(v, own) - v) < step * 1e-3 for v in values)),
        coarsest + 2,
    )
    return tuple(_label(value if abs(value) > step * 1e-6 else 0, places) for value in values)


def _label(value: float, places: int) -> str:
    for power, prefix in ((9, "G"), (6, "M"), (3, "k")):
        if places <= 1 - power and 10 ** max(power, 4) <= abs(value) < 1e12:
            return digits.plain(value / 10**power) + prefix
    return digits.fixed(value, places) if value else "0"
