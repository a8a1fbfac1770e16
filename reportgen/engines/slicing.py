"""A `--by` column or the time as a key with few values, and the levels that those stand for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen.engines.sampling import Sample
from reportgen.engines.tables import Expression, Frame, among, fetch, nw, refuse, staged
from reportgen.options import Options, Period
from reportgen.predictions import OTHER_LEVELS, Array, Factor
from reportgen.reading import limits
from reportgen.reading.encoding.slicing import slicing
from reportgen.reading.sources.arrow import encode, from_numpy, to_numpy
from reportgen.reading.sources.values import values_of_arrow
from reportgen.reading.wording import quoted
from reportgen.stats.levels import MOST_NUMBERS, levels_to_keep, named_cuts, range_name
from reportgen.stats.ranks import Distribution

_MOST_SPELLINGS = 200
_OTHER = "\1"


@dataclass(frozen=True)
class Slicer:
    key: Expression
    size: int
    """About how many values it takes."""
    levels: Callable[[pa.ChunkedArray], Factor]


def slicer(sample: Sample, name: str, options: Options) -> Slicer:
    column, table = sample.column(name), sample.table
    values = slicing(column, options.period)
    if not isinstance(values, Factor) and len(np.unique(values[~np.isnan(values)])) > MOST_NUMBERS:
        return _quartiles(table.number(name), values)
    text = table.raw(name).cast(nw.String)
    counts = table.frame.select(text=text, raw=table.raw(name)).group_by("text", "raw").agg(nw.len())
    found = fetch(counts.head(limits.SLICE_LEVELS + 1), f"Counting the levels of {name}")
    if len(found) > limits.SLICE_LEVELS:
        refuse(f"a --by column with over {limits.SLICE_LEVELS:,} values, as {quoted(name)}. For dates, give --time")
    found = found.take(from_numpy(np.argsort(to_numpy(found["len"]))))
    distinct_cells = replace(column, cells=values_of_arrow(found["raw"]))
    levels = slicing(distinct_cells, options.period)
    if not isinstance(levels, Factor):
        distinct = np.unique(levels[~np.isnan(levels)])
        codes = np.where(np.isnan(levels), -1, np.searchsorted(distinct, levels))
        levels = Factor(codes, tuple(f"{value:.15g}" for value in distinct))
    sizes = np.bincount(levels.codes + 1, to_numpy(found["len"]), len(levels.levels) + 1)[1:]
    kept = {-1, *levels_to_keep(sizes).tolist()}
    code_of = {
        own: code for own, code in zip(found["text"].to_pylist(), levels.codes.tolist(), strict=True) if code in kept
    }
    if len(code_of) > _MOST_SPELLINGS:
        refuse(f"levels that are written in as many ways as those of {quoted(name)}. For dates, give --time")
    key = (
        text if len(code_of) == len(found) else nw.when(among(text, list(code_of))).then(text).otherwise(nw.lit(_OTHER))
    )
    # Each level under its commonest spelling, which comes last.
    written = distinct_cells.categories
    spellings = {written.levels[code].casefold(): written.levels[code] for code in written.codes if code >= 0}
    names = (*(spellings.get(level.casefold(), level) for level in levels.levels), OTHER_LEVELS)

    def of_cells(keys: pa.ChunkedArray) -> Factor:
        codes, texts = encode(keys)
        own = [code_of.get(text, len(names) - 1) for text in texts.to_pylist()]
        return Factor(np.array([*own, -1])[codes], names)

    return Slicer(key, len(code_of) + 1, of_cells)


def _quartiles(number: Expression, values: Array) -> Slicer:
    """The cuts are those of the sample."""
    cuts, shown = named_cuts(Distribution(values[~np.isnan(values)]).quantiles(np.array([0.25, 0.5, 0.75])), 4)
    above = nw.sum_horizontal(*((number > cut).cast(nw.Int32) for cut in cuts.tolist()))
    names = tuple(range_name(shown, at, at) for at in range(len(cuts) + 1))
    key = nw.when(number.is_finite()).then(above).otherwise(nw.lit(-1))
    return Slicer(key, len(names) + 1, lambda keys: Factor(to_numpy(keys), names))


def with_periods(frame: Frame, period: Period) -> Frame:
    """Adds `period`, which is equal for the `seconds` of one period. Months follow Hinnant's `civil_from_days`."""
    days, since, centuries, julian, years = map(nw.col, ("days", "since", "centuries", "julian", "years"))
    stages = {"days": (nw.col("seconds") / 86400).floor()}
    if period in ("hour", "day", "week"):
        number = {"hour": nw.col("seconds") / 3600, "day": days, "week": (days + 3) / 7}[period]
    else:
        # Since 1 March 1600, so that a leap day ends its year.
        stages |= {"since": days + 135080, "centuries": ((4 * since + 3) / 146097).floor()}
        stages |= {"julian": since + centuries - (centuries / 4).floor(), "years": ((4 * julian + 3) / 1461).floor()}
        stages["months"] = 12 * years + ((5 * (julian - (1461 * years / 4).floor()) + 2) / 153).floor() + 2
        number = nw.col("months") / {"month": 1, "quarter": 3, "year": 12}[period]
    return staged(frame, stages | {"period": number.floor().cast(nw.Int64)})
