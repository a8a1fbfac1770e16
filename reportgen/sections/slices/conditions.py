"""The conditions that a search may put on a column: one level, or a range of numbers."""

from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Array, Factor
from reportgen.sections.slices.levels import levels_of
from reportgen.stats.arrays import sample
from reportgen.stats.levels import MOST_NUMBERS, named_cuts, range_name
from reportgen.stats.weighting import Weighting

_BINS = 8


@dataclass(frozen=True)
class Conditions:
    column: str
    codes: Array
    """Each row's bin."""
    members: Array
    """(conditions, bins): which bins meet each condition."""
    names: list[str]
    peers: Array
    """For each bin, the level that it is set against: numbers are compared by quartile."""

    def rows(self, condition: int) -> Array:
        return self.members[condition][self.codes]


def conditions(column: str, values: Factor | Array, weighting: Weighting) -> Conditions:
    if not isinstance(values, Factor):
        # The cuts need only be round numbers near the quantiles.
        known = np.sort(sample(values))
        known = known[~np.isnan(known)]
        if len(np.unique(known)) > MOST_NUMBERS:
            return _ranges(column, values, known)
    levels = levels_of(values, weighting)
    named = [code for code, kind in enumerate(levels.kinds) if kind != "other"]
    members = np.eye(len(levels.names), dtype=bool)[named]
    return Conditions(column, levels.codes, members, [levels.names[k] for k in named], np.arange(len(levels.names)))


def _ranges(column: str, values: Array, known: Array) -> Conditions:
    cuts, shown = named_cuts(known[np.arange(1, _BINS) * len(known) // _BINS], 3)
    codes, missing, last = np.zeros(len(values), np.int8), np.isnan(values), len(cuts)
    for cut in cuts:
        codes += values > cut
    codes[missing] = last + 1
    spans = [(0, end) for end in range(last)] + [(start, last) for start in range(1, last + 1)]
    spans += [(start, start + 1) for start in range(2, last - 1, 2)] + [(2, last - 2)] * (last > 5)
    names = [range_name(shown, *span) for span in spans]
    if missing.any():
        spans, names = [*spans, (last + 1, last + 1)], [*names, "(missing)"]
    bins = np.arange(last + 1 + missing.any())
    return Conditions(column, codes, np.array([(a <= bins) & (bins <= b) for a, b in spans]), names, bins // 2)
