"""Quick ways to compare models on many rows that have no weights, counts or groups."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array, Rows
from reportgen.stats.arrays import distances
from reportgen.stats.parallel import spread
from reportgen.stats.undefined import Undefined

_MANY_ROWS = 20_000
_MANY_MODELS = 6


def _many_and_plain(sample: Sample) -> bool:
    weighting, rows = sample.weighting, sample.rows
    return len(rows) >= _MANY_ROWS and weighting.independent and weighting.mass is None and not rows.summary


def label_counts(first: Sample, second: Sample) -> Array | None:
    """How many rows have each truth, first label and second label, where they are many, plain and yes-or-no."""
    if not (isinstance(first, BinarySample) and isinstance(second, BinarySample) and _many_and_plain(first)):
        return None
    a, b, both = first.cells, second.cells, first.predicted & second.predicted
    tp = np.count_nonzero(both & first.truth)
    classes = ((a.tn, a.fp, b.fp, np.count_nonzero(both) - tp), (a.fn, a.tp, b.tp, tp))
    return np.array([[(cleared - by_b + n, by_b - n), (by_a - n, n)] for cleared, by_a, by_b, n in classes])


def counted_labels(first: Sample, second: Sample) -> tuple[Sample, Sample]:
    """Where `label_counts` has them, the eight kinds of row in the place of the rows."""
    if (counts := label_counts(first, second)) is None:
        return first, second
    kinds = np.flatnonzero(counts)
    own, other = (Rows(kinds >= 4, kinds & bit > 0, counts=counts.take(kinds)) for bit in (2, 1))
    return first.on(own), second.on(other)


def _influence(sample: Sample, metric: Metric) -> Array | None:
    try:
        influence = metric.influence_on(sample)
    except Undefined:
        return None
    values = influence.per_row()
    metric.variance(sample, influence)
    return values


def _by_distances(sample: Sample, models: int) -> bool:
    # Of few units, the degrees of freedom are read from the differences themselves.
    return models >= _MANY_MODELS and _many_and_plain(sample) and len(sample.rows) >= sample.context.resample_below


@contextmanager
def keeping_only_for_pairs(sample: Sample, metrics: Sequence[Metric], models: int) -> Iterator[None]:
    """Of many models' rankings, only what their tests need outlives this."""
    if not (isinstance(sample, BinarySample) and _by_distances(sample, models)):
        yield
        return
    # First, since the variances then come with them.
    for metric in metrics:
        if metric.needs == "scores":
            sample.once(_influence, metric)
    yield
    sample.forget_ranking()


def influence_distances(metric: Metric, samples: Sequence[Sample]) -> dict[tuple[Sample, Sample], float]:
    """A test needs only the length of the difference between two models' influence."""
    samples = list(dict.fromkeys(samples))
    alike = len({len(own.rows) for own in samples}) == 1 and all(_by_distances(own, len(samples)) for own in samples)
    if metric.is_ratio or not alike:
        return {}

    def influence(sample: Sample) -> Array | None:
        return sample.once(_influence, metric) if metric.needs == "scores" else _influence(sample, metric)

    made = zip(samples, spread(influence, samples, len(samples) * len(samples[0].rows)), strict=True)
    if not (known := {sample: own for sample, own in made if own is not None}):
        return {}
    found = zip(itertools.product(known, known), distances(list(known.values())).ravel().tolist(), strict=True)
    return {pair: distance for pair, distance in found if not math.isnan(distance)}
