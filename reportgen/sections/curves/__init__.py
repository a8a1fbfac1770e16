"""ROC and precision-recall curves."""

from reportgen.sections.curves import compute
from reportgen.sections.record import Section
from reportgen.sections.selection import metrics_of

SECTION = Section(
    "curves",
    shown=lambda e: metrics_of(e, "curves"),
    of_model=compute.of_model,
    wanting=lambda task, e: {
        "scores": not metrics_of(e, "curves"),
        "probabilities": task.positive_class and bool(metrics_of(e, "curves")) and not metrics_of(e, "calibration"),
    },
)
