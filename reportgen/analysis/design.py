"""The difference between two models in a metric, with a variance from every source of variation that they have.

| Source             | Its part                                                                     |
|--------------------|------------------------------------------------------------------------------|
| Rows or groups     | The paired influence values, summed by unit                                  |
| Time steps, series | The same values, summed by step or series: what that adds to the rows' part  |
| Folds              | The spread of the folds' differences, which takes the place of those two     |
| Training runs      | Each model's variance between runs, over their number                        |
| Data sets          | None. Each counts the same, and the verdict is about these ones              |
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from reportgen.analysis.dependence import Grouping
from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import Pair
from reportgen.analysis.plain_rows import counted_labels, influence_distances
from reportgen.analysis.resampling import Key, groups_in_several_folds
from reportgen.analysis.runs import between_runs
from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.regression import MSE, RMSE
from reportgen.metrics.samples import BinarySample, ItemSample, Sample
from reportgen.predictions import PAIRED_VIEW, Array
from reportgen.stats.difference import Component, Difference, combined, more_cautious, of_mean
from reportgen.stats.paired import mcnemar_p
from reportgen.stats.parallel import spread
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Weighting, critical_value

_NOTABLE_SKEWNESS = 0.15


def groupings(first: Judged, second: Judged) -> list[Grouping]:
    """The ways in which a pair's rows hang together. The first is always there."""
    repeated = first.rows.cases is not None and (first.rows.repeats or second.rows.repeats) is not None
    units = Grouping("groups" if first.sample.weighting.grouped else "rows", by_case=repeated)
    return [units, *first.dependence.or_that_of(second.dependence).groupings]


def is_exact(first: Judged, second: Judged) -> bool:
    """Whether the only chance is that of whole, independent rows, as the classical tests assume."""
    first, second = first.as_given, second.as_given
    plain = groupings(first, second) == [Grouping("rows")] and first.sample.weighting.for_pairs.exact
    return plain and not (first.datasets or first.rows.by_run is not None or second.rows.by_run is not None)


