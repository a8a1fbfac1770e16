"""How much each row counts, which rows depend on each other, and the variance that follows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from reportgen.predictions import Array
from reportgen.stats.codes import densify
from reportgen.stats.parallel import dot, sum_over_chunks

_SURE_FROM_DF = 2000
_FEW_CODES = 4096


@dataclass(frozen=True)
class Influence:
    """The derivative of a statistic with respect to each row's mass."""

    per_row: Callable[[], Array]
    squares: Callable[[], float] | None = None
    """The sum of mass times influence squared, where there is a way to it that does not visit the rows."""

    def scaled(self, factor: float) -> Influence:
        squares = self.squares
        return Influence(lambda: self.per_row() * factor, (lambda: squares() * factor**2) if squares else None)


@dataclass(frozen=True)
class Weighting:
    """Counts replicate rows exactly. Sample weights and groups make the rows worth fewer independent ones."""

    size: int
    weights: Array | None = None
    counts: Array | None = None
    groups: Array | None = None
    thinner_side: float = math.inf
    """For a contrast of two sets of rows, the units in the smaller set. They limit what is known of its variance."""

    @cached_property
    def mass(self) -> Array | None:
        if self.weights is None or self.counts is None:
            return self.counts if self.weights is None else self.weights
        return self.weights * self.counts

    @cached_property
    def n(self) -> float:
        return float(self.size) if self.counts is None else round(float(self.counts.sum()), 6)

    @cached_property
    def total(self) -> float:
        return float(self.size if self.mass is None else self.mass.sum())

    @property
    def independent(self) -> bool:
        return self.weights is None and not self.grouped

    @property
    def grouped(self) -> bool:
        return self.groups is not None

    @property
    def ungrouped(self) -> Weighting:
        return Weighting(self.size, self.weights, self.counts)

    @property
    def for_pairs(self) -> Weighting:
        """With units that are the same for every model of these rows."""
        return self

    @cached_property
    def exact(self) -> bool:
        """Whether the rows are whole, independent trials, as exact tests assume."""
        return self.independent and (self.counts is None or bool(np.all(self.counts == np.rint(self.counts))))

    @cached_property
    def _occupied_groups(self) -> Array:
        assert self.groups is not None
        return np.flatnonzero(np.bincount(self.groups))

    @property
    def units(self) -> float:
        """The number of independent things observed."""
        return len(self._group_shares) if self.grouped else self.n

    @cached_property
    def _group_shares(self) -> Array:
        assert self.groups is not None
        return np.bincount(self.groups, self.mass)[self._occupied_groups] / self.total

    @property
    def _df_if_even(self) -> float:
        return math.inf if self.independent else min(self.units, self.thinner_side) - 1

    @cached_property
    def df(self) -> float:
        """A group that holds much of the weight leaves the variance resting on few."""
        if not self.grouped:
            return self._df_if_even
        return min(self._df_if_even, 1 / dot(self._group_shares, self._group_shares))

    def contrasting(self, inside: Array) -> Weighting:
        """The same rows, for a statistic that sets those inside against the rest."""
        if self.groups is None:
            sides = np.bincount(inside, self.counts, 2)
        else:
            sides = np.array([len(densify(self.groups.compress(side))[1]) for side in (inside, ~inside)])
        return replace(self, thinner_side=round(float(sides.min()), 6))

    def critical_value(self, confidence: float) -> float:
        return critical_value(confidence, self.df)

    def sum(self, values: Array, part: slice = slice(None)) -> float:
        """The mass-weighted sum of one value per row of `part`."""
        return float(values.sum(dtype=np.float64)) if self.mass is None else dot(values, self.mass[part])

    def mean(self, values: Array) -> float:
        return self.sum(values) / self.total

    def tally(self, codes: Array, length: int, values: Array | None = None) -> Array:
        """The mass, or the mass-weighted sum of `values`, per code, for at least `length` codes."""
        length = max(length, int(codes.max()) + 1 if len(codes) else 0)

        def of_rows(part: slice) -> Array:
            mass = None if self.mass is None else self.mass[part]
            weights = mass if values is None else values[part] if mass is None else values[part] * mass
            return np.bincount(codes[part], weights, length).astype(np.float64, copy=False)

        return sum_over_chunks(of_rows, len(codes)) if length <= _FEW_CODES else of_rows(slice(None))

    def unit_sums(self, values: Array) -> Array:
        """The weighted sum of values per group, or the weighted value of one copy of each row."""
        if self.groups is not None:
            return np.bincount(self.groups, self._times_mass(values))[self._occupied_groups]
        return values if self.weights is None else values * self.weights

    @property
    def unit_counts(self) -> Array | None:
        return None if self.grouped else self.counts

    def sum_of_squares(self, unit_sums: Array) -> float:
        counts = self.unit_counts
        return dot(unit_sums, unit_sums if counts is None else unit_sums * counts)

    def variance_of_sums(self, unit_sums: Array) -> float:
        if self.grouped and self.units > 1:
            unit_sums = unit_sums * self._jackknife
        return (1 + 1 / self._df_if_even if self._df_if_even > 0 else 1) * self.sum_of_squares(unit_sums)

    @cached_property
    def _jackknife(self) -> Array:
        """A large group pulls the estimate towards itself, and so hides its own deviation."""
        return (1 - 1 / self.units) / np.maximum(1 - self._group_shares, 1e-9)

    def df_of_sums(self, unit_sums: Array) -> float:
        """Satterthwaite's degrees of freedom, which are few where a few units make most of the variance."""
        squares = self.sum_of_squares(unit_sums)
        unevenness = self.sum_of_squares(unit_sums * unit_sums / squares) - 1 / self.units if squares else 0
        return min(self.df, 2 / unevenness) if unevenness > 1e-12 else self.df

    def variance(self, influence: Influence) -> float:
        if self.independent and influence.squares:
            return influence.squares()
        return self.variance_of_sums(self.unit_sums(influence.per_row()))

    def inverse_design_effect(self, influence: Influence, relevant: Array | None = None) -> float:
        """Independent rows per unit of mass: the inverse of the design effect on this statistic.

        It is at most what the weights alone allow (Kish). With no variation to go by, a group counts as one row.
        `relevant` marks the rows that the statistic depends on.
        """
        if self.independent:
            return 1.0
        rows = np.ones(self.size, bool) if relevant is None else relevant
        values = influence.per_row()
        mass, as_if_independent = self.sum(rows), self.sum(values * values)
        if as_if_independent * self.total < 1e-20:
            return self._row_per_group(rows)
        kish = 1.0 if self.weights is None else mass / self.sum(rows * self.weights)
        sums = self.unit_sums(values)
        variance = self.variance_of_sums(sums)
        worth = min(kish, as_if_independent / variance) if variance > 0 else kish
        if not self.grouped or self.df < 1 or (df := self.df_of_sums(sums)) > _SURE_FROM_DF:
            return worth
        # After Korn and Graubard: a design effect that rests on a few groups is itself unsure.
        doubt = (critical_value(0.95, self.df) / critical_value(0.95, df)) ** 2
        return max(worth * doubt, min(worth, self._row_per_group(rows)))

    def by_code(self, codes: Array, mass: Array) -> tuple[Weighting, Array]:
        """For influence that depends only on a code: a weighting with a row for each, and the codes of its rows.

        `mass` is that of each code.
        """
        length, table, weights = len(mass), None, np.ones(len(mass))
        if self.groups is not None:
            cells = np.multiply(self.groups, length, dtype=np.intp) + codes
            table = self.tally(cells, (self._occupied_groups[-1] + 1) * length).reshape(-1, length)
            table = np.ascontiguousarray(table.take(self._occupied_groups, axis=0).T)
        if self.weights is not None:
            np.divide(self.tally(codes, length, self.weights), mass, out=weights, where=mass > 0)
        merged = _ByCode(length, weights, mass / weights, None, self.thinner_side, rows=self, table=table)
        return merged, np.arange(length)

    def _row_per_group(self, rows: Array) -> float:
        return self.sum(rows) / self.sum_of_squares(self.unit_sums(rows.astype(np.float64)))

    def _times_mass(self, values: Array) -> Array:
        return values if self.mass is None else values * self.mass


