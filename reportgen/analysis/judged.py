"""A model made ready for analysis: its rows have predicted labels, and each case counts once."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reportgen.analysis.estimates import widened
from reportgen.analysis.tuning import tuner
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, Context, ManyClassSample, Sample
from reportgen.options import Options
from reportgen.predictions import Array, ModelPredictions, Predictions, Rows
from reportgen.results import Estimate, Metrics, ThresholdRule
from reportgen.stats.codes import rows_by_code
from reportgen.stats.parallel import THREADS, spread
from reportgen.stats.undefined import Undefined
from reportgen.tasks import task_of
from reportgen.tasks.binary import BINARY
from reportgen.tasks.record import Task
from reportgen.threshold_rules import Aim

_RESAMPLE_PARTS_BELOW = 1000
_MOST_ROWS_TO_EXPAND = 1_000_000
_CROSS_FITTED = ("youden", "tuned")
type Choice = float | Aim | None
_USUAL_THRESHOLDS = {"probability": 0.5, "margin": 0.0}


@dataclass(frozen=True)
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

    def view(self, name: str) -> Judged:
        """Rows in memory serve every purpose. Reduced ones have a table for each."""
        return self.views.get(name, self)

    @property
    def as_given(self) -> Judged:
        return self.also[0] if self.also else self

    def in_blocks(self, block_of_steps: Array) -> Judged:
        """Reduced rows with blocks of time as their buckets."""
        if (summary := self.rows.summary) is None or summary.steps is None:
            return self
        blocks = summary.steps._replace(buckets=block_of_steps[summary.steps.buckets], groups=1)
        rows = replace(self.rows, summary=replace(summary, buckets=blocks))
        views = {name: view.in_blocks(block_of_steps) for name, view in self.views.items()}
        return replace(self, rows=rows, sample=self.sample.on(rows), also=(self,), views=views)

    def grouped(self, groups: Array) -> Judged:
        sample = self.sample.on(replace(self.sample.rows, groups=groups))
        held_out = self.held_out and self.held_out.grouped(groups)
        return replace(self, rows=replace(self.rows, groups=groups), sample=sample, held_out=held_out)

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def repeats(self) -> list[Sample]:
        if self.rows.repeats is None:
            return []
        return [self.sample.on(self.rows[rows]) for rows in rows_by_code(self.rows.repeats.codes).values()]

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
        """The formula's numbers. Under repeats they are pooled, and so come with the value that they give."""
        pooled = {"pooled": metric.value(self.sample)} if len(self.repeats) > 1 else {}
        return metric.working(self.sample) | pooled

    def estimate(self, metric: Metric, confidence: float | None = None) -> Estimate:
        own = self._over_repeats(metric, self.sample.at_confidence(confidence) if confidence else self.sample)
        for twin in (*self.also, *([self.held_out] if self.held_out and metric.needs == "labels" else ())):
            own = widened(own, twin.estimate(metric, confidence))
        return own

    def _over_repeats(self, metric: Metric, sample: Sample) -> Estimate:
        """The mean of the repeats' values, with the interval of one repeat's worth of rows."""
        pooled = metric.estimate(sample)
        if pooled.value is None or len(self.repeats) < 2 or metric.pooled:
            return pooled
        values = [value for repeat in self.repeats if (value := metric.point(repeat).value) is not None]
        if not values:
            return metric.point(self.repeats[0])
        mean = float(np.mean(values))
        if pooled.low is None or pooled.high is None:
            return Estimate(mean, reason=pooled.reason)
        # Where noise biases a metric, as it does ECE, each repeat is further off than the pool: keep both in reach.
        shift = mean - pooled.value
        low, high = metric.within_range(pooled.low + min(shift, 0)), metric.within_range(pooled.high + max(shift, 0))
        return Estimate(mean, low, high, pooled.method)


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


