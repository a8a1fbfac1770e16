"""A predicted number."""

import numpy as np

from reportgen.errors import InputError
from reportgen.metrics.bounds import BOUND_METRICS
from reportgen.metrics.regression import LARGEST, MAE, PEARSON, R2, REGRESSION_METRICS, SPEARMAN, absolute_error
from reportgen.metrics.repeated import repeated_metrics
from reportgen.metrics.samples import RegressionSample
from reportgen.predictions import ModelPredictions
from reportgen.tasks.record import ROW_OPTIONS, ROW_SECTIONS, RowLoss, Task


def _check_scale(model: ModelPredictions) -> None:
    columns = [values for rows in (model.rows, model.training) if rows for values in (rows.truth, rows.predicted)]
    largest = max(max(values.max(), -values.min()) for values in columns if values is not None)
    if largest > LARGEST:
        raise InputError(
            f"The rows of {model.name!r} hold a number of size {largest:.3g}, and errors above {LARGEST:g} cannot be "
            "squared and summed. Check whether the model diverged or the number marks a missing value."
        )


REGRESSION = Task(
    name="regression",
    sample=RegressionSample,
    suite=(*REGRESSION_METRICS, *BOUND_METRICS, *repeated_metrics(squared=True)),
    headlines=("rmse", "mae", "median_ae", "r2", "interval_coverage", "spearman"),
    options=ROW_OPTIONS | {"lower", "upper", "interval_level"},
    sections=ROW_SECTIONS | {"residuals", "forecasts"},
    row_loss=RowLoss(
        "mae",
        lambda sample: absolute_error(sample.rows),
        yes_or_no=False,
        severity=lambda sample: (np.abs(sample.residuals), sample.residuals),
    ),
    skill=(R2, MAE, PEARSON, SPEARMAN),
    check=_check_scale,
)
