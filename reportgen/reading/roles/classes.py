"""The set of classes, and each label's code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.labels import (
    conventional_positive,
    find_label,
    label_key,
    label_name,
    label_number,
    natural_order,
    opposite,
    polarity,
)
from reportgen.reading.numerals import MAYBE_LABELS, MISSING
from reportgen.reading.roles.outputs import Answer, Output
from reportgen.reading.table.column import Column
from reportgen.reading.wording import listed, quoted, some
from reportgen.results import Note


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    codes: dict[str, int]
    """By `label_key`. Several keys may have one code."""
    exact: frozenset[str] = frozenset()
    """Spellings that are their own key, since they differ from a class that is equal as a number."""

    def encode(self, column: Column) -> Array:
        """-1 for a missing label."""
        codes = [
            self.codes.get(level if level in self.exact else label_key(level), -1) for level in column.factor.levels
        ]
        small = np.int8 if len(self.names) == 2 else np.int32
        return np.asarray(np.array([*codes, -1], small)[column.factor.codes])

    def find(self, text: str) -> int | None:
        key = text if text in self.exact else label_key(text)
        return self.codes[key] if key in self.codes else find_label(text, self.names)


def find_classes(pairs: Sequence[Answer], options: Options, notes: list[Note]) -> Classes:
    truths = list(dict.fromkeys(truth for truth, _ in pairs))
    for column in (column for truth, output in pairs for column in (truth, output.pred) if column is not None):
        _check_count(column)
    missing = MISSING - {key for truth, output in pairs for key in _words_used_as_labels(truth, output)}
    exact = _equal_as_numbers([*truths, *(output.pred for _, output in pairs if output.pred is not None)], options)
    names = _named(truths, missing, exact)
    if not names:
        advice = "Name the truth with --truth." if options.truth is None else "Check the step that wrote it."
        raise InputError(f"{truths[0].title} has no values. {advice}")
    _check_same_labels(truths, missing)
    true = dict(names)
    aliases: dict[str, str] = {}
    for truth, output in pairs:
        if output.pred is not None:
            predicted = _named([output.pred], missing, exact)
            aliases |= _aliases(true, predicted)
            _check_meeting(truth, output.pred, true, {aliases.get(key, key): n for key, n in predicted.items()})
            names |= {key: name for key, name in predicted.items() if key not in names and key not in aliases}
    if extra := [name for key, name in names.items() if key not in true and len(true) > 1]:
        notes.append(Note("classes_only_predicted", {"classes": some(extra)}))
    for matrix in (output.score for _, output in pairs if output.score is not None and output.score.bracketed):
        names |= _scored_classes(matrix, names)
    names |= _second_class(truths[0], names, options)
    if len(names) > limits.CLASSES:
        raise InputError(
            f"{truths[0].title} and the predictions hold {len(names):,} classes; the limit is {limits.CLASSES:,}. "
            "Put the rarest into one."
        )
    _check_spellings(names, notes)
    order = sorted(names, key=lambda key: natural_order(names[key]))
    codes = {key: code for code, key in enumerate(order)}
    return Classes(tuple(names[key] for key in order), codes | {key: codes[to] for key, to in aliases.items()}, exact)


def _check_count(column: Column) -> None:
    if column.distinct > limits.CLASSES + 2:
        raise InputError(
            f"{column.title} has {column.distinct:,} distinct values; the limit is {limits.CLASSES:,} classes. "
            + ("If they are quantities, give --task regression." if column.numeric else "Is it the right column?")
        )


def _equal_as_numbers(columns: Sequence[Column], options: Options) -> frozenset[str]:
    """Codes of one column such as 250.1 and 250.10, or 07 and 7. 1 and 1.0 are one label."""
    clashing: set[str] = set()
    for column in columns:
        spellings: dict[str, set[str]] = {}
        for level in column.factor.levels:
            if re.fullmatch(r"\d+(\.\d+)?", level):
                spellings.setdefault(label_key(level), set()).add(re.sub(r"\.0+$", "", level))
        for twins in (sorted(found) for found in spellings.values() if len(found) > 1):
            if options.task is None:
                raise InputError(
                    f"{column.title} holds {listed(twins)}, which are equal as numbers. If they are different classes, "
                    "give --task multiclass. If not, write them alike."
                )
            clashing.update(twins)
    return frozenset(clashing)


def _check_same_labels(truths: Sequence[Column], missing: frozenset[str]) -> None:
    first = truths[0].keys - missing
    for truth in truths[1:]:
        if first.isdisjoint(truth.keys) and len(first | (truth.keys - missing)) > 2:
            raise InputError(
                f"{truth.title} holds {listed(truth.factor.levels, 5)}, but {truths[0].file} has "
                f"{listed(truths[0].factor.levels, 5)}. Write both in the same labels, or report on each alone."
            )


def _named(columns: Iterable[Column], missing: frozenset[str], exact: frozenset[str]) -> dict[str, str]:
    """Each label's first spelling, by its key."""
    names: dict[str, str] = {}
    for level in (level for column in columns for level in column.factor.levels):
        if level in exact:
            names[level] = level
        elif (key := label_key(level)) not in missing:
            names.setdefault(key, label_name(level))
    return names


