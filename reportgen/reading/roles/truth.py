"""Which column is the truth."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum, auto

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.labels import label_key, label_number
from reportgen.reading.numerals import MISSING, parse_number
from reportgen.reading.roles.label_sets import holds_flags, label_sets
from reportgen.reading.roles.producers import openml_truth
from reportgen.reading.sources.values import named_codes
from reportgen.reading.table.column import Column, is_discrete, stack
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import MEASURES, PRED, PREDICTIVE, TARGET, TRUTH, Name, parse_name, squash
from reportgen.reading.wording import listed, some
from reportgen.results import Note
from reportgen.stats.arrays import has_fraction
from reportgen.stats.codes import combine, densify

_PADDING = "-100"
_FLAGS = {"0", "1"}


def truth_candidates(table: Table, options: Options) -> list[str]:
    """The columns with the best claim by name."""
    return _best_named(table, options, measured=False) or _best_named(table, options, measured=True)


class _Claim(IntEnum):
    """How strongly a name claims to be the truth. The lowest wins."""

    PLAIN_TRUTH = auto()  # y_true
    TRUTH_OF_WHAT_IS_PREDICTED = auto()  # actual_price, beside predicted_price
    WHAT_IS_PREDICTED = auto()  # price, beside predicted_price
    PLAIN_TARGET = auto()  # label
    TRUTH_OF_SOMETHING = auto()  # actual_size
    TARGET_OF_SOMETHING = auto()  # churn_label
    PERHAPS_A_PROBABILITY = auto()  # p_true may be a pressure, but more often it is the true class's probability


def _claim(name: Name, subjects: set[tuple[str, ...]], qualifiers: set[str]) -> _Claim | None:
    """`subjects` and `qualifiers`: what the predictions' names say that they predict."""
    predicted = tuple(word for word in name.words if word not in TRUTH) in subjects
    if name.role == "truth":
        if not name.qualifier:
            return _Claim.PLAIN_TRUTH
        return _Claim.TRUTH_OF_WHAT_IS_PREDICTED if predicted else _Claim.TRUTH_OF_SOMETHING
    named_by_a_prediction = predicted or (name.role is None and name.qualifier in qualifiers)
    if named_by_a_prediction and name.vague and name.role in (None, "aside", "count", "target", "score"):
        return _Claim.PERHAPS_A_PROBABILITY if name.has(TRUTH) and name.role == "score" else _Claim.WHAT_IS_PREDICTED
    if name.role != "target":
        return None
    if not name.qualifier:
        return _Claim.PLAIN_TARGET
    return _Claim.TARGET_OF_SOMETHING if name.has(TARGET - {"class", "y", "response", "answer"}) else None


def _best_named(table: Table, options: Options, measured: bool) -> list[str]:
    names = unclaimed(table, options)
    predictions = [name for column in table.names if (name := parse_name(column, measured)).predictive]
    # What `price_pred` and `predicted_score` say that they predict.
    subjects = {tuple(w for w in name.words if w not in PRED) for name in predictions if name.has(PRED)}
    subjects |= {tuple(w for w in name.words if w not in PREDICTIVE) for name in predictions if not name.vague}
    subjects.discard(())
    qualifiers = {name.qualifier for name in predictions if name.has(PRED)} - {""}
    parsed = {name: parse_name(name, measured) for name in names}
    if measured:
        measures = MEASURES & {word for name in predictions for word in name.words}
        parsed = {column: name for column, name in parsed.items() if name.has(measures)}
    ranks = {column: claim for column, name in parsed.items() if (claim := _claim(name, subjects, qualifiers))}
    # Beside a truth of `real` and `fake`, the column `real` is that class's probability.
    if len(ranks) > 1:
        labels = {squash(level) for c in table.columns(list(ranks)) if is_discrete(c) for level in c.factor.levels}
        ranks = {
            name: found for name, found in ranks.items() if not (squash(name) in labels and table[name].fractional)
        }
    if not ranks:
        return openml_truth(table, names)
    return [name for name, claim in ranks.items() if claim == min(ranks.values())]


def find_truth(table: Table, options: Options, others: Sequence[str] = ()) -> Column:
    """`others`: in a file that holds only truth, the columns that are not its id."""
    if options.truth is not None:
        return _expanded(table[table.require(options.truth, "--truth")], options)
    names = truth_candidates(table, options) or list(others)
    if not names:
        raise InputError(
            f"{table.file}: no column's name says that it is the truth. Name it with --truth, or give a --truth-file. "
            f"If the rows are already graded, give --grade. {table.contents}"
        )
    columns = table.columns(names)
    if len(columns) == 1:
        return _expanded(_as_predicted(table, columns[0], options), options)
    if _are_labels(columns, options, by_name=not others):
        return _collapsed(stack(columns, _distinctive_parts(names)), options)
    fitting = _fitting_predictions(table, columns)
    if not all(_same_partition(fitting[0], column) for column in fitting[1:]):
        raise InputError(f"{table.file}: any of {listed(names)} could be the truth. Name it with --truth.")
    return fitting[0]


def _as_predicted(table: Table, truth: Column, options: Options) -> Column:
    """Of a truth that is given both in words and in codes, the spelling that the predictions have."""
    named = [name for name in unclaimed(table, options) if parse_name(name).role in ("truth", "target")]
    twins = [twin for twin in table.columns(named) if twin is not truth and _same_partition(truth, twin)]
    fitting = _fitting_predictions(table, [truth, *twins]) if twins else [truth]
    return truth if truth in fitting else fitting[0]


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


def _collapsed(matrix: Column, options: Options) -> Column:
    """One-hot rows are single labels."""
    if options.task == "multilabel" or not (matrix.cells.sum(axis=1) == 1).all():
        return matrix
    names = matrix.headers or tuple(map(str, range(matrix.cells.shape[1])))
    return replace(matrix, cells=named_codes(matrix.cells.argmax(axis=1), names), headers=names)


def ignored_rows(truth: Column, options: Options, notes: list[Note]) -> Array | None:
    """Those with an `--ignore-label`, or with PyTorch's mark for padding beside class numbers."""
    labels = list(options.ignore_label)
    if truth.bracketed:
        if labels:
            raise InputError(f"--ignore-label needs one truth a row, but {truth.title} holds several.")
        return None
    if truth.numeric and options.task != "regression" and is_discrete(truth) and _PADDING in truth.keys:
        others = [label_number(key) for key in truth.keys - MISSING - {_PADDING}]
        numbered = [number for number in others if number is not None and 0 <= number < limits.CLASSES]
        labels += [_PADDING] if len(numbered) == len(others) and min(numbered, default=2) <= 1 else []
    if not labels:
        return None
    if truth.fractional:
        rows = np.isin(truth.loose_numbers, [number for label in labels if (number := parse_number(label)) is not None])
    else:
        keys = set(map(label_key, labels))
        rows = np.array([label_key(level) in keys for level in truth.factor.levels] + [False])[truth.factor.codes]
    notes.append(truth.note("labels_ignored", labels=some(dict.fromkeys(labels)), rows=int(rows.sum())))
    return rows if rows.any() else None
