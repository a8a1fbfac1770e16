"""One model's rows, with the intermediate results that its metrics share."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from reportgen.predictions import Array, Rows
from reportgen.stats.buckets import weighting_of
from reportgen.stats.cells import Cells
from reportgen.stats.parallel import spread
from reportgen.stats.ranking import SortedScores
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence, Weighting

type Needs = Literal[
    "labels",
    "scores",
    "probabilities",
    "confidence",
    "costs",
    "many_classes",
    "repeats",
    "out_of_bag",
    "bootstrap",
    "interval",
    "quantiles",
]


@dataclass(frozen=True)
class Context:
    """What a metric needs to know besides the rows."""

    confidence: float = 0.95
    seed: int = 0
    beta: float = 2.0
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    costs: Array | None = None
    classes: int = 2
    no_answer: bool = False
    """Whether the last class only stands for missing predictions, and so has no part in averages over classes."""
    probabilities: bool = False
    ranks_compared: bool = False
    """Whether many rankings will be tested against each other, row by row."""
    resample_below: int = 10_000
    """From this many rows on, the delta method takes the place of the bootstrap."""
    quantiles: tuple[float | None, ...] = ()
    out_of_bag: bool = False
    apparent: Rows | None = None
    """A bootstrap's predictions from the fit to all rows."""


class Sample:
    def __init__(self, rows: Rows, context: Context) -> None:
        self.rows, self.context = rows, context
        self.weighting = weighting_of(rows)
        self._cache: dict[object, Any] = {}

    @property
    def truth(self) -> Array:
        return self.rows.truth

    @property
    def predicted(self) -> Array:
        assert self.rows.predicted is not None
        return self.rows.predicted

    @property
    def scores(self) -> Array:
        assert self.rows.scores is not None
        return self.rows.scores

    @property
    def wrong(self) -> Array:
        return self.truth != self.predicted

    @property
    def z(self) -> float:
        return self.weighting.critical_value(self.context.confidence)

    @property
    def has_trivial(self) -> bool:
        return True

    def has(self, needs: Needs) -> bool:
        rows, scored = self.rows, self.rows.scores is not None
        return {
            "labels": True,
            "scores": scored,
            "probabilities": scored and self.context.probabilities,
            "confidence": scored or rows.confidence is not None,
            "costs": self.context.costs is not None,
            "many_classes": scored and self.context.classes > 5,
            "repeats": rows.repeats is not None and rows.cases is not None,
            "out_of_bag": self.context.out_of_bag and rows.cases is not None,
            "bootstrap": self.context.apparent is not None and rows.cases is not None,
            "interval": rows.bounds is not None,
            "quantiles": rows.bounds is not None and None not in (self.context.quantiles or [None]),
        }[needs]

    def once[T](self, compute: Callable[..., T], *arguments: object, **aids: object) -> T:
        """`compute(self, *arguments)`, worked out the first time only. `aids` save it work, and change nothing."""
        key = (compute, arguments)
        if key not in self._cache:
            self._cache[key] = compute(self, *arguments, **aids)
        result: T = self._cache[key]
        return result

    def on(self, rows: Rows) -> Self:
        return type(self)(rows, self.context)

    def at_confidence(self, confidence: float) -> Self:
        """The same rows for intervals at another level, with all that has been worked out so far."""
        twin = copy.copy(self)
        twin.context = replace(self.context, confidence=confidence)
        return twin

    def binary(
        self, truth: Array, predicted: Array | None, scores: Array | None = None, *, probabilities: bool = False
    ) -> BinarySample:
        """A yes-or-no question about the same rows."""
        weighting = self.weighting
        rows = Rows(
            truth, predicted, scores, weights=weighting.weights, counts=weighting.counts, groups=weighting.groups
        )
        rows = replace(rows, summary=self.rows.summary and replace(self.rows.summary, losses={}))
        sample = BinarySample(rows, replace(self.context, probabilities=True) if probabilities else self.context)
        sample.weighting = weighting
        return sample

    def trivial(self) -> Self:
        """The same truth, predicted by a model that gives every row one answer."""
        raise NotImplementedError


