"""Classes and slices where a model fell behind."""

import math
from collections.abc import Iterator

from reportgen.analysis.changes import regression_in
from reportgen.analysis.size import FOR_A_FINDING
from reportgen.analysis.study import Study
from reportgen.metrics.labels import F1, RECALL
from reportgen.metrics.record import Metric
from reportgen.results import Evaluation, Finding, FindingCode, Model, replace
from reportgen.results.base import Contrast


def findings(study: Study, e: Evaluation) -> Iterator[Finding]:
    """For each model the surest loss first."""
    for model in e.models if study.models else ():
        yield from sorted([*_of_slices(study, e, model), *_of_classes(study, e, model)], key=lambda f: -(f.low or 0))


def _finding(
    code: FindingCode,
    study: Study,
    e: Evaluation,
    model: Model,
    contrast: Contrast,
    metric: Metric,
    scale: Metric | None = None,
) -> Finding | None:
    if (found := regression_in(study, e, model, contrast, metric, scale)) is None:
        return None
    worse, better, loss = found
    return Finding(
        code, worse, metric.id, value=loss.value, low=loss.low, high=loss.high, p=contrast.p_adjusted, rival=better
    )


def _of_slices(study: Study, e: Evaluation, model: Model) -> Iterator[Finding]:
    for piece in (piece for piece in e.slices if piece.model == model.name):
        found = (
            _finding("slice_regressed", study, e, model, own, study.task.metrics[own.metric]) for own in piece.changes
        )
        if finding := next(filter(None, found), None):
            yield replace(finding, column=piece.column, level=piece.level, count=piece.n)


def _of_classes(study: Study, e: Evaluation, model: Model) -> Iterator[Finding]:
    # Of two classes, any threshold trades one's recall for the other's. Only a large fall from a baseline is news.
    least = (FOR_A_FINDING.of_way if e.settings.baseline else math.inf) if study.task.positive_class else 0.0
    metric, scale = (RECALL, "balanced_accuracy") if study.task.one_label else (F1, "macro_f1")
    for label, contrast in model.class_changes.items():
        finding = _finding("class_regressed", study, e, model, contrast, metric, study.task.metrics[scale])
        if finding and (finding.value or 0) > least:
            yield replace(finding, column="class", level=label, count=model.support.get(label))
