"""A column as moments in time."""

import re
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.predictions import Array
from reportgen.reading.numerals import MISSING
from reportgen.reading.sources import values as forms
from reportgen.reading.sources.arrow import Arrow, encode, to_numpy
from reportgen.reading.table.column import Column

_DATE = r"\d{4}[-/.年]\d{1,2}(?:\D|$)|\d{1,2}[-/.]\d{1,2}[-/.]\d{2}|.*\b[a-z]{3,9}\b.*\d{4}|\d{1,2}-[a-z]{3}-\d{2}"
_EPOCH_UNITS = (1, 1e3, 1e6, 1e9)
_FROM_1980_TO_2100 = (3.2e8, 4.1e9)


class AmbiguousDatesError(ValueError):
    """Day and month could be either way round."""


def moments(column: Column, numbers_too: bool) -> Array | None:
    """Seconds since 1970 with NaN for missing, or None if the values are not dates.

    `numbers_too` also takes years, 20260131 and Unix times, which only a name can tell from other numbers.
    """
    if column.bracketed or column.empty:
        return None
    if column.numeric:
        if not numbers_too or not column.all_numbers:
            return None
        low, high = np.nanmin(column.loose_numbers), np.nanmax(column.loose_numbers)
        if not (1800 <= low <= high <= 2200 or 18000101 <= low <= high <= 22001231) or column.fractional:
            fitting = (
                unit
                for unit in _EPOCH_UNITS
                if _FROM_1980_TO_2100[0] < low / unit <= high / unit < _FROM_1980_TO_2100[1]
            )
            return next((column.loose_numbers / unit for unit in fitting), None)
    elif not any(re.match(_DATE, text, re.IGNORECASE) for text in column.texts(np.arange(min(len(column), 50)))):
        return None
    codes, texts = encode(forms.as_text(column.cells))
    seconds = _parsed(pc.utf8_trim_whitespace(texts))
    return None if seconds is None else np.append(seconds, np.nan)[codes]


def _parsed(texts: Arrow) -> Array | None:
    """Arrow reads ISO 8601 many times faster than pandas, and is already loaded."""
    try:
        return to_numpy(texts.cast(pa.timestamp("us")).cast(pa.int64())) / 1e6
    except pa.ArrowInvalid:
        return _in_any_format([None if (text or "").casefold() in MISSING else text for text in texts.to_pylist()])


def _in_any_format(texts: list[str | None]) -> Array | None:
    import pandas as pd

    texts = [text and re.sub("[年月]", "-", text).replace("日", "").rstrip("-") for text in texts]
    year_first, readings = re.match(r"\d{4}", next(filter(None, texts), "")), []
    for form, day_first in (("ISO8601", False), (None, False)) if year_first else ((None, False), (None, True)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                stamps = pd.to_datetime(pd.Series(texts), utc=True, format=form, dayfirst=day_first)
            except ValueError, OverflowError:
                continue
        readings.append((stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float))
    if not year_first and len(readings) == 2 and not np.array_equal(readings[0], readings[1], equal_nan=True):
        raise AmbiguousDatesError
    return readings[0] if readings else None
