"""Variances of reduced rows. A bucket's sum of any influence follows from its mass and its terms in each stratum."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.predictions import Array, Buckets, Rows, Summary
from reportgen.stats.codes import densify
from reportgen.stats.weighting import Weighting


def weighting_of(rows: Rows) -> Weighting:
    if rows.summary is None or rows.summary.buckets is None:
        return Weighting(len(rows), rows.weights, rows.counts, rows.groups)
    clustered = rows.summary.buckets.groups is not None
    return BucketWeighting(len(rows), rows.weights, rows.counts, summary=rows.summary, clustered=clustered)


class BucketSums:
    """For some of a table's cells. Those of a stratum that is there only in part are spread as all of it is."""

    def __init__(self, summary: Summary, buckets: Buckets, mass: Array) -> None:
        self._strata, present = densify(summary.strata)
        self._mass, count = mass, len(present)
        self._totals = np.bincount(self._strata, mass)
        means = np.column_stack([np.bincount(self._strata, mass * term) / self._totals for term in summary.terms.T])
        self._centred = summary.terms - means[self._strata]
        products = [[np.bincount(self._strata, mass * a * b) for a in self._centred.T] for b in self._centred.T]
        covariances: Array = np.moveaxis(np.array(products), 2, 0)
        spreads = np.sqrt(np.einsum("sii->si", covariances))
        scales = np.where(spreads > 1e-9 * np.abs(means) * np.sqrt(self._totals)[:, None], spreads, np.inf)
        scales = scales[:, :, None] * scales[:, None, :]
        self._inverse = np.linalg.pinv(covariances / scales, 1e-9, hermitian=True) / scales
        place = np.full(max(buckets.strata.max(), present.max()) + 1, -1)
        place[present] = np.arange(count)
        kept = np.flatnonzero(place[buckets.strata] >= 0)
        self._of_entries, self._buckets = place[buckets.strata[kept]], buckets.buckets[kept]
        own_mass, terms = buckets.mass[kept], buckets.terms[kept]
        whole = np.maximum(np.bincount(self._of_entries, own_mass, count), 1e-300)
        centres = np.column_stack([np.bincount(self._of_entries, term, count) for term in terms.T]) / whole[:, None]
        share = (self._totals / whole)[self._of_entries] / np.sqrt(buckets.one_in)
        self._entry_mass = own_mass * share
        self._leans = (terms - own_mass[:, None] * centres[self._of_entries]).T * share
        self.size = int(buckets.buckets.max()) + 1

    def __call__(self, values: Array) -> Array:
        weighted = values * self._mass
        sums = self._entry_mass * (np.bincount(self._strata, weighted) / self._totals)[self._of_entries]
        moments = np.column_stack([np.bincount(self._strata, weighted * term) for term in self._centred.T])
        for slope, lean in zip(np.einsum("sij,sj->is", self._inverse, moments), self._leans, strict=True):
            sums += slope[self._of_entries] * lean
        return np.bincount(self._buckets, sums, self.size)


@dataclass(frozen=True, kw_only=True)
class BucketWeighting(Weighting):
    """Independent rows need their buckets only for a paired test. Groups need them for every interval."""

    summary: Summary
    clustered: bool

    @property
    def grouped(self) -> bool:
        return self.clustered

    @cached_property
    def for_pairs(self) -> Weighting:
        return self if self.clustered else replace(self, clustered=True)

    @cached_property
    def _sums(self) -> BucketSums:
        assert self.summary.buckets is not None and self.mass is not None
        return BucketSums(self.summary, self.summary.buckets, self.mass)

    @cached_property
    def _masses(self) -> Array:
        return self._sums(np.ones(self.size))

    @cached_property
    def _group_shares(self) -> Array:
        return self._masses[self._masses > 0] / self._masses.sum()

    def unit_sums(self, values: Array) -> Array:
        return self._sums(values)[self._masses > 0] if self.clustered else super().unit_sums(values)

    def contrasting(self, inside: Array) -> Weighting:
        if not self.clustered:
            return super().contrasting(inside)
        return replace(
            self, thinner_side=min(int(np.count_nonzero(self._sums(side) > 0)) for side in (inside, ~inside))
        )

    def by_code(self, codes: Array, mass: Array) -> tuple[Weighting, Array]:
        """These rows are few already."""
        return self, codes

    def _row_per_group(self, rows: Array) -> float:
        groups = self.summary.buckets and self.summary.buckets.groups
        return min(super()._row_per_group(rows) * max((groups or 0) / self.units, 1), self.n / self.total)
