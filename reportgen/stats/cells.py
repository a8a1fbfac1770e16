"""Confusion cells: scalars, or arrays with one entry per threshold, class or resample."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from reportgen.predictions import Array

TINY_STEP = 1e-30j
"""The complex step that gives a derivative, exact to rounding, from a function's own definition."""
_NUDGES = TINY_STEP * np.eye(4)


class Cells(NamedTuple):
    """In the order of the row code `2 * truth + predicted`."""

    tn: Any
    fp: Any
    fn: Any
    tp: Any

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.tn + self.fp

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def cleared(self) -> Any:
        return self.tn + self.fn

    @property
    def n(self) -> Any:
        return self.positives + self.negatives

    def scaled(self, factor: float) -> Cells:
        return Cells(*(cell * factor for cell in self))

    def at_prevalence(self, prevalence: float) -> Cells:
        """The shares that the same recall and specificity give where positives have this share."""
        positive, negative = prevalence / self.positives, (1 - prevalence) / self.negatives
        return Cells(self.tn * negative, self.fp * negative, self.fn * positive, self.tp * positive)

    def empty_margin(self) -> str | None:
        """The reason why measures of association are undefined, if they are."""
        margins = {
            "no_positives": self.positives,
            "no_negatives": self.negatives,
            "no_predicted_positives": self.flagged,
            "no_predicted_negatives": self.cleared,
        }
        return next((reason for reason, margin in margins.items() if margin == 0), None)


def quietly(function: Callable[[Cells], Any], cells: Cells) -> Any:
    """`function(cells)`, where dividing by zero is expected to give NaN or infinity."""
    with np.errstate(all="ignore"):
        return function(cells)


def gradient(function: Callable[[Cells], Any], cells: Cells) -> Array:
    nudged = np.array(cells, dtype=np.float64)[:, None] + _NUDGES
    slopes = np.imag(quietly(function, Cells(*nudged))) / TINY_STEP.imag
    return np.where(np.isfinite(slopes), slopes, 0.0)
