"""How to read the report: every formula, trap and lesson, gathered from the sections before it."""

from reportgen.sections.record import Section

SECTION = Section("guide", shown=lambda e: True)
