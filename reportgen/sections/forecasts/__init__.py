"""Numbers that are predicted with intervals, or ahead in time."""

from reportgen.sections.forecasts import compute, findings
from reportgen.sections.record import Section
from reportgen.sections.selection import metrics_of

SECTION = Section(
    "forecasts",
    shown=lambda e: metrics_of(e, "forecasts") or any(model.forecast for model in e.models),
    of_model=compute.of_model,
    findings=findings.findings,
    wanting=lambda _, e: {"intervals": not metrics_of(e, "forecasts")},
)