@dataclass(frozen=True, kw_only=True)
class _ByCode(Weighting):
    """Each row has the mass and the squared weights of a code's rows. The units are still those of `rows`."""

    rows: Weighting
    table: Array | None
    """The mass of each code and group."""

    @property
    def grouped(self) -> bool:
        return self.rows.grouped

    @property
    def units(self) -> float:
        return self.rows.units

    @cached_property
    def df(self) -> float:
        return self.rows.df

    @cached_property
    def _jackknife(self) -> Array:
        return self.rows._jackknife

    def unit_sums(self, values: Array) -> Array:
        return super().unit_sums(values) if self.table is None else np.einsum("cg,c->g", self.table, values)


def spread_about(mean: float, squares: float, mass: float) -> float:
    """The sum of squares about the mean, from that about zero. What only rounding leaves of it is zero."""
    spread = squares - mass * mean * mean
    return spread if spread > 1e-13 * squares else 0.0


def critical_value(confidence: float, df: float = math.inf) -> float:
    upper = (1 + confidence) / 2
    return float(scipy.special.ndtri(upper) if math.isinf(df) else scipy.special.stdtrit(df, upper))


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    return 2 * float(
        scipy.special.ndtr(-abs(statistic)) if math.isinf(df) else scipy.special.stdtr(df, -abs(statistic))
    )
