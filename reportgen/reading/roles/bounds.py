"""Prediction intervals and quantiles, which belong to a model and are not models themselves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.roles.outputs import Bound, Output
from reportgen.reading.table.column import Column
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import parse_name, squash
from reportgen.reading.wording import quoted
from reportgen.stats.arrays import sample

_END = re.compile(
    r"(?i)(?:(?P<base>.*?)[-_. ])??(?:[cp]i[-_. ]?)?(?:(?P<early>\d\d)%?[-_. ])?"
    r"(?P<side>lo|hi|low|high|lower|upper|lwr|upr)(?:[-_. ]?(?:bound|ci|pi))?(?:[-_. ]?(?P<level>\d\d(?:\.\d+)?)%?)?"
)
_QUANTILE = re.compile(
    r"(?i)(?:(?P<base>.*?)[-_. ])??(?:(?:q|p|quantile)[-_ ]?(?P<named>0?\.\d+|\d\d?(?:\.\d)?)|(?P<bare>0\.\d+))"
)
_PROPHETS_LEVEL = 0.8
_MANY_VALUES = 20
_IN_ORDER = 0.9
"""Quantiles that are fitted apart cross now and then."""


class Family(NamedTuple):
    """One model's bounds, in rising order."""

    base: str
    bounds: list[Bound]

    @property
    def median(self) -> Column | None:
        return next((bound.column for bound in self.bounds if bound.share == 0.5), None)


def find_families(table: Table, free: Sequence[str], truth: Column, options: Options) -> list[Family]:
    """Beside a truth of classes, `prob_low` and `prob_high` are no interval."""
    names = [*free, *(name for name in map(table.find, options.pred) if name)]
    found: dict[str, dict[str, tuple[float, float | None]]] = {}
    for name, base, place, share in [*_ends(names, options), *_quantiles(names, options)]:
        found.setdefault(base, {})[name] = place, share
    if (
        options.lower
        or not found
        or not truth.numeric
        or not (truth.fractional or options.task == "regression" or truth.distinct > _MANY_VALUES)
    ):
        return []
    families = [
        Family(base, [Bound(table[name], own[name][1]) for name in sorted(own, key=lambda name: own[name][0])])
        for base, own in found.items()
        if min(place for place, _ in own.values()) < 0.5 <= max(place for place, _ in own.values())
        and (not base or table.find(base) or parse_name(base).predictive)
    ]
    return [family for family in families if _rises([bound.column for bound in family.bounds])]


def _ends(names: Sequence[str], options: Options) -> Iterator[tuple[str, str, float, float | None]]:
    for name in names:
        match = _END.fullmatch(name)
        if match is None or (not match["base"] and name.lower() in ("low", "high")):
            continue
        base, upper, stated = match["base"] or "", match["side"][0].lower() in "hu", match["level"] or match["early"]
        level = (
            float(stated) / 100 if stated else options.interval_level or (_PROPHETS_LEVEL if base == "yhat" else None)
        )
        share = _share(level, upper)
        yield name, base, float(upper) if share is None else share, share


def _share(level: float | None, upper: bool) -> float | None:
    return None if level is None else round((1 + level if upper else 1 - level) / 2, 10)


def _quantiles(names: Sequence[str], options: Options) -> Iterator[tuple[str, str, float, float | None]]:
    for name in names:
        if match := _QUANTILE.fullmatch(name):
            number = float(match["named"] or match["bare"])
            share = number if number < 1 else number / 100
            if share == 0.5 or name not in options.pred:
                yield name, match["base"] or "", share, share


def _rises(columns: Sequence[Column]) -> bool:
    if not all(column.all_numbers for column in columns):
        return False
    steps = np.diff([sample(column.loose_numbers) for column in columns], axis=0)
    return bool(np.sum(steps >= 0) >= _IN_ORDER * np.sum(~np.isnan(steps)))


def lone_medians(table: Table, families: Sequence[Family]) -> list[Output]:
    """Models that give quantiles alone, and so are judged by their medians."""
    return [
        Output(parse_name(family.base).qualifier or family.base or median.name, median, bounds=tuple(family.bounds))
        for family in families
        if (median := family.median) is not None and not (family.base and table.find(family.base))
    ]


def with_bounds(table: Table, outputs: Sequence[Output], families: Sequence[Family], options: Options) -> list[Output]:
    if options.lower:
        if len(options.lower) != len(outputs):
            raise InputError(
                f"Give --lower and --upper once for each of the {len(outputs)} models of {table.file}, in order."
            )
        return [
            replace(own, bounds=_given(table, lower, upper, options))
            for own, lower, upper in zip(outputs, options.lower, options.upper, strict=True)
        ]

    def bounds_of(output: Output) -> tuple[Bound, ...]:
        point = output.pred or output.score
        assert point is not None
        for family in families:
            named = point is family.median or squash(family.base) == squash(point.name)
            plain = not parse_name(family.base).qualifier and len(outputs) == 1
            if named or (plain and _rises([family.bounds[0].column, point, family.bounds[-1].column])):
                return tuple(family.bounds)
        return ()

    return [replace(output, bounds=output.bounds or bounds_of(output)) for output in outputs]


def _given(table: Table, lower: str, upper: str, options: Options) -> tuple[Bound, ...]:
    ends = table[table.require(lower, "--lower")], table[table.require(upper, "--upper")]
    if ends[0].all_numbers and ends[1].all_numbers and not _rises(ends):
        raise InputError(f"{ends[0].title} is often above {quoted(ends[1].name)}. Swap --lower and --upper.")
    return tuple(Bound(column, _share(options.interval_level, bool(at))) for at, column in enumerate(ends))
