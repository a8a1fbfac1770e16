"""Probabilities that cannot be taken at their word."""

from collections.abc import Iterator

from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding
from reportgen.sections.record import finding_about

_NOTABLE_ECE = 0.02


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        metrics = model.metrics
        if "ece" in metrics and (metrics["ece"].low or 0) > _NOTABLE_ECE:
            yield finding_about("miscalibrated", model, "ece", metrics["ece"])
        if "calibration_slope" in metrics and metrics["calibration_slope"].reason == "certain_and_wrong":
            yield Finding("certain_and_wrong", model.name)
