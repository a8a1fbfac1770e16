"""The honest performance of a tuned threshold: each fifth of the rows is judged at the other four's choice."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.cells import Cells, quietly
from reportgen.stats.ranking import SortedScores
from reportgen.stats.weighting import Weighting

FOLDS = 5
_CANDIDATES_PER_CLASS = 2000

type Merit = Callable[[Cells], Array]


class CrossFit:
    def __init__(
        self, ranking: SortedScores, weighting: Weighting, clusters: Array | None, seed: int, reduced: bool = False
    ) -> None:
        """Rows of one cluster stay in one fold, unless there is no other cluster to tune on."""
        self._ranking, self._weighting, self._clusters, self._seed = ranking, weighting, clusters, seed
        candidates = np.concatenate([ranking.landmarks(_CANDIDATES_PER_CLASS), ranking.hull.thresholds])
        self.thresholds = np.unique(candidates)[::-1]
        self.cells = ranking.cells_at(self.thresholds)
        self._by_counts = reduced or (weighting.independent and clusters is None)

    def threshold(self, merit: Merit) -> float:
        """The choice on all rows: the one to deploy."""
        return self.threshold_of_each([merit])[0]

    def threshold_of_each(self, merits: Iterable[Merit]) -> list[float]:
        return self._ranking.roundest(self.thresholds[[_best(merit, self.cells) for merit in merits]]).tolist()

    def held_out_cells(self, merit: Merit) -> Cells:
        flagged = self._flagged[np.arange(FOLDS), :, self._choices(merit)].sum(axis=0)
        negatives, positives = self._flagged[..., -1].sum(axis=0)
        return Cells(max(negatives - flagged[0], 0), flagged[0], max(positives - flagged[1], 0), flagged[1])

    def held_out_labels(self, merit: Merit) -> Array:
        return self._ranking.scores >= self.thresholds[self._choices(merit)][self._row_folds]

    def _choices(self, merit: Merit) -> list[int]:
        return [_best(merit, cells) for cells in self._without_each_fold]

    @cached_property
    def _flagged(self) -> Array:
        return self._table.cumsum(axis=2)

    @cached_property
    def _without_each_fold(self) -> list[Cells]:
        return [Cells(fp[-1] - fp, fp, tp[-1] - tp, tp) for fp, tp in self._flagged.sum(axis=0) - self._flagged]

    @cached_property
    def _row_bins(self) -> Array:
        bins = np.searchsorted(-self.thresholds, -self._ranking.scores)
        return np.asarray(self._ranking.truth * len(self.thresholds) + bins).astype(
            np.int16 if len(self.thresholds) < 2**14 else np.intp
        )

    @cached_property
    def _table(self) -> Array:
        """Mass by fold, class and the highest candidate that flags it."""
        width = 2 * len(self.thresholds)
        if not self._by_counts:
            return self._weighting.tally(self._row_folds * width + self._row_bins, FOLDS * width).reshape(FOLDS, 2, -1)
        # Dealing out counts, not rows, makes the result blind to row order and to aggregation.
        counts = np.diff([self.cells.fp, self.cells.tp], prepend=0)
        whole = np.ceil(
            counts * (self._weighting.n / self._weighting.total if self._weighting.weights is not None else 1) - 1e-9
        ).astype(np.int64)
        dealt = np.random.default_rng(self._seed).multinomial(whole, [1 / FOLDS] * FOLDS)
        return np.moveaxis(dealt, 2, 0) * (counts / np.maximum(whole, 1))

    @cached_property
    def _row_folds(self) -> Array:
        rng, size = np.random.default_rng(self._seed), self._weighting.size
        if self._clusters is not None:
            clusters, of_rows = np.unique(self._clusters, return_inverse=True)
            if len(clusters) > 1:
                return rng.permutation(len(clusters))[of_rows] % FOLDS
        order, folds = np.argsort(self._row_bins, kind="stable"), np.empty(size, np.intp)
        if self._by_counts:
            mass = np.ones(size) if self._weighting.mass is None else self._weighting.mass[order]
            dealt = np.moveaxis(self._table, 0, 2).ravel().cumsum()
            folds[order] = np.searchsorted(dealt, mass.cumsum() - mass / 2) % FOLDS
        else:
            folds[order] = rng.permutation(size) % FOLDS
        return folds


def _best(merit: Merit, cells: Cells) -> int:
    """The middle one of the equally good candidates."""
    merits = np.fmax(np.minimum(quietly(merit, cells), np.finfo(np.float64).max), -np.inf)
    most = merits.max()
    best = np.flatnonzero(merits >= most - 1e-12 * abs(most))
    return int(best[len(best) // 2])
