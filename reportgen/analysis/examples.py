"""The worst mistakes, by id: the only row-level data that a report ever holds."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.metrics.class_scores import top_label
from reportgen.metrics.samples import BinarySample, MulticlassSample, RegressionSample, Sample
from reportgen.predictions import Array
from reportgen.results import Example


def examples(model: Judged, classes: Sequence[str], count: int) -> list[Example]:
    sample, name_rows, positions = model.sample, model.source.row_names, model.rows.positions
    if not count or name_rows is None or positions is None:
        return []
    severity, scores = _severity(sample)
    wrong = np.flatnonzero(sample.wrong)
    wrong = wrong[np.argsort(-severity[wrong], kind="stable")]
    # A case that is predicted again, or counted twice, is listed once.
    names = name_rows(positions[wrong[: 100 * count]])
    worst = dict(reversed(list(zip(names, wrong, strict=False))))

    def shown(value: Array) -> str | float:
        if isinstance(sample, RegressionSample):
            return float(value)
        return ", ".join(classes[k] for k in np.flatnonzero(value).tolist()) if value.ndim else classes[int(value)]

    rows = [(name, worst[name]) for name in list(dict.fromkeys(names))[:count]]
    return [
        Example(name, shown(sample.truth[row]), shown(sample.predicted[row]), None if scores is None else scores[row])
        for name, row in rows
    ]


def _severity(sample: Sample) -> tuple[Array, Array | None]:
    """How bad each row is if it is a mistake, and the number to show for it."""
    if isinstance(sample, RegressionSample):
        return np.abs(sample.residuals), sample.residuals
    if isinstance(sample, BinarySample) and sample.has("scores"):
        middle = 0.5 if sample.context.probabilities else np.median(sample.scores)
        return np.where(sample.truth, middle - sample.scores, sample.scores - middle), sample.scores
    if isinstance(sample, MulticlassSample) and sample.has("confidence"):
        confidence = sample.once(top_label).scores
        return confidence, confidence
    return (sample.truth != sample.predicted).reshape(len(sample.rows), -1).sum(axis=1), None
