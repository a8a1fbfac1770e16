"""Which kind of problem the predictions answer."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, TaskName
from reportgen.reading import limits
from reportgen.reading.numerals import MISSING
from reportgen.reading.roles.classes import Classes, find_classes
from reportgen.reading.roles.label_sets import label_names
from reportgen.reading.roles.outputs import Answer, Output, columns_of
from reportgen.reading.table.column import Column, is_discrete
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note
from reportgen.stats.arrays import sample

_MANY_VALUES = 20


def find_task(pairs: Sequence[Answer], options: Options, notes: list[Note]) -> tuple[TaskName, Classes]:
    task, classes = _task_and_classes(pairs, options, notes)
    if task != "binary" and (options.positive is not None or options.task == "binary"):
        option = "--task binary" if options.task == "binary" else "--positive"
        raise InputError(f"{option} needs two classes, but {_more_than_two(pairs, classes)}.")
    signs = {sign for truth, output in pairs for column in (truth, *columns_of([output])) for sign in column.currencies}
    if len(signs) > 1:
        raise InputError(f"{pairs[0][0].file} has amounts in {listed(sorted(signs))}. Convert them to one currency.")
    return task, classes


def _more_than_two(pairs: Sequence[Answer], classes: Classes) -> str:
    truth = pairs[0][0]
    if not classes.names:
        return f"{truth.title} holds quantities"
    true = {classes.find(level) for own, _ in pairs if not own.bracketed for level in own.factor.levels} - {None}
    for column in columns_of(output for _, output in pairs) if 0 < len(true) <= 2 else ():
        labels = column.headers or (column.factor.levels if is_discrete(column) else ())
        if extra := [label for label in labels if classes.find(label) not in {*true, None}]:
            return (
                f"{column.title} also holds {listed(extra, 4)}. Where that means no answer, empty the cell and give "
                "--missing-is-wrong or --drop-missing"
            )
    return f"{truth.title} holds {len(classes.names)}: {listed(classes.names, 6)}"


def _task_and_classes(pairs: Sequence[Answer], options: Options, notes: list[Note]) -> tuple[TaskName, Classes]:
    # Predictions by data set are a benchmark too, of whatever task they show.
    asked, truths = None if options.task == "benchmark" else options.task, [truth for truth, _ in pairs]
    if any(truth.is_matrix for truth in truths):
        if asked not in (None, "multilabel") or not all(truth.is_matrix for truth in truths):
            raise InputError(
                f"{truths[0].title}: only a multilabel task has several truths a row, and then every file has. Leave "
                "out --task, or name a column that has one truth a row."
            )
        labels = label_names(truths, [c for _, output in pairs for c in (output.pred, output.score) if c is not None])
        if len(labels) < 2:
            raise InputError(f"{truths[0].title} holds fewer than two labels, so the task is not multilabel.")
        limits.check_labels(truths[0].file, len(labels))
        return "multilabel", Classes(labels, {})
    if asked == "regression" or (asked is None and any(_is_quantity(*pair) for pair in pairs)):
        return "regression", Classes((), {})
    classes = find_classes(pairs, options, notes)
    return "binary" if len(classes.names) == 2 and asked != "multiclass" else "multiclass", classes


def _is_quantity(truth: Column, output: Output) -> bool:
    if not truth.numeric or (output.score is not None and output.score.bracketed):
        return False
    pred = output.pred if output.pred is not None and output.pred.numeric else None
    if truth.fractional:
        # Half-stars are classes only if they alone are predicted.
        few = len(np.unique(sample(truth.loose_numbers))) <= min(_MANY_VALUES, len(truth) // 3)
        return not (few and pred is not None and pred.distinct <= truth.distinct and pred.keys <= truth.keys)
    if truth.distinct > limits.CLASSES:
        return pred is not None and not pred.within_one and (pred.fractional or _errors_are_near(truth, pred))
    if pred is None or len(truth.keys - MISSING) <= 2:
        return False
    if pred.fractional:
        _check_not_probabilities(truth, pred)
        return True
    return len(truth.keys) > _MANY_VALUES and _counts_are_quantities(truth, pred)


def _check_not_probabilities(truth: Column, pred: Column) -> None:
    if pred.within_one:
        raise InputError(
            f"{pred.title} looks like a probability, but {quoted(truth.name)} has {len(truth.keys - MISSING)} values "
            "and not two. Mend the truth, leave values out with --ignore-label, or give --task regression."
        )


def _counts_are_quantities(truth: Column, pred: Column) -> bool:
    """Whole numbers on both sides: the codes of many classes, or rounded values."""
    if np.mean(truth.loose_numbers == pred.loose_numbers) >= 0.5:
        return False
    if _errors_are_near(truth, pred):
        return True
    if np.nanmin(truth.loose_numbers) in (0, 1) and np.nanmax(truth.loose_numbers) < 2 * len(truth.keys):
        return False
    raise InputError(
        f"{truth.title} holds {len(truth.keys):,} whole numbers, which may be classes or quantities. "
        "Give --task multiclass or --task regression."
    )


def _errors_are_near(truth: Column, pred: Column) -> bool:
    """A wrong quantity is still near the truth; a wrong class's code is anywhere."""
    errors = truth.loose_numbers - pred.loose_numbers
    wrong = np.isfinite(errors) & (errors != 0)
    return bool(wrong.any() and np.mean(errors[wrong] ** 2) < np.var(truth.loose_numbers[wrong]))
