"""Which column is the truth."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.arrays import combine, densify, has_fraction
from reportgen.reading.cells import named_codes
from reportgen.reading.column import Column, relabel, reorder, stack
from reportgen.reading.labels import label_key, label_name, natural_order
from reportgen.reading.numerals import MISSING
from reportgen.reading.table import Table, named_columns
from reportgen.reading.vocabulary import MEASURES, PRED, PREDICTIVE, TARGET, TRUTH, parse_name, squash
from reportgen.reading.wording import listed

_FLAGS = {"0", "1"}


def unclaimed(table: Table, options: Options) -> list[str]:
    """The columns that no option has given a role, other than slicing."""
    claimed = {table.find(name) for name in named_columns(options) if name not in options.by}
    return [name for name in table.names if name not in claimed]


def truth_candidates(table: Table, options: Options) -> list[str]:
    """The columns with the best claim by name."""
    return _best_named(table, options, measured=False) or _best_named(table, options, measured=True)


def _best_named(table: Table, options: Options, measured: bool) -> list[str]:
    names = unclaimed(table, options)
    predictions = [name for column in table.names if (name := parse_name(column, measured)).predictive]
    # What `price_pred` and `predicted_score` say that they predict.
    subjects = {tuple(w for w in name.words if w not in PRED) for name in predictions if name.has(PRED)}
    subjects |= {tuple(w for w in name.words if w not in PREDICTIVE) for name in predictions if not name.vague}

    qualifiers = {name.qualifier for name in predictions if name.has(PRED)} - {""}

    def rank(column: str) -> int | None:
        name = parse_name(column, measured)
        if measured and not any(name.has(MEASURES & set(other.words)) for other in predictions):
            return None
        predicted = name.words and tuple(word for word in name.words if word not in TRUTH) in subjects - {()}
        if name.role == "truth":
            return 0 if not name.qualifier else 1 if predicted else 4
        if (
            (predicted or (name.role is None and name.qualifier in qualifiers))
            and name.role in (None, "aside", "count", "target", "score")
            and name.vague
        ):
            # `p_true` may be a pressure, but more often it is the true class's probability.
            return 6 if name.has(TRUTH) and name.role == "score" else 2
        if name.role == "target":
            return 3 if not name.qualifier else 5 if name.has(TARGET - {"class", "y", "response", "answer"}) else None
        return None

    ranks = {name: found for name in names if (found := rank(name)) is not None}
    # Beside a truth of `real` and `fake`, the column `real` is that class's probability.
    if len(ranks) > 1:
        labels = {squash(level) for c in table.columns(list(ranks)) if is_discrete(c) for level in c.factor.levels}
        ranks = {
            name: found for name, found in ranks.items() if not (squash(name) in labels and table[name].fractional)
        }
    best = min(ranks.values(), default=None)
    # OpenML's `correct` is the true label; anyone else's is a tick.
    ticks = [name for name in names if squash(name) in ("correct", "correctlabel", "correctclass") and best is None]
    return [name for name in ranks if ranks[name] == best] or [name for name in ticks if _worded(table[name])]


def _worded(column: Column) -> bool:
    return not column.keys - MISSING <= _FLAGS | {"yes", "no", "y", "n", "+", "-", "correct", "incorrect", "wrong"}


def find_truth(table: Table, options: Options, others: Sequence[str] = ()) -> Column:
    """`others`: in a file that holds only truth, the columns that are not its id."""
    if options.truth is not None:
        return _expanded(table[table.require(options.truth, "--truth")], options)
    names = truth_candidates(table, options) or list(others)
    if not names:
        raise InputError(
            f"{table.file}: no column's name says that it is the truth. Name it with --truth, or give a --truth-file. "
            f"{table.contents}"
        )
    columns = table.columns(names)
    if len(columns) == 1:
        return _expanded(columns[0], options)
    if _are_labels(columns, options, by_name=not others):
        return _collapsed(stack(columns, _distinctive_parts(names)), options)
    fitting = _fitting_predictions(table, columns)
    if not all(_same_partition(fitting[0], column) for column in fitting[1:]):
        raise InputError(f"{table.file}: any of {listed(names)} could be the truth. Name it with --truth.")
    return fitting[0]


def hits(pred: Column, truth: Column) -> Array:
    """Which rows have the same label in both."""
    labels = relabel(truth.factor, label_key)
    return np.asarray(reorder(relabel(pred.factor, label_key), labels.levels).codes == labels.codes)


def is_near(pred: Column, truth: Column, share: float) -> bool:
    """Whether the squared errors are below this share of the truth's variance."""
    errors = pred.loose_numbers - truth.loose_numbers
    known = np.isfinite(errors)
    return bool(known.any() and np.mean(errors[known] ** 2) < share * np.var(truth.loose_numbers[known]))


