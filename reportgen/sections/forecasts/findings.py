"""Intervals that promise too much, and forecasts that repeating the last value would match."""

from collections.abc import Iterator

from reportgen.analysis.study import Study
from reportgen.metrics.bounds import COVERAGE
from reportgen.results import Evaluation, Finding
from reportgen.sections.record import finding_about

_NOTABLE_MISSES = 1.2
"""Times the misses that the stated level allows."""


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        coverage, level = model.metrics[COVERAGE.id], model.interval_level
        if (
            level
            and coverage.high is not None
            and coverage.high < level
            and 1 - (coverage.value or 0) > _NOTABLE_MISSES * (1 - level)
        ):
            yield finding_about("intervals_too_narrow", model, COVERAGE.id, coverage, level)
        if model.forecast and (last := model.forecast.last_value) and last.difference.value is not None:
            worst = last.difference.value if last.difference.high is None else last.difference.high
            if worst >= 0:
                own = last.value + last.difference.value
                yield Finding(
                    "not_above_last_value", model.name, last.metric, count=last.n, value=own, reference=last.value
                )
