"""Metrics of many classes or labels that are a mean over rows."""

import numpy as np

from reportgen.metrics.means import (
    Loss,
    bounded_mean,
    effective_rows,
    effective_wilson,
    mean_influence,
    mean_loss,
    mean_of,
    share_of_rows,
    surprise,
    up_to,
)
from reportgen.metrics.probabilities import binary_brier, binary_log_loss
from reportgen.metrics.record import NON_NEGATIVE, SHARE, Metric, interval
from reportgen.metrics.samples import MulticlassSample, Sample
from reportgen.predictions import Array, Rows
from reportgen.stats.intervals import Bounds

_TOP = 5


def _all_right(rows: Rows) -> Array:
    right = np.asarray(rows.truth == rows.predicted)
    return right if right.ndim == 1 else np.asarray(right.all(axis=1))


def _chance_of_truth(rows: Rows) -> Array:
    assert rows.scores is not None
    return rows.scores[np.arange(len(rows)), rows.truth]


def _brier(rows: Rows) -> Array:
    assert rows.scores is not None
    squares = np.einsum("ij,ij->i", rows.scores, rows.scores, dtype=np.float64)
    return np.maximum(squares - 2 * _chance_of_truth(rows) + 1, 0)


def _in_top(rows: Rows) -> Array:
    """A class that ties for the last places gets its chance of winning one."""
    own = _chance_of_truth(rows)[:, None]
    ahead, level = np.count_nonzero(rows.scores > own, axis=1), np.count_nonzero(rows.scores == own, axis=1)
    return np.clip((_TOP - ahead) / level, 0, 1)


def _overlap(rows: Rows) -> Array:
    both, either = (rows.truth & rows.predicted).sum(axis=1), (rows.truth | rows.predicted).sum(axis=1)
    return np.where(either > 0, both / np.maximum(either, 1), 1.0)


def _costs(sample: MulticlassSample) -> Array:
    assert sample.context.costs is not None
    return sample.context.costs


def _cost_of_rows(sample: MulticlassSample) -> Loss:
    return lambda rows: _costs(sample)[rows.truth, rows.predicted]


@interval("effective_wilson")
def _cost_interval(metric: Metric, sample: MulticlassSample, value: float) -> tuple[Bounds, str]:
    return up_to(metric, sample, value, float(_costs(sample).max()) or 1.0), "effective_wilson"


@interval("effective_wilson")
def _share_of_labels(metric: Metric, sample: Sample, value: float) -> tuple[Bounds, str]:
    # With no mistake to show how the labels err together, they are taken to err as one.
    labels = sample.context.classes if metric.variance(sample) else 1
    mistake = 1 / (effective_rows(metric, sample) * labels)
    return effective_wilson(metric, sample, value, SHARE, mistake), "effective_wilson"


def _right_answers(text: str) -> Metric:
    return mean_loss(
        "accuracy", "c", _all_right, interval=share_of_rows, direction="higher", range=SHARE, test="mcnemar", text=text
    )


ACCURACY, EXACT_MATCH = _right_answers("accuracy_many"), _right_answers("exact_match")
ERROR_RATE = mean_loss(
    "error_rate",
    "(n − c)",
    lambda rows: ~_all_right(rows),
    interval=share_of_rows,
    range=SHARE,
    test="mcnemar",
    text="error_rate_many",
)
TOP_5_ACCURACY = mean_loss(
    "top_5_accuracy", "c_5", _in_top, interval=share_of_rows, direction="higher", range=SHARE, needs="many_classes"
)
MATRIX_COST = Metric(
    id="cost_sensitive_error",
    formula="{Σ n_ij c_ij} / {n}",
    function=lambda sample: mean_of(sample, sample.once(_cost_of_rows)),
    terms=lambda sample, value: {"Σ n_ij c_ij": value * sample.weighting.total, "n": sample.weighting.total},
    influence=lambda sample, _: mean_influence(sample, sample.once(_cost_of_rows)),
    interval=_cost_interval,
    section="costs",
    needs="costs",
    direction="lower",
    range=NON_NEGATIVE,
    text="matrix_cost",
    trivial=lambda sample: (sample.cells.positives @ _costs(sample)).min() / sample.weighting.total,
)
_CALIBRATION = {"section": "calibration", "needs": "probabilities"}
CLASS_LOSSES = (
    mean_loss("log_loss", "−Σ ln p_true", lambda rows: surprise(_chance_of_truth(rows)), **_CALIBRATION),
    mean_loss("brier", "ΣΣ (p_k − y_k)²", _brier, range=(0.0, 2.0), text="brier_many", **_CALIBRATION),
)
SET_METRICS = (
    mean_loss(
        "hamming_loss",
        "Σ (w_i / K)",
        lambda rows: (rows.truth != rows.predicted).mean(axis=1),
        interval=_share_of_labels,
        range=SHARE,
    ),
    mean_loss("jaccard", "Σ J_i", _overlap, interval=bounded_mean, direction="higher", range=SHARE),
)
LABEL_LOSSES = (
    mean_loss("log_loss", "−Σ (Σ ln p_true / K)", lambda rows: binary_log_loss(rows).mean(axis=1), **_CALIBRATION),
    mean_loss("brier", "Σ (Σ (p − y)² / K)", lambda rows: binary_brier(rows).mean(axis=1), range=SHARE, **_CALIBRATION),
)
