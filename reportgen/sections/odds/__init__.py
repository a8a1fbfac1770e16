"""The 2x2 table as odds, and its tests of association."""

from reportgen.sections.odds import compute
from reportgen.sections.record import Section

SECTION = Section("odds", shown=lambda e: any(model.odds for model in e.models), compute=compute.compute)
