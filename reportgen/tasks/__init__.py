"""One record for each kind of prediction."""

from reportgen.options import TaskName
from reportgen.tasks.benchmark import BENCHMARK
from reportgen.tasks.binary import BINARY
from reportgen.tasks.multiclass import MULTICLASS
from reportgen.tasks.multilabel import MULTILABEL
from reportgen.tasks.record import Task
from reportgen.tasks.regression import REGRESSION

TASKS: dict[TaskName, Task] = {task.name: task for task in (BINARY, MULTICLASS, MULTILABEL, REGRESSION, BENCHMARK)}

__all__ = ["TASKS", "Task"]
