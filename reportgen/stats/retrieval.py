"""The metrics of ranked results, query by query. Tied scores get the mean over their orders."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.predictions import Array

_LONG_LISTS = 30
"""From this many results a query, sorting each query apart is quicker than sorting all at once."""


class Results:
    """Each query's scores in falling order."""

    def __init__(self, queries: Array, scores: Array, count: int) -> None:
        self.sizes = np.bincount(queries, minlength=count)
        starts = np.r_[0, np.flatnonzero(queries[1:] != queries[:-1]) + 1][: len(queries)]
        if len(starts) > np.count_nonzero(self.sizes):
            order = np.argsort(queries.astype(np.min_scalar_type(count)), kind="stable")
            queries, scores = queries[order], scores[order]
            starts = (np.cumsum(self.sizes) - self.sizes)[self.sizes > 0]
        self._starts = np.zeros(count, np.intp)
        self._starts[queries[starts]] = starts
        self._scores = _falling_within(starts, scores)

    def above(self, queries: Array, scores: Array, *, or_equal: bool = False) -> Array:
        """How many results of its query beat each score, by one bisection for all."""
        low = self._starts[queries]
        high = low + self.sizes[queries]
        for _ in range(int(self.sizes.max(initial=0)).bit_length()):
            middle = (low + high) >> 1
            there = self._scores.take(middle, mode="clip")
            ahead = (there >= scores if or_equal else there > scores) & (low < high)
            low, high = np.where(ahead, middle + 1, low), np.where(ahead, high, middle)
        return low - self._starts[queries]


def _falling_within(starts: Array, scores: Array) -> Array:
    rises = scores[1:] > scores[:-1]
    rises[starts[1:] - 1] = False
    if not rises.any():
        return scores
    if len(scores) >= _LONG_LISTS * len(starts):
        return np.concatenate([np.sort(own)[::-1] for own in np.split(scores, starts[1:])])
    order = np.argsort(-scores)
    runs = np.repeat(np.arange(len(starts), dtype=np.min_scalar_type(len(starts))), np.diff(starts, append=len(scores)))
    return scores[order[np.argsort(runs[order], kind="stable")]]


@dataclass(frozen=True)
class Ties:
    """The runs of equal scores that hold something relevant, in order of query and then of rank."""

    queries: Array
    above: Array
    size: Array
    relevant: Array
    gain: Array
    count: int
    """Of all queries."""

    @classmethod
    def of(cls, queries: Array, above: Array, size: Array, gains: Array, count: int) -> Ties:
        """From each relevant result's query, the results above it, and those level with it, itself included."""
        keys = queries.astype(np.int64) * (int(above.max(initial=0)) + 1) + above
        _, first, tie = np.unique(keys, return_index=True, return_inverse=True)
        return cls(queries[first], above[first], size[first], np.bincount(tie), np.bincount(tie, gains), count)

    @classmethod
    def ideal(cls, queries: Array, gains: Array, count: int) -> Ties:
        return cls.among(Results(queries, gains, count), queries, gains, gains)

    @classmethod
    def among(cls, results: Results, queries: Array, scores: Array, gains: Array) -> Ties:
        above = results.above(queries, scores)
        return cls.of(queries, above, results.above(queries, scores, or_equal=True) - above, gains, len(results.sizes))

    def _by_query(self, values: Array, ties: Array | slice = slice(None)) -> Array:
        return np.bincount(self.queries[ties], values, self.count)

    @cached_property
    def _firsts(self) -> Array:
        return np.flatnonzero(np.diff(self.queries, prepend=-1))

    @cached_property
    def _ranks(self) -> Array:
        return np.arange(1.0, (self.above + self.size).max(initial=0) + 1)

    def dcg(self, k: int) -> Array:
        discounts = np.r_[0, np.cumsum(1 / np.log2(self._ranks[:k] + 1))]
        spanned = discounts[np.minimum(self.above + self.size, k)] - discounts[np.minimum(self.above, k)]
        return self._by_query(self.gain / self.size * spanned)

    def found(self, k: int) -> Array:
        return self._by_query(self.relevant * np.clip(k - self.above, 0, self.size) / self.size)

    def summed_precision(self) -> Array:
        """Over the relevant results, of the precision at each (McSherry and Najork, 2008)."""
        harmonic = np.r_[0, np.cumsum(1 / self._ranks)]
        spanned = harmonic[self.above + self.size] - harmonic[self.above]
        before = np.cumsum(self.relevant) - self.relevant
        before = before - np.repeat(before[self._firsts], np.diff(self._firsts, append=len(before)))
        others = (self.relevant - 1) / np.maximum(self.size - 1, 1)
        within = others * (self.size - (self.above + 1) * spanned)
        return self._by_query(self.relevant / self.size * ((before + 1) * spanned + within))

    def hit(self, k: int) -> Array:
        first = self._firsts
        drawn = np.clip(k - self.above[first], 0, self.size[first])
        return self._by_query(at_least_one(self.size[first], self.relevant[first], drawn), first)

    def reciprocal_rank(self) -> Array:
        first = self._firsts
        places = self.size[first] - self.relevant[first] + 1
        ties = np.repeat(first, places)
        place = np.arange(len(ties)) - np.repeat(np.cumsum(places) - places, places)
        size, relevant = self.size[ties], self.relevant[ties]
        chance = (1 - at_least_one(size, relevant, place)) * relevant / (size - place)
        return self._by_query(chance / (self.above[ties] + place + 1), ties)


def at_least_one(total: Array, good: Array, drawn: Array | int) -> Array:
    """The chance that so many, drawn without replacement, hold a good one: 1 - C(n - c, k) / C(n, k)."""
    log_factorial: Array = scipy.special.gammaln(np.arange(1.0, total.max(initial=0) + 2))
    bad: Array = total - good
    none = log_factorial[bad] - log_factorial[np.maximum(bad - drawn, 0)]
    none -= log_factorial[total] - log_factorial.take(np.asarray(total - drawn, np.intp))
    return np.where(drawn > bad, 1.0, 0.0 - np.expm1(none))


USUAL_K = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
AT_K = ("ndcg", "precision_at_k", "recall_at_k", "hit_at_k")
METRICS = ("ndcg", "map", "mrr", "precision_at_k", "recall_at_k", "hit_at_k")


class Judgements:
    """What is relevant to each query, whether or not a model returned it."""

    def __init__(self, queries: Array, gains: Array, count: int) -> None:
        self.relevant = np.bincount(queries, minlength=count)
        self._ideal, self._ideal_dcg = Ties.ideal(queries, gains, count), dict[int, Array]()

    def score(self, ties: Ties, metric: str, k: int) -> Array:
        """Zero for a query with nothing relevant."""
        if metric == "ndcg" and k not in self._ideal_dcg:
            self._ideal_dcg[k] = np.where(self.relevant, self._ideal.dcg(k), 1)
        relevant = np.maximum(self.relevant, 1)
        ways: dict[str, Callable[[], Array]] = {
            "ndcg": lambda: ties.dcg(k) / self._ideal_dcg[k],
            "map": lambda: ties.summed_precision() / relevant,
            "mrr": ties.reciprocal_rank,
            "precision_at_k": lambda: ties.found(k) / k,
            "recall_at_k": lambda: ties.found(k) / relevant,
            "hit_at_k": lambda: ties.hit(k),
        }
        # Rounding must not part two rankings that are equally good.
        return ways[metric]().round(14).clip(0, 1)
