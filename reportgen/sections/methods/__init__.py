"""Interval methods and provenance."""

from reportgen.sections.record import Section

SECTION = Section("methods", shown=lambda e: True)
