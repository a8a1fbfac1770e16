"""Ranks and quantiles of rows that have mass."""

from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Array


@dataclass(frozen=True)
class Ranks:
    """Values in rising order, with equal ones merged."""

    values: Array
    mass: Array
    of_rows: Array
    """Each row's index into `values`."""

    @classmethod
    def of(cls, values: Array, mass: Array | None = None) -> Ranks:
        order = np.argsort(values)
        ordered = values[order]
        first, of_rows = np.ones(len(values), bool), np.empty(len(values), np.intp)
        np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
        of_rows[order] = np.cumsum(first) - 1
        return cls(ordered.compress(first), np.bincount(of_rows, mass).astype(np.float64), of_rows)

    def midranks(self) -> Array:
        """Each row's rank from 1, with ties sharing their mean rank."""
        return (np.cumsum(self.mass) - (self.mass - 1) / 2)[self.of_rows]

    def mass_above(self, row_mass: Array) -> Array:
        """For each row, the sum of `row_mass` over the rows with a greater value, and half that over its ties."""
        sums = np.bincount(self.of_rows, row_mass)
        return (sums.sum() - np.cumsum(sums) + sums / 2)[self.of_rows]


class Distribution:
    def __init__(self, values: Array, mass: Array | None = None) -> None:
        if mass is None:
            self.sorted, self._cumulative = np.sort(values), np.arange(1.0, len(values) + 1)
        else:
            order = np.argsort(values)
            self.sorted = values[order]
            self._cumulative = np.cumsum(mass.take(order))

    def quantiles(self, shares: Array) -> Array:
        """The inverse of the distribution function, averaged where that is flat: the usual median at one half."""
        wanted = np.asarray(shares) * self._cumulative[-1]
        below, above = (np.searchsorted(self._cumulative, wanted * nudge) for nudge in (1 - 1e-12, 1 + 1e-12))
        return (self.sorted.take(below, mode="clip") + self.sorted.take(above, mode="clip")) / 2


class BinnedDistribution(Distribution):
    """Each row's mass is spread evenly between the ends of its bin. Bins do not overlap."""

    def __init__(self, low: Array, high: Array, mass: Array) -> None:
        lows, first, bins = np.unique(low, return_index=True, return_inverse=True)
        self.sorted = np.column_stack([lows, high[first]]).ravel()
        self._cumulative = np.repeat(np.r_[0, np.bincount(bins, mass).cumsum()], 2)[1:-1]

    def quantiles(self, shares: Array) -> Array:
        return np.interp(np.asarray(shares) * self._cumulative[-1], self._cumulative, self.sorted)
