"""The columns that say how the study was set up: ids, models, folds, repeats, splits, groups and weights."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from reportgen.errors import InputError
from reportgen.options import NONE, Options, flag
from reportgen.predictions import Factor
from reportgen.reading import limits
from reportgen.reading.labels import polarity
from reportgen.reading.roles.evidence import Evidence, is_numbered, names_models, names_repeats
from reportgen.reading.roles.groups import find_group
from reportgen.reading.roles.producers import caret_grid, r_resamples, tidymodels_resamples
from reportgen.reading.roles.tallies import find_counts
from reportgen.reading.roles.time import Timing
from reportgen.reading.table.column import Column
from reportgen.reading.table.factors import relabel, reorder
from reportgen.reading.table.ids import identify, is_unique
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import EVERYDAY, SPLITS, parse_name, split_words, squash
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note
from reportgen.stats.codes import combine

_SPLIT_OF_WORD = {word: split for split, words in SPLITS.items() for word in words}
_SURELY_SPLITS = ("split", "set", "subset", "partition")


@dataclass(frozen=True)
class DesignColumns:
    id: Column | None
    firm_id: bool
    """False for a column that may only count the rows, or that may be a feature."""
    factors: Mapping[str, Factor]
    """By role: model, dataset, fold, repeat, split."""
    columns: Mapping[str, Column]
    """Where each of the factors came from."""
    group: Column | None
    weights: Column | None
    counts: Column | None
    by: Mapping[str, Column]
    shown: Mapping[str, Column]
    timing: Timing | None
    independent: bool
    """Whether the user says that rows are, although an id comes again."""

    @property
    def counts_rows(self) -> bool:
        """Whether the id is an index, which may be no more than the row's number."""
        return self.id is not None and parse_name(self.id.name).role == "counter"

    @property
    def roles(self) -> dict[str, list[str]]:
        single = {"id": self.id, **self.columns, "group": self.group, "weight": self.weights, "count": self.counts}
        single |= self.timing.columns if self.timing else {}
        roles = {role_option(role): column.sources for role, column in single.items() if column is not None}
        return roles | {role: list(names) for role, names in (("by", self.by), ("show", self.shown)) if names}


def role_option(role: str) -> str:
    return "model_column" if role == "model" else role


def find_design_columns(
    table: Table,
    options: Options,
    truth: Column,
    predictions: Sequence[Column],
    key: Column | None,
    timing: Timing | None,
    notes: list[Note],
) -> DesignColumns:
    """`key`: the column that a truth file was joined on."""

    def given(option: str) -> Column | None:
        name = getattr(options, option)
        return None if name in (None, NONE) else table[table.require(name, flag(option))]

    taken = {name for column in (truth, *predictions) for name in column.sources}
    by = {name: table[name] for name in (table.require(name, "--by") for name in options.by)}
    free = [name for name in unclaimed(table, options) if name not in taken]
    group, weights, counts = given("group"), given("weight"), given("count")
    if weights is None and "sample_weight" in free:
        weights = table["sample_weight"]
    found = _Factors()
    for role in ("model", "repeat", "fold", "split"):
        if (column := given(role_option(role))) is not None:
            found.add(column, _as_given(role, column))
    for name in free:
        found.add_by_name(table, name, sliced=name in by)
    # The groups' column may be the only id.
    id, firm = _find_id(table, found.without(free) + ([group.name] if group else []))
    if id is None and timing and (forecast := timing.key) is not None:
        id = forecast if is_unique(forecast) or any(parse_name(name).role == "model" for name in table.names) else None
    id, firm = (named, True) if (named := key or given("id")) else (id, firm)
    unsliced = [name for name in found.without(free) if name not in by]
    found.add_by_rows(table, unsliced, truth, id, notes)
    unknown = [name for name in found.without(unsliced) if not parse_name(name).known]
    if (
        id
        and not (group or counts or "model" in found.factors)
        and (grid := caret_grid(table, id, found.factors.values(), unknown))
    ):
        found.add(grid, _as_given("model", grid))
    if options.group is None:
        group = find_group(
            table, found.without(free) + ([id.name] if id and not id.parts else []), id, found.factors, truth
        )
    if options.count is None and weights is None and (id is None or parse_name(id.name).role == "counter"):
        described = [truth, *predictions, *found.columns.values(), *by.values()]
        spoken_for = [column.name for column in (id, group) if column]
        counts = find_counts(table, [n for n in found.without(unsliced) if n not in spoken_for], described, notes)
    shown = {name: table[name] for name in (table.require(name, "--show") for name in options.show)}
    return DesignColumns(
        id, firm, found.factors, found.columns, group, weights, counts, by, shown, timing, options.group == NONE
    )


