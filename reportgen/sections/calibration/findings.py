"""Probabilities that cannot be taken at their word."""

from collections.abc import Iterator

from reportgen.analysis.estimates import bonferroni_level, outside
from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding
from reportgen.sections.record import finding_about

_TOLERATED = {"ece": (0.0, 0.02), "calibration_intercept": (-0.1, 0.1), "calibration_slope": (0.9, 1.1)}
"""ECE alone would pass any forecast of a rare outcome, however many times too high."""


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    confidence = bonferroni_level(study.settings.confidence, len(_TOLERATED))
    for judged, model in zip(study.models, evaluation.models, strict=True):
        metrics = model.metrics
        checked = {id: judged.estimate(study.task.metrics[id], confidence) for id in _TOLERATED if id in metrics}
        if faulty := [id for id, estimate in checked.items() if outside(estimate, *_TOLERATED[id])]:
            yield finding_about("miscalibrated", model, faulty[0], metrics[faulty[0]])
        if "calibration_slope" in metrics and metrics["calibration_slope"].reason == "certain_and_wrong":
            yield Finding("certain_and_wrong", model.name)
