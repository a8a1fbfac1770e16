"""Models without skill, with too much of it, or with classes of their own."""

from collections.abc import Iterator

from reportgen.analysis.estimates import excludes
from reportgen.analysis.study import Study
from reportgen.metrics.record import Metric
from reportgen.predictions import Predictions
from reportgen.results import Evaluation, Finding, FindingCode, Model
from reportgen.sections.record import finding_about


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for model in evaluation.models:
        yield from _skill(model, study.key[0], study.predictions)
        if study.task.one_label:
            yield from _class_sets(model)


def _skill(model: Model, primary: Metric, predictions: Predictions) -> Iterator[Finding]:
    estimate, trivial, auc = model.metrics[primary.id], model.trivial[primary.id], model.metrics.get("roc_auc")
    # Leave-one-out ranks backwards by itself where a model has learnt little.
    ranked = predictions.design != "leave_one_out"
    if ranked and auc and auc.value is not None and auc.value < 0.5 and (excludes(auc, 0.5) or auc.value <= 0.2):
        yield finding_about("inverted", model, "roc_auc", auc)
    elif estimate.value is not None and trivial is not None and trivial != primary.best:
        ahead = primary.sign * (estimate.value - trivial) > 0
        if not ahead and excludes(estimate, trivial):
            yield finding_about("worse_than_trivial", model, primary.id, estimate, trivial)
        elif not ahead or (estimate.low is not None and not excludes(estimate, trivial)):
            yield finding_about("not_above_trivial", model, primary.id, estimate, trivial)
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
