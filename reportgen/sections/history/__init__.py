"""Metrics from run to run."""

from reportgen.sections.record import Section

SECTION = Section(
    "history", shown=lambda e: e.history, wanting=lambda task, e: {"history": task.has_rows and e.history is None}
)
