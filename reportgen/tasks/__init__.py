"""One record for each kind of prediction."""

from functools import lru_cache

from reportgen.options import TaskName
from reportgen.predictions import Predictions
from reportgen.results import Evaluation, Measure
from reportgen.tasks.benchmark import BENCHMARK
from reportgen.tasks.binary import BINARY
from reportgen.tasks.items import GRADED, RETRIEVAL, measured
from reportgen.tasks.multiclass import MULTICLASS
from reportgen.tasks.multilabel import MULTILABEL
from reportgen.tasks.record import Task
from reportgen.tasks.regression import REGRESSION

TASKS: dict[TaskName, Task] = {
    task.name: task for task in (BINARY, MULTICLASS, MULTILABEL, REGRESSION, GRADED, RETRIEVAL, BENCHMARK)
}


def task_of(source: Predictions | Evaluation) -> Task:
    """With the metrics of this input's own grades, if it has any."""
    return _task(source.task, tuple(source.measures))


@lru_cache(maxsize=32)
def _task(name: TaskName, measures: tuple[Measure, ...]) -> Task:
    return measured(TASKS[name], measures) if measures else TASKS[name]


__all__ = ["TASKS", "Task", "task_of"]
