"""What got better and what got worse than the reference."""

from reportgen.sections.changes import compute, findings
from reportgen.sections.record import Section

SECTION = Section(
    "changes",
    shown=lambda e: any(m.changes or m.matched for m in e.models) or any(piece.changes for piece in e.slices),
    of_model=compute.of_model,
    compute=compute.compute,
    findings=findings.findings,
)
