"""The confusion matrix, each class against the rest, and where the mistakes go."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.estimates import whole
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.areas import AVERAGE_PRECISION, ROC_AUC
from reportgen.metrics.labels import PER_CLASS
from reportgen.metrics.samples import BinarySample, Confusion, ManyClassSample, MulticlassSample
from reportgen.results import Confused, Metrics, Model, replace

_WEAKEST = 15
_MOST_IN_A_FULL_MATRIX = 1000
_MOST_CONFUSED = 10


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    sample, classes = judged.sample, list(study.predictions.classes)
    if isinstance(sample, BinarySample):
        return _with_confusion(model, Confusion(*np.divmod(np.arange(4), 2), np.array(sample.cells)), classes)
    if isinstance(sample, ManyClassSample):
        table = per_class(sample, classes[:-1] if sample.context.no_answer else classes)
        support = dict(zip(classes, map(whole, sample.cells.positives), strict=True))
        model = replace(model, per_class=table, weakest_classes=weakest_classes(table), support=support)
    if isinstance(sample, MulticlassSample):
        return replace(_with_confusion(model, sample.confusion, classes), most_confused=most_confused(sample, classes))
    return model


def _with_confusion(model: Model, confusion: Confusion, classes: Sequence[str]) -> Model:
    (truth, predicted, mass), k = confusion, len(classes)
    support = np.bincount(truth, mass, k)
    mass = mass.round().astype(np.int64) if np.allclose(mass, mass.round(), rtol=0, atol=1e-9) else mass
    if k > _MOST_IN_A_FULL_MATRIX:
        model = replace(
            model, confusion_cells=list(zip(truth.tolist(), predicted.tolist(), mass.tolist(), strict=True))
        )
    else:
        matrix = np.zeros((k, k), mass.dtype)
        matrix[truth, predicted] = mass
        model = replace(model, confusion=matrix.tolist())
    return replace(
        model,
        support=dict(zip(classes, map(whole, support), strict=True)),
        trivial_prediction=classes[int(support.argmax())],
    )


def per_class(sample: ManyClassSample, classes: Sequence[str]) -> dict[str, Metrics]:
    table, by_cells = {}, dict[object, Metrics]()
    for k, label in enumerate(classes):
        labelled = sample.labels_of(k)
        scored = sample.scored_classes[k] if sample.has("scores") else labelled
        # Of thousands of small classes, most have the same four counts as another.
        key = tuple(labelled.cells) if sample.weighting.independent else k
        if key not in by_cells:
            by_cells[key] = {metric.id: metric.estimate(labelled) for metric in PER_CLASS}
        table[label] = by_cells[key] | {metric.id: metric.estimate(scored) for metric in (ROC_AUC, AVERAGE_PRECISION)}
    return table


def weakest_classes(table: dict[str, Metrics]) -> list[str]:
    """By F1, lowest first. A class that is neither true nor predicted anywhere has none."""
    scored = {label: value for label, metrics in table.items() if (value := metrics["f1"].value) is not None}
    return sorted(scored, key=scored.__getitem__)[:_WEAKEST]


def most_confused(sample: MulticlassSample, classes: Sequence[str]) -> list[Confused]:
    truth, predicted, counts = (own[sample.confusion.truth != sample.confusion.predicted] for own in sample.confusion)
    shares = counts / sample.cells.positives[truth]
    worst = np.lexsort((-shares, -counts))[:_MOST_CONFUSED]
    return [Confused(classes[truth[i]], classes[predicted[i]], counts[i], shares[i]) for i in worst]
