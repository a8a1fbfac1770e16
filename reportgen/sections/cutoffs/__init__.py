"""Metrics at other values of k."""

from reportgen.sections.cutoffs import compute
from reportgen.sections.record import Section

SECTION = Section("cutoffs", shown=lambda e: e.leader.by_cutoff, of_model=compute.of_model)
