"""Tables whose lines each stand for several rows."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.table.column import Column, is_discrete
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import parse_name
from reportgen.reading.wording import quoted
from reportgen.results import Note
from reportgen.stats.codes import combine, first_repeated

_FEWEST_LINES = 4
_FIRST_ROWS = 20_000
_MOST_OTHER_COLUMNS = 12


def find_counts(table: Table, unused: Sequence[str], described: Sequence[Column], notes: list[Note]) -> Column | None:
    """`described`: the truth, the predictions, and the columns of the design. The table has no ids."""
    named = [name for name in unused if parse_name(name).role == "count"]
    lone = list(unused) if len(unused) == 1 and _FEWEST_LINES <= len(table) <= limits.CLASSES else []
    counts = next((column for column in table.columns(named or lone) if _could_count(column)), None)
    if counts is None or any(column.bracketed for column in described):
        return None
    name, others = quoted(counts.name), [other for other in unused if other != counts.name]
    if _is_grouped(described) and named:
        notes.append(counts.note("counted", rows=int(counts.numbers.sum())))
        return counts
    if named and len(others) <= _MOST_OTHER_COLUMNS:
        suspect = _is_grouped([*described, *table.columns(others)])
    else:
        suspect = not named and all(map(is_discrete, described)) and _is_grouped(described)
    if suspect:
        raise InputError(
            f"{table.file} looks like a table of tallies, since no two lines are alike. If {name} says how many rows "
            f"each stands for, give --count {name}. If not, give --count none."
        )
    notes += [counts.note("count_unused")] if named else []
    return None


def _could_count(column: Column) -> bool:
    if not column.all_numbers or column.fractional:
        return False
    numbers = column.loose_numbers
    return bool(numbers.min() >= 0 and 1 < numbers.max() < np.inf and not (np.diff(numbers) == 1).all())


def _is_grouped(columns: Sequence[Column]) -> bool:
    """Whether no two lines are alike, although each column's values come again: what GROUP BY leaves."""
    if any(column.bracketed or _mostly_new(column) for column in columns):
        return False
    lines = combine(*(column.factor.codes + 1 for column in columns))
    # Where the columns allow far more combinations than there are lines, none need come twice by chance.
    possible = math.prod(column.distinct for column in columns)
    return first_repeated(lines) is None and possible <= max(len(lines) ** 2 / 4, 2 * len(lines))


def _mostly_new(column: Column) -> bool:
    # Scores that hardly repeat in the first rows need no count of all their values.
    if len(column) > 5 * _FIRST_ROWS and column.take(np.arange(_FIRST_ROWS)).distinct > 0.9 * _FIRST_ROWS:
        return True
    return column.distinct > max(0.8 * len(column), 2)
