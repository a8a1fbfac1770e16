"""The shape of a regression's errors."""

from reportgen.sections.record import Section
from reportgen.sections.residuals import compute, findings

SECTION = Section("residuals", shown=lambda e: True, of_model=compute.of_model, findings=findings.findings)
