"""The main metrics, the confusion matrix and each class."""

from reportgen.sections.metrics import compute, findings
from reportgen.sections.record import Section

SECTION = Section("metrics", shown=lambda e: True, of_model=compute.of_model, findings=findings.findings)
