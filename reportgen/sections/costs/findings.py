"""Thresholds that were tuned, or should be."""

from collections.abc import Iterator

from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding

_NOTABLE_SAVING = 0.1


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        if model.threshold_rule == "youden":
            yield Finding("tuned_threshold", model.name, threshold=model.threshold)
        for point in model.operating_points:
            if point.rule == "least_cost" and point.threshold != float("inf"):
                now, tuned = (metrics["cost_sensitive_error"] for metrics in (model.metrics, point.metrics))
                if tuned.high is not None and tuned.high < (1 - _NOTABLE_SAVING) * (now.value or 0):
                    yield Finding(
                        "better_threshold",
                        model.name,
                        value=tuned.value,
                        reference=now.value,
                        threshold=point.threshold,
                    )
