"""Where a model fails."""

from reportgen.sections.record import Section
from reportgen.sections.slices import compute, findings

SECTION = Section(
    "slices",
    shown=lambda e: e.slices,
    compute=compute.compute,
    findings=findings.findings,
    wanting=lambda _, e: {"slices": not e.slices},
)
