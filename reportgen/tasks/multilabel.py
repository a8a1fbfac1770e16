"""Any of several labels a row."""

from reportgen.metrics import averages, class_losses, class_scores
from reportgen.metrics.samples import MultilabelSample
from reportgen.tasks.record import ROW_OPTIONS, ROW_SECTIONS, Task, mistakes

MULTILABEL = Task(
    name="multilabel",
    sample=MultilabelSample,
    suite=(
        class_losses.EXACT_MATCH,
        *class_losses.SET_METRICS,
        *averages.AVERAGES,
        class_scores.MACRO_AUC,
        class_scores.MACRO_AVERAGE_PRECISION,
        *class_losses.LABEL_LOSSES,
    ),
    headlines=("accuracy", "hamming_loss", "macro_f1", "micro_f1", "roc_auc", "average_precision", "jaccard"),
    options=ROW_OPTIONS | {"threshold", "target_error", "missing_is_wrong"},
    sections=ROW_SECTIONS | {"curves", "costs", "calibration"},
    row_loss=mistakes(
        lambda sample: ((sample.truth != sample.predicted).sum(axis=1), None), lambda sample: sample.truth.sum(axis=1)
    ),
    skill=(class_scores.MACRO_AUC, averages.MACRO_YOUDEN),
    labels=True,
)
