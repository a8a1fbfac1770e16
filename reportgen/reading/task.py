"""Which kind of problem the predictions answer."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading import limits
from reportgen.reading.arrays import sample
from reportgen.reading.column import Column
from reportgen.reading.layout import Layout
from reportgen.reading.numerals import MISSING
from reportgen.reading.outputs import Output
from reportgen.reading.wording import quoted

_MANY_VALUES = 20


def is_multilabel(layouts: Sequence[Layout], options: Options) -> bool:
    kinds = {layout.truth.is_matrix for layout in layouts}
    if True in kinds and (False in kinds or options.task not in (None, "multilabel", "benchmark")):
        raise InputError(f"{layouts[0].truth.title}: only a multilabel task has several truths a row. Give --truth.")
    return True in kinds


def is_regression(layouts: Sequence[Layout], options: Options) -> bool:
    if options.task not in (None, "benchmark"):
        return options.task == "regression"
    return any(_is_quantity(layout.truth, output) for layout in layouts for output in layout.outputs)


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
            "and not two. Mend the truth, or give --task regression."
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
