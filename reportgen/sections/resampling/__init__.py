"""Folds, repeats, and training against test."""

from reportgen.sections.record import Section
from reportgen.sections.resampling import compute, findings
from reportgen.sections.selection import metrics_of

SECTION = Section(
    "resampling",
    shown=lambda e: metrics_of(e, "resampling") or any(model.folds or model.training for model in e.models),
    of_model=compute.of_model,
    findings=findings.findings,
    wanting=lambda task, e: {
        "folds": task.has_rows and not task.of_items and not e.leader.folds,
        "training": task.has_rows and not task.of_items and e.leader.training is None,
    },
)
