"""Whether the mean loss of some rows differs from that of the rest."""

import numpy as np

from reportgen.analysis.estimates import as_estimate
from reportgen.predictions import Array
from reportgen.results import Estimate
from reportgen.stats.difference import Component, Difference, more_cautious
from reportgen.stats.weighting import Weighting

FEWEST_UNITS = 5
"""Fewer groups, or fewer losses, say too little about their own spread for a test."""


def loss_difference(
    weighting: Weighting, losses: Array, inside: Array, confidence: float
) -> tuple[Estimate, float | None]:
    """The mean loss inside minus that outside, by the more cautious of Welch's and the pooled t test."""
    weighting, side = weighting.contrasting(inside), inside.view(np.uint8)
    masses, fewest = weighting.tally(inside, 2), weighting.thinner_side
    means = weighting.tally(inside, 2, losses) / masses
    difference = float(means[1] - means[0])
    if fewest < FEWEST_UNITS:
        return Estimate(difference, reason="too_few_rows"), None
    deviations, contrast = losses - means[side], (np.array([-1, 1]) / masses)[side]
    own = weighting.sum_of_squares(weighting.unit_sums(deviations * contrast)) * fewest / (fewest - 1)
    # Losses are skewed, so a small level that missed the tail looks both good and certain. The common spread guards it.
    common = _variance_if_alike(weighting, deviations, contrast)
    if common <= (1e-12 * np.abs(means).max()) ** 2:
        return Estimate(difference, reason="no_variation"), None
    ways = ((common, weighting.units - 2), (own, fewest - 1))
    pooled, welch = (Difference(difference, (Component("rows", *way),)) for way in ways)
    gap = more_cautious(pooled, welch)
    return as_estimate(gap, confidence, "t"), gap.p


def _variance_if_alike(weighting: Weighting, deviations: Array, contrast: Array) -> float:
    """Of the contrast, if all rows have one variance and all pairs within a group one covariance."""
    by_row, common = weighting.ungrouped, weighting.mean(deviations * deviations)

    def squares(of: Weighting, values: Array) -> float:
        return of.sum_of_squares(of.unit_sums(values))

    def pairs(values: Array) -> float:
        return squares(weighting, values) - squares(by_row, values)

    all_pairs = pairs(np.ones(weighting.size)) if weighting.grouped else 0
    shared = min(max(pairs(deviations) / all_pairs, 0), common) * pairs(contrast) if all_pairs > 0 else 0
    return common * squares(by_row, contrast) + shared
