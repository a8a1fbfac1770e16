"""The worst mistakes."""

from reportgen.sections.examples import compute
from reportgen.sections.record import Section

SECTION = Section("examples", shown=lambda e: any(model.examples for model in e.models), compute=compute.compute)
