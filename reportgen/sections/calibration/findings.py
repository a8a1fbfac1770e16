"""Probabilities that cannot be taken at their word."""

from collections.abc import Iterator

from reportgen.analysis.estimates import outside
from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding
from reportgen.sections.record import finding_about

_TOLERATED = {"ece": (0.0, 0.02), "calibration_intercept": (-0.1, 0.1), "calibration_slope": (0.9, 1.1)}
"""ECE alone would pass any forecast of a rare outcome, however many times too high."""


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        metrics = model.metrics
        if faulty := [id for id, band in _TOLERATED.items() if id in metrics and outside(metrics[id], *band)]:
            yield finding_about("miscalibrated", model, faulty[0], metrics[faulty[0]])
        if "calibration_slope" in metrics and metrics["calibration_slope"].reason == "certain_and_wrong":
            yield Finding("certain_and_wrong", model.name)
