"""Items that were graded once in each of several runs."""

import numpy as np

from reportgen.predictions import Array
from reportgen.stats.weighting import Weighting


def run_means(grades: Array, weighting: Weighting) -> tuple[Array, float]:
    """Each run's mean, and the variance between runs that independent noise in each grade would give.

    `grades` are (items, runs), with NaN where a run lacks an item. Means are taken about each item's own.
    """
    known = ~np.isnan(grades)
    tries = known.sum(axis=1)
    grades, known = grades[:, known.any(axis=0)], known[:, known.any(axis=0)] & (tries > 1)[:, None]
    if not known.any(axis=0).all() or not known.size:
        return np.empty(0), 0.0
    centred = np.where(known, grades - (np.nansum(grades, axis=1) / np.maximum(tries, 1))[:, None], 0)
    mass = known * (1.0 if weighting.mass is None else weighting.mass[:, None])
    shares = mass / mass.sum(axis=0)
    means, runs = (shares * centred).sum(axis=0), known.shape[1]
    noise = float(np.sum((shares * (centred - means)) ** 2)) / max(runs - 1, 1)
    return means, noise
