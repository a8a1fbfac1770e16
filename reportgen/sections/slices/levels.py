"""A `--by` column as a few levels that are each large enough to say something about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array, Factor
from reportgen.results import LevelKind
from reportgen.stats.cells import Cells
from reportgen.stats.ranks import Distribution
from reportgen.stats.weighting import Weighting

MOST_LEVELS = 40
MOST_NUMBERS = 10
_ALWAYS_KEPT = 6
_FEWEST_ROWS = 20


@dataclass(frozen=True)
class Levels:
    codes: Array
    names: list[str]
    kinds: list[LevelKind]
    sizes: Array


def levels_of(column: Factor | Array, weighting: Weighting) -> Levels:
    factor = column if isinstance(column, Factor) else _numeric_levels(column, weighting)
    sizes = np.bincount(factor.codes + 1, weighting.counts, len(factor.levels) + 1)
    by_size = np.argsort(-sizes[1:], kind="stable")[: np.count_nonzero(sizes[1:])]
    large = int(np.count_nonzero(sizes[1:] >= _FEWEST_ROWS))
    count = len(by_size) if len(by_size) <= max(_ALWAYS_KEPT, min(large + 1, MOST_LEVELS)) else min(large, MOST_LEVELS)
    kept = np.sort(by_size[:count])
    names, kinds = [factor.levels[code] for code in kept], list[LevelKind](["value"] * count)
    recode = np.full(len(sizes), count, np.int16)
    recode[kept + 1] = np.arange(count)
    for kind, present in (("other", count < len(by_size)), ("missing", sizes[0] > 0)):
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


def named_cuts(quantiles: Array, least_digits: int) -> tuple[Array, list[str]]:
    """The cuts are the numbers that the names show, so that a reader can repeat the split."""
    cuts = np.unique(quantiles)
    digits = next(d for d in range(least_digits, 18) if len({f"{cut:.{d}g}" for cut in cuts}) == len(cuts))
    shown = [np.format_float_positional(cut, digits, fractional=False, trim="-") for cut in cuts]
    return np.array([float(cut) for cut in shown]), shown


def range_name(cuts: Sequence[str], first: int, last: int) -> str:
    """Of the bins from `first` to `last`."""
    if first == 0 or last == len(cuts):
        return f"≤ {cuts[last]}" if first == 0 else f"> {cuts[first - 1]}"
    return f"({cuts[first - 1]}, {cuts[last]}]"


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