def _words_used_as_labels(truth: Column, output: Output) -> set[str]:
    """Which of NA, None and the like are classes here."""
    pred, score = output.pred, output.score
    others = sorted(truth.keys - MISSING)
    numbers = bool(others) and all(label_number(key) is not None for key in others)
    if numbers or conventional_positive(others) is not None:
        return set()
    headers = set(map(label_key, score.headers or ())) if score is not None else set()
    if output.about is not None and len(others) == 1:
        # A score for one class implies another.
        headers |= truth.keys

    def rows_of(column: Column, word: str) -> Array:
        return Classes((word,), {word: 0}).encode(column)

    def predicted(word: str) -> bool:
        return pred is not None and word in pred.keys and not np.array_equal(rows_of(truth, word), rows_of(pred, word))

    return {word for word in truth.keys & MAYBE_LABELS if word in headers or predicted(word)}


def _aliases(true: dict[str, str], predicted: dict[str, str]) -> dict[str, str]:
    """Predicted labels that are true ones in another case, or in other words: 1 for yes, LABEL_2 for 2."""
    keys, unknown = list(true), [key for key in predicted if key not in true]
    caseless = {prefix + key.casefold(): key for key in keys for prefix in ("", "label_")}
    found = {key: caseless[key.casefold()] for key in unknown if key.casefold() in caseless}
    if found and len(caseless) == 2 * len(keys):
        return found
    positive = conventional_positive(keys)
    sides = [polarity(key) for key in unknown]
    if positive is None or len(unknown) < len(predicted) or None in sides or len(set(sides)) < len(sides):
        return {}
    return {key: keys[positive if side else 1 - positive] for key, side in zip(unknown, sides, strict=True)}


def _check_meeting(truth: Column, pred: Column, true: dict[str, str], predicted: dict[str, str]) -> None:
    strange, unmet = predicted.keys() - true.keys(), true.keys() - predicted.keys()
    if not strange:
        return
    in_numbers = all(label_number(key) is not None for key in true)
    if in_numbers and len(strange) < len(predicted) and (text := [k for k in strange if label_number(k) is None]):
        rows = Classes(("",), dict.fromkeys(text, 0)).encode(pred)
        advice = "Mend the row, or empty the cell and give --missing-is-wrong."
        pred.refuse(int(rows.argmax()), f"where {quoted(truth.name)} has only numbers. {advice}")
    apart = len(strange) == len(predicted) and conventional_positive([*true, *predicted]) is None
    # As 1, 2, 3 beside 0, 1, 2, or -1, 1 beside 0, 1.
    shifted = in_numbers and len(strange) == len(unmet) == 1 and len(true) > 1 and _is_shifted(true, predicted)
    if apart or shifted:
        # Labels that are taken for scores would give an AUC, but a wrong one.
        graded = pred.numeric and len(predicted) > len(true) == 2
        raise InputError(
            f"{pred.title} holds {listed(predicted.values(), 5)}, but {quoted(truth.name)} holds "
            f"{listed(true.values(), 5)}. Write both in the same labels"
            + (" or, if it is a score, name it with --score." if graded else ".")
        )


def _is_shifted(true: Iterable[str], predicted: Iterable[str]) -> bool:
    first, second = (sorted(label_number(key) or 0 for key in keys) for keys in (true, predicted))
    return len(first) == 2 or len({b - a for a, b in zip(first, second, strict=True)}) == 1


def _scored_classes(matrix: Column, names: dict[str, str]) -> dict[str, str]:
    """The classes that have a score but no row."""
    width = matrix.matrix.shape[1]
    if width > limits.CLASSES:
        raise InputError(f"{matrix.title} scores {width:,} classes; the limit is {limits.CLASSES:,}.")
    if matrix.headers is None:
        starts = [start for start in (0, 1) if names.keys() <= set(map(str, range(start, start + width)))]
        implied = [str(code) for code in range(starts[0], starts[0] + width)] if starts else []
        return {key: key for key in implied if key not in names}
    unknown = [h for h in matrix.headers if label_key(h) not in names and find_label(h, names.values()) is None]
    covered = width - len(unknown) >= len(names)
    return {label_key(header): label_name(header) for header in unknown} if covered else {}


def _second_class(truth: Column, names: dict[str, str], options: Options) -> dict[str, str]:
    """Truth that is all 0 or all 1 is still binary."""
    if len(names) > 1:
        return {}
    (only,) = names.values()
    asked = options.positive if options.positive and find_label(options.positive, [only]) is None else None
    if (other := opposite(only) or asked) is None:
        advice = "Add rows of another class." if options.positive else "Name the other class with --positive."
        raise InputError(f"{truth.title} holds only {quoted(only)}. {advice}")
    return {label_key(other): other}


def _check_spellings(names: dict[str, str], notes: list[Note]) -> None:
    caseless: dict[str, list[str]] = {}
    for name in names.values():
        caseless.setdefault(name.casefold(), []).append(name)
    if twins := [name for spellings in caseless.values() if len(spellings) > 1 for name in spellings]:
        notes.append(Note("classes_differ_in_case", {"classes": some(twins)}))
