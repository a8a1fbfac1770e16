"""Metrics that are the mean of a value for each graded item or query."""

from reportgen.metrics.means import bootstrap_t, bounded_mean, mean_loss, share_of_rows
from reportgen.metrics.record import SHARE, Metric
from reportgen.predictions import Array, Rows
from reportgen.results import Measure

_SYMBOLS = {
    "pass_at_k": "Σ (1 − C(t − c, k) / C(t, k))",
    "ndcg": "Σ (DCG / ideal DCG)",
    "map": "Σ AP",
    "mrr": "Σ (1 / rank)",
    "precision_at_k": "Σ (found / k)",
    "recall_at_k": "Σ (found / relevant)",
    "hit_at_k": "hits",
}


def mean_value(measure: Measure, position: int) -> Metric:
    """Of the column of `Rows.values` at this position."""

    def values(rows: Rows) -> Array:
        assert rows.values is not None
        return rows.values[:, position]

    span, worst = (measure.low, measure.high), measure.low if measure.direction == "higher" else measure.high
    own_text = measure.id in _SYMBOLS or measure.id == "mean_grade"
    return mean_loss(
        measure.id,
        _SYMBOLS.get(measure.id, "Σ grade"),
        values,
        text="" if own_text else "other_grade",
        grade=measure.column,
        direction=measure.direction,
        range=span,
        interval=share_of_rows if measure.right_or_wrong else bounded_mean if span == SHARE else bootstrap_t,
        test="mcnemar" if measure.right_or_wrong else "paired_t",
        wrong=lambda sample: values(sample.rows) == worst,
    )
