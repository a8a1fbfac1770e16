"""What the design and the training rows say of the fit."""

from collections.abc import Iterator

from reportgen.analysis.resampling import groups_in_several_folds
from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        fit = model.training
        if fit and (fit.diagnosis == "overfitting" or fit.diagnosis == "underfitting"):
            trained, tested = fit.metrics[fit.metric].value, model.metrics[fit.metric].value
            yield Finding(fit.diagnosis, model.name, fit.metric, value=tested, reference=trained)
    if evaluation.design == "leave_one_out" and any(model.score_kind for model in evaluation.models):
        yield Finding("leave_one_out_ranking")
    first = evaluation.models[0]
    if first.folds and study.models and (spanning := groups_in_several_folds(study.models[0].as_given.rows)):
        yield Finding("groups_span_folds", count=spanning, total=first.groups)