class _Factors:
    """The factors found so far. The first column for each role keeps it."""

    def __init__(self) -> None:
        self.factors: dict[str, Factor] = {}
        self.columns: dict[str, Column] = {}

    def add(self, column: Column, factors: Mapping[str, Factor]) -> None:
        for role, factor in factors.items():
            if role not in self.factors:
                self.factors[role], self.columns[role] = factor, column

    def without(self, names: Sequence[str]) -> list[str]:
        used = {name for column in self.columns.values() for name in column.sources}
        return [name for name in names if name not in used]

    def add_by_name(self, table: Table, name: str, sliced: bool) -> None:
        """The roles that a column's own values can settle."""
        role = parse_name(name).role or ""
        if role in ("id", "fold", "repeat", "split", "dataset") and not (sliced and role in ("dataset", "repeat")):
            self.add(table[name], _by_values(role, table[name], sliced))

    def add_by_rows(
        self, table: Table, names: Sequence[str], truth: Column, id: Column | None, notes: list[Note]
    ) -> None:
        """Models and repeats, which must have predicted the same cases."""
        roles = {name: role for name in names if (role := parse_name(name).role) in ("model", "repeat", "round")}
        columns = [column for column in table.columns(list(roles)) if _has_levels(column)]
        ids = identify([id])[0] + 1 if id and columns else None
        if ids is not None and "dataset" in self.factors:
            ids = combine(ids, self.factors["dataset"].codes + 1)
        for column in sorted(columns, key=lambda column: (roles[column.name], squash(column.name) in EVERYDAY)):
            evidence, role = Evidence(column, truth, ids), "model" if roles[column.name] == "model" else "repeat"
            if role in self.factors:
                continue
            others = [f for other, f in self.factors.items() if other != "fold"]
            others += [other.factor for other in columns if roles[other.name] != roles[column.name]]
            if roles[column.name] == "round":
                borne_out = len(column.factor.levels) > 1 and (evidence.same_rows or evidence.shares_ids(*others))
            else:
                borne_out = (names_models if role == "model" else names_repeats)(evidence, others)
            if borne_out:
                self.add(column, _as_given(role, column))
            elif role == "model" and not evidence.distinct_ids:
                notes.append(column.note("model_column_unused"))


def _as_given(role: str, column: Column) -> dict[str, Factor]:
    if role == "split":
        return {role: _splits(column)}
    if role != "model":
        return (r_resamples(column) if role == "fold" else {}) or {role: column.categories}
    if column.distinct > limits.MODELS + 2:
        raise InputError(f"{column.title} names {column.distinct:,} models; the limit is {limits.MODELS}.")
    return {role: column.factor}


def _has_levels(column: Column) -> bool:
    return not (column.fractional or column.bracketed or column.empty)


def _by_values(role: str, column: Column, sliced: bool) -> dict[str, Factor]:
    """A name proposes a role, and the values settle it."""
    if role == "id":
        return tidymodels_resamples(column)
    if not _has_levels(column) or (role == "split" and column.distinct > 1000):
        return {}
    splits = [_split_of(column.name, level) for level in column.factor.levels] if column.distinct < 100 else []
    if any(splits) and (all(splits) or squash(column.name) in _SURELY_SPLITS):
        if squash(column.name) == "train":
            return {} if sliced else _refuse_bare_flag(column)
        return {"split": _splits(column)}
    if role == "split":
        numbered = squash(column.name) == "split" and (column.numeric or r_resamples(column).keys() == {"fold"})
        return {"fold": column.categories} if numbered else {}
    if role == "repeat":
        return {role: factor for role, factor in r_resamples(column).items() if role == "repeat"}
    return _as_given(role, column) if role == "dataset" or r_resamples(column) or is_numbered(column) else {}


def _refuse_bare_flag(column: Column) -> NoReturn:
    name = quoted(column.name)
    raise InputError(f"{column.title} may mark the training rows, or be a feature. Give --split {name} or --by {name}.")


def _split_of(name: str, level: str) -> str | None:
    """From the likes of `Train`, `test_2` and, in a column called `is_train`, 1."""
    flagged = _SPLIT_OF_WORD.get(re.sub("^(is|in)", "", squash(name)))
    if flagged in ("train", "test") and (side := polarity(level)) is not None:
        return "train" if side == (flagged == "train") else "test"
    # `mnist_test` names a data set.
    words = split_words(level)[:1] if squash(name) in _SURELY_SPLITS else ()
    return next((_SPLIT_OF_WORD[word] for word in (squash(level), *words) if word in _SPLIT_OF_WORD), None)


def _splits(column: Column) -> Factor:
    if unknown := [level for level in column.categories.levels if _split_of(column.name, level) is None]:
        raise InputError(
            f"{column.title} holds {listed(unknown, 5)}, where train, validation or test belongs. Rename those values, "
            "or give the column another name if it is no split."
        )
    return reorder(relabel(column.categories, partial(_split_of, column.name)), list(SPLITS))


def id_candidates(names: Collection[str]) -> list[str]:
    ranks = ("id", "key", "file", "counter")
    roles = {name: parse_name(name).role for name in names}
    return [name for rank in ranks for name in names if roles[name] == rank]


def _find_id(table: Table, names: Collection[str]) -> tuple[Column | None, bool]:
    columns = [column for column in table.columns(id_candidates(names)) if not column.bracketed]
    columns = [column for column in columns if column.text(0) or column.factor.levels]
    if not columns:
        return None, False
    firm = parse_name(columns[0].name).role == "id"
    if firm or len(columns) == 1:
        return columns[0], firm
    return next((column for column in columns if is_unique(column)), columns[0]), False
