"""Finished scores, by data set or fold."""

from reportgen.tasks.binary import BINARY
from reportgen.tasks.multiclass import MULTICLASS
from reportgen.tasks.multilabel import MULTILABEL
from reportgen.tasks.record import Task
from reportgen.tasks.regression import REGRESSION

BENCHMARK = Task(
    name="benchmark",
    # The scores can be of any task. Where tasks share an id, the last one's record speaks for it.
    suite=[metric for task in (REGRESSION, MULTILABEL, MULTICLASS, BINARY) for metric in task.suite],
    options=frozenset({"direction", "target_error"}),
    sections=frozenset({"data", "comparison", "resampling", "ranking", "history", "guide", "methods"}),
)
