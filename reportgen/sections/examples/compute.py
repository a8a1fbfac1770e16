"""The worst mistakes, by id: the only row-level data that a report ever holds."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.changes import reference_of
from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import row_for_row
from reportgen.analysis.study import Study
from reportgen.metrics.samples import Sample
from reportgen.predictions import Array
from reportgen.results import Evaluation, Example, Model, replace

_LONGEST_TEXT = 300


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    count, reference, loss = study.options.examples, reference_of(study, evaluation), study.task.row_loss
    assert loss is not None

    def add(judged: Judged, sample: Sample, model: Model) -> Model:
        worst = _listed(
            judged, np.flatnonzero(loss.of(sample)), loss.severity(sample)[0], None, evaluation.classes, count
        )
        if judged is reference or (pair := row_for_row(judged, reference)) is None:
            return replace(model, examples=worst)
        now, before = (own.sample for own in pair)
        added = loss.of(now).astype(float) - loss.of(before)
        severity = loss.severity(now)[0] if loss.yes_or_no else added
        broken = _listed(pair[0], np.flatnonzero(added > 0), severity, before, evaluation.classes, count)
        return replace(model, examples=worst, broken_examples=broken)

    return study.each(evaluation, Sample, add) if count else evaluation


def _listed(
    model: Judged, rows: Array, severity: Array, before: Sample | None, classes: Sequence[str], count: int
) -> list[Example]:
    sample, name_rows, positions = model.sample, model.source.row_names, model.rows.positions
    if name_rows is None or positions is None or model.task.row_loss is None:
        return []
    rows, scores = (
        rows[np.argsort(-severity[rows], kind="stable")][: 100 * count],
        model.task.row_loss.severity(sample)[1],
    )
    # A case that is predicted again, or counted twice, is listed once.
    worst: dict[str, int] = {}
    for name, row in zip(name_rows(positions[rows]), rows.tolist(), strict=True):
        worst.setdefault(name, row)

    def shown(value: Array) -> str | float:
        if not model.task.labels:
            return float(value)
        return ", ".join(classes[k] for k in np.flatnonzero(value).tolist()) if value.ndim else classes[int(value)]

    def example(name: str, row: int) -> Example:
        texts = {column: read(positions[[row]])[0] for column, read in model.source.shown.items()}
        cut = {
            column: text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"
            for column, text in texts.items()
        }
        score, earlier = None if scores is None else scores[row], shown(before.predicted[row]) if before else None
        return Example(
            name,
            "" if model.task.of_items else shown(sample.truth[row]),
            shown(sample.predicted[row]),
            score,
            earlier,
            cut,
        )

    return [example(*entry) for entry in list(worst.items())[:count]]
