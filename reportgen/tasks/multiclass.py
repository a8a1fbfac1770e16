"""One of several classes a row."""

import numpy as np

from reportgen.metrics import averages, class_losses, class_scores
from reportgen.metrics.repeated import repeated_metrics
from reportgen.metrics.samples import MulticlassSample
from reportgen.predictions import Array
from reportgen.tasks.record import ROW_OPTIONS, ROW_SECTIONS, Task, mistakes


def _severity(sample: MulticlassSample) -> tuple[Array, Array | None]:
    """How sure the model was."""
    if not sample.has("confidence"):
        return sample.wrong.astype(np.intp), None
    confidence = sample.once(class_scores.top_label).scores
    return confidence, confidence


MULTICLASS = Task(
    name="multiclass",
    sample=MulticlassSample,
    suite=(
        class_losses.ACCURACY,
        class_losses.ERROR_RATE,
        averages.BALANCED_ACCURACY,
        class_losses.TOP_5_ACCURACY,
        *averages.AVERAGES_OF_ONE_LABEL,
        averages.KAPPA,
        averages.MCC,
        class_scores.MACRO_AUC,
        class_scores.HAND_TILL_AUC,
        class_losses.MATRIX_COST,
        *class_losses.CLASS_LOSSES,
        class_scores.TOP_LABEL_ECE,
        *repeated_metrics(squared=False),
    ),
    headlines=("accuracy", "top_5_accuracy", "balanced_accuracy", "macro_f1", "roc_auc", "log_loss", "mcc"),
    options=ROW_OPTIONS | {"costs", "target_error", "missing_is_wrong"},
    sections=ROW_SECTIONS | {"curves", "costs", "calibration"},
    row_loss=mistakes(_severity),
    skill=(class_scores.MACRO_AUC, averages.MCC),
    labels=True,
    one_label=True,
)
