"""Models against each other, and each against a target."""

from reportgen.sections.comparison import compute, findings
from reportgen.sections.record import Section
from reportgen.sections.selection import joint_tests, target_tests, tests_by_fold

SECTION = Section(
    "comparison",
    shown=lambda e: (
        (not e.ranking and joint_tests(e)) or tests_by_fold(e) or any(test.p is not None for test in target_tests(e))
    ),
    compute=compute.compute,
    findings=findings.findings,
    wanting=lambda task, e: {"target": task.one_label and e.settings.target_error is None, "models": len(e.models) < 2},
)
