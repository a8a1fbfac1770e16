"""Whether the rows bear out the design that a column's name suggests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor
from reportgen.reading.labels import label_key
from reportgen.reading.table.column import Column
from reportgen.reading.table.factors import relabel
from reportgen.reading.vocabulary import EVERYDAY, squash
from reportgen.reading.wording import listed, quoted
from reportgen.stats.codes import combine, first_repeated, rows_by_code

_FEW_MODELS = 8


@dataclass(frozen=True)
class Evidence:
    """What a table's rows say when they are split by one column."""

    column: Column
    truth: Column
    ids: Array | None
    """With the data set, if there is one."""
    also_by: Factor | None = None

    @cached_property
    def _levels(self) -> list[Array]:
        codes = self.column.factor.codes + 1
        return list(rows_by_code(combine(codes, self.also_by.codes + 1) if self.also_by else codes).values())

    @cached_property
    def _truths(self) -> list[Array]:
        if self.truth.is_matrix:
            values = np.nan_to_num(self.truth.cells) @ np.sqrt(np.arange(2, 2 + self.truth.cells.shape[1]))
        elif self.truth.numeric:
            values = self.truth.loose_numbers
        else:
            values = relabel(self.truth.factor, label_key).codes
        return [values[rows].astype(np.float64) for rows in self._levels]

    @property
    def equal_sizes(self) -> bool:
        return len(set(map(len, self._levels))) == 1

    @property
    def in_runs(self) -> bool:
        """Whether the levels come one after the other, as tables that were stacked do."""
        return all(rows[-1] - rows[0] + 1 == len(rows) for rows in self._levels)

    @property
    def same_truths(self) -> bool:
        return self.equal_sizes and _all_close([np.sort(truths) for truths in self._truths])

    @property
    def same_rows(self) -> bool:
        """Whether every level has the same cases: by their ids, or by their truth row for row."""
        if not self.equal_sizes or len(self._levels[0]) < 2:
            return False
        same_ids = self.ids is not None and _all_close([np.sort(self.ids[rows]) for rows in self._levels], exact=True)
        return same_ids or _all_close(self._truths)

    @property
    def distinct_ids(self) -> bool:
        return self.ids is not None and first_repeated(self.ids) is None

    def shares_ids(self, *others: Factor) -> bool:
        """Whether ids come again, but never within one level of this and the other factors."""
        if self.ids is None or self.distinct_ids:
            return False
        codes = [factor.codes + 1 for factor in others]
        within = combine(self.ids, self.column.factor.codes + 1, *codes)
        return first_repeated(within) is None and first_repeated(combine(self.ids, *codes)) is not None


def _all_close(arrays: Sequence[Array], exact: bool = False) -> bool:
    tolerance = 0 if exact else 1e-5
    return all(np.allclose(arrays[0], other, tolerance, 0, equal_nan=True) for other in arrays[1:])


def names_models(evidence: Evidence, others: Sequence[Factor]) -> bool:
    column = evidence.column
    if len(column.factor.levels) == 1 or evidence.same_rows or evidence.shares_ids(*others):
        return True
    if squash(column.name) in EVERYDAY or len(column.factor.levels) > max(_FEW_MODELS, len(column) // 4):
        return False
    # Each model may have seeds of its own, and more of them than another.
    if any(replace(evidence, also_by=other).same_rows for other in others):
        return True
    if evidence.same_truths and not evidence.distinct_ids:
        return True
    if len(column.factor.levels) > _FEW_MODELS and not evidence.in_runs:
        return False
    name = quoted(column.name)
    raise InputError(
        f"{column.title} splits the rows into {listed(column.factor.levels, 4)}, which were not tested on the same "
        f"cases. If those are models, give --model-column {name}. If they are kinds of row, give --by {name}."
    )


def names_repeats(evidence: Evidence, others: Sequence[Factor]) -> bool:
    column = evidence.column
    if len(column.factor.levels) == 1 or evidence.same_rows or evidence.shares_ids(*others):
        return True
    if not is_numbered(column) or len(column.factor.levels) > len(column) // 2:
        return False
    # Hold-outs of one size, stacked, or bootstrap rounds, whose sizes vary.
    if evidence.in_runs and (evidence.equal_sizes or squash(column.name) == "bootstrap"):
        return True
    if evidence.distinct_ids and not evidence.in_runs:
        return False
    name = quoted(column.name)
    raise InputError(
        f"{column.title} may number repeats, but nothing shows that a case comes in several. If it does, give "
        f"--repeat {name}. If each row is a case of its own, give --by {name}."
    )


def is_numbered(column: Column) -> bool:
    """Whether its values are the likes of 3, Fold3 or C, and not words."""
    return all(len(level) == 1 or re.search(r"\d", level) for level in column.categories.levels[:1000])
