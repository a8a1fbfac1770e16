"""Outcomes against predicted probability, in a way that also suits rare outcomes."""

import numpy as np
import scipy

from reportgen.analysis.estimates import rounded
from reportgen.metrics.labels import PRECISION
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import Array
from reportgen.results import CalibrationBin, Estimate, RiskCurve
from reportgen.stats.intervals import wilson
from reportgen.stats.logistic import Observations, fit_logistic
from reportgen.stats.weighting import Influence

_REACH = 12.0
_FINE_BINS = 2400
"""Of log odds from minus to plus the reach: fine enough that binning moves no curve visibly."""
_FINE_EDGES = 1 / (1 + np.exp(_REACH - np.arange(1, _FINE_BINS) * 2 * _REACH / _FINE_BINS))
_MOST_GROUPS = 10
_EXPECTED_PER_GROUP = 10
_FEWEST_FOR_A_CURVE = 20
_FEWEST_FOR_FOUR_KNOTS = 100
_KNOTS = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95)}
"""Harrell's quantiles."""


def risk_curve(sample: BinarySample, points: int = 40) -> RiskCurve:
    weighting = sample.weighting
    masses, sums, _ = sample.sorted_scores.moments(_FINE_EDGES)
    filled = np.flatnonzero(masses.sum(axis=1))
    mass, positives, expected = masses.sum(axis=1)[filled], masses[filled, 1], sums.sum(axis=1)[filled]
    worth = (
        weighting.inverse_design_effect(Influence(lambda: (sample.truth - sample.scores) / weighting.total))
        if weighting.df >= 1
        else 0
    )
    # Bins weigh by the information that they hold, which for a rare outcome is the number expected.
    information = np.maximum(expected * (1 - expected / mass), 1e-12 * mass)
    groups = _groups(sample, filled, np.array([mass, positives, expected]), information * worth)
    rarer = min(positives.sum(), (mass - positives).sum()) * worth
    if rarer < _FEWEST_FOR_A_CURVE:
        return RiskCurve(groups)
    log_odds = scipy.special.logit(np.clip(expected / mass, *scipy.special.expit([-_REACH, _REACH])))
    shares = np.cumsum(information) / information.sum()
    knots = np.unique(log_odds[np.searchsorted(shares, _KNOTS[4 if rarer >= _FEWEST_FOR_FOUR_KNOTS else 3])])
    block = Observations(_spline(log_odds, knots), positives / mass, mass * worth)
    fit = fit_logistic(lambda _: block, 1, np.zeros(len(block.terms)))
    if len(knots) < 3 or not fit.estimable.all():
        return RiskCurve(groups)
    first, last = log_odds[np.searchsorted(shares, [0.01, 0.99])]
    grid = np.linspace(first, last, points)
    terms = _spline(grid, knots)
    centre, reach = fit.coefficients @ terms, sample.z * np.sqrt(np.einsum("ig,ij,jg->g", terms, fit.covariance, terms))
    return RiskCurve(
        groups, *(rounded(scipy.special.expit(own), 8) for own in (grid, centre, centre - reach, centre + reach))
    )


def _groups(sample: BinarySample, filled: Array, sums: Array, information: Array) -> list[CalibrationBin]:
    count = int(np.clip(information.sum() // _EXPECTED_PER_GROUP, 3, _MOST_GROUPS))
    codes = (count * (np.cumsum(information) - information / 2) / max(information.sum(), 1e-300)).astype(np.intp)
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    edges = _FINE_EDGES[filled[starts[1:]] - 1]
    risks = [0.0, *edges.tolist(), 1.0]
    of_rows = (
        None
        if sample.weighting.independent
        else np.searchsorted(edges.astype(sample.scores.dtype), sample.scores, "right")
    )

    def group(at: int, mass: float, positives: float, expected: float) -> CalibrationBin:
        if of_rows is None:
            observed = Estimate(positives / mass, *wilson(positives / mass, mass, sample.z), "wilson")
        else:
            observed = PRECISION.estimate(sample.binary(sample.truth, of_rows == at))
        return CalibrationBin(risks[at], risks[at + 1], mass / sample.weighting.total, expected / mass, observed)

    return [group(at, *own) for at, own in enumerate(np.add.reduceat(sums, starts, axis=1).T.tolist())]


def _spline(x: Array, knots: Array) -> Array:
    """The terms of a cubic spline that is straight beyond its outer knots."""
    cubes = np.maximum(x - knots[:, None], 0) ** 3
    bends = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return np.vstack([np.ones(len(x)), x, (bends[:-1] - bends[-1:]) / max(np.ptp(knots), 1e-9)])
