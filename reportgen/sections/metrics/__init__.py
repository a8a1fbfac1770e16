"""The main metrics, the confusion matrix and each class."""

from reportgen.sections.metrics import compute, findings
from reportgen.sections.record import Section

SECTION = Section("metrics", shown=lambda e: True, compute=compute.compute, findings=findings.findings)
