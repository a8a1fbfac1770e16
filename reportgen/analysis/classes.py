"""Each class or label against the rest, and where the mistakes go."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.curves import outline
from reportgen.metrics import PER_CLASS
from reportgen.metrics.areas import AVERAGE_PRECISION, ROC_AUC
from reportgen.metrics.samples import BinarySample, ManyClassSample, MulticlassSample, MultilabelSample
from reportgen.predictions import Rows
from reportgen.results import Confused, Curves, Metrics

_WEAKEST = 15
_MOST_CONFUSED = 10
_MOST_CURVES = 10


def per_class(sample: ManyClassSample, classes: Sequence[str]) -> dict[str, Metrics]:
    table = {}
    for k, label in enumerate(classes):
        labelled = sample.labels_of(k)
        scored = sample.scored_classes[k] if sample.has("scores") else labelled
        table[label] = {metric.id: metric.estimate(labelled) for metric in PER_CLASS}
        table[label] |= {metric.id: metric.estimate(scored) for metric in (ROC_AUC, AVERAGE_PRECISION)}
    return table


def weakest_classes(table: dict[str, Metrics]) -> list[str]:
    """By F1, lowest first. A class that is neither true nor predicted anywhere has none."""
    scored = {label: value for label, metrics in table.items() if (value := metrics["f1"].value) is not None}
    return sorted(scored, key=scored.__getitem__)[:_WEAKEST]


def most_confused(sample: MulticlassSample, classes: Sequence[str]) -> list[Confused]:
    truth, predicted = np.nonzero(sample.confusion * ~np.eye(len(classes), dtype=bool))
    counts = sample.confusion[truth, predicted]
    shares = counts / sample.cells.positives[truth]
    worst = np.lexsort((-shares, -counts))[:_MOST_CONFUSED]
    return [Confused(classes[truth[i]], classes[predicted[i]], counts[i], shares[i]) for i in worst]


def class_curves(sample: ManyClassSample, classes: Sequence[str], weakest: list[str]) -> dict[str, Curves]:
    if not sample.has("scores"):
        return {}
    rankable = {label: s for label, s in zip(classes, sample.scored_classes, strict=True) if ROC_AUC.defined(s)}
    drawn = [label for label in weakest if label in rankable][:_MOST_CURVES]
    return {label: outline(scored, 50) for label, scored in rankable.items() if label in drawn}


def micro_curves(sample: MultilabelSample) -> Curves | None:
    """Of all (row, label) pairs ranked together."""
    if not sample.has("scores"):
        return None
    mass = sample.weighting.mass
    counts = None if mass is None else np.repeat(mass, sample.context.classes)
    pairs = BinarySample(Rows(sample.truth.ravel(), scores=sample.scores.ravel(), counts=counts), sample.context)
    return outline(pairs, 100) if ROC_AUC.defined(pairs) else None
