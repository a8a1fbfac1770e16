"""A folder for each section of the report: what it computes, finds and draws."""

from reportgen.analysis.study import Study, core_evaluation
from reportgen.results import Evaluation, Test, replace
from reportgen.sections import (
    calibration,
    changes,
    comparison,
    costs,
    curves,
    cutoffs,
    data,
    examples,
    forecasts,
    guide,
    history,
    methods,
    metrics,
    odds,
    ranking,
    resampling,
    residuals,
    slices,
    timeline,
)
from reportgen.sections.record import Section, in_order
from reportgen.tasks.record import Task

COMPARISON = tuple(folder.SECTION for folder in (comparison, ranking, changes, slices, examples))
MODELS = tuple(
    folder.SECTION
    for folder in (
        metrics,
        cutoffs,
        residuals,
        forecasts,
        curves,
        costs,
        calibration,
        odds,
        resampling,
        timeline,
        history,
    )
)
BACKGROUND = tuple(folder.SECTION for folder in (guide, data, methods))
SECTIONS = (*MODELS, *COMPARISON, *BACKGROUND)
"""In the order in which they are computed, and shown for a lone model. Several models are compared first."""


def sections_of(task: Task) -> list[Section]:
    return [section for section in SECTIONS if section.name in task.sections]


def analyse(study: Study) -> Evaluation:
    sections = sections_of(study.task)
    evaluation = core_evaluation(study, [section.of_model for section in sections])
    for section in sections if study.task.has_rows else ():
        evaluation = section.compute(study, evaluation)
    findings = in_order(finding for section in sections for finding in section.findings(study, evaluation))
    return replace(evaluation, findings=findings, tests=_in_order(evaluation))


def _in_order(evaluation: Evaluation) -> list[Test]:
    """The tests between models, and then each model's own."""
    place = {model.name: at for at, model in enumerate(evaluation.models)}
    own = [test for test in evaluation.tests if len(test.models) == 1]
    own.sort(key=lambda test: (place[test.models[0]], test.metric))
    return [test for test in evaluation.tests if len(test.models) > 1] + own
