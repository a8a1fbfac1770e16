"""Predictions that are off to one side."""

from collections.abc import Iterator

from reportgen.analysis.estimates import excludes
from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding
from reportgen.sections.record import finding_about

_NOTABLE_BIAS = 0.2


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        shift = model.metrics["mean_error"]
        if excludes(shift, 0) and abs(shift.value or 0) > _NOTABLE_BIAS * (model.metrics["rmse"].value or 0):
            yield finding_about("biased", model, "mean_error", shift)
