"""Thresholds that were tuned, or should be."""

from collections.abc import Iterator

from reportgen.analysis.study import Study
from reportgen.metrics.labels import COST
from reportgen.results import Evaluation, Finding

_NOTABLE_SAVING = 0.1
_AIMED = {"youden": "balanced_accuracy", "least-cost": COST.id, "f-beta": "f_beta"}


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        if model.threshold_aim and model.metrics["specificity"].value == 0:
            yield Finding("flags_all", model.name, level=model.threshold_aim, threshold=model.threshold)
        if model.held_out:
            aim = (model.threshold_aim or "").partition(">")[0]
            aimed = _AIMED.get(aim, aim)
            own, held_out = (metrics[aimed].value for metrics in (model.metrics, model.held_out))
            yield Finding(
                "tuned_threshold",
                model.name,
                aimed,
                level=model.threshold_aim,
                value=held_out,
                reference=own,
                threshold=model.threshold,
            )
        # A rule says what the threshold is for, and that need not be the least cost.
        for point in model.operating_points if model.threshold_aim in (None, "youden") else ():
            if point.rule == "least_cost" and point.threshold != float("inf"):
                now, tuned = model.metrics[COST.id].value, point.metrics[COST.id]
                if tuned.high is not None and tuned.high < (1 - _NOTABLE_SAVING) * (now or 0):
                    yield Finding(
                        "better_threshold", model.name, value=tuned.value, reference=now, threshold=point.threshold
                    )
