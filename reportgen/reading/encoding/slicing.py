"""Columns to slice the results by: those that are named, and those that `--find-slices` may search."""

from contextlib import suppress

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Period
from reportgen.predictions import Array, Factor
from reportgen.reading import limits
from reportgen.reading.roles.plan import TablePlan
from reportgen.reading.table.column import Column
from reportgen.reading.table.factors import in_one_case
from reportgen.reading.table.moments import AmbiguousDatesError, moments
from reportgen.reading.vocabulary import parse_name
from reportgen.stats.periods import fitting_period, periods

_FIRST_ROWS = 5000
_MOST_CATEGORIES = 1000
_LONGEST_CATEGORY = 60


def slicing(column: Column, period: Period | None = None) -> Factor | Array:
    with suppress(AmbiguousDatesError):
        if (times := moments(column, numbers_too=False)) is not None:
            return periods(times, period or fitting_period(times, len(times)))
    if isinstance(column.cells, np.ndarray) and column.cells.dtype == bool:
        return column.categories
    # Codes with leading zeros, as postal codes, are names.
    padded = not isinstance(column.cells, np.ndarray) and column.numeric and column.matches(r"0\d+").any()
    if column.numeric and not padded and column.all_numbers:
        return np.where(np.isinf(column.loose_numbers), np.nan, column.loose_numbers)
    if column.distinct > limits.SLICE_LEVELS:
        raise InputError(
            f"{column.title} has {column.distinct:,} levels; the limit for --by is {limits.SLICE_LEVELS:,}."
        )
    return in_one_case(column.categories)


def features(plan: TablePlan) -> dict[str, Factor | Array]:
    """The columns that have no role, without ids, free text, and what may be worked out from the predictions."""
    table = plan.input.table
    idle = [name for name, why in plan.unused.items() if why in ("no_role", "not_borne_out") and name in table.names]
    names = [name for name in idle if not parse_name(name).predictive and name not in table.wordy]
    if len(names) > limits.SEARCHED_COLUMNS:
        raise InputError(
            f"{table.file} has {len(names):,} columns to search; the limit for --find-slices is "
            f"{limits.SEARCHED_COLUMNS}. Keep fewer in the file, or name some with --by."
        )
    columns = table.columns(names) + (plan.joined.other_columns() if plan.joined else [])
    return {column.name: slicing(column) for column in columns if _describes_rows(column)}


def _describes_rows(column: Column) -> bool:
    if column.bracketed:
        return False
    first = column.take(np.arange(min(len(column), _FIRST_ROWS)))
    if column.numeric and column.all_numbers and (first.fractional or not first.matches(r"0\d+").any()):
        # Whole numbers that never repeat and only rise are the rows' numbers.
        return first.fractional or not (np.diff(first.loose_numbers) > 0).all()
    if first.distinct > len(first) / 4 or column.distinct > _MOST_CATEGORIES:
        return False
    return max(map(len, column.factor.levels), default=0) <= _LONGEST_CATEGORY
