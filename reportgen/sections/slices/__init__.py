"""Where a model fails."""

from reportgen.sections.record import Section
from reportgen.sections.slices import compute, findings

SECTION = Section(
    "slices",
    shown=lambda e: e.slices or e.settings.find_slices,
    compute=compute.compute,
    findings=findings.findings,
    wanting=lambda _, e: {
        "slices": not e.slices,
        "find_slices": not e.settings.find_slices and any("no_role" in file.unused.values() for file in e.inputs),
    },
)
