"""Columns whose names differ only in a class: `p0, p1`, `.pred_cat, .pred_dog`, or the classes themselves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Array
from reportgen.reading.labels import label_key, loose_key, polarity
from reportgen.reading.numerals import MISSING
from reportgen.reading.roles.producers import weka_distributions
from reportgen.reading.table.column import Column, sampled, stack
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import (
    CONFIDENCE,
    KNOWN,
    LOG_PROBABILITY,
    MARGIN,
    PREDICTIVE,
    PROBABILITY,
    SCORE_OF_CLASS,
    TRUTH,
    Name,
    parse_name,
    split_words,
    squash,
)
from reportgen.stats.arrays import has_fraction, sample

ROUNDING = 0.02
"""How far from one rounded probabilities may sum."""

_BY_CLASS = PROBABILITY | CONFIDENCE | {"p", "class", "label"}
_RUN = re.compile(r"[0-9]+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|.", re.DOTALL)


@dataclass(frozen=True)
class Pattern:
    """What stands before and after the class."""

    before: str
    after: str

    @property
    def name(self) -> Name:
        return parse_name(f"{self.before} {self.after}")

    @property
    def stem(self) -> str:
        return (self.before + self.after).strip(" _-.()[]")

    def inside(self, name: str) -> str | None:
        fits = name.startswith(self.before) and name.endswith(self.after)
        return name[len(self.before) : len(name) - len(self.after)] or None if fits else None


@dataclass(frozen=True)
class Family:
    pattern: Pattern
    matrix: Column


class Spellings:
    """Finds a class in a column's name, also where R or a slug has replaced its punctuation."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._exact = {label_key(label): label for label in labels}
        alike = defaultdict(list)
        for label in self._exact.values():
            alike[self._loose(label)].append(label)
        self._alike = {key: found[0] for key, found in alike.items() if key and len(found) == 1}
        # `p0` and `prob_neg` are about "no" as well.
        sides = {polarity(label): label for label in self._exact.values() if label_key(label) not in MISSING}
        self._sides = sides if sides.keys() == {False, True} else {}

    def __len__(self) -> int:
        return len(self._exact)

    @staticmethod
    def _loose(text: str) -> str:
        key = loose_key(text)
        return key if re.fullmatch(r"[\W\d_]+", key) else squash(key)

    def find(self, text: str) -> str | None:
        sided = self._sides.get(polarity(text)) if text.isdigit() or (text.isalpha() and len(text) > 1) else None
        return self._exact.get(label_key(text)) or self._alike.get(self._loose(text)) or sided

    def within(self, name: str) -> Iterator[tuple[Pattern, str]]:
        cuts = [0, *(run.end() for run in _RUN.finditer(name))]
        # Only so much stands around a class, and trying every cut of a long name is slow.
        for start in cuts[:12]:
            for end in cuts[-12:]:
                if start < end and (label := self.find(name[start:end])) is not None:
                    yield Pattern(name[:start], name[end:]), label


def sums_to_one(matrix: Array) -> bool:
    rows = sample(matrix, 2000)
    rows = rows[~np.isnan(rows).any(axis=1)]
    if len(rows) and rows.max() <= 0 and rows.min() < 0:
        rows = np.exp(rows)  # Log-probabilities.
    sums = rows.sum(axis=1, dtype=np.float64)
    return bool(len(rows) and rows.min() >= 0 and any((abs(sums / whole - 1) <= ROUNDING).all() for whole in (1, 100)))


def _patterns(names: Sequence[str], spellings: Spellings) -> list[tuple[Pattern, dict[str, str]]]:
    """With each pattern, the class of each column that fits it. The fullest and shortest come first."""
    found: dict[Pattern, dict[str, str]] = defaultdict(dict)
    for name in names:
        for pattern, label in spellings.within(name):
            if label not in found[pattern].values():
                found[pattern][name] = label
    return sorted(found.items(), key=lambda item: (-len(item[1]), -len(item[0].before + item[0].after)))


def label_families(table: Table, names: Sequence[str], labels: Sequence[str]) -> list[Family]:
    """For multilabel truth: every set of columns that has one for each label."""
    families, free = [], set(names)
    for pattern, members in _patterns(names, Spellings(labels)):
        if len(members) == len(labels) and free >= set(members) and not pattern.name.has(TRUTH):
            families.append(Family(pattern, stack(table.columns(list(members)), list(members.values()))))
            free -= set(members)
    return sorted(families, key=lambda family: names.index(family.matrix.parts[0]))


def class_families(table: Table, names: Sequence[str], truth: Column, labels: Sequence[str]) -> list[Family]:
    """Every set of columns that is one model's scores for the classes."""
    spilled, spellings = weka_distributions(table, names, labels), Spellings(labels)
    families = [Family(Pattern("", ""), matrix) for matrix in spilled if sums_to_one(matrix.cells)]
    free = [name for name in names if not any(name in family.matrix.parts for family in families)]
    for pattern, members in _patterns(names, spellings):
        if len(members) < min(2, len(spellings)) or pattern.name.role == "truth" or not set(free) >= set(members):
            continue
        matrix = _class_matrix(table, free, pattern, members, complete=len(members) == len(spellings))
        if matrix is not None and not _is_one_hot_copy(pattern, matrix, truth):
            families.append(Family(pattern, matrix))
            free = [name for name in free if name not in matrix.parts]
    return families + _unnamed_families(table, free)


