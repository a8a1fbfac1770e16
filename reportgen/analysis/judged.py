"""A model made ready for analysis: its rows have predicted labels, and each case counts once."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeGuard

import numpy as np

from reportgen.analysis.dependence import Dependence, Grouping
from reportgen.analysis.estimates import stretched, weighted_mean, widened
from reportgen.analysis.resampling import Key, blocks, in_the_same_folds, test_to_train
from reportgen.analysis.runs import Runs, between_runs
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, ManyClassSample, Sample
from reportgen.predictions import Array, ModelPredictions, Rows
from reportgen.results import Design, Estimate, Fold, Metrics, ThresholdRule
from reportgen.results import replace as replace_fields
from reportgen.stats.buckets import weighting_of
from reportgen.stats.codes import rows_by_code
from reportgen.stats.parallel import THREADS, spread
from reportgen.stats.runs import run_means
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Weighting, critical_value
from reportgen.tasks.binary import BINARY
from reportgen.tasks.record import Task
from reportgen.threshold_rules import Aim

_RESAMPLE_PARTS_BELOW = 1000
_REFITTED = ("k_fold", "repeated_k_fold")


@dataclass(frozen=True, eq=False)
class Judged:
    task: Task
    source: ModelPredictions
    rows: Rows
    """As given. Under repeats, `sample` shares each case's weight out among its rows."""
    sample: Sample
    training: Sample | None
    threshold: float | None
    threshold_rule: ThresholdRule | None
    aim: Aim | None = None
    held_out: Judged | None = None
    """Where the threshold was tuned on these rows: the same rows, each labelled at one chosen without it."""
    also: tuple[Judged, ...] = ()
    """Where dated rows were put into blocks: the rows as given, and any other way to group them."""
    views: Mapping[str, Judged] = field(default_factory=dict)
    design: Design = "single"
    dependence: Dependence = field(default_factory=Dependence)
    """What its pairs must allow for. Its own intervals may need less."""

    def view(self, name: str) -> Judged:
        """Rows in memory serve every purpose. Reduced ones have a table for each."""
        return self.views.get(name, self)

    @property
    def as_given(self) -> Judged:
        return self.also[0] if self.also else self

    def depending(self, dependence: Dependence) -> Judged:
        views = {name: view.depending(dependence) for name, view in self.views.items()}
        held_out = self.held_out and self.held_out.depending(dependence)
        return replace(self, dependence=dependence, views=views, held_out=held_out)

    def grouped(self, way: Grouping) -> Judged:
        rows, own = self._regrouped(self.rows, way), self.sample.on(self._regrouped(self.sample.rows, way))
        views = {name: replace(view.grouped(way), also=(view,)) for name, view in self.views.items()}
        held_out = self.held_out and replace(self.held_out.grouped(way), also=(self.held_out,))
        return replace(self, rows=rows, sample=own, held_out=held_out, views=views)

    def weighting_by(self, way: Grouping) -> Weighting:
        """With units that are the same for every model of these cases."""
        if way.source in ("time", "series"):
            return self.sample.once(_weighting_by, way, model=self)
        own = self.sample.weighting
        return self.sample.once(_by_case) if way.by_case and not own.grouped else own.for_pairs

    def _regrouped(self, rows: Rows, way: Grouping) -> Rows:
        if way.source == "series":
            return replace(rows, groups=rows.series.codes + 1) if rows.series else rows
        assert self.dependence.steps is not None
        blocks = self.dependence.steps.merged(way.blocks)
        if rows.summary is None:
            return replace(rows, groups=blocks.codes(np.asarray(rows.times)))
        if (steps := rows.summary.steps) is None:
            return rows
        buckets = steps._replace(buckets=blocks.codes(steps.buckets), groups=1)
        return replace(rows, summary=replace(rows.summary, buckets=buckets))

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def repeats(self) -> list[Sample]:
        if self.rows.repeats is None:
            return []
        return [self.sample.on(self.rows[rows]) for rows in rows_by_code(self.rows.repeats.codes).values()]

    @cached_property
    def blocks(self) -> dict[Key, Array]:
        """The rows of each repeat and fold. Those of several data sets belong to each of them."""
        return {} if self.design == "leave_one_out" or self.datasets else blocks(self.rows.repeats, self.rows.folds)

    @cached_property
    def test_to_train(self) -> float | None:
        """None unless it was refitted for other test rows."""
        return test_to_train(self.rows, list(self.blocks), self.sample.weighting.n, self.source.training)

    @cached_property
    def _members(self) -> dict[str, Array]:
        datasets = self.rows.datasets
        members = rows_by_code(datasets.codes) if datasets else {}
        return {datasets.levels[code]: rows for code, rows in members.items()} if datasets and len(members) > 1 else {}

    @cached_property
    def datasets(self) -> dict[str, Judged]:
        """The model on each, where there are several."""
        alone = replace(self, also=(), held_out=None)
        return {name: alone.on(rows) for name, rows in self._members.items()}

    def datasets_with(self, metric: Metric) -> list[str]:
        return [name for name, part in self.datasets.items() if _is_finite(part.point(metric).value)]

    @cached_property
    def _fold_values(self) -> dict[str, dict[Key, float]]:
        return {}

    def keep_folds(self, folds: Sequence[Fold]) -> None:
        for id in folds[0].metrics if folds else ():
            values = {(fold.repeat, fold.fold): fold.metrics[id].value for fold in folds}
            self._fold_values[id] = {key: value for key, value in values.items() if _is_finite(value)}

    def fold_values(self, metric: Metric) -> dict[Key, float]:
        """Without the folds in which it is undefined."""
        if metric.id not in self._fold_values and not metric.across_repeats:
            parts = {key: metric.point(self.sample.on(self.rows[rows])) for key, rows in self.blocks.items()}
            self.keep_folds([Fold(*key, 0, {metric.id: point}) for key, point in parts.items()])
        return self._fold_values.get(metric.id, {})

    def influence(self, metric: Metric, datasets: Sequence[str] = ()) -> Array:
        """Of each row on the metric or, given `datasets`, on its mean over those."""
        if not datasets:
            return metric.influence_on(self.sample).per_row()
        values = np.zeros(len(self.rows))
        for name in datasets:
            part = self.datasets[name].sample
            # Centred on their own mean, the values of a small data set lack one row's worth of spread.
            n = part.weighting.n
            values[self._members[name]] = metric.influence_on(part).per_row() * math.sqrt(n / max(n - 1, 1))
        return values / len(datasets)

    @cached_property
    def rerun(self) -> bool:
        """Whether its repeats are runs of training and no more: on the same test rows, or in the same folds."""
        return self.rows.repeats is not None and (self.test_to_train is None or in_the_same_folds(self.rows))

    def runs(self, metric: Metric) -> Runs:
        if self.datasets:
            parts = [self.datasets[name].runs(metric) for name in self.datasets_with(metric)]
            if len({len(own.values) for own in parts}) != 1:
                return Runs(np.empty(0))
            noise = sum(own.noise for own in parts) / len(parts) ** 2
            return Runs(np.mean([own.values for own in parts], axis=0), noise)
        if self.rows.by_run is not None:
            grades = self.rows.by_run[:, :, list(self.task.metrics).index(metric.id)]
            return Runs(*run_means(grades, self.sample.weighting))
        runs = self.repeats if self.rerun and not (metric.pooled or metric.across_repeats) else []
        return Runs(np.array([metric.point(run).value for run in runs], float))

    def on(self, index: Array, *, scores: bool = True) -> Judged:
        """The same model on some of its rows."""
        rows = replace(self.rows, by={}, scores=self.rows.scores if scores else None)[index]
        counts = self.sample.rows.counts
        own = rows if counts is self.rows.counts or counts is None else replace(rows, counts=counts[index])
        sample = type(self.sample)(own, replace(self.sample.context, resample_below=_RESAMPLE_PARTS_BELOW))
        held_out = self.held_out and self.held_out.on(index, scores=scores)
        also = tuple(other.on(index, scores=scores) for other in self.also)
        return replace(self, rows=rows, sample=sample, held_out=held_out, also=also, views={})

    def of_class(self, index: int) -> Judged:
        """The same model, asked only whether each row has this class."""
        assert isinstance(self.sample, ManyClassSample)
        truth, predicted = self.sample.members(index)
        rows, own = (replace(r, truth=truth, predicted=predicted, scores=None) for r in (self.rows, self.sample.rows))
        return replace(
            self,
            task=BINARY,
            rows=rows,
            sample=BinarySample(own, self.sample.context),
            also=tuple(other.of_class(index) for other in self.also),
        )

    def working(self, metric: Metric) -> dict[str, float]:
        """The formula's numbers. Where they are pooled over repeats or data sets, with the value that they give."""
        pooled = {"pooled": metric.value(self.sample)} if len(self.repeats) > 1 or self.datasets else {}
        return metric.working(self.sample) | pooled

    def point(self, metric: Metric) -> Estimate:
        """The mean over its data sets or its repeats, which each count the same."""
        pooled = metric.point(self.sample)
        if pooled.value is None or metric.pooled or metric.across_repeats:
            return pooled
        parts = [self.datasets[name].point(metric) for name in self.datasets_with(metric)]
        parts = parts or ([metric.point(repeat) for repeat in self.repeats] if len(self.repeats) > 1 else [])
        values = [part.value for part in parts if part.value is not None]
        return Estimate(float(np.mean(values))) if values else parts[0] if parts else pooled

    def trivial_value(self, metric: Metric) -> float | None:
        names = () if metric.pooled else self.datasets_with(metric)
        values = [own for name in names if (own := metric.trivial_value(self.datasets[name].sample)) is not None]
        return float(np.mean(values)) if values else metric.trivial_value(self.sample)

    def estimate(self, metric: Metric, confidence: float | None = None, *, retrained: bool = True) -> Estimate:
        """Unless `retrained`, it is about the runs that there are."""
        confidence = confidence or self.sample.context.confidence
        own = self._sampled(metric, confidence)
        for twin in (*self.also, *([self.held_out] if self.held_out and metric.needs == "labels" else ())):
            own = widened(own, twin._sampled(metric, confidence))
        # Each fold's rows helped to fit the others' models, which makes out-of-fold errors alike.
        refitted = self.design in _REFITTED and not metric.across_repeats
        runs = between_runs(self.as_given.runs(metric)) if retrained and own.low is not None else []
        if not (refitted or runs):
            return own
        added = sum(critical_value(confidence, part.df) * math.sqrt(part.variance) for part in runs)
        return stretched(own, math.sqrt(2) if refitted else 1, added, metric.range)

    def _sampled(self, metric: Metric, confidence: float) -> Estimate:
        """With the chance of the rows alone: of each data set's, and under repeats of one repeat's worth."""
        mean = self.point(metric)
        if mean.value is None:
            return mean
        if not (metric.pooled or metric.across_repeats) and (names := self.datasets_with(metric)):
            parts = [self.datasets[name]._sampled(metric, confidence) for name in names]
            if any(part.low is not None for part in parts):
                return replace_fields(weighted_mean(parts, [1] * len(parts)), value=mean.value, method="over_datasets")
        pooled = metric.estimate(self.sample.at_confidence(confidence))
        if pooled.value == mean.value or pooled.value is None:
            return pooled
        if pooled.low is None or pooled.high is None:
            return Estimate(mean.value, reason=pooled.reason)
        # Where noise biases a metric, as it does ECE, each repeat is further off than the pool: keep both in reach.
        shift = mean.value - pooled.value
        low, high = metric.within_range(pooled.low + min(shift, 0)), metric.within_range(pooled.high + max(shift, 0))
        return Estimate(mean.value, low, high, pooled.method)


def _is_finite(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def _weighting_by(sample: Sample, way: Grouping, model: Judged) -> Weighting:
    return weighting_of(model._regrouped(sample.rows, way))


def _by_case(sample: Sample) -> Weighting:
    return replace(sample.weighting, groups=sample.rows.cases)


def over_models[R](work: Callable[[Judged], R], models: Sequence[Judged]) -> list[R]:
    """Many models take a thread each. Few share out the work within each, which takes less memory."""
    return spread(work, models, len(models[0].rows) if len(models) > THREADS else 0)


def influence_of(model: Judged, metric: Metric) -> Array | None:
    try:
        return metric.influence_on(model.sample).per_row()
    except Undefined:
        return None


def held_out_points(model: Judged, metrics: Iterable[Metric]) -> Metrics:
    twin = model.held_out
    return {metric.id: metric.point(twin.sample) for metric in metrics if metric.needs == "labels"} if twin else {}
