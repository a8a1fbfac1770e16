"""Ranks over data sets."""

from reportgen.sections.record import Section

SECTION = Section("ranking", shown=lambda e: e.ranking)
