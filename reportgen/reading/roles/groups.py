"""The column of patients, users or passages, where no option names it."""

from collections.abc import Mapping, Sequence

from reportgen.predictions import Factor
from reportgen.reading.roles.evidence import is_numbered
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import identify
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import PEOPLE, names_a_group, squash
from reportgen.stats.codes import combine, densify, first_repeated

_FEWEST_WITHOUT_ID = 5


def find_group(
    table: Table, names: Sequence[str], id: Column | None, factors: Mapping[str, Factor], truth: Column
) -> Column | None:
    """Of the columns of people that have several rows each, the one with the fewest: the cautious choice."""
    people = [column for column in table.columns([name for name in names if names_a_group(name)]) if _are_ids(column)]
    repeating = [column for column in people if _has_several_rows(column, column is id, factors, truth)]
    return min(repeating, key=lambda column: column.distinct, default=None)


def _are_ids(column: Column) -> bool:
    """A `subject` may be algebra, and `patient` a yes or no."""
    if column.bracketed or column.fractional:
        return False
    if squash(column.name) not in PEOPLE:
        return column.distinct > 1
    named = squash(column.name) not in ("subject", "subj", "member", "client") or is_numbered(column)
    return column.distinct >= _FEWEST_WITHOUT_ID and named


def _has_several_rows(column: Column, only_id: bool, factors: Mapping[str, Factor], truth: Column) -> bool:
    people = identify([column])[0]
    known = people >= 0
    within = combine(people[known], *(f.codes[known] + 1 for role, f in factors.items() if role != "fold"))
    if first_repeated(within) is None:
        return False
    if not only_id or "fold" not in factors or "repeat" in factors or truth.bracketed:
        return True
    # Once in each of several folds, and always with one truth, is one case that was drawn again.
    once_a_fold = first_repeated(combine(within, factors["fold"].codes[known] + 1)) is None
    truths = combine(within, identify([truth])[0][known] + 1)
    return not once_a_fold or len(densify(truths)[1]) > len(densify(within)[1])
