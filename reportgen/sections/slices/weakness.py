"""Each level against the other levels, in a way that does not mistake another mix of classes for weakness."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.analysis.changes import shortfall
from reportgen.analysis.estimates import p_of, unpaired_difference, weighted_mean
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.labels import ERROR_RATE
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.predictions import Array
from reportgen.results import Contrast, Estimate, Model
from reportgen.sections.slices.losses import FEWEST_UNITS, loss_difference
from reportgen.stats.parallel import spread
from reportgen.stats.weighting import Weighting
from reportgen.tasks.record import Task


def steady_metric(task: Task, sample: Sample, primary: Metric) -> Metric | None:
    ids = [primary.id] if primary.id in task.steady else task.steady
    return next((task.metrics[id] for id in ids if sample.has(task.metrics[id].needs)), None)


def against_others(
    model: Judged, codes: Array, parts: Mapping[int, Judged], metric: Metric | None, wanted: Sequence[int]
) -> dict[int, Contrast]:
    """By the steady metric where the levels have enough of each class, and else by their losses."""
    known = {k: estimate for k, part in parts.items() if metric and (estimate := _steady_estimate(part.sample, metric))}

    def by_metric(level: int) -> Contrast:
        """Against the mean of the others' values. Pooling their rows would credit them with what separates them."""
        assert metric is not None
        others = [k for k in known if k != level]
        mean = weighted_mean([known[k] for k in others], [parts[k].sample.weighting.n for k in others])
        difference = unpaired_difference(known[level], mean)
        return Contrast(metric.id, difference, p_of(difference, model.sample.context.confidence))

    found = {level: by_metric(level) for level in wanted if level in known and len(known) > 1}
    if rest := [level for level in wanted if level not in found]:
        found |= zip(rest, spread(ExcessLoss(model.task, model.sample, codes).of, rest, len(codes)), strict=True)
    return found


def weakness(study: Study, model: Model, contrast: Contrast) -> Estimate | None:
    """How much worse than the others a level is, if that is worth a finding."""
    if contrast.metric == ERROR_RATE.id:
        # Every task that has an error rate has an accuracy, on the same scale.
        return shortfall(study, model, contrast, ERROR_RATE, study.task.metrics["accuracy"])
    return shortfall(study, model, contrast, study.task.metrics[contrast.metric])


def _steady_estimate(part: Sample, metric: Metric) -> Estimate | None:
    classes = part.context.classes
    if (
        np.bincount(part.truth, part.weighting.counts, classes).min() if classes else part.weighting.units
    ) < FEWEST_UNITS:
        return None
    estimate = metric.estimate(part)
    return None if estimate.low is None else estimate


class ExcessLoss:
    """Each row's loss, less the mean loss of the rows that are alike in truth."""

    def __init__(self, task: Task, sample: Sample, levels: Array) -> None:
        loss, weighting = task.row_loss, sample.weighting
        assert loss is not None
        self._confidence, self._metric = sample.context.confidence, loss.metric
        self._more_is_better = loss.metric in task.metrics and task.metrics[loss.metric].sign > 0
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
        difference, p = loss_difference(self._weighting, self._excess, inside, self._confidence)
        return Contrast(self._metric, difference.negated() if self._more_is_better else difference, p)
