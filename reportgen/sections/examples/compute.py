"""The worst mistakes, by id: the only row-level data that a report ever holds."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.samples import Sample
from reportgen.predictions import Array
from reportgen.results import Evaluation, Example, Model, replace


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    def add(judged: Judged, _: Sample, model: Model) -> Model:
        return replace(model, examples=examples(judged, evaluation.classes, study.options.examples))

    return study.each(evaluation, Sample, add)


def examples(model: Judged, classes: Sequence[str], count: int) -> list[Example]:
    sample, name_rows, positions = model.sample, model.source.row_names, model.rows.positions
    if not count or name_rows is None or positions is None:
        return []
    assert model.task.row_loss is not None
    severity, scores = model.task.row_loss.severity(sample)
    wrong = np.flatnonzero(model.task.row_loss.of(sample))
    wrong = wrong[np.argsort(-severity[wrong], kind="stable")]
    # A case that is predicted again, or counted twice, is listed once.
    names = name_rows(positions[wrong[: 100 * count]])
    worst = dict(reversed(list(zip(names, wrong, strict=False))))

    def shown(value: Array) -> str | float:
        if not model.task.labels:
            return float(value)
        return ", ".join(classes[k] for k in np.flatnonzero(value).tolist()) if value.ndim else classes[int(value)]

    rows = [(name, worst[name]) for name in list(dict.fromkeys(names))[:count]]
    return [
        Example(name, shown(sample.truth[row]), shown(sample.predicted[row]), None if scores is None else scores[row])
        for name, row in rows
    ]
