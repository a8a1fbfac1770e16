"""What was evaluated, and what in the rows limits any conclusion."""

from reportgen.sections.data import findings
from reportgen.sections.record import Section

SECTION = Section(
    "data", shown=lambda e: True, findings=findings.findings, wanting=lambda task, _: {"predictions": not task.has_rows}
)