class BinarySample(Sample):
    @classmethod
    def of_cells(cls, cells: Cells, context: Context) -> BinarySample:
        codes = np.arange(4)
        return cls(Rows(codes >= 2, codes % 2 == 1, counts=np.array(cells, dtype=np.float64)), context)

    @cached_property
    def cell_of_rows(self) -> Array:
        return 2 * self.truth.view(np.uint8) + self.predicted.view(np.uint8)

    @cached_property
    def by_cell(self) -> tuple[Weighting, Array]:
        return self.weighting.by_code(self.cell_of_rows, np.array(self.cells))

    @cached_property
    def cells(self) -> Cells:
        if self.weighting.mass is not None:
            return Cells(*self.weighting.tally(self.cell_of_rows, 4))
        positives, flagged = np.count_nonzero(self.truth), np.count_nonzero(self.predicted)
        tp = np.count_nonzero(self.truth & self.predicted)
        return Cells(*np.array([len(self.truth) - positives - flagged + tp, flagged - tp, positives - tp, tp], float))

    def cell_influence(self, slopes: Array) -> Influence:
        return Influence(lambda: slopes[self.cell_of_rows], lambda: float(np.dot(self.cells, slopes * slopes)))

    @property
    def sorted_scores(self) -> SortedScores:
        """Also where a class has no rows."""
        return self.once(_rank)

    def forget_ranking(self) -> None:
        """It is sorted again if it is asked for."""
        self._cache.pop((_rank, ()), None)

    @property
    def ranking(self) -> SortedScores:
        ranking = self.sorted_scores
        if not ranking.positives or not ranking.negatives:
            raise Undefined("no_negatives" if ranking.positives else "no_positives")
        return ranking

    def trivial(self) -> Self:
        cells = self.cells
        counts = np.array([cells.negatives, cells.positives])
        answer, prevalence = cells.positives > cells.negatives, cells.positives / cells.n
        rows = Rows(np.array([False, True]), np.full(2, answer), np.full(2, prevalence), counts=counts)
        return type(self)(rows[counts > 0], replace(self.context, probabilities=True))


def _rank(sample: BinarySample) -> SortedScores:
    by_row = sample.context.ranks_compared or not sample.weighting.independent
    return SortedScores(sample.truth, sample.scores, sample.weighting.mass, sample.rows.summary, by_row)


class ManyClassSample(Sample):
    """Several classes or labels, each of which is also a yes-or-no question."""

    @property
    def cells(self) -> Cells:
        """One entry per class, against the rest."""
        raise NotImplementedError

    def members(self, index: int) -> tuple[Array, Array]:
        """The rows that are of a class, and those that are predicted to be."""
        raise NotImplementedError

    def cell_influence(self, slopes: Cells) -> Influence:
        """The influence of a statistic with these derivatives by each class's cells."""
        raise NotImplementedError

    def labels_of(self, index: int) -> BinarySample:
        if self.weighting.independent:
            return BinarySample.of_cells(Cells(*(cell[index] for cell in self.cells)), self.context)
        return self.binary(*self.members(index))

    @cached_property
    def scored_classes(self) -> list[BinarySample]:
        # Columns are copied out a block at a time, since a strided column misses the cache on every read.
        def block(start: int) -> list[BinarySample]:
            columns = np.ascontiguousarray(self.scores[:, start : start + width].T)
            samples = [self.binary(self.members(start + k)[0], None, column) for k, column in enumerate(columns)]
            for sample in samples:
                sample.once(_rank)
            return samples

        width = 16 if self.context.classes > 32 else 1
        blocks = spread(block, range(0, self.context.classes, width), self.scores.size)
        return [sample for samples in blocks for sample in samples]


