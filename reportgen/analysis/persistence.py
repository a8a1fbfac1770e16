"""Dated rows whose errors persist are grouped into blocks of time. Those that show no dependence are left alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.comparison import aligned
from reportgen.analysis.judged import Judged, influence_of
from reportgen.metrics.record import Metric
from reportgen.predictions import Array
from reportgen.stats.buckets import BucketSums
from reportgen.stats.persistence import (
    FEWEST_STEPS,
    Steps,
    blocks_for,
    clusters,
    overdispersed,
    persistence,
    persists,
    sums_by,
)
from reportgen.stats.weighting import Influence

_ALPHA = 0.05
_MOST_MODELS = 4
_FEWEST_SERIES = 3


def allowing_for_time(models: Sequence[Judged], primary: Metric) -> list[Judged]:
    """The models of one test set share their blocks, so that they stay paired."""
    done = {model.name: model for model in models}
    for test_set in {model.source.test_set for model in models}:
        rivals = [model for model in models if model.source.test_set == test_set]
        if rivals[0].rows.summary and rivals[0].rows.summary.steps:
            blocks = _blocks_of_reduced(list(_signals(rivals, primary)))
            done |= {model.name: model if blocks is None else model.in_blocks(blocks) for model in rivals}
        if any(model.rows.times is None for model in rivals):
            continue
        signals = list(_signals(rivals, primary))
        steps = _blocks(rivals, signals)
        by_series = _series_differ(rivals, signals)
        done |= {model.name: _regrouped(model, steps, by_series) for model in rivals}
    return list(done.values())


def _signals(models: Sequence[Judged], primary: Metric) -> Iterator[tuple[Judged, Array]]:
    """What persists shows in the primary metric, in its gap between models, or in the side that a model errs to."""
    first = influence_of(models[0], primary)
    for model in models[:_MOST_MODELS]:
        if (own := first if model is models[0] else influence_of(model, primary)) is not None:
            yield model, own
            if first is not None and model is not models[0] and not model.rows.summary and aligned(model, models[0]):
                yield model, own - first
        sample = model.sample
        signed = model.task.positive_class or not model.task.labels
        yield model, sample.predicted.astype(np.float64) - sample.truth if signed else sample.wrong.astype(np.float64)


def _blocks(models: Sequence[Judged], signals: Sequence[tuple[Judged, Array]]) -> Steps | None:
    """Blocks where steps are alike, else the steps themselves where their rows are. Half of the chance for each."""
    times = {model.name: np.asarray(model.rows.times) for model in models[:_MOST_MODELS]}
    steps, alpha = Steps.of(times[models[0].name]), _ALPHA / 2 / len(signals)
    if len(steps.starts) < FEWEST_STEPS:
        return None
    codes = {name: steps.codes(own) for name, own in times.items()}
    sums = [sums_by(codes[model.name], values, model.sample.weighting) for model, values in signals]
    if lasting := [own for own in sums if persists(own, alpha)]:
        return steps.merged(blocks_for(len(steps.starts), max(map(persistence, lasting))))
    several = len(steps.starts) < models[0].sample.weighting.n
    alike = several and any(clusters(codes[m.name], values, m.sample.weighting, alpha) for m, values in signals)
    return steps if alike else None


def step_sums(model: Judged, values: Array) -> Array:
    """For reduced rows, the weighted sum of the values in each step of time."""
    summary, mass = model.rows.summary, model.sample.weighting.mass
    assert summary is not None and summary.steps is not None and mass is not None
    return BucketSums(summary, summary.steps, mass)(values)


def _blocks_of_reduced(signals: Sequence[tuple[Judged, Array]]) -> Array | None:
    """The same rule, which here gives each step's block. The gap between two models shows in their sums."""
    centred = [(model, values - model.sample.weighting.mean(values)) for model, values in signals]
    sums, first = [step_sums(*signal) for signal in centred], signals[0][0]
    firsts = [own for at, own in enumerate(sums) if at and signals[at][0] is not signals[at - 1][0]]
    steps, alpha = Steps(np.arange(len(sums[0]))), _ALPHA / 2 / (len(sums) + len(firsts))
    if len(steps.starts) < FEWEST_STEPS:
        return None
    if lasting := [own for own in (*sums, *(own - sums[0] for own in firsts)) if persists(own, alpha)]:
        return steps.merged(blocks_for(len(steps.starts), max(map(persistence, lasting)))).codes(steps.starts)
    shares = step_sums(first, np.ones(len(first.rows))) / first.sample.weighting.total
    variances = [model.sample.weighting.ungrouped.variance(Influence(values.copy)) for model, values in centred]
    alike = any(overdispersed(own, shares * variance, alpha) for own, variance in zip(sums, variances, strict=True))
    return steps.starts if alike else None


def _series_differ(models: Sequence[Judged], signals: Sequence[tuple[Judged, Array]]) -> bool:
    if any(model.rows.series is None or len(model.rows.series.levels) < _FEWEST_SERIES for model in models):
        return False
    return any(
        clusters(_series(model), values, model.sample.weighting, _ALPHA / len(signals)) for model, values in signals
    )


def _series(model: Judged) -> Array:
    assert model.rows.series is not None
    return model.rows.series.codes + 1


def _regrouped(model: Judged, steps: Steps | None, by_series: bool) -> Judged:
    """The other ways to group the rows stay beside it, and no interval or test may be surer than theirs."""
    groupings = [steps.codes(np.asarray(model.rows.times))] if steps else []
    groupings += [_series(model)] if by_series else []
    if not groupings:
        return model
    first, *others = (model.grouped(groups) for groups in groupings)
    return replace(first, also=(replace(model, held_out=None), *(replace(other, held_out=None) for other in others)))
