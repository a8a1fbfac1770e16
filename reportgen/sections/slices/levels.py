"""A `--by` column as a few levels that are each large enough to say something about."""

from dataclasses import dataclass

import numpy as np

from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import OTHER_LEVELS, Array, Factor
from reportgen.results import LevelKind
from reportgen.stats.cells import Cells
from reportgen.stats.levels import MOST_NUMBERS, levels_to_keep, named_cuts, range_name
from reportgen.stats.ranks import Distribution
from reportgen.stats.weighting import Weighting


@dataclass(frozen=True)
class Levels:
    codes: Array
    names: list[str]
    kinds: list[LevelKind]
    sizes: Array


def levels_of(column: Factor | Array, weighting: Weighting) -> Levels:
    factor = column if isinstance(column, Factor) else _numeric_levels(column, weighting)
    sizes = np.bincount(factor.codes + 1, weighting.counts, len(factor.levels) + 1)
    kept = levels_to_keep(sizes[1:] * [level != OTHER_LEVELS for level in factor.levels])
    count = len(kept)
    names, kinds = [factor.levels[code] for code in kept], list[LevelKind](["value"] * count)
    recode = np.full(len(sizes), count, np.int16)
    recode[kept + 1] = np.arange(count)
    for kind, present in (("other", count < np.count_nonzero(sizes[1:])), ("missing", sizes[0] > 0)):
        if present:
            names.append(f"({kind})")
            kinds.append("other" if kind == "other" else "missing")
    recode[0] = len(names) - 1
    codes = recode[factor.codes + 1]
    return Levels(codes, names, kinds, np.bincount(codes, weighting.counts, len(names)))


def _numeric_levels(values: Array, weighting: Weighting) -> Factor:
    known = ~np.isnan(values)
    if not known.any():
        return Factor(np.full(len(values), -1), ())
    distribution = Distribution(values[known], None if weighting.counts is None else weighting.counts[known])
    ordered = distribution.sorted
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= MOST_NUMBERS:
        cuts, names = distinct[:-1], [f"{value:.15g}" for value in distinct]
    else:
        cuts, shown = named_cuts(distribution.quantiles(np.array([0.25, 0.5, 0.75])), 4)
        names = [range_name(shown, at, at) for at in range(len(cuts) + 1)]
    return Factor(np.where(known, np.searchsorted(cuts, values), -1), tuple(names))


class Outcomes:
    """A yes-or-no outcome by level, as 2x2 tables."""

    def __init__(self, sample: Sample, levels: Levels, outcome: Array) -> None:
        self._sample, self._codes, self._outcome = sample, levels.codes, outcome
        self._table = sample.weighting.tally(2 * levels.codes + outcome, 2 * len(levels.names)).reshape(-1, 2)

    def contrast(self, level: int, reference: int | None = None) -> BinarySample:
        """The level as the "prediction", against one other level or against all the rest."""
        sample = self._sample
        if sample.weighting.independent:
            rest = np.delete(self._table, level, axis=0).sum(axis=0) if reference is None else self._table[reference]
            own = self._table[level]
            return BinarySample.of_cells(Cells(rest[0], own[0], rest[1], own[1]), sample.context)
        table = sample.binary(self._outcome, self._codes == level)
        if reference is not None:
            table = table.on(table.rows[np.isin(self._codes, (level, reference))])
        table.weighting = table.weighting.contrasting(table.predicted)
        return table


def column_levels(sample: Sample, column: str) -> Levels:
    return levels_of(sample.rows.by[column], sample.weighting)
