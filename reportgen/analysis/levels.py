"""The level that a number has kept from run to run, which one lucky run does not raise."""

import math
from collections import deque
from typing import NamedTuple

ALARM = 2.33
"""Standard errors: chance falls this far once in a hundred runs."""
NEW_LEVEL = 3.3
"""And once in two thousand."""
RUNS_IN_A_LEVEL = 10


class Reading(NamedTuple):
    value: float
    error: float
    n: float
    rows: object = None
    """Equal for runs on the same test rows."""


class Level(NamedTuple):
    value: float
    error: float
    exact: bool = False
    """Whether it is a value on tonight's own test rows, so that chance has no part in a change."""

    def noise(self, now: Reading) -> float:
        """The standard error of the change."""
        return 0.0 if self.exact else math.hypot(self.error, now.error)


class Track:
    """One number's runs, told oldest first. `sign` is 1 where higher is better, and `rows` are tonight's."""

    def __init__(self, sign: int, rows: object) -> None:
        self._sign, self._rows = sign, rows
        self._window: deque[Reading] = deque(maxlen=RUNS_IN_A_LEVEL)
        self.level: Level | None = None
        self._best: Level | None = None
        self._best_on_these_rows: Level | None = None
        self._best_failed: Level | None = None

    def add(self, reading: Reading, passed: bool, accepted: bool = False) -> None:
        own = Level(reading.value, reading.error, exact=reading.rows == self._rows)
        if not passed:
            self._best_failed = self._better(self._best_failed, own)
            return
        if accepted or (self.level and abs(reading.value - self.level.value) > NEW_LEVEL * self.level.noise(reading)):
            self._window.clear()
        # The same rows again are no new evidence.
        if self._window and self._window[-1].rows == reading.rows:
            self._window.pop()
        self._window.append(reading)
        rows = sum(run.n for run in self._window)
        value = sum(run.n * run.value for run in self._window) / rows
        self.level = Level(value, math.hypot(*(run.n * run.error for run in self._window)) / rows)
        self._best = self._better(self._best, self.level)
        if own.exact:
            self._best_on_these_rows = self._better(self._best_on_these_rows, own)

    def _better(self, first: Level | None, second: Level) -> Level:
        """By their cautious ends."""
        return max(
            first or second, second, key=lambda own: self._sign * own.value - (not own.exact) * ALARM * own.error
        )

    @property
    def previous(self) -> Level | None:
        return self.previous_for(self._rows)

    def previous_for(self, rows: object) -> Level | None:
        """With no run that passed, the best of the failed ones is the bar: a rule is neither skipped nor stuck."""
        if self._window and self._window[-1].rows == rows:
            return Level(self._window[-1].value, 0.0, exact=True)
        return self.level or self._best_failed

    @property
    def best(self) -> Level | None:
        return self._best_on_these_rows or self._best or self._best_failed
