"""Whether the primary metric changed over time, beyond what lasting noise would do."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.analysis.persistence import influence_of
from reportgen.errors import InputError
from reportgen.metrics.record import Metric
from reportgen.options import Period
from reportgen.predictions import Array, Factor
from reportgen.stats.periods import fitting_period, periods
from reportgen.stats.persistence import FEWEST_STEPS, Steps, lag_one
from reportgen.stats.weighting import two_sided_p

_MOST_PERIODS = 1000
_FEWEST_ROWS = 10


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


def drift(model: Judged, metric: Metric, by_period: Factor) -> Drift | None:
    """Tries each period alone, and each with all that follow it."""
    count, weighting, known = len(by_period.levels), model.sample.weighting, by_period.codes >= 0
    if count < 2 or (influence := influence_of(model, metric)) is None:
        return None
    mass = np.ones(len(known)) if weighting.mass is None else weighting.mass
    codes, mass, values = by_period.codes[known], mass[known], influence[known]
    masses, sums, rows = (
        np.bincount(codes, own)
        for own in (mass, mass * values, None if weighting.counts is None else weighting.counts[known])
    )
    spans = [(at, count - 1) for at in range(1, count)] + [(at, at) for at in range(1, count - 1)]
    first, last = np.array(spans).T
    inside, total, held = (
        np.r_[0, own.cumsum()][last + 1] - np.r_[0, own.cumsum()][first] for own in (masses, sums, rows)
    )
    gaps, shares = (
        total / inside - (sums.sum() - total) / (masses.sum() - inside),
        1 / inside + 1 / (masses.sum() - inside),
    )
    enough = np.minimum(held, rows.sum() - held) >= _FEWEST_ROWS
    best = int(np.argmax(np.abs(gaps) / np.sqrt(shares) * enough))
    chosen = (first[best] <= codes) & (codes <= last[best])
    left = values - np.average(values, weights=mass) - gaps[best] * (chosen - inside[best] / masses.sum())
    effect, df = _design_effect(model, known, left, mass)
    weights = mass if weighting.weights is None else mass * weighting.weights[known]
    # Losses are skewed, so a stretch is held to its own spread and to the common one.
    own = sum(np.sum((weights * left**2)[side]) / mass[side].sum() ** 2 for side in (chosen, ~chosen))
    variance = effect * max(own, np.sum(weights * left**2) / mass.sum() * shares[best])
    df = min(df, min(held[best], rows.sum() - held[best]) / effect * 2)
    p = two_sided_p(gaps[best] / math.sqrt(variance), max(df, 1)) * len(spans) if variance > 0 and enough[best] else 1.0
    return Drift(int(first[best]), int(last[best]), min(p, 1.0), effect)


def _design_effect(model: Judged, known: Array, left: Array, mass: Array) -> tuple[float, float]:
    """With its degrees of freedom. Steps are taken as an autoregression, whose correlation is held on the high side."""
    times, weighting = np.asarray(model.rows.times)[known], model.sample.weighting
    steps = Steps.of(times)
    weights = mass if weighting.weights is None else mass * weighting.weights[known]
    if not (of_rows := float(np.sum(weights * left**2))):
        return 1.0, math.inf
    effects = [1.0]
    if weighting.groups is not None:
        effects.append(float(np.sum(np.bincount(weighting.groups[known], mass * left) ** 2)) / of_rows)
    if (count := len(steps.starts)) < FEWEST_STEPS:
        return max(effects), math.inf
    sums = np.bincount(steps.codes(times), mass * left)
    correlation = lag_one(sums)
    correlation = min(max(correlation + (2 + 6 * max(correlation, 0)) / count, 0), 0.98)
    stretch = (1 + correlation) / (1 - correlation)
    return max(*effects, stretch * float(np.sum(sums**2)) / of_rows), count / stretch / 2
