"""Costs, and the choice of a threshold."""

from reportgen.sections.costs import compute, findings
from reportgen.sections.record import Section
from reportgen.sections.selection import metrics_of

SECTION = Section(
    "costs",
    shown=lambda e: metrics_of(e, "costs") or e.leader.class_curves,
    of_model=compute.of_model,
    compute=compute.compute,
    findings=findings.findings,
    wanting=lambda task, e: {
        "costs": "costs" in task.options and not metrics_of(e, "costs"),
        "prevalence": "prevalence" in task.options and e.settings.prevalence is None,
    },
)
