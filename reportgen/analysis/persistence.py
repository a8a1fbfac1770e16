"""Dated rows whose errors hang together are grouped by time or series. Those that show no dependence are left alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.dependence import Dependence
from reportgen.analysis.judged import Judged, influence_of
from reportgen.analysis.pairs import aligned
from reportgen.metrics.record import Metric
from reportgen.predictions import Array
from reportgen.stats.buckets import BucketSums
from reportgen.stats.persistence import FEWEST_STEPS, Steps, Sums, blocks_for, clusters, persistence, persists

_ALPHA = 0.03
"""For a model's own errors. Page one tells of these, so they get only a share of its false alarms."""
_ALPHA_OF_A_GAP = 0.1
"""Dependence that is missed in the gap between two models makes a false winner, and a false alarm only costs power."""
_FEWEST_SERIES = 3


def allowing_for_time(models: Sequence[Judged], primary: Metric) -> list[Judged]:
    """A model's own intervals follow its own errors. Its pairs also follow its gap from the first of its rivals."""
    done = []
    for test_set in dict.fromkeys(model.source.test_set for model in models):
        rivals = [model for model in models if model.source.test_set == test_set]
        steps = _steps(rivals)
        first = _Signals(rivals[0], primary, steps) if steps else None
        for model in rivals:
            if steps is None or first is None:
                done.append(model)
                continue
            signals = first if model is rivals[0] else _Signals(model, primary, steps)
            own, gap = (
                _dependence(signals.own(), steps, _ALPHA),
                _dependence(signals.gap(first), steps, _ALPHA_OF_A_GAP),
            )
            done.append(_regrouped(model.depending(own.or_that_of(gap)), own))
    order = [model.name for model in models]
    return sorted(done, key=lambda model: order.index(model.name))


def _steps(rivals: Sequence[Judged]) -> Steps | None:
    """The models of one test set share them, so that they stay paired."""
    rows = rivals[0].rows
    if rows.summary and rows.summary.steps:
        return Steps(np.arange(int(rows.summary.steps.buckets.max()) + 1))
    if any(model.rows.times is None for model in rivals) or np.isnan(np.asarray(rows.times)).all():
        return None
    return Steps.of(np.asarray(rows.times))


def step_sums(model: Judged, values: Array) -> Array:
    """For reduced rows, the weighted sum of the values in each step of time."""
    summary, mass = model.rows.summary, model.sample.weighting.mass
    assert summary is not None and summary.steps is not None and mass is not None
    return BucketSums(summary, summary.steps, mass)(values)


type _Signal = tuple[Sums, Sums | None]
"""By time step, and by series."""


class _Signals:
    """What hangs together shows in the primary metric, in its gap between models, or in the side that errors are on."""

    def __init__(self, model: Judged, primary: Metric, steps: Steps) -> None:
        self._model, self._influence, rows = model, influence_of(model, primary), model.rows
        self._few = len(steps.starts) < FEWEST_STEPS
        self._codes = None if rows.summary else steps.codes(np.asarray(rows.times))
        self._series = rows.series.codes + 1 if rows.series and len(rows.series.levels) >= _FEWEST_SERIES else None

    def own(self) -> list[_Signal]:
        sample, task = self._model.sample, self._model.task
        signed = task.positive_class or not task.labels
        errors = sample.predicted.astype(np.float64) - sample.truth if signed else sample.wrong.astype(np.float64)
        # Grouping by a few steps costs nearly all power, so only the primary metric can ask for that.
        values = [self._influence, None if self._few or task.of_items else errors]
        return [self._summed(own) for own in values if own is not None]

    def gap(self, other: _Signals) -> list[_Signal]:
        if other is self or self._influence is None or other._influence is None:
            return []
        if self._codes is not None:
            return [self._summed(self._influence - other._influence)] if aligned(self._model, other._model) else []
        # The gap of reduced rows shows in their sums, and its variance between rows in their buckets.
        own, theirs = self._summed(self._influence)[0], other._summed(other._influence)[0]
        weighting = self._model.sample.weighting.for_pairs
        sums = weighting.unit_sums(self._influence) - other._model.sample.weighting.for_pairs.unit_sums(
            other._influence
        )
        squares = own.masses / own.masses.sum() * weighting.variance_of_sums(sums)
        return [(Sums(own.values - theirs.values, own.masses, squares, 0 * squares), None)]

    def _summed(self, values: Array) -> _Signal:
        weighting = self._model.sample.weighting
        if self._codes is not None:
            by_series = None if self._series is None else Sums.of(self._series, values, weighting)
            return Sums.of(self._codes, values, weighting), by_series
        centred, masses = values - weighting.mean(values), step_sums(self._model, np.ones(len(values)))
        squares = masses / masses.sum() * weighting.ungrouped.sum_of_squares(weighting.ungrouped.unit_sums(centred))
        return Sums(step_sums(self._model, centred), masses, squares, 0 * squares), None


def _dependence(signals: Sequence[_Signal], steps: Steps, alpha: float) -> Dependence:
    """Blocks where steps are like their neighbours, else the steps themselves where their rows are alike."""
    count, alpha = len(steps.starts), alpha / max(len(signals), 1)
    by_series = any(own and clusters(own, alpha) for _, own in signals)
    if count >= FEWEST_STEPS:
        alpha /= 2
        if lasting := [own.standardised for own, _ in signals if persists(own.standardised, alpha)]:
            return Dependence(steps, blocks_for(count, max(map(persistence, lasting))), by_series)
    return Dependence(steps, count * any(clusters(own, alpha) for own, _ in signals), by_series)


def _regrouped(model: Judged, own: Dependence) -> Judged:
    """The rows as given stay beside it, with any other way to group them, and no interval may be surer than theirs."""
    ways = own.groupings
    if not ways:
        return model
    first, *others = map(model.grouped, ways)
    return replace(first, also=(model, *(replace(other, held_out=None) for other in others)))
