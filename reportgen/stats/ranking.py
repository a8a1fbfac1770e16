"""One sort of the scores, from which every curve, threshold and ranking metric follows."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.predictions import Array, Summary
from reportgen.stats.cells import Cells
from reportgen.stats.hull import Hull, vertices
from reportgen.stats.parallel import chunks, dot, spread, sum_over_chunks
from reportgen.stats.rounding import roundest_in
from reportgen.stats.sorting import SortedClass, SortedRows
from reportgen.stats.weighting import Influence, spread_about

_FEW_STEPS = 500
_SIDES: tuple[Literal["left"], Literal["right"]] = ("left", "right")


class SortedScores:
    """The ROC curve as steps: one per distinct score of a positive, best first.

    Negatives between two steps form a gap, and those with a step's own score are tied with it.
    """

    def __init__(
        self,
        truth: Array,
        scores: Array,
        mass: Array | None = None,
        summary: Summary | None = None,
        by_row: bool = False,
    ) -> None:
        """`by_row` says that each row's influence will be asked for, so that one sort had better serve both ends."""
        self.truth, self.scores, self._summary = truth, scores, summary
        by_row = by_row and int(np.count_nonzero(truth)) > _FEW_STEPS
        if by_row or mass is not None:
            self._sort_together(mass, by_row)
        else:
            self._sort_apart()
        self.positives, self.negatives = self.positive.total, self.negative.total
        self.gained = np.diff(self.tp, prepend=0.0)

    def _sort_together(self, mass: Array | None, with_places: bool) -> None:
        rows = SortedRows(self.truth, self.scores)
        self.positive, self.negative = rows.classes(mass)
        self._take_steps(rows.positives_through)
        self.fp_above = self.negative.mass_of_first(rows.starts - rows.positives_above)
        self.fp = self.negative.mass_of_first(rows.stops - rows.positives_through)
        if with_places:
            vars(self)["_places_and_truth"] = rows.places()

    def _sort_apart(self) -> None:
        self.positive, self.negative = spread(
            lambda members: SortedClass.of(self.scores, members), [self.truth, ~self.truth], len(self.truth)
        )
        keys = self.positive.keys
        self._take_steps(np.flatnonzero(np.append(keys[1:] != keys[:-1], len(keys) > 0)) + 1)
        self.fp_above, self.fp = np.empty(len(self.tp)), np.empty(len(self.tp))
        spread(self._count_negatives, chunks(len(self.tp)), len(self.tp))

    def _take_steps(self, positives_through: Array) -> None:
        keys = self.positive.keys
        self._keys = keys if len(positives_through) == len(keys) else keys.take(positives_through - 1)
        self.tp = self.positive.mass_of_first(positives_through)

    def _count_negatives(self, steps: slice) -> None:
        keys, negatives = self._keys[steps], self.negative.keys
        if not len(keys):
            return
        # Searching only the stretch that these steps span keeps the search in the cache.
        start, stop = np.searchsorted(negatives, keys[0]), np.searchsorted(negatives, keys[-1], "right")
        stretch = negatives[start:stop]
        rows = np.searchsorted(stretch, keys)
        self.fp_above[steps] = self.negative.mass_of_first(rows + start)
        if len(stretch):
            tied = np.flatnonzero(stretch.take(rows, mode="clip") == keys)
            rows[tied] = np.searchsorted(stretch, keys[tied], "right")
        self.fp[steps] = self.negative.mass_of_first(rows + start)

    def moments(self, edges: Array) -> Array:
        """Those of `SortedClass`, by bin and then by class, negatives first."""
        edges = edges.astype(self.scores.dtype)
        return np.stack([self.negative.moments(edges), self.positive.moments(edges)], axis=2)

    def threshold(self, step: int) -> float:
        return -float(self._keys[step])

    def cells(self, tp: Array, fp: Array) -> Cells:
        return Cells(self.negatives - fp, fp, self.positives - tp, tp)

    def cells_at(self, thresholds: Array) -> Cells:
        return self.cells(self.positive.mass_from(thresholds), self.negative.mass_from(thresholds))

    def cells_of(self, threshold: float) -> Cells:
        return Cells(*(cell[0] for cell in self.cells_at(np.array([threshold]))))

    def roundest(self, thresholds: Array) -> Array:
        """The numbers with the fewest digits that flag the same rows."""
        thresholds, cleared = thresholds.astype(np.float64), np.full(len(thresholds), -np.inf)
        for keys in (keys for keys in (self.positive.keys, self.negative.keys) if len(keys)):
            rows = np.searchsorted(keys, -thresholds.astype(keys.dtype), "right")
            cleared = np.maximum(cleared, np.where(rows < len(keys), -keys.take(rows, mode="clip"), -np.inf))
        if self._summary is not None:
            scores, low, high = self._bins
            at = np.searchsorted(scores, thresholds)
            cleared, thresholds = np.r_[-np.inf, high][at], np.r_[low, np.inf][at]
        with np.errstate(invalid="ignore"):
            return roundest_in(np.where(np.isinf(cleared), thresholds - np.abs(thresholds), cleared), thresholds)

    @cached_property
    def _bins(self) -> tuple[Array, Array, Array]:
        """Of reduced rows: each bin's mean score, its lowest and its highest."""
        assert self._summary is not None
        scores, first = np.unique(self.scores, return_index=True)
        return scores, self._summary.low[first], self._summary.high[first]

    @cached_property
    def merged_steps(self) -> Array | None:
        """Which steps are bins of scores that were not tied."""
        if self._summary is None:
            return None
        scores, low, high = self._bins
        return (low < high)[np.searchsorted(scores, -self._keys)]

    def landmarks(self, per_class: int) -> Array:
        """Falling thresholds that trace the curve, from infinity to the lowest score."""
        scores = [self.positive.landmarks(per_class), self.negative.landmarks(per_class), np.array([np.inf])]
        return np.unique(np.concatenate(scores))[::-1]

    def positives_in_top(self, depth: float) -> float:
        """Of the best `depth` of mass. Rows that tie at the cut are taken in proportion."""
        low, high = 0, len(self.tp) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if self.tp[middle] + self.fp[middle] < depth else (low, middle)
        start, end = self.tp[low] - self.gained[low] + self.fp_above[low], self.tp[low] + self.fp[low]
        return float(np.interp(depth, [start, end], [self.tp[low] - self.gained[low], self.tp[low]]))

    def precision_at_cut(self, depth: float) -> float:
        """The share of positives among the rows near this depth, smoothed by the hull."""
        cells = self.hull.cells
        segment = min(int(np.searchsorted(cells.flagged, depth)), len(cells.tp) - 1) - 1
        return float(np.diff(cells.tp)[segment] / np.diff(cells.flagged)[segment])

    def top_influence(self, depth: float, slopes: Array) -> Influence:
        """The influence of a statistic with these derivatives by the cells that flag the best `depth` of mass."""
        found = self.positives_in_top(depth)
        sides = ((self.positive, found), (self.negative, depth - found))
        cut = min(float(side.quantiles(np.array(mass / side.total))) for side, mass in sides if mass > 1e-9 * depth)
        thresholds = np.array([np.nextafter(cut, np.inf), cut])
        inside = np.array([1, np.interp(depth, self.cells_at(thresholds).flagged, [0, 1]), 0])
        tn, fp, fn, tp = slopes
        return self.banded_influence(thresholds, fn + inside * (tp - fn), tn + inside * (fp - tn))

    @cached_property
    def hull(self) -> Hull:
        steps, lowest = vertices(self.fp, self.tp), max(self.negative.keys[-1], self._keys[-1])
        # The two trivial ends can hide inner vertices, or coincide with one.
        cells = self.cells(np.r_[0, self.tp[steps], self.positives], np.r_[0, self.fp[steps], self.negatives])
        return Hull.of(-np.r_[-np.inf, self._keys[steps].astype(np.float64), lowest], cells)

    @property
    def places(self) -> Array:
        """Each row's place in the order gap 0, step 0, gap 1, step 1..."""
        return self._places_and_truth >> 1

    @cached_property
    def _places_and_truth(self) -> Array:
        """The truth is the last bit."""
        if not len(self._keys) <= _FEW_STEPS < len(self.scores) / 10:
            return SortedRows(self.truth, self.scores).places()
        # One class among many: a table of buckets places all rows but those near a step, with no sort.
        keys, near, kind = -self.scores, _bucket(self._keys), np.min_scalar_type(4 * len(self._keys) + 2)
        table = np.repeat(np.arange(0, 2 * len(near) + 1, 2, dtype=kind), np.diff(near, prepend=0, append=1 << 16))
        table[near] = 1
        places = table.take(_bucket(keys))
        unsure = np.flatnonzero(places == 1)
        places[unsure] = sum(np.searchsorted(self._keys, keys[unsure], side) for side in _SIDES)
        places *= 2
        places += self.truth
        return places

    def influence(
        self, values: Callable[[], tuple[Array, Array, Array]], scale: tuple[float, float], *, centre: bool = True
    ) -> Influence:
        """Influence from values for the positives of each step, the negatives of each gap and the tied negatives.

        Short arrays are taken to go on with zeros. Each class is centred and then scaled, positives first. The
        arrays can be as long as the data, so they are made when needed and not kept.
        """

        def moments(positive: Array, gap: Array, tied: Array) -> Array:
            """Of positives and of negatives: the means of the values, and the sums of their squares."""

            def of_chunk(steps: slice) -> Array:
                above, through = self.fp_above[steps], self.fp[steps]
                before = self.fp[steps.start - 1] if steps.start else 0.0
                gaps = np.append(above, self.negatives) - np.append(before, through)
                parts = ((positive[steps], self.gained[steps]), (gap[steps], gaps), (tied[steps], through - above))
                sums = [(dot(own, mass[: len(own)]), dot(own * own, mass[: len(own)])) for own, mass in parts]
                return np.array([sums[0], np.add(sums[1], sums[2])]).T

            sums, squares = sum_over_chunks(of_chunk, len(gap))
            return np.array([sums / (self.positives, self.negatives) * centre, squares])

        known: Array | None = None

        def moments_once(at_hand: tuple[Array, Array, Array] | None = None) -> Array:
            nonlocal known
            if known is None:
                known = moments(*(at_hand or values()))
            return known

        def squares() -> float:
            classes = zip(*moments_once(), (self.positives, self.negatives), scale, strict=True)
            return float(sum(spread_about(mean, raw, mass) * factor**2 for mean, raw, mass, factor in classes))

        def per_row() -> Array:
            own = values()
            table: Array = np.empty((len(self.tp) + 1, 4))
            means = moments_once(own)[0]
            for part, place, kind in zip(own, (table[:, 3], table[:, 0], table[:, 2]), (0, 1, 1), strict=True):
                np.multiply(part - means[kind], scale[kind], out=place[: len(part)])
                place[len(part) :] = -means[kind] * scale[kind]
            return table.ravel()[self._places_and_truth]

        return Influence(per_row, squares)

    def banded_influence(self, thresholds: Array, positive: Array, negative: Array) -> Influence:
        """Influence that is constant per class between falling thresholds: one value more than thresholds."""
        cells = self.cells_at(thresholds)
        table = np.column_stack([negative, positive]).ravel()
        mass = np.column_stack(
            [np.diff(cells.fp, prepend=0, append=self.negatives), np.diff(cells.tp, prepend=0, append=self.positives)]
        ).ravel()

        def per_row() -> Array:
            few = len(thresholds) <= 2
            bands = sum(self.scores < cut for cut in thresholds) if few else np.searchsorted(-thresholds, -self.scores)
            return table[2 * bands + self.truth]

        return Influence(per_row, lambda: dot(table * table, mass))


def _bucket(keys: Array) -> Array:
    """The first 16 bits of each key, as a number that rises with it."""
    with np.errstate(over="ignore"):
        bits = (keys + 0.0).astype(np.float32, copy=False).view(np.int32) >> 16
    return (bits ^ ((bits >> 31) & 0x7FFF)) + 0x8000
