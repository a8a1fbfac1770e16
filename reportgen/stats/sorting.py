"""Scores in falling order: each class by itself, or both together where the rows must be found again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.parallel import chunks, spread


@dataclass(frozen=True)
class SortedClass:
    """The rows of one class, best score first."""

    keys: Array
    """Negated scores, since NumPy sorts and searches upwards."""
    cumulative: Array | None

    @classmethod
    def of(cls, scores: Array, members: Array) -> SortedClass:
        keys = _chosen(scores, members)
        np.negative(keys, out=keys).sort()
        return cls(keys, None)

    @property
    def total(self) -> float:
        return float(len(self.keys) if self.cumulative is None else self.cumulative[-1])

    def mass_of_first(self, rows: Array) -> Array:
        return rows.astype(np.float64) if self.cumulative is None else self.cumulative[rows]

    def mass_from(self, thresholds: Array) -> Array:
        """The mass of the scores at or above each threshold."""
        return self.mass_of_first(np.searchsorted(self.keys, -thresholds, "right"))

    def moments(self, edges: Array) -> Array:
        """The mass, the sum of scores and that of their squares: below the first rising edge, and from each on."""
        cuts = np.r_[0, np.searchsorted(self.keys, -edges[::-1], "right"), len(self.keys)]
        sums = np.zeros((3, len(edges) + 1))
        for part in chunks(len(self.keys)):
            inside = np.clip(cuts, part.start, part.stop) - part.start
            filled = np.flatnonzero(np.diff(inside))
            sums[:, filled] += _sums(self.keys[part].astype(np.float64, copy=False), self._masses(part), inside[filled])
        sums[1] *= -1
        return sums[:, ::-1]

    def condensed(self, rising: Callable[[Array], Array], width: float) -> Array:
        """Values and masses that stand for a rising function of the scores, in any sum of something smooth.

        Each bin of this width gives two, which have its mass, mean and variance.
        """

        def of_chunk(part: slice) -> Array:
            values = -rising(-self.keys[part].astype(np.float64, copy=False))
            starts = np.unique(np.searchsorted(values, np.arange(values[0], values[-1] + width, width)))
            return _sums(values, self._masses(part), starts[starts < len(values)])

        sums = np.hstack(spread(of_chunk, chunks(len(self.keys)), len(self.keys)))
        mass, first, second = sums[:, sums[0] > 0]
        mean = -first / mass
        deviation = np.sqrt(np.maximum(second / mass - mean * mean, 0))
        return np.hstack([[mean - deviation, mass / 2], [mean + deviation, mass / 2]])

    def _masses(self, part: slice) -> Array | None:
        return None if self.cumulative is None else np.diff(self.cumulative[part.start : part.stop + 1])

    def quantiles(self, shares: Array) -> Array:
        """The highest scores that take in at least these shares of the class."""
        wanted = shares * self.total * (1 - 1e-12)
        rows = np.ceil(wanted) if self.cumulative is None else np.searchsorted(self.cumulative, wanted)
        return -self.keys[np.clip(rows.astype(np.intp) - 1, 0, len(self.keys) - 1)]

    @cached_property
    def _changes(self) -> int:
        return int(np.count_nonzero(self.keys[1:] != self.keys[:-1]))

    def landmarks(self, count: int) -> Array:
        """Every distinct score if there are few, else `count` even quantiles and more towards both ends."""
        if not len(self.keys):
            return self.keys
        if self._changes < count:
            return -self.keys[np.append(self.keys[1:] != self.keys[:-1], True)]
        tails = np.geomspace(1e-6, 4 / count, count // 8)
        return self.quantiles(np.concatenate([np.linspace(0, 1, count + 1), tails, 1 - tails]))


class SortedRows:
    """The rows of both classes, best score first. A step is the rows that share a positive's score."""

    def __init__(self, truth: Array, scores: Array) -> None:
        self._order = np.argsort(-scores)
        self._keys = -scores[self._order]
        self._truth = truth.take(self._order)
        changes = np.ones(len(truth) + 1, bool)
        np.not_equal(self._keys[1:], self._keys[:-1], out=changes[1:-1])
        bounds = np.flatnonzero(changes)
        positives = np.zeros(len(truth) + 1, np.min_scalar_type(len(truth)))
        np.cumsum(self._truth, out=positives[1:])
        positives = positives.take(bounds)
        steps = np.flatnonzero(positives[1:] != positives[:-1])
        self.starts, self.stops = bounds.take(steps), bounds[1:].take(steps)
        self.positives_above, self.positives_through = positives.take(steps), positives[1:].take(steps)

    def classes(self, mass: Array | None) -> list[SortedClass]:
        """The positives and the negatives."""
        mass = None if mass is None else mass.take(self._order)
        return [
            SortedClass(
                _chosen(self._keys, members), None if mass is None else np.r_[0.0, _chosen(mass, members).cumsum()]
            )
            for members in (self._truth, ~self._truth)
        ]

    def places(self) -> Array:
        """Each row's place in the order gap 0, step 0, gap 1, step 1..., doubled, with its truth as the last bit."""
        # A gap may be empty, and then two places end together.
        ends = np.zeros(len(self._order) + 1, np.min_scalar_type(4 * len(self.starts) + 2))
        ends[self.starts] = 2
        ends[self.stops] += 2
        in_order = np.cumsum(ends, out=ends)[:-1]
        in_order += self._truth
        places = np.empty_like(in_order)
        places[self._order] = in_order
        return places


def _sums(values: Array, mass: Array | None, starts: Array) -> Array:
    """The mass, the sum and the sum of squares of the values from each start to the next."""
    weighted = values if mass is None else values * mass
    total = np.diff(starts, append=len(values)) if mass is None else np.add.reduceat(mass, starts)
    return np.array([total, np.add.reduceat(weighted, starts), np.add.reduceat(weighted * values, starts)])


def _chosen(values: Array, members: Array) -> Array:
    """In chunks, since `compress` first lists the positions, which takes as much memory as the values."""
    chosen, filled = np.empty(np.count_nonzero(members), values.dtype), 0
    for part in chunks(len(values)):
        taken = np.compress(members[part], values[part])
        chosen[filled : filled + len(taken)] = taken
        filled += len(taken)
    return chosen
