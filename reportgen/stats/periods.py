"""Moments, as seconds since 1970, cut into calendar periods."""

from datetime import date, timedelta
from typing import get_args

import numpy as np

from reportgen.options import Period
from reportgen.predictions import Array, Factor
from reportgen.stats.codes import densify

_MOST_BY_DEFAULT = 36
_ROWS_IN_A_PERIOD = 10


def _numbers(times: Array, period: Period) -> Array:
    """Periods since 1970, whose first day was a Thursday."""
    if period in ("hour", "day", "week"):
        steps = np.floor(times / (3600 if period == "hour" else 86400)).astype(np.int64)
        return (steps + 3) // 7 if period == "week" else steps
    days = _numbers(times, "day")
    of_rows, used = densify(days - days.min())
    months = (used + days.min()).astype("M8[D]").astype("M8[M]").astype(np.int64)
    return (months // {"month": 1, "quarter": 3, "year": 12}[period])[of_rows]


def _name(number: int, period: Period) -> str:
    """As in ISO 8601, which has no quarters."""
    if period == "week":
        year, week, _ = (date(1970, 1, 1) + timedelta(weeks=number)).isocalendar()
        return f"{year}-W{week:02}"
    if period == "quarter":
        return f"{1970 + number // 4}-Q{number % 4 + 1}"
    return str(np.array(number).astype({"hour": "M8[h]", "day": "M8[D]", "month": "M8[M]", "year": "M8[Y]"}[period]))


def periods(times: Array, period: Period) -> Factor:
    """Those that have rows, in order."""
    known, codes = ~np.isnan(times), np.full(len(times), -1, np.int32)
    if not known.any():
        return Factor(codes, ())
    numbers = _numbers(times[known], period)
    codes[known], used = densify(numbers - numbers.min())
    return Factor(codes, tuple(_name(number, period) for number in (used + numbers.min()).tolist()))


def fitting_period(times: Array, rows: float) -> Period:
    """The finest that gives few enough periods, each with some rows. Hours are only for times of day."""
    ends, most = np.array([np.nanmin(times), np.nanmax(times)]), min(_MOST_BY_DEFAULT, max(rows / _ROWS_IN_A_PERIOD, 4))
    choices: tuple[Period, ...] = get_args(Period)[0 if (ends % 86400).any() else 1 :]
    return next((period for period in choices if np.ptp(_numbers(ends, period)) < most), "year")
