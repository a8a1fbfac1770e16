"""Models without skill, with too much of it, or with classes of their own."""

from collections.abc import Iterator

from reportgen.analysis.study import Study
from reportgen.metrics.record import Metric
from reportgen.predictions import Predictions
from reportgen.results import Estimate, Evaluation, Finding, FindingCode, Model
from reportgen.sections.record import finding_about


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        yield from _skill(model, study.key[0], study.predictions)
        if study.task.one_label:
            yield from _class_sets(model)


def _skill(model: Model, primary: Metric, predictions: Predictions) -> Iterator[Finding]:
    skill, auc = model.skill, model.metrics.get("roc_auc")
    ranked = predictions.design != "leave_one_out"
    backwards = skill is not None and (skill.metric, skill.outcome) == ("roc_auc", "worse")
    if ranked and auc and auc.value is not None and (backwards or auc.value <= 0.2):
        yield finding_about("inverted", model, "roc_auc", auc)
    elif skill and skill.outcome != "better":
        code: FindingCode = "worse_than_trivial" if skill.outcome == "worse" else "not_above_trivial"
        if skill.paired or skill.estimate.value is None:
            id = skill.metric if skill.paired else primary.id
            yield finding_about(code, model, id, Estimate(model.metrics[id].value), model.trivial[id])
        else:
            yield finding_about(code, model, skill.metric, skill.estimate, model.trivial.get(skill.metric) or 0.0)
    for id in ("roc_auc", "accuracy", "r2"):
        if (
            id in model.metrics
            and (model.metrics[id].value or 0) > 0.99995
            and model.trivial[id] != 1
            and model.n >= 20
        ):
            yield finding_about("suspiciously_perfect", model, id, model.metrics[id])
            break


def _class_sets(model: Model) -> Iterator[Finding]:
    kinds: dict[FindingCode, tuple[str, str]] = {
        "never_predicted": ("precision", "recall"),
        "only_predicted": ("recall", "precision"),
    }
    for code, (missing, present) in kinds.items():
        labels = [
            label for label, m in model.per_class.items() if m[missing].value is None and m[present].value is not None
        ]
        if labels:
            yield Finding(code, model.name, level=labels[0], count=len(labels))