def _class_matrix(
    table: Table, free: Sequence[str], pattern: Pattern, members: dict[str, str], complete: bool
) -> Column | None:
    if not all(column.numeric for column in table.columns(list(members))):
        return None
    # A class that no row has still has its column.
    others = {name: inside for name in free if name not in members and (inside := pattern.inside(name))}
    if not pattern.stem:
        others = {name: inside for name, inside in others.items() if not parse_name(name).known}
    named = table.columns(list(members))
    if sums_to_one(sampled(named)) and len(members) > 1:
        return stack(named, list(members.values()))
    if not pattern.name.predictive and (sampled(named, 20_000).sum(axis=1) > 1 + ROUNDING).any():
        others = {}
    wider = {column.name: others[column.name] for column in table.columns(list(others)) if column.numeric}
    if not pattern.stem:
        wider = {name: inside for name, inside in wider.items() if table[name].within_one}
    widest = {name: (members | wider)[name] for name in free if name in members or name in wider}
    headers = widest if wider else members
    whole = table.columns(list(headers))
    claimed = sums_to_one(sampled(whole)) or (complete and _claims_classes(pattern, whole, len(members)))
    return stack(whole, list(headers.values())) if claimed and len(widest) > 1 else None


def _claims_classes(pattern: Pattern, columns: Sequence[Column], classes: int) -> bool:
    """Whether columns that do not sum to one are still scores by class, and not features or numbered models."""
    numbered = all((pattern.inside(column.name) or "").strip(" _-.").isdigit() for column in columns)
    if not numbered:
        return pattern.name.predictive or not pattern.stem
    if not pattern.name.predictive or not _ends_in_known_word(pattern.before):
        return False
    models = len(columns) > classes or not any(column.fractional for column in columns)
    return pattern.name.has(MARGIN | LOG_PROBABILITY) or (not models and (classes > 2 or not pattern.name.qualifier))


def _ends_in_known_word(text: str) -> bool:
    """`prob_0` is about class 0; `prob_fold0` and `model_0_prob` are not."""
    return all(word in KNOWN - {"model", "top"} for word in split_words(text)[-1:])


def _is_one_hot_copy(pattern: Pattern, matrix: Column, truth: Column) -> bool:
    """Zeros and ones may be a tree's probabilities, but not if they are a one-hot feature or the truth again."""
    if pattern.name.predictive or has_fraction(matrix.cells) or matrix.cells.max() > 1:
        return False
    if pattern.stem:
        return True
    hot = [label_key(header) for header in matrix.headers or ()]
    rows = sample(np.arange(len(truth)), 500)
    return [hot[at] for at in matrix.cells[rows].argmax(axis=1)] == [label_key(text) for text in truth.texts(rows)]


def _unnamed_families(table: Table, names: Sequence[str]) -> list[Family]:
    """Scores that go together though they name no class of the truth's, as `prob_cat, prob_dog` beside 0 and 1."""
    alike: dict[Pattern, dict[str, str]] = defaultdict(dict)
    for name in names:
        for run in list(_RUN.finditer(name))[:8]:
            for pattern in (Pattern(name[: run.end()], ""), Pattern("", name[run.start() :])):
                if pattern.name.predictive and (inside := pattern.inside(name)):
                    alike[pattern][name] = inside
    families, free = [], set(names)
    for pattern, members in sorted(alike.items(), key=lambda item: -len(item[0].before + item[0].after)):
        if len(members) > 1 and free >= set(members) and all(c.numeric for c in table.columns(list(members))):
            columns = table.columns(list(members))
            logits = pattern.name.has(MARGIN) and all(inside.isdigit() for inside in members.values())
            if logits or (sums_to_one(sampled(columns)) and any(column.fractional for column in columns)):
                families.append(Family(pattern, stack(columns, list(members.values()))))
                free -= set(members)
    return families


def class_named(name: str, truth: str, labels: Sequence[str], siblings: Sequence[str]) -> tuple[str, Pattern] | None:
    """The one class that a lone score's name speaks of. `truth` is the name of the truth's column."""
    bracketed = SCORE_OF_CLASS.fullmatch(name)
    if bracketed and (exact := [label for label in labels if label_key(label) == label_key(bracketed[2])]):
        return exact[0], Pattern(bracketed[1], "")
    found = {}
    for pattern, label in Spellings(labels).within(name):
        inside = pattern.inside(name) or ""
        word = inside.strip(" _-.").casefold()
        if word.isdigit():
            # Beside `prob_2`, `prob_1` is a model's number, and a lone `logit_0` is a network's first output.
            series = any(other != name and (pattern.inside(other) or "").isdigit() for other in siblings)
            meant = _ends_in_known_word(pattern.before) and pattern.name.has(_BY_CLASS) and not series
        else:
            # `prob_no_churn` is about a class, and `prob_no_dropout` is not.
            meant = word != "no" or set(split_words(pattern.after)) <= KNOWN | set(split_words(truth))
        if not pattern.stem or (meant and pattern.name.has(PREDICTIVE)):
            found[len(inside), label] = pattern
    # "churn" is found inside "not_churn" too.
    longest = [(label, pattern) for (size, label), pattern in found.items() if size == max(found)[0]]
    return longest[0] if len(longest) == 1 else None
