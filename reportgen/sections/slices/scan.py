"""A quick look at every condition and pair of conditions, for the rows with the highest mean of some value."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.predictions import Array
from reportgen.sections.slices.conditions import Conditions
from reportgen.stats.parallel import spread

FEWEST_ROWS = 30
_FEWEST_OF_A_CLASS = 5
_MOST_BINS_IN_A_BLOCK = 100

type Columns = tuple[int, ...]


class Candidate(NamedTuple):
    merit: float
    z: float
    columns: Columns
    conditions: tuple[int, ...]


class Scan:
    """Rows are tallied once, several columns at a time, and every candidate is read off those tables.

    Each stratum has an equal say in a mean, so that it does not move with their mix.
    """

    def __init__(self, columns: Sequence[Conditions], values: Array, strata: Array, counts: Array | None) -> None:
        self._columns, self._values, self._strata, self._counts = columns, values, strata, counts
        self._depth = int(strata.max()) + 1
        self._variances = np.array([max(np.var(values[strata == k]), 1e-300) for k in range(self._depth)])
        self._tables = self._tally(slice(None))
        sizes = [len(column.names) for column in columns]
        self._tries = {1: sum(sizes), 2: (sum(sizes) ** 2 - sum(size * size for size in sizes)) // 2}

    def tries(self, candidate: Candidate) -> int:
        """For Bonferroni's adjustment, with half of the chance of error for single conditions and half for pairs."""
        return self._tries[len(candidate.columns)] * (1 + bool(self._tries[2]))

    def leave_out(self, rows: Array) -> None:
        for key, table in self._tally(np.flatnonzero(rows)).items():
            self._tables[key] = self._tables[key] - table

    def give_up_on(self, candidate: Candidate) -> None:
        self._tables[candidate.columns] = self._tables[candidate.columns] * np.nan

    def best(self) -> Candidate:
        return max(self._best_of(key, table) for key, table in self._tables.items())

    def _best_of(self, key: Columns, table: Array) -> Candidate:
        whole = table.reshape(2, self._depth, -1).sum(axis=-1, keepdims=True)
        for column in key:
            table = np.tensordot(table, self._columns[column].members.astype(float), (2, 1))
        (rows, sums), (other_rows, other_sums) = (flat := table.reshape(2, self._depth, -1)), whole - flat
        with np.errstate(all="ignore"):
            gap = (sums / rows - other_sums / other_rows).sum(axis=0)
            z = gap / np.sqrt(self._variances @ (1 / rows + 1 / other_rows))
        enough = np.minimum(rows.sum(axis=0), other_rows.sum(axis=0)) > FEWEST_ROWS - 0.5
        z = np.where(enough & (np.minimum(rows, other_rows).min(axis=0) >= _FEWEST_OF_A_CLASS) & (z > 0), z, 0)
        if not len(z):
            return Candidate(-math.inf, 0.0, key, ())
        # A pair must gain more than its many tries would by luck, or it is one condition with noise trimmed off.
        merit = float(z.max()) ** 2 - 2 * math.log(self._tries[len(key)])
        return Candidate(merit, float(z.max()), key, tuple(map(int, np.unravel_index(z.argmax(), table.shape[2:]))))

    def _blocks(self) -> Iterator[list[int]]:
        block: list[int] = []
        for index in range(len(self._columns)):
            if block and math.prod(self._shape([*block, index])) > _MOST_BINS_IN_A_BLOCK:
                yield block
                block = []
            block.append(index)
        yield block

    def _shape(self, block: Sequence[int]) -> list[int]:
        return [self._columns[index].members.shape[1] for index in block]

    def _tally(self, rows: Array | slice) -> dict[Columns, Array]:
        """For each column and pair of columns: (rows or sum, stratum, bins...)."""
        counts, blocks = None if self._counts is None else self._counts[rows], list(self._blocks())
        values, strata = self._values[rows] * (1 if counts is None else counts), self._strata[rows].astype(np.intp)
        codes = [
            np.ravel_multi_index([self._columns[k].codes[rows] for k in b], self._shape(b)).astype(np.int16)
            for b in blocks
        ]

        def of_blocks(chosen: Sequence[int]) -> dict[Columns, Array]:
            columns, joint = [k for at in chosen for k in blocks[at]], strata
            for at in chosen:
                joint = joint * math.prod(self._shape(blocks[at])) + codes[at]
            shape = [self._depth, *self._shape(columns)]
            table = np.array([np.bincount(joint, own, math.prod(shape)) for own in (counts, values)]).reshape(2, *shape)
            keys = [key for size in (1, 2) for key in itertools.combinations(columns, size)]
            return {key: table.sum(axis=tuple(2 + at for at, k in enumerate(columns) if k not in key)) for key in keys}

        pairs = list(itertools.combinations(range(len(blocks)), min(len(blocks), 2)))
        return {
            key: table for tables in spread(of_blocks, pairs, len(values) * len(pairs)) for key, table in tables.items()
        }