def judge_all(predictions: Predictions, options: Options, context: Context) -> list[Judged]:
    task, models = task_of(predictions), predictions.models
    given = itertools.cycle(options.thresholds or [None])
    rules = [_rule(model, task, None if model.rows.scores is None else next(given)) for model in models]
    if any(rule in _CROSS_FITTED for rule, _ in rules):
        models = tuple(replace(model, rows=_expanded(model.rows)) for model in models)
    return [_judge(model, predictions, *rule, options, context) for model, rule in zip(models, rules, strict=True)]


def _rule(model: ModelPredictions, task: Task, given: Choice) -> tuple[ThresholdRule | None, Choice]:
    if not task.labels or isinstance(given, float):
        return "option" if task.labels else None, given
    if given is None and model.rows.predicted is not None:
        return "labels", None
    if "threshold" not in task.options:
        return "largest", None
    if given is None and (model.score_kind == "probability" or model.score_kind == "margin"):
        return model.score_kind, _USUAL_THRESHOLDS[model.score_kind]
    return "validation" if model.validation else "tuned" if given else "youden", given or Aim("youden")


def _judge(
    model: ModelPredictions,
    predictions: Predictions,
    rule: ThresholdRule | None,
    choice: Choice,
    options: Options,
    context: Context,
) -> Judged:
    task = task_of(predictions)
    task.check(model)
    kind = task.sample
    assert kind is not None
    context, held_out = (
        replace(context, probabilities=model.score_kind == "probability", quantiles=model.quantiles),
        None,
    )
    threshold, aim = (None, choice) if isinstance(choice, Aim) else (choice, None)
    if aim is not None:
        fit, merit = tuner(
            model.name, kind(_each_case_once(model.validation or model.rows), context), aim, options.prevalence
        )
        threshold = fit.threshold(merit) if model.threshold is None else model.threshold
        held_out = fit.held_out_labels(merit) if rule in _CROSS_FITTED and model.rows.summary is None else None
    training = None if model.training is None else _labelled(model.training, threshold)
    if predictions.design == "bootstrap":
        context = replace(context, out_of_bag=True, apparent=training)
    fitted = None if training is None else kind(_each_case_once(training), context)

    def judged(rows: Rows, twin: Judged | None = None) -> Judged:
        return Judged(task, model, rows, kind(_each_case_once(rows), context), fitted, threshold, rule, aim, twin)

    twin = None if held_out is None else judged(replace(model.rows, predicted=held_out))
    views = {name: judged(_labelled(rows, threshold)) for name, rows in model.views.items()}
    return replace(judged(_labelled(model.rows, threshold), twin), views=views)


def _labelled(rows: Rows, threshold: float | None) -> Rows:
    if rows.scores is None or (threshold is None and rows.predicted is not None):
        return rows
    return replace(rows, predicted=rows.scores.argmax(axis=1) if threshold is None else rows.scores >= threshold)


def _expanded(rows: Rows) -> Rows:
    """Counted rows written out, since cross-fitting sends the copies of one row to different folds."""
    if rows.counts is None or rows.summary or rows.counts.sum() > _MOST_ROWS_TO_EXPAND:
        return rows
    counts = rows.counts.astype(np.intp)
    copies = replace(rows, counts=None)[np.repeat(np.arange(len(rows)), counts)]
    if copies.cases is None:
        return copies
    copy_number = np.arange(len(copies)) - np.repeat(np.cumsum(counts) - counts, counts)
    return replace(copies, cases=copies.cases.astype(np.int64) * _MOST_ROWS_TO_EXPAND + copy_number)


def _each_case_once(rows: Rows) -> Rows:
    """Predicting a case again adds no test data, so its rows share one row's count."""
    if rows.repeats is None and (rows.cases is None or rows.folds is None):
        return rows
    counts = np.ones(len(rows)) if rows.counts is None else rows.counts
    if rows.cases is not None:
        share = counts[np.unique(rows.cases, return_index=True)[1]].sum() / counts.sum()
    else:
        assert rows.repeats is not None
        share = 1 / len(np.unique(rows.repeats.codes))
    return rows if share == 1 else replace(rows, counts=counts * share)
