"""What one column could be, judged by its name and by how its values compare with the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.options import Options
from reportgen.reading.labels import loose_key
from reportgen.reading.numerals import MAYBE_LABELS, MISSING
from reportgen.reading.roles.families import Family, class_families, class_named, label_families
from reportgen.reading.roles.likeness import is_derived, is_near
from reportgen.reading.table.column import Column, is_discrete
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import CODES, KNOWN, MEASURES, PRED, Name, parse_name
from reportgen.stats.arrays import has_fraction

type Slot = Literal["pred", "score"]


@dataclass(frozen=True)
class Candidate:
    column: Column
    slot: Slot
    name: Name
    """Without the class that it speaks of."""
    title: str
    about: str | None = None
    """The class that a lone score's name speaks of."""


class Inspector:
    """Holds a table's columns against its truth."""

    def __init__(self, table: Table, truth: Column, options: Options) -> None:
        self.table, self.truth = table, truth
        self.multilabel = truth.is_matrix
        regression = options.task == "regression" or not (self.multilabel or is_discrete(truth))
        self.labels: Sequence[str] = (truth.headers or ()) if self.multilabel else ()
        if not self.multilabel and not regression:
            self.labels = [level for level in truth.factor.levels if level.casefold() not in MISSING - MAYBE_LABELS]
        self.keys = {loose_key(label) for label in self.labels} - MISSING
        self.quantity = regression or (not self.multilabel and truth.numeric and len(self.keys) > 2)
        """Whether a predicted number may be meant as a value of the truth, and not as a score."""

    def candidates(self, names: Sequence[str], called: Slot | None = None) -> list[Candidate]:
        """`called`: what an option says that these columns are. Without it, their names must speak for them."""
        families = self._families(names)
        found = [
            Candidate(f.matrix, self.slot(f.matrix, called), f.pattern.name, f.pattern.stem or f.matrix.name)
            for f in families
        ]
        taken = {name for family in families for name in family.matrix.parts}
        single = [name for name in names if name not in taken and (called or self._parsed(name).predictive)]
        found += [self.candidate(c, called or self._parsed(c.name).role, single) for c in self.table.columns(single)]
        if not called:
            found += self._despite_their_names([name for name in names if name not in taken], found)
        return sorted(found, key=lambda candidate: names.index(candidate.column.sources[0]))

    def _despite_their_names(self, names: Sequence[str], sure: Sequence[Candidate]) -> list[Candidate]:
        """`pred_se` is a standard error and `prob_se_resnet` a model. Only the values tell which is which."""
        doubtful = self.table.columns([name for name in names if self._parsed(name).doubtful])
        doubtful = [column for column in doubtful if self.looks_predicted(column) and not column.empty]
        others = [member.column for member in sure] or doubtful
        return [
            self.candidate(column, "pred" if parse_name(column.name).has(PRED) else "score")
            for column in doubtful
            if self.could_be_a_model(column, [other for other in others if other is not column])
        ]

    def could_be_a_model(self, column: Column, predictions: Sequence[Column]) -> bool:
        """Whether it holds predictions of the truth, and not something that follows from these others."""
        if not self.looks_predicted(column) or (self.quantity and column.numeric and not self._is_near(column)):
            return False
        if not column.bracketed and column.distinct < 2:
            return False
        return self.multilabel or not any(is_derived(column, other, self.truth) for other in predictions)

    def _is_near(self, column: Column) -> bool:
        return (bool(self.labels) and self.meets(column)) or is_near(column, self.truth, 1)

    def _parsed(self, name: str) -> Name:
        subject = set(parse_name(self.truth.name).words) - KNOWN
        return parse_name(name, measured=bool(subject & MEASURES) and subject <= set(parse_name(name).words))

    def _families(self, names: Sequence[str]) -> list[Family]:
        if not self.labels or len(names) < 2:
            return []
        if self.multilabel:
            return label_families(self.table, names, self.labels)
        surely = [label for label in self.labels if label.casefold() not in MISSING]
        found = class_families(self.table, names, self.truth, self.labels)
        return found or (class_families(self.table, names, self.truth, surely) if surely != self.labels else [])

    def candidate(self, column: Column, called: str | None, siblings: Sequence[str] = ()) -> Candidate:
        found = Candidate(column, self.slot(column, called), parse_name(column.name), column.name)
        lone = found.slot == "score" and not column.bracketed and not self.multilabel and len(self.keys) <= 2
        if lone and (named := class_named(column.name, self.truth.name, self.labels, siblings)):
            return replace(found, about=named[0], name=named[1].name)
        return found

    def slot(self, column: Column, called: str | None) -> Slot:
        if self.multilabel:
            soft = column.vectors is not None and has_fraction(column.vectors)
            return "score" if soft or called == "score" else "pred"
        if not self.labels:
            return "pred"
        if column.bracketed:
            return "score"
        if called == "score":
            # A `predicted_score` out of 100 is a value.
            value = self.quantity and parse_name(column.name).has(PRED) and not column.within_one
            return "pred" if value else "score"
        if not column.numeric or self.quantity:
            return "pred"
        # Beside two classes, or classes that are words, any but two numbers are scores.
        if not is_discrete(column):
            return "score"
        return "score" if len(column.keys - MISSING) > 2 and len(column.keys - MISSING - self.keys) > 1 else "pred"

    def meets(self, column: Column) -> bool:
        """Whether it holds some of the truth's labels."""
        return is_discrete(column) and not self.keys.isdisjoint(map(loose_key, column.factor.levels))

    def is_about_a_prediction(self, candidate: Candidate) -> bool:
        """As `prediction_id` and `predicted_at` are."""
        column = candidate.column
        if self.multilabel or column.bracketed:
            return False
        if candidate.name.has(CODES) and candidate.name.role == "pred":
            if not self.labels:
                return not (column.numeric and is_near(column, self.truth, 1))
            return not self.meets(column) or 2 * len(column.keys & self.truth.keys) <= len(column.keys - MISSING)
        return bool(candidate.name.qualifier) and not column.numeric and not self.meets(column)

    def looks_predicted(self, column: Column) -> bool:
        """By its values alone: the truth's labels, probabilities, or numbers near the truth."""
        if column.bracketed or self.multilabel:
            return column.bracketed
        if self.labels and is_discrete(column) and column.keys - MISSING <= self.truth.keys:
            return True
        if not self.quantity or not column.numeric:
            return len(self.keys) <= 2 and column.within_one
        return is_near(column, self.truth, 1.5)

    def is_truth_again(self, column: Column) -> bool:
        return alike(column, self.truth) and (not is_discrete(column) or column.keys == self.truth.keys)


def alike(first: Column, second: Column) -> bool:
    """Whether two columns say the same, if only in different codes."""
    if not (is_discrete(first) and is_discrete(second)):
        return first.numeric and second.numeric and np.array_equal(first.loose_numbers, second.loose_numbers, True)
    return np.array_equal(first.factor.codes, second.factor.codes)


def is_code_of(labels: Column, numbers: Column) -> bool:
    """Whether one column only numbers the words of the other."""
    return not labels.numeric and is_discrete(numbers) and len(numbers.factor.levels) > 1 and alike(labels, numbers)
