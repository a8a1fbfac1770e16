"""Performance period by period."""

from reportgen.sections.record import Section
from reportgen.sections.timeline import compute, findings

SECTION = Section(
    "timeline",
    shown=lambda e: e.timeline,
    compute=compute.compute,
    findings=findings.findings,
    wanting=lambda _, e: {"time": not e.timeline},
)