class Differences:
    """In one metric. It keeps each model's sums of influence for the next pair."""

    def __init__(self, metric: Metric, models: Sequence[Judged] = ()) -> None:
        self.metric = metric
        # The test of RMSE is that of the squared errors.
        self._tested = MSE if metric is RMSE else metric
        self._sums: dict[tuple[Judged, Grouping, tuple[str, ...]], Array] | None = {} if len(models) > 2 else None
        plain = [own.as_given for own in models if is_exact(own, own)]
        by_cells = metric.of_cells and all(isinstance(own.sample, BinarySample) for own in plain)
        self._distances = {} if by_cells else influence_distances(self._tested, [own.sample for own in plain])

    def of(self, first: Judged, second: Judged) -> Difference | None:
        """The first minus the second, on cases that they share. None where either has no value."""
        by_fold = self.by_fold(first, second)
        if by_fold is None:
            return self.on_rows(first, second)
        # Folds miss the chance of whatever they share, and rows that of the training.
        given = first.as_given
        if groups_in_several_folds(given.rows) or len(groupings(given, second.as_given)) > 1:
            on_rows = self.on_rows(first, second)
            return more_cautious(by_fold, on_rows) if on_rows else by_fold
        return by_fold

    def by_fold(self, first: Judged, second: Judged) -> Difference | None:
        parts = []
        for a, b in self._strata(first.as_given, second.as_given):
            if a.test_to_train is None or b.test_to_train is None or len(gaps := fold_gaps(a, b, self.metric)) < 2:
                return None
            parts.append((float(gaps.mean()), of_mean("folds", gaps, a.test_to_train)))
        if not parts:
            return None
        total = Difference(sum(mean for mean, _ in parts), tuple(own for _, own in parts), limit=self._limit)
        mean, runs = total.scaled(1 / len(parts)), (own.as_given.runs(self.metric) for own in (first, second))
        mean = replace(mean, components=(*mean.components, *between_runs(*runs)))
        return mean if mean.tested else replace(mean, reason="no_variation")

    def on_rows(self, first: Judged, second: Judged) -> Difference | None:
        """With the folds' fits taken as fixed. A tuned threshold's gap must also show with cross-fitted labels."""
        found = self._on_rows(first.as_given, second.as_given)
        if found and self.metric.needs == "labels" and (first.held_out or second.held_out):
            twins = ((own.held_out or own).as_given for own in (first, second))
            found = replace(found, also=tuple(filter(None, [self._on_rows(*twins)])))
        return found

    @property
    def _limit(self) -> float:
        return self.metric.range[1] - self.metric.range[0]

    def _strata(self, first: Judged, second: Judged) -> list[Pair]:
        if not first.datasets:
            return [(first, second)]
        return [(first.datasets[name], second.datasets[name]) for name in self._shared_datasets(first, second)]

    def _shared_datasets(self, first: Judged, second: Judged) -> tuple[str, ...]:
        theirs = set(second.datasets_with(self.metric))
        return tuple(name for name in first.datasets_with(self.metric) if name in theirs)

    def _on_rows(self, first: Judged, second: Judged) -> Difference | None:
        metric, strata = self.metric, self._strata(first, second)
        values = np.array([[own.point(metric).value for own in pair] for pair in strata], float)
        if not strata or np.isnan(values).any():
            return None
        a, b = values.mean(axis=0).tolist()
        try:
            if metric.is_ratio or math.isinf(a) or math.isinf(b):
                raise Undefined("no_paired_test")
            found = self._sampling(*self._fewest_rows(first, second), a - b, max(abs(a), abs(b)))
        except Undefined as undefined:
            return Difference(a - b if math.isfinite(a - b) else 0.0, reason=undefined.reason)
        runs = between_runs(first.runs(metric), second.runs(metric))
        found = replace(found, components=(*found.components, *runs), limit=self._limit)
        return found if found.tested else replace(found, reason="no_variation")

    def _fewest_rows(self, first: Judged, second: Judged) -> Pair:
        """The same pair as counts of its kinds of row, where that is all that the metric needs."""
        metric = self.metric
        by_labels = metric.test == "mcnemar" or (first.task.positive_class and metric.needs == "labels")
        if not by_labels or groupings(first, second) != [Grouping("rows")] or not first.sample.weighting.independent:
            return first, second
        first, second = first.view(PAIRED_VIEW), second.view(PAIRED_VIEW)
        return counted_pair(first, second) if metric.of_cells else (first, second)

    def _sampling(self, first: Judged, second: Judged, value: float, size: float) -> Difference:
        """The chance of the rows, and of the time steps and series that they share."""
        metric, ways, exact = self.metric, groupings(first, second), is_exact(first, second)
        names, parts, skewness = self._shared_datasets(first, second), [], 0.0
        # a - b = (a² - b²) / (a + b)
        roots = RMSE.value(first.sample) + RMSE.value(second.sample) or 1.0 if metric is RMSE and not names else 1.0
        for way in ways:
            weighting = first.weighting_by(way)
            if weighting.df < 1:
                raise Undefined("one_unit")
            if exact and (distance := self._distances.get((first.sample, second.sample))) is not None:
                # A lone sum of that length has the same sum of squares as all the differences.
                sums = np.array([distance / roots])
            else:
                sums = (self._unit_sums(first, way, names) - self._unit_sums(second, way, names)) / roots
            parts.append(_component(way, weighting, sums, metric.test if exact else "influence", first.sample))
            if way is ways[0] and len(sums) > 1 and metric.test == "paired_t" and math.isinf(self._limit):
                skewness = _skewness(weighting, sums)
        components = _crossed(parts)
        if combined(components)[0] * first.sample.weighting.n <= (1e-12 * size) ** 2:
            components = []
        strata = self._strata(first, second)
        unseen = sum(_unseen(metric, a.sample, b.sample) for a, b in strata) / len(strata) ** 2
        classical = Difference(value, tuple(components), skewness=skewness)
        exact_p = None
        if exact and metric.test == "mcnemar":
            exact_p = mcnemar_p(*discordant(metric, first.sample, second.sample))
        elif exact and metric.test == "paired_t" and unseen:
            # Whether grades differ is for the plain t to say, and how far at worst for the wider variance.
            exact_p = classical.p
        if components and unseen:
            components[0] = components[0]._replace(variance=components[0].variance + unseen)
        elif unseen:
            components = [parts[0]._replace(variance=unseen)]
        return replace(classical, components=tuple(components), exact_p=exact_p)

    def _unit_sums(self, model: Judged, way: Grouping, datasets: tuple[str, ...]) -> Array:
        key = model, way, datasets
        if self._sums is not None and key in self._sums:
            return self._sums[key]
        sums = model.weighting_by(way).unit_sums(model.influence(self.metric if datasets else self._tested, datasets))
        if self._sums is not None and len(model.rows) > 8:
            self._sums[key] = sums
        return sums