class Confusion(NamedTuple):
    """The cells of the matrix that are in use, row by row. Of many classes, nearly all are empty."""

    truth: Array
    predicted: Array
    mass: Array


class MulticlassSample(ManyClassSample):
    @cached_property
    def confusion(self) -> Confusion:
        k = self.context.classes
        pairs = self.truth.astype(np.intp) * k + self.predicted
        cells, codes = np.unique(pairs, return_inverse=True) if k * k > len(pairs) else (np.arange(k * k), pairs)
        mass = self.weighting.tally(codes, len(cells))
        return Confusion(*np.divmod(cells[mass > 0], k), mass[mass > 0])

    @cached_property
    def cells(self) -> Cells:
        truth, predicted, mass = self.confusion
        margins = ((truth, mass * (truth == predicted)), (truth, mass), (predicted, mass))
        return cells_from_margins(*(np.bincount(codes, own, self.context.classes) for codes, own in margins))

    def members(self, index: int) -> tuple[Array, Array]:
        return self.truth == index, self.predicted == index

    def cell_influence(self, slopes: Cells) -> Influence:
        def of_pairs(truth: Array, predicted: Array) -> Array:
            missed = (slopes.fn - slopes.tn)[truth] + (slopes.fp - slopes.tn)[predicted]
            return slopes.tn.sum() + np.where(truth == predicted, (slopes.tp - slopes.tn)[truth], missed)

        def squares() -> float:
            truth, predicted, mass = self.confusion
            return float(mass @ of_pairs(truth, predicted) ** 2)

        return Influence(lambda: of_pairs(self.truth, self.predicted), squares)

    def trivial(self) -> Self:
        support = self.cells.positives
        seen = np.flatnonzero(support)
        priors = np.broadcast_to(support / support.sum(), (len(seen), len(support)))
        rows = Rows(seen, np.full(len(seen), support.argmax()), priors, counts=support[seen])
        return type(self)(rows, replace(self.context, probabilities=True))


def cells_from_margins(hits: Array, support: Array, flagged: Array) -> Cells:
    rest = np.maximum(support.sum(axis=-1, keepdims=True) - support - flagged + hits, 0)
    return Cells(rest, np.maximum(flagged - hits, 0), np.maximum(support - hits, 0), hits)


class MultilabelSample(ManyClassSample):
    @property
    def wrong(self) -> Array:
        return (self.truth != self.predicted).any(axis=1)

    @cached_property
    def cells(self) -> Cells:
        return Cells(*np.array([self.binary(*self.members(k)).cells for k in range(self.context.classes)]).T)

    def members(self, index: int) -> tuple[Array, Array]:
        return np.ascontiguousarray(self.truth[:, index]), np.ascontiguousarray(self.predicted[:, index])

    def cell_influence(self, slopes: Cells) -> Influence:
        def per_row() -> Array:
            total = np.zeros(len(self.rows))
            for k, label_slopes in enumerate(np.array(slopes).T):
                total += label_slopes.take(self.binary(*self.members(k)).cell_of_rows)
            return total

        return Influence(per_row)

    def trivial(self) -> Self:
        prevalence = self.cells.positives / self.cells.n
        answers, scores = (np.broadcast_to(row, self.truth.shape) for row in (prevalence > 0.5, prevalence))
        return type(self)(
            replace(self.rows, predicted=answers, scores=scores), replace(self.context, probabilities=True)
        )


class RegressionSample(Sample):
    @cached_property
    def residuals(self) -> Array:
        return self.predicted - self.truth

    def trivial(self) -> Self:
        return self.on(self.rows.predicting(np.full(len(self.rows), self.weighting.mean(self.truth))))


class ItemSample(Sample):
    """Graded items or queries, each of which already has its values."""

    @property
    def has_trivial(self) -> bool:
        return self.rows.by_chance is not None

    def trivial(self) -> Self:
        return self.on(replace(self.rows, values=self.rows.by_chance))
