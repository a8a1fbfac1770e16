"""Each level against the other levels, in a way that does not mistake another mix of classes for weakness."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.analysis.estimates import p_of, unpaired_difference, weighted_mean
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.predictions import Array
from reportgen.results import Contrast, Estimate, Slice
from reportgen.sections.slices.losses import FEWEST_UNITS, loss_difference
from reportgen.stats.weighting import Weighting
from reportgen.tasks.record import Task


def steady_metric(task: Task, sample: Sample, primary: Metric) -> Metric | None:
    ids = [primary.id] if primary.id in task.steady else task.steady
    return next((task.metrics[id] for id in ids if sample.has(task.metrics[id].needs)), None)


def has_every_class(part: Sample) -> bool:
    """Enough of each for a metric that gives the classes equal say."""
    return bool(np.bincount(part.truth, part.weighting.counts, part.context.classes).min() >= FEWEST_UNITS)


def by_metric(pieces: Mapping[int, Slice], metric: Metric, confidence: float) -> dict[int, Contrast]:
    """Against the mean of the others' values. Pooling their rows would credit them with what separates the levels."""
    known = {level: piece for level, piece in pieces.items() if piece.metrics[metric.id].low is not None}

    def against(piece: Slice, others: Sequence[Slice]) -> Contrast:
        mean = weighted_mean([other.metrics[metric.id] for other in others], [max(other.n, 1) for other in others])
        difference = unpaired_difference(piece.metrics[metric.id], mean)
        return Contrast(metric.id, difference, p_of(difference, confidence))

    if len(known) < 2:
        return {}
    return {level: against(own, [p for p in known.values() if p is not own]) for level, own in known.items()}


class ExcessLoss:
    """Each row's loss, less the mean loss of the rows that are alike in truth."""

    def __init__(self, task: Task, sample: Sample, levels: Array) -> None:
        loss, weighting = task.row_loss, sample.weighting
        assert loss is not None
        self._confidence, self._metric = sample.context.confidence, loss.metric
        losses = loss.of(sample)
        kinds = np.zeros(len(losses), np.intp) if loss.kinds is None else loss.kinds(sample).astype(np.intp)
        count = int(kinds.max()) + 1
        if loss.yes_or_no and weighting.independent:
            table = weighting.tally((levels.astype(np.intp) * count + kinds) * 2 + losses, 0)
            cells = np.flatnonzero(table)
            weighting = Weighting(len(cells), counts=table[cells])
            levels, kinds, losses = cells // 2 // count, cells // 2 % count, cells % 2
        means = weighting.tally(kinds, count, losses) / np.maximum(weighting.tally(kinds, count), 1e-300)
        self._weighting, self._levels, self._excess = weighting, levels, losses - means[kinds]

    def of(self, level: int) -> Contrast:
        inside = self._levels == level
        if inside.all():
            return Contrast(self._metric, Estimate(None, reason="too_few_rows"))
        return Contrast(self._metric, *loss_difference(self._weighting, self._excess, inside, self._confidence))
