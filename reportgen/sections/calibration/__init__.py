"""Whether probabilities can be taken at their word."""

from reportgen.sections.calibration import compute, findings
from reportgen.sections.record import Section
from reportgen.sections.selection import metrics_of

SECTION = Section(
    "calibration", shown=lambda e: metrics_of(e, "calibration"), of_model=compute.of_model, findings=findings.findings
)
