"""Truth and predictions as the arrays that their task calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.errors import InputError
from reportgen.options import Options, Task
from reportgen.predictions import Array, Rows
from reportgen.reading.classes import Classes, find_classes
from reportgen.reading.column import Column
from reportgen.reading.layout import Layout
from reportgen.reading.matrices import by_label, class_probabilities, label_names
from reportgen.reading.outputs import Output
from reportgen.reading.task import is_multilabel, is_regression
from reportgen.reading.wording import listed
from reportgen.results import Note


@dataclass(frozen=True)
class Problem:
    task: Task
    classes: Classes

    def encode(self, column: Column) -> Array:
        """Truth or predicted labels, with NaN or -1 for missing."""
        if self.task == "multilabel":
            return by_label(column, self.classes.names)
        return column.numbers if self.task == "regression" else self.classes.encode(column)

    def fill(self, rows: Rows, truth: Column, output: Output, options: Options, notes: list[Note]) -> Rows:
        pred, score, scores = output.pred, output.score, None
        if score is not None and self.task == "multilabel":
            scores = self.encode(score)
        elif score is not None and score.bracketed:
            scores = class_probabilities(score, truth, pred, self.classes, options, notes)
        elif score is not None:
            scores = score.numbers
        return replace(rows, predicted=None if pred is None else self.encode(pred), scores=scores)


def find_problem(layouts: Sequence[Layout], options: Options, notes: list[Note]) -> Problem:
    problem = _problem(layouts, options, notes)
    truth, names = layouts[0].truth, problem.classes.names
    if problem.task != "binary" and (options.positive is not None or options.task == "binary"):
        option = "--task binary" if options.task == "binary" else "--positive"
        held = f"holds {len(names)}: {listed(names, 6)}" if names else "holds quantities"
        raise InputError(f"{option} needs two classes, but {truth.title} {held}.")
    if problem.task == "regression":
        for layout in layouts:
            layout.outputs[:] = [Output(output.name, output.pred or output.score) for output in layout.outputs]
    return problem


def _problem(layouts: Sequence[Layout], options: Options, notes: list[Note]) -> Problem:
    if is_multilabel(layouts, options):
        outputs = [output for layout in layouts for output in layout.outputs]
        matrices = [column for output in outputs for column in (output.pred, output.score) if column is not None]
        labels = label_names([layout.truth for layout in layouts], matrices)
        if len(labels) < 2:
            raise InputError(f"{layouts[0].truth.title} holds fewer than two labels. Check --truth and --task.")
        return Problem("multilabel", Classes(labels, {}))
    if is_regression(layouts, options):
        return Problem("regression", Classes((), {}))
    classes = find_classes(layouts, options, notes)
    return Problem("binary" if len(classes.names) == 2 and options.task != "multiclass" else "multiclass", classes)
