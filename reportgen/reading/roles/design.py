"""The columns that say how the study was set up: ids, models, folds, repeats, splits, groups and weights."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, flag
from reportgen.predictions import Array, Factor
from reportgen.reading import limits
from reportgen.reading.labels import polarity
from reportgen.reading.roles.producers import caret_grid, r_resamples, tidymodels_resamples
from reportgen.reading.table.column import Column, is_discrete
from reportgen.reading.table.factors import relabel, reorder
from reportgen.reading.table.ids import is_unique
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import SPLITS, parse_name, split_words, squash
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note
from reportgen.stats.codes import rows_by_code

_SPLIT_OF_WORD = {word: split for split, words in SPLITS.items() for word in words}
_INFERRED = ("id", "fold", "repeat", "split", "dataset", "model")
_SURELY_SPLITS = ("split", "set", "subset", "partition")
_FEW_MODELS = 8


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

    @property
    def counts_rows(self) -> bool:
        """Whether the id is an index, which may be no more than the row's number."""
        return self.id is not None and parse_name(self.id.name).role == "counter"

    @property
    def roles(self) -> dict[str, list[str]]:
        single = {"id": self.id, **self.columns, "group": self.group, "weight": self.weights, "count": self.counts}
        roles = {role_option(role): column.sources for role, column in single.items() if column is not None}
        return roles | {"by": list(self.by)} if self.by else roles


def role_option(role: str) -> str:
    return "model_column" if role == "model" else role


def find_design_columns(
    table: Table, options: Options, taken: Collection[str], truth: Column, key: Column | None, notes: list[Note]
) -> DesignColumns:
    """`taken`: the columns that hold truth or predictions. `key`: the one that a truth file was joined on."""

    def given(option: str) -> Column | None:
        name = getattr(options, option)
        return None if name is None else table[table.require(name, flag(option))]

    free = [name for name in unclaimed(table, options) if name not in taken]
    group, weights, counts = given("group"), given("weight"), given("count")
    by = {name: table[name] for name in (table.require(name, "--by") for name in options.by)}
    if weights is None and "sample_weight" in free:
        weights = table["sample_weight"]
    factors: dict[str, Factor] = {}
    columns: dict[str, Column] = {}
    for column, found in _proposals(table, options, free, truth, notes):
        for role in [role for role in found if role not in factors]:
            factors[role], columns[role] = found[role], column
    used = {column.name for column in columns.values()}
    unused = [name for name in free if name not in used]
    # The groups' column may be the only id.
    id, firm = (given("id"), True) if options.id else _find_id(table, unused + ([group.name] if group else []))
    unknown = [name for name in unused if not parse_name(name).known and name not in by]
    if (
        id
        and "model" not in factors
        and not (group or counts)
        and (grid := caret_grid(table, id, factors.values(), unknown))
    ):
        factors["model"], columns["model"] = _as_given("model", grid)["model"], grid
    if counts is None and weights is None:
        notes += [table[name].note("count_unused") for name in unused if parse_name(name).role == "count"]
    return DesignColumns(key or id, firm or key is not None, factors, columns, group, weights, counts, by)


def _proposals(
    table: Table, options: Options, free: Sequence[str], truth: Column, notes: list[Note]
) -> Iterator[tuple[Column, dict[str, Factor]]]:
    """Columns with the factors that they give, by role. The first for each role has the best claim."""
    for role in ("model", "repeat", "fold", "split"):
        if (name := getattr(options, role_option(role))) is not None:
            column = table[table.require(name, flag(role_option(role)))]
            yield column, _as_given(role, column)
    slicing = {table.find(name) for name in options.by}
    for name in free:
        role = parse_name(name).role or ""
        if role in _INFERRED and not (name in slicing and role in ("model", "dataset")):
            yield table[name], _inferred(role, table[name], notes)
    for name in free:
        if parse_name(name).role == "round" and _repeats_truth(table[name], truth):
            yield table[name], {"repeat": table[name].categories}


def _as_given(role: str, column: Column) -> dict[str, Factor]:
    if role == "split":
        return {role: _splits(column)}
    if role != "model":
        return (r_resamples(column) if role == "fold" else {}) or {role: column.categories}
    if column.distinct > limits.MODELS + 2:
        raise InputError(f"{column.title} names {column.distinct:,} models; the limit is {limits.MODELS}.")
    return {role: column.factor}


def _inferred(role: str, column: Column, notes: list[Note]) -> dict[str, Factor]:
    """A name proposes a role, and the values settle it."""
    if role == "id":
        return tidymodels_resamples(column)
    if column.fractional or column.bracketed or not column.distinct or (role == "split" and column.distinct > 1000):
        return {}
    splits = [_split_of(column.name, level) for level in column.factor.levels] if column.distinct < 100 else []
    if role != "model" and any(splits) and (all(splits) or squash(column.name) in _SURELY_SPLITS):
        return {"split": _splits(column)}
    if role == "split":
        numbered = squash(column.name) == "split" and (column.numeric or r_resamples(column).keys() == {"fold"})
        return {"fold": column.categories} if numbered else {}
    if not column.factor.levels:
        return {}
    if role == "model" and not _shares_rows_evenly(column):
        notes.append(column.note("model_column_unused"))
        return {}
    return _as_given(role, column)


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
            f"{column.title} holds {listed(unknown, 5)}, where train, validation or test belongs. Rename those values; "
            f"if they are folds, give --fold {quoted(column.name)}."
        )
    return reorder(relabel(column.categories, partial(_split_of, column.name)), list(SPLITS))


def _shares_rows_evenly(column: Column) -> bool:
    """Models do. A feature called `model`, as of cars, does not."""
    sizes = np.bincount(column.factor.codes + 1)[1:]
    few = len(sizes) <= _FEW_MODELS and not column.numeric
    return few or len(sizes) == 1 or bool(np.median(sizes) >= max(2, 0.95 * sizes.max()))


def _repeats_truth(column: Column, truth: Column) -> bool:
    """Whether every round has the same rows, which a feature called `round` would not give."""
    if not is_discrete(column) or truth.bracketed or not 1 < len(column.factor.levels) <= len(column) // 2:
        return False
    values: Array = truth.loose_numbers if truth.numeric else truth.factor.codes
    first, *others = (np.sort(values[rows]) for rows in rows_by_code(column.factor.codes + 1).values())
    return all(np.array_equal(first, other, True) for other in others)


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
