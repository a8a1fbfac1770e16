"""Graded items and retrieval. Both are the mean of a value for each item, and the input says which values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.metrics.items import mean_value
from reportgen.metrics.samples import ItemSample, Sample
from reportgen.predictions import Array
from reportgen.results import Measure
from reportgen.stats import retrieval
from reportgen.tasks.record import ROW_OPTIONS, ROW_SECTIONS, RowLoss, Task


def measured(task: Task, measures: Sequence[Measure]) -> Task:
    """The task with a metric for each measure. The first is the primary one."""
    suite = [mean_value(measure, position) for position, measure in enumerate(measures)]
    ids, best, right_or_wrong = tuple(metric.id for metric in suite), suite[0].best, measures[0].right_or_wrong

    def shortfall(sample: Sample) -> Array:
        return sample.predicted != best if right_or_wrong else np.abs(sample.predicted - best)

    return replace(
        task,
        suite=suite,
        headlines=ids,
        steady=ids,
        skill=tuple(metric for metric in suite if metric.id == "ndcg"),
        row_loss=RowLoss(ids[0], shortfall, right_or_wrong, lambda sample: (1.0 * shortfall(sample), None)),
    )


_ITEMS = Task(
    name="graded",
    sample=ItemSample,
    suite=(),
    options=ROW_OPTIONS - {"ignore_label"} | {"k"},
    sections=ROW_SECTIONS | {"cutoffs"},
    of_items=True,
)
GRADED = measured(
    replace(_ITEMS, options=_ITEMS.options | {"grade", "direction", "missing_is_wrong"}),
    [Measure("mean_grade", right_or_wrong=True), Measure("pass_at_k")],
)
RETRIEVAL = measured(
    replace(_ITEMS, name="retrieval", options=_ITEMS.options - {"count"} | {"query"}),
    list(map(Measure, retrieval.METRICS)),
)
