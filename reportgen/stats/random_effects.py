"""Estimates from several data sets, whose true values differ."""

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.difference import Component, Difference


def on_a_new_one(values: Array, variances: Array, limit: float) -> Difference:
    """Higgins's prediction, with DerSimonian and Laird's variance between them and Hartung and Knapp's of the mean."""
    k, weights = len(values), 1 / variances
    excess = float(weights @ (values - np.average(values, weights=weights)) ** 2) - (k - 1)
    between = max(excess / (weights.sum() - weights @ (weights / weights.sum()) or 1), 0)
    weights = 1 / (variances + between)
    mean = float(np.average(values, weights=weights))
    of_mean = max(float(weights @ (values - mean) ** 2) / (k - 1), 1) / weights.sum()
    return Difference(mean, (Component("datasets", float(between + of_mean), k - 1),), limit=limit)
