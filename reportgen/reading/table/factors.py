"""Renaming, ordering and dropping the levels of a factor."""

from collections.abc import Callable, Sequence

import numpy as np

from reportgen.predictions import Factor
from reportgen.stats.codes import densify


def relabel(factor: Factor, rename: Callable[[str], str | None]) -> Factor:
    """Levels that get one name merge, and those that get None become missing."""
    codes: dict[str, int] = {}
    names = map(rename, factor.levels)
    return _recode(factor, [-1 if name is None else codes.setdefault(name, len(codes)) for name in names], list(codes))


def reorder(factor: Factor, levels: Sequence[str]) -> Factor:
    codes = {level: code for code, level in enumerate(levels)}
    return _recode(factor, [codes.get(level, -1) for level in factor.levels], levels)


def _recode(factor: Factor, codes: list[int], levels: Sequence[str]) -> Factor:
    unchanged = codes == list(range(len(codes)))
    return Factor(factor.codes if unchanged else np.array([*codes, -1], np.int32)[factor.codes], tuple(levels))


def compact(factor: Factor | None) -> Factor | None:
    """Without the levels that no row has. A single level is no factor."""
    if factor is None:
        return None
    codes, used = densify(factor.codes)
    return Factor(codes, tuple(factor.levels[code] for code in used)) if len(used) > 1 else None


def in_one_case(factor: Factor) -> Factor:
    """Levels that differ only in letter case merge, under their commonest spelling."""
    sizes = np.bincount(factor.codes + 1, minlength=len(factor.levels) + 1)[1:]
    rarest_first = sorted(zip(sizes.tolist(), factor.levels, strict=True))
    spellings = {level.casefold(): level for _, level in rarest_first}
    return relabel(factor, lambda level: spellings[level.casefold()])