def counted_pair(first: Judged, second: Judged) -> Pair:
    """Many plain rows of two classes as their eight kinds."""
    if any(own.also or own.held_out or own.blocks or own.datasets for own in (first, second)):
        return first, second
    a, b = counted_labels(first.sample, second.sample)
    if a is first.sample or len(groupings(first, second)) > 1:
        return first, second
    return replace(first, rows=a.rows, sample=a), replace(second, rows=b.rows, sample=b)


def fold_gaps(first: Judged, second: Judged, metric: Metric) -> Array:
    """Runs in the same folds are averaged first."""
    own, theirs = (_by_fold(model.fold_values(metric), first.rerun or second.rerun) for model in (first, second))
    return np.array([value - theirs[key] for key, value in own.items() if key in theirs])


def _by_fold(values: dict[Key, float], averaged: bool) -> dict[Key, float]:
    if not averaged:
        return values
    runs = defaultdict(list)
    for (_, fold), value in values.items():
        runs[fold].append(value)
    return {(None, fold): fmean(own) for fold, own in runs.items()}


def discordant(metric: Metric, first: Sample, second: Sample) -> tuple[float, float]:
    """The rows that only the first gets right, and those that only the second does."""
    a, b = metric.wrong(first), metric.wrong(second)
    return first.weighting.sum(b & ~a), first.weighting.sum(a & ~b)


def _component(way: Grouping, weighting: Weighting, sums: Array, test: str, sample: Sample) -> Component:
    variance, df = weighting.variance_of_sums(sums), weighting.df
    # Reduced rows are paired in buckets, which are not their units.
    units = sample.weighting.units if way == Grouping("rows") else weighting.units
    if test == "paired_t":
        variance, df = variance * weighting.n / max(weighting.n - 1, 1), weighting.n - 1
    elif test == "influence" and len(sums) > 1 and 1 < units < sample.context.resample_below:
        df = weighting.df_of_sums(sums)
    if df < 1:
        raise Undefined("one_unit")
    return Component(way.source, variance, df)


def _crossed(parts: list[Component]) -> list[Component]:
    """Each grouping's variance holds that of the rows, which must count once (Cameron, Gelbach and Miller)."""
    widest = max(parts, key=lambda own: own.variance * critical_value(0.95, own.df) ** 2)
    others = [own._replace(variance=own.variance - parts[0].variance) for own in parts[1:] if own is not widest]
    return [widest, *(own for own in others if own.variance > 0)]


def _skewness(weighting: Weighting, sums: Array) -> float:
    """Of the sum of these terms, or 0 where it is too slight to matter."""
    scaled = sums / (np.abs(sums).max() or 1)
    counts, squares = weighting.unit_counts, weighting.sum_of_squares(scaled)
    cubes = float(np.sum(scaled * scaled * (scaled if counts is None else scaled * counts)))
    return cubes / squares**1.5 if abs(cubes) > _NOTABLE_SKEWNESS * squares**1.5 else 0.0


def _unseen(metric: Metric, first: Sample, second: Sample) -> float:
    """The variance of one more disagreement each way (Bonett and Price), without which few give too narrow a range."""
    weighting = first.weighting
    row = 1.0 if weighting.weights is None else weighting.sum(weighting.weights) / weighting.total
    if isinstance(first, BinarySample) and isinstance(second, BinarySample) and metric.of_cells:
        tn, fp, fn, tp = (labels.slopes(metric, first, 0.5) + labels.slopes(metric, second, 0.5)) / 2
        return row**2 * float((tp - fn) ** 2 + (tn - fp) ** 2)
    if metric.test == "mcnemar" or isinstance(first, ItemSample):
        # A grade's scale is read from the grades, and so lacks a failure that no item shows.
        return 2 * ((metric.range[1] - min(metric.range[0], 0)) * row / weighting.total) ** 2
    return 0.0


def of_pairs(metric: Metric, pairs: Sequence[Pair]) -> tuple[Differences, list[Difference | None]]:
    differences = Differences(metric, list(dict.fromkeys(own for pair in pairs for own in pair)))
    return differences, spread(lambda pair: differences.of(*pair), pairs, sum(len(a.rows) for a, _ in pairs))
