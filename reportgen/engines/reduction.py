"""The queries that reduce the rows. What each returns is bounded by its bins and buckets."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from reportgen.engines.cells import Cells, Columns, Scheme
from reportgen.engines.layout import Layout
from reportgen.engines.slicing import with_periods
from reportgen.engines.tables import Expression, Frame, fetch, nw, refuse, staged
from reportgen.options import Period
from reportgen.predictions import Array, Buckets, Rows
from reportgen.reading.sources.arrow import encode, to_numpy
from reportgen.reading.sources.values import as_text, concatenate, values_of_arrow
from reportgen.stats.codes import combine, densify
from reportgen.stats.periods import fitting_period
from reportgen.stats.persistence import MOST_STEPS

BUCKETS = 1024
ROWS_FOR_A_VARIANCE = 5_000_000
_FEW_GROUPS = 2000
_COUNTED_GROUPS = 2_000_000
_LEVELS_AT_FULL_DETAIL = 6
_MOST_PERIODS = 200
_DAY = 86400


class Reducer:
    def __init__(self, layout: Layout, paired: bool, period: Period | None, rarest: float = 0) -> None:
        """`rarest` is how many rows the rarer of two classes has."""
        self._layout, self._frame, self._paired, self._period = layout, layout.frame, paired, period
        self._weight = nw.col("weight") if layout.weighted else None
        plain = not (layout.weighted or layout.group)
        self._one_in = (
            max(int(min(layout.rows / ROWS_FOR_A_VARIANCE, 50 * rarest / ROWS_FOR_A_VARIANCE)), 1) if plain else 1
        )

    def _on(self, frame: Frame) -> Reducer:
        """What has been found out about all rows is kept."""
        other = copy(self)
        other._frame = frame
        return other

    def tally(
        self,
        keys: Mapping[str, Expression],
        doing: str,
        sums: Mapping[str, Expression] = {},
        ranges: Mapping[str, Expression] = {},
        stages: Mapping[str, Expression] = {},
    ) -> pa.Table:
        """By key: n, mass, the weighted sums, and the lowest and highest of each range."""
        weight = self._weight
        summed = {name: own.cast(nw.Float64) if weight is None else own * weight for name, own in sums.items()}
        summed |= {} if weight is None else {"mass": weight}
        totals = [nw.len().alias("n"), *(nw.col(f"_{name}").sum().alias(name) for name in summed)]
        totals += [
            getattr(nw.col(f"_{name}"), end)().alias(f"{name}_{end}") for name in ranges for end in ("min", "max")
        ]
        columns = {f"_{name}": own for name, own in {**keys, **summed, **ranges}.items()}
        grouped = (
            staged(self._frame, stages).with_columns(**columns).group_by(*(f"_{name}" for name in keys)).agg(*totals)
        )
        found = fetch(grouped, doing)
        found = found.rename_columns([name.removeprefix("_") for name in found.column_names])
        # Engines answer in any order, and a report must not depend on it.
        found = found.cast(
            pa.schema((f.name, pa.large_string() if _is_worded(f.type) else f.type) for f in found.schema)
        )
        return found.sort_by([(name, "ascending") for name in keys])

    def classes(self, key: str, values: pa.ChunkedArray) -> Array:
        if key not in self._layout.codes:
            return to_numpy(values.cast(pa.int64()))
        codes, labels = encode(values)
        return np.array([self._layout.codes[key][label] for label in labels.to_pylist()], np.int32)[codes]

    @cached_property
    def groups(self) -> int | None:
        """Counted where they are few enough, and else estimated from a share of them."""
        if self._layout.group is None:
            return None

        def count(one_in: int) -> int:
            some = self._frame.filter((nw.col("bucket") % one_in == 0) & ~nw.col("group").is_null())
            return (
                fetch(some.select("group").unique().select(nw.len()), "Counting the groups")["len"][0].as_py() * one_in
            )

        estimate = count(max(self._layout.rows // _COUNTED_GROUPS, 1))
        return count(1) if estimate < _COUNTED_GROUPS <= self._layout.rows // 2 else estimate

    @cached_property
    def _span(self) -> tuple[float, float]:
        found = self.tally({"all": nw.lit(0)}, "Finding the dates", ranges={"time": nw.col("seconds")})
        return found["time_min"][0].as_py(), found["time_max"][0].as_py()

    @cached_property
    def _step(self) -> Expression:
        """Days stay whole. Rows without a time go with the last step."""
        first, last = self._span
        width = max(math.ceil((last - first + 1) / MOST_STEPS), 1)
        width = math.ceil(width / _DAY) * _DAY if first % _DAY == last % _DAY == 0 else width
        return ((nw.col("seconds").fill_null(last) - first) / width).floor().cast(nw.Int32)

    @cached_property
    def periods(self) -> tuple[Reducer, int]:
        """The same rows with a column `period`, and about how many values that takes."""
        first, last = self._span
        period = self._period or fitting_period(np.array(self._span), self._layout.rows)
        days = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}[period]
        if (count := math.ceil((last - first) / _DAY / days) + 1) > _MOST_PERIODS:
            refuse(f"over {_MOST_PERIODS} periods, as --period {period} gives")
        return self._on(with_periods(self._frame, period)), count

    def rows(
        self, cells: Cells, position: int, cut: Mapping[str, Expression], levels: int, about: str
    ) -> tuple[Rows, pa.Table]:
        """One model's cells, also cut by these keys, and the table that they came from with a row for each."""
        coarser = 1 if not cut else 2 ** max(math.ceil(math.log2(levels / _LEVELS_AT_FULL_DETAIL)), 1)
        scheme, doing = cells.scheme(coarser), f"{cells.model.name}{about}"
        ranges = {"value": scheme.ranged} if scheme.ranged is not None else {}
        ranges |= {"time": nw.col("seconds")} if "period" in cut else {}
        sums = scheme.sums | ({} if self._weight is None else {"squares": self._weight})
        found = self.tally({**cut, **scheme.keys}, f"Reducing the rows of {doing}", sums, ranges, scheme.stages)
        strata, buckets, steps = self._strata(found, scheme, cut, doing)
        n = to_numpy(found["n"]).astype(float)
        mass = n if self._weight is None else to_numpy(found["mass"])
        keys = {
            name: self.classes(name if name != "label" else f"label{position}", found[name]) for name in scheme.keys
        }
        columns: Columns = keys | {name: to_numpy(found[name]) / mass for name in sums} | {"n": n, "mass": mass}
        columns |= (
            {"low": to_numpy(found["value_min"]), "high": to_numpy(found["value_max"])}
            if scheme.ranged is not None
            else {}
        )
        rows = cells.rows(columns | {"stratum": strata}, scheme)
        assert rows.summary is not None
        copies = len(rows) // len(n)
        source = np.tile(np.arange(len(n)), copies)
        rows = replace(rows, counts=n[source] / copies, summary=replace(rows.summary, buckets=buckets, steps=steps))
        if self._weight is not None:
            rows, source = _weighted(rows, mass[source] / copies, columns["squares"][source], source)
        return rows, found.take(source)

    def _strata(
        self, cells: pa.Table, scheme: Scheme, cut: Mapping[str, Expression], doing: str
    ) -> tuple[Array, Buckets | None, Buckets | None]:
        exact = {**cut, **{name: scheme.keys[name] for name in scheme.exact}}
        keys = exact | {name: (scheme.keys[name] / size).floor().cast(nw.Int32) for name, size in scheme.merged.items()}
        terms, tables = {f"term{at}": term for at, term in enumerate(scheme.terms)}, {}
        one_in = 1 if cut else self._one_in
        if self._paired or self.groups:
            count = 2**31 if (self.groups or math.inf) <= _FEW_GROUPS else BUCKETS // (2 if cut else 1)
            some = self if one_in == 1 else self._on(self._frame.filter(nw.col("bucket") < 2**31 // one_in))
            tables["buckets"] = some.tally(
                keys | {"unit": nw.col("bucket") % count},
                f"Summing the buckets of {doing}",
                terms,
                stages=scheme.stages,
            )
        if self._layout.dated:
            tables["steps"] = self.tally(
                keys | {"unit": self._step}, f"Summing the times of {doing}", terms, stages=scheme.stages
            )
        parts = [cells, *tables.values()]
        codes = [encode(concatenate([as_text(values_of_arrow(part[name])) for part in parts]))[0] + 1 for name in exact]
        for name, size in scheme.merged.items():
            merged = np.concatenate([to_numpy(cells[name]) // size, *(to_numpy(own[name]) for own in tables.values())])
            codes.append(merged - merged.min())
        strata, *others = np.split(densify(combine(*codes))[0], np.cumsum(list(map(len, parts)))[:-1])
        found = {
            kind: self._buckets(table, own, list(terms))
            for (kind, table), own in zip(tables.items(), others, strict=True)
        }
        return strata, found["buckets"]._replace(one_in=one_in) if "buckets" in found else None, found.get("steps")

    def _buckets(self, table: pa.Table, strata: Array, terms: Sequence[str]) -> Buckets:
        mass = to_numpy(table["n" if self._weight is None else "mass"]).astype(float)
        sums = np.column_stack([to_numpy(table[name]) for name in terms] or [0 * mass])
        return Buckets(strata, densify(to_numpy(table["unit"].cast(pa.int64())))[0], mass, sums, self.groups)


def _is_worded(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string_view(kind) or pa.types.is_dictionary(kind))


def _weighted(rows: Rows, mass: Array, typical: Array, source: Array) -> tuple[Rows, Array]:
    """Unequal weights are worth fewer rows of the `typical` weight. The rest of a cell's rows weigh next to nothing."""
    assert rows.counts is not None
    worth = np.minimum(mass / typical, rows.counts)
    rest = np.flatnonzero(rows.counts - worth > 1e-9)
    both = np.r_[np.arange(len(rows)), rest]
    counts, weights = np.r_[worth, (rows.counts - worth)[rest]], np.r_[typical, 1e-14 * typical[rest]]
    return replace(rows[both], counts=counts, weights=weights), source[both]
