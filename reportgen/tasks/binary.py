"""Two classes, one of which is to be detected."""

import numpy as np

from reportgen.metrics import areas, labels, optima, probabilities
from reportgen.metrics.repeated import repeated_metrics
from reportgen.metrics.samples import BinarySample
from reportgen.predictions import Array
from reportgen.tasks.record import ROW_OPTIONS, ROW_SECTIONS, Task, mistakes


def _severity(sample: BinarySample) -> tuple[Array, Array | None]:
    """How far a score lies on the wrong side."""
    if not sample.has("scores"):
        return sample.wrong.astype(np.intp), None
    middle = 0.5 if sample.context.probabilities else np.median(sample.scores)
    return np.where(sample.truth, middle - sample.scores, sample.scores - middle), sample.scores


BINARY = Task(
    name="binary",
    sample=BinarySample,
    suite=(
        *labels.LABEL_METRICS,
        *areas.AREA_METRICS,
        *optima.OPTIMUM_METRICS,
        *probabilities.PROBABILITY_METRICS,
        *repeated_metrics(squared=False),
    ),
    headlines=("roc_auc", "average_precision", "accuracy", "precision", "recall", "f1", "specificity", "mcc"),
    options=ROW_OPTIONS
    | {"threshold", "beta", "cost_fp", "cost_fn", "costs", "prevalence", "target_error", "missing_is_wrong"},
    sections=ROW_SECTIONS | {"curves", "costs", "calibration", "odds"},
    row_loss=mistakes(_severity),
    slice_rates=(labels.RECALL, labels.FPR, labels.SELECTION_RATE),
    slice_checks=(probabilities.OBSERVED_OVER_EXPECTED, probabilities.SLOPE),
    skill=(areas.ROC_AUC, labels.MCC),
    steady=("roc_auc", "balanced_accuracy", "recall", "specificity", "fpr", "fnr", "youden_j", "partial_auc"),
    labels=True,
    one_label=True,
    positive_class=True,
)