def _are_labels(columns: Sequence[Column], options: Options, by_name: bool) -> bool:
    named_apart = not by_name or all(parse_name(column.name).qualifier for column in columns)
    flags = all(
        not column.fractional and column.distinct <= 8 and column.keys - MISSING <= _FLAGS for column in columns
    )
    return flags and (named_apart or options.task == "multilabel")


def _distinctive_parts(names: Sequence[str]) -> list[str]:
    """`cat` and `dog`, of `true_cat` and `true_dog`."""
    split = [re.split(r"(?<=[_. -])|(?<=[a-z])(?=\d)", name) for name in names]
    while all(len(parts) > 1 for parts in split) and len({parts[0] for parts in split}) == 1:
        split = [parts[1:] for parts in split]
    while all(len(parts) > 1 for parts in split) and len({parts[-1] for parts in split}) == 1:
        split = [parts[:-1] for parts in split]
    return ["".join(parts).strip("_. -") for parts in split]


def _fitting_predictions(table: Table, columns: Sequence[Column]) -> Sequence[Column]:
    """Those that hold every label that is predicted, or else all."""
    predictions = table.columns([name for name in table.names if parse_name(name).role == "pred"])
    labelled = [column.keys - MISSING for column in predictions if is_discrete(column)]
    fitting = [c for c in columns if is_discrete(c) and any(keys and keys <= c.keys for keys in labelled)]
    return sorted(fitting or columns, key=lambda column: column.numeric)


def is_discrete(column: Column) -> bool:
    return not column.bracketed and not column.fractional and column.distinct <= limits.CLASSES


def _same_partition(first: Column, second: Column) -> bool:
    """Whether one is only the other's code, as a class's number is of its name."""
    if not (is_discrete(first) and is_discrete(second)) or first.numeric == second.numeric:
        return False
    pairs = densify(combine(first.factor.codes + 1, second.factor.codes + 1))[1]
    return len(pairs) == len(first.factor.levels) == len(second.factor.levels) < len(first)


def _expanded(column: Column, options: Options) -> Column:
    if not column.bracketed and options.task != "multilabel":
        return column
    if holds_flags(column):
        return _collapsed(replace(column, cells=column.matrix), options)
    if column.vectors is not None and has_fraction(column.vectors):
        raise InputError(f"{column.title} holds several numbers a row. Evaluate one target at a time, with --truth.")
    return label_sets(column) if options.task in (None, "multilabel") else column


def holds_flags(column: Column) -> bool:
    vectors = column.vectors
    return vectors is not None and bool(((vectors == 0) | (vectors == 1) | np.isnan(vectors)).all())


def _collapsed(matrix: Column, options: Options) -> Column:
    """One-hot rows are single labels."""
    if options.task == "multilabel" or not (matrix.cells.sum(axis=1) == 1).all():
        return matrix
    names = matrix.headers or tuple(map(str, range(matrix.cells.shape[1])))
    return replace(matrix, cells=named_codes(matrix.cells.argmax(axis=1), names), headers=names)


def label_sets(column: Column) -> Column:
    """Cells such as `["cat", "dog"]` or `cat;dog` as a matrix of flags. An empty cell is an empty set."""
    sets = [_members(level) for level in column.factor.levels]
    labels = sorted({label for members in sets for label in members}, key=natural_order)
    if len(labels) > limits.CLASSES:
        raise InputError(f"{column.title} holds {len(labels):,} labels; the limit is {limits.CLASSES:,}.")
    position = {label: at for at, label in enumerate(labels)}
    flags = np.zeros((len(sets) + 1, len(labels)), np.float32)
    for row, members in enumerate(sets):
        flags[row, [position[label] for label in members]] = 1
    flags[-1] = np.nan if column.bracketed else 0
    return replace(column, cells=flags[column.factor.codes], headers=tuple(labels), open_ended=True)


def _members(text: str) -> list[str]:
    quoted = re.findall(r"'([^']*)'|\"((?:[^\"\\]|\\.)*)\"", text) if text[0] in "[({" else []
    inner = text.strip("[](){} ")
    plain = re.split(r"[,;|]" if re.search(r"[,;|]", inner) else r"\s+(?=\d+\b)", inner)
    return [label_name(item.strip()) for item in [a or b for a, b in quoted] or plain if item.strip()]
