"""A score for each class or label, brought into the order of the classes."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.labels import find_label, label_key, label_number
from reportgen.reading.roles.classes import Classes
from reportgen.reading.roles.families import ROUNDING, sums_to_one
from reportgen.reading.table.column import Column
from reportgen.reading.wording import listed, quoted, some
from reportgen.results import Note
from reportgen.stats.arrays import sample
from reportgen.stats.parallel import chunks, spread

_FEWEST_TO_CONTRADICT = 20


def class_probabilities(
    column: Column, truth: Column, pred: Column | None, classes: Classes, options: Options, notes: list[Note]
) -> Array:
    """(n, classes), with NaN in the rows that lack a score."""
    matrix = column.matrix
    if matrix.dtype.kind != "f" or matrix.shape[1] == 2:
        matrix = matrix.astype(np.float64, copy=False)
    codes = _class_of_each_column(column, truth, pred, classes, notes)
    matrix = _probabilities(column, matrix, options, notes)
    if codes == list(range(len(classes.names))):
        return matrix
    if unscored := [name for code, name in enumerate(classes.names) if code not in codes]:
        notes.append(Note("classes_without_scores", {"file": column.file, "classes": some(unscored)}))
    ordered = np.zeros((len(matrix), len(classes.names)), matrix.dtype, order="F")
    ordered[:, codes] = matrix
    return ordered


def _probabilities(column: Column, matrix: Array, options: Options, notes: list[Note]) -> Array:
    low, high = np.fmin.reduce(matrix, axis=None), np.fmax.reduce(matrix, axis=None)
    if high == np.inf:
        column.refuse(int((matrix == np.inf).any(axis=1).argmax()), "which is infinite. Clip the value.")
    if high <= 0 and low < 0 and sums_to_one(matrix):
        notes.append(column.note("log_probabilities"))
        return _softmax(matrix)
    percent = low >= 0 and high > 1 and sums_to_one(matrix)
    if options.score_kind == "margin" or (not percent and (low < 0 or high > 1 + ROUNDING)):
        if options.score_kind == "probability":
            raise InputError(f"{column.title} runs from {low:g} to {high:g}, so --score-kind cannot be probability.")
        notes.append(column.note("softmax"))
        return _softmax(matrix)
    sums = matrix.sum(axis=1, keepdims=True, dtype=np.float64)
    if high <= 1 and not (abs(sums - 1) > ROUNDING).any():
        return matrix
    if (sums == 0).any():
        column.refuse(int((sums == 0).argmax()), "which gives no class a chance. Mend or remove the row.")
    if not sums_to_one(matrix) and matrix.shape[1] == 2:
        raise InputError(
            f"{column.title}: the two do not sum to one. Name the positive class's column with --score or, if they "
            "are logits, give --score-kind margin."
        )
    notes.append(column.note("rescaled"))
    return np.asarray(matrix / sums.astype(matrix.dtype))


def _softmax(logits: Array) -> Array:
    # In float32, confident rows would all round to one and tie, so only a very large matrix stays in it.
    chances = np.empty(logits.shape, np.float64 if logits.size <= 2**24 else logits.dtype)

    def fill(part: slice) -> None:
        rows, out = logits[part], chances[part]
        with np.errstate(invalid="ignore", over="ignore"):
            np.subtract(rows, rows.max(axis=1, keepdims=True), out=out)
        np.exp(out, out=out)
        out /= out.sum(axis=1, keepdims=True)

    spread(fill, chunks(*logits.shape), logits.size)
    return chances


def _class_of_each_column(
    column: Column, truth: Column, pred: Column | None, classes: Classes, notes: list[Note]
) -> list[int]:
    width, names, headers = column.matrix.shape[1], classes.names, column.headers
    named = [classes.find(header) for header in headers or ()]
    predicted = None if pred is None else classes.encode(pred)
    if headers and None not in named and len(set(named)) == width:
        return _checked(column, [code for code in named if code is not None], pred, predicted)
    if width == len(names):
        indexed = headers is None and [label_key(name) for name in names] == list(map(str, range(width)))
        usual = list(range(width)) if indexed else _implied_order(column, truth, classes)
        labels = classes.encode(truth) if predicted is None else predicted
        shown = None if predicted is None else _favoured(column, predicted, 0.9)
        # scikit-learn sorts numbers that are given as text: 0, 1, 10, 11, 2.
        as_text = sorted(range(width), key=names.__getitem__)
        if not shown and usual and headers is None and _fits_far_better(column, labels, as_text, usual):
            shown = as_text
        if order := shown or usual:
            if (indexed and order != usual) or not (indexed or shown):
                notes.append(column.note("classes_by_position", classes=some((names[code] for code in order), 12)))
            return _checked(column, order, pred, predicted)
    scored = listed(headers, 6) if headers else f"{width} classes"
    raise InputError(
        f"{column.title} has scores for {scored}, but the classes are {listed(names, 6)}. Name each column after its "
        "class or, for two classes, give --score and --positive."
    )


def _tops(column: Column, order: Sequence[int]) -> Array:
    """On a sample of the rows, the class with the highest score."""
    return np.array(order)[np.nan_to_num(sample(column.matrix), nan=-np.inf).argmax(axis=1)]


def _fits_far_better(column: Column, labels: Array, order: list[int], usual: list[int]) -> bool:
    if order == usual:
        return False
    new, old = (_tops(column, one) == sample(labels) for one in (order, usual))
    gained, lost = np.count_nonzero(new & ~old), np.count_nonzero(old & ~new)
    return bool(gained - lost > 3 * np.sqrt(gained + lost))


def _checked(column: Column, order: list[int], pred: Column | None, predicted: Array | None) -> list[int]:
    """Costs or a threshold move some labels away from the likeliest class, but never to the unlikeliest."""
    if pred is None or predicted is None:
        return order
    labels, matrix = sample(predicted), sample(column.matrix)
    known = (labels >= 0) & ~np.isnan(matrix).any(axis=1)
    if known.sum() < _FEWEST_TO_CONTRADICT or np.mean((_tops(column, order) == labels)[known]) > 0.9:
        return order
    labels, ranks = labels[known], matrix[known].argsort(axis=0).argsort(axis=0) / known.sum()
    # Whatever the rule, the rows that are given a class score higher for it than the others do.
    lifts = [
        ranks[own, at].mean() - ranks[~own, at].mean()
        for at, code in enumerate(order[:50])
        if _FEWEST_TO_CONTRADICT / 4 <= (own := labels == code).sum() < len(labels)
    ]
    if lifts and np.mean(np.array(lifts) < 0.15) > 0.25:
        raise InputError(
            f"{column.title} does not go with the labels in {quoted(pred.name)}: its classes are in another order, or "
            f"it is another model's. Mend the order or, to judge the labels alone, give --pred {quoted(pred.name)}."
        )
    return order


def _implied_order(column: Column, truth: Column, classes: Classes) -> list[int] | None:
    """Columns that name no class are in sorted order, as scikit-learn has them."""
    names = classes.names
    numbered = all(label_number(label_key(name)) is not None for name in names)
    order = list(range(len(names)))
    if not numbered:
        order.sort(key=lambda code: names[code])
    if truth.headers:
        return [classes.codes[label_key(header)] for header in truth.headers if label_key(header) in classes.codes]
    if column.headers is None:
        return order
    # The names do not tell, so the rows must bear the order out.
    return order if _favoured(column, classes.encode(truth), 0) == order else None


def _favoured(column: Column, labels: Array, agreement: float) -> list[int] | None:
    """For each column, the class that it most often tops, if that gives each class one column."""
    width = column.matrix.shape[1]
    labels, tops = sample(labels), np.nan_to_num(sample(column.matrix)).argmax(axis=1)
    known = labels >= 0
    table = np.bincount(tops[known] * width + labels[known], minlength=width * width).reshape(width, width)
    order = np.where(table.any(axis=1), table.argmax(axis=1), -1)
    unseen = sorted(set(range(width)) - set(order.tolist()))
    if len(unseen) == 1 and width > 2:
        order[order < 0] = unseen[0]
    clear = sorted(order.tolist()) == list(range(width)) and table.max(axis=1).sum() >= agreement * known.sum()
    return list(order.tolist()) if clear else None


def by_label(column: Column, labels: Sequence[str]) -> Array:
    """(n, labels), with NaN for missing."""
    matrix = column.matrix if column.matrix.dtype.kind == "f" else column.matrix.astype(np.float32)
    if np.isinf(matrix).any():
        column.refuse(int(np.isinf(matrix).any(axis=1).argmax()), "which is infinite. Clip the value.")
    if column.headers == tuple(labels) or (column.headers is None and matrix.shape[1] == len(labels)):
        return matrix
    found = [labels.index(h) if h in labels else find_label(h, labels) for h in column.headers or ()]
    positions = [position for position in found if position is not None]
    if len(set(positions)) < matrix.shape[1] or (len(positions) < len(labels) and not column.open_ended):
        held = listed(column.headers, 6) if column.headers else f"{matrix.shape[1]} labels"
        raise InputError(f"{column.title} holds {held}, but the truth has {len(labels)}: {listed(labels, 6)}.")
    ordered = np.zeros((len(matrix), len(labels)), matrix.dtype)
    ordered[:, positions] = matrix
    return ordered
