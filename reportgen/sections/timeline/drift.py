"""Whether the primary metric changed over time, beyond what lasting noise would do."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.analysis.judged import Judged, influence_of
from reportgen.analysis.persistence import step_sums
from reportgen.errors import InputError
from reportgen.metrics.record import Metric
from reportgen.options import Period
from reportgen.predictions import Array, Factor
from reportgen.stats.difference import Component, Difference
from reportgen.stats.periods import fitting_period, periods
from reportgen.stats.persistence import FEWEST_STEPS, Steps, lag_one

_MOST_PERIODS = 1000
_FEWEST_ROWS = 10
_ALPHA_OF_SHOCKS = 0.2


class Drift(NamedTuple):
    """The stretch of periods that stands out most from the rest."""

    first: int
    last: int
    p: float
    design_effect: float
    """How much persistence adds to the variance of a period's mean, once that stretch is allowed for."""


def periods_of(model: Judged, leader: Judged, period: Period | None) -> Factor:
    """The leader's rows set the step, so that all models share it."""
    times = np.asarray(model.rows.times)
    own = np.asarray(times if leader.rows.times is None else leader.rows.times)
    found = periods(
        times, period or (fitting_period(own, leader.sample.weighting.n) if np.isfinite(own).any() else "year")
    )
    if len(found.levels) > _MOST_PERIODS:
        raise InputError(
            f"--period {period} gives {len(found.levels):,} periods; the limit is {_MOST_PERIODS:,}. Give a longer one."
        )
    return found


class _Dated(NamedTuple):
    """The rows that have a time."""

    known: Array
    codes: Array
    mass: Array
    squared_mass: Array
    """What a row's squared value counts for in a variance: copies add up, and weights are squared."""
    rows: Array

    @classmethod
    def of(cls, model: Judged, by_period: Factor) -> _Dated:
        weighting, known = model.sample.weighting, by_period.codes >= 0
        rows, weights = (
            np.ones(known.sum()) if own is None else own[known] for own in (weighting.counts, weighting.weights)
        )
        return cls(known, by_period.codes[known], rows * weights, rows * weights**2, rows)


def drift(model: Judged, metric: Metric, by_period: Factor) -> Drift | None:
    """Tries each period alone, and each with all that follow it."""
    count = len(by_period.levels)
    if count < 2 or (influence := influence_of(model, metric)) is None:
        return None
    dated = _Dated.of(model, by_period)
    spans = [(at, count - 1) for at in range(1, count)] + [(at, at) for at in range(1, count - 1)]
    first, last = _most_unlike_the_rest(dated, influence[dated.known], spans)
    chosen = (first <= dated.codes) & (dated.codes <= last)
    sides, values = (chosen, ~chosen), influence[dated.known]
    means = [np.average(values[side], weights=dated.mass[side]) for side in sides]
    masses, fewest = [dated.mass[side].sum() for side in sides], min(dated.rows[side].sum() for side in sides)
    left = values - np.where(chosen, *means)
    squares = dated.squared_mass * left**2
    effect, df = _design_effect(model, dated, left)
    # Losses are skewed, so a stretch is held to its own spread and to the common one.
    own = sum(squares[side].sum() / mass**2 for side, mass in zip(sides, masses, strict=True))
    variance = effect * max(own, squares.sum() / masses[0] / masses[1])
    if variance == 0 or fewest < _FEWEST_ROWS:
        return Drift(first, last, 1.0, effect)
    gap = Difference(float(means[0] - means[1]), (Component("time", variance, max(min(df, 2 * fewest / effect), 1)),))
    return Drift(first, last, min((gap.p or 0) * len(spans), 1.0), effect)


def _most_unlike_the_rest(dated: _Dated, values: Array, spans: list[tuple[int, int]]) -> tuple[int, int]:
    first, last = np.array(spans).T

    def inside_and_outside(own: Array) -> tuple[Array, Array]:
        running = np.r_[0, np.bincount(dated.codes, own).cumsum()]
        return (inside := running[last + 1] - running[first]), running[-1] - inside

    masses, sums, rows = map(inside_and_outside, (dated.mass, dated.mass * values, dated.rows))
    sizes = np.abs(sums[0] / masses[0] - sums[1] / masses[1]) / np.sqrt(1 / masses[0] + 1 / masses[1])
    return spans[int(np.argmax(sizes * (np.minimum(*rows) >= _FEWEST_ROWS)))]


def _design_effect(model: Judged, dated: _Dated, left: Array) -> tuple[float, float]:
    """With its degrees of freedom. Steps are taken as an autoregression, whose correlation is held on the high side."""
    known, mass, weighting = dated.known, dated.mass, model.sample.weighting
    times = np.asarray(model.rows.times)[known]
    steps = Steps.of(times)
    if not (of_rows := float(np.sum(dated.squared_mass * left**2))):
        return 1.0, math.inf
    effects, everywhere = [1.0], np.zeros(len(known))
    everywhere[known] = left
    if weighting.grouped:
        effects.append(weighting.sum_of_squares(weighting.unit_sums(everywhere)) / of_rows)
    sums = step_sums(model, everywhere) if model.rows.summary else np.bincount(steps.codes(times), mass * left)
    if (count := len(sums)) < FEWEST_STEPS:
        # Too few to show persistence. Where they differ on either side of the change, it must stand out from that.
        spread, df = count * float(np.sum(sums**2)) / of_rows, count - 2
        shocks = df > 0 and scipy.special.chdtrc(df, spread) < _ALPHA_OF_SHOCKS
        return (max(*effects, spread / df), df) if shocks else (max(effects), math.inf)
    correlation = lag_one(sums)
    correlation = min(max(correlation + (2 + 6 * max(correlation, 0)) / count, 0), 0.98)
    stretch = (1 + correlation) / (1 - correlation)
    return max(*effects, stretch * float(np.sum(sums**2)) / of_rows), count / stretch / 2
