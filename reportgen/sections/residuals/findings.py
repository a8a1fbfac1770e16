"""Predictions that are off to one side."""

import math
from collections.abc import Iterator

from reportgen.analysis.estimates import excludes
from reportgen.analysis.study import Study
from reportgen.metrics.regression import MSE, absolute_errors
from reportgen.results import Evaluation, Finding
from reportgen.sections.record import finding_about
from reportgen.stats.tails import worst_squares

_NOTABLE_BIAS = 0.2
_FEWEST_ROWS = 30


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    for judged, model in zip(study.models, evaluation.models, strict=True):
        shift = model.metrics["mean_error"]
        if excludes(shift, 0) and abs(shift.value or 0) > _NOTABLE_BIAS * (model.metrics["rmse"].value or 0):
            yield finding_about("biased", model, "mean_error", shift)
        n, mse = judged.sample.weighting.n, MSE.value(judged.sample)
        few = math.isqrt(int(n)) // 2
        if (
            n >= _FEWEST_ROWS
            and mse
            and (share := worst_squares(judged.sample.once(absolute_errors), n, few) / mse) > 0.5
        ):
            yield Finding("heavy_tails", model.name, count=few, value=min(share, 1.0))
