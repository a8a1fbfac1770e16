"""The columns that say how the study was set up: ids, models, folds, repeats, splits, groups and weights."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, flag
from reportgen.predictions import Array, Factor
from reportgen.reading import limits
from reportgen.reading.arrays import combine, densify, first_repeated, positions_by_code
from reportgen.reading.cells import named_codes
from reportgen.reading.column import Column, relabel, reorder
from reportgen.reading.ids import identify, is_unique
from reportgen.reading.labels import natural_order, polarity
from reportgen.reading.table import Table
from reportgen.reading.truth import is_discrete, unclaimed
from reportgen.reading.vocabulary import SPLITS, parse_name, split_words, squash
from reportgen.reading.wording import listed, quoted

_SPLIT_OF_WORD = {word: split for split, words in SPLITS.items() for word in words}
_FOLD = re.compile(r"(?i)(?:fold|resample|slice)[-_ ]?\d+")
_REPEAT = re.compile(r"(?i)(?:rep|repeat|bootstrap|boot)[-_ ]?\d+|apparent")
_FOLD_AND_REPEAT = re.compile(r"(?i)(fold[-_ ]?\d+)[._ ](rep[a-z]*[-_ ]?\d+)")
_INFERRED = ("id", "fold", "repeat", "split", "dataset", "model")
_SURELY_SPLITS = ("split", "set", "subset", "partition")
_FEW_MODELS = 8


@dataclass
class Study:
    id: Column | None = None
    firm_id: bool = False
    """False for a column that may only count the rows, or that may be a feature."""
    factors: dict[str, Factor] = field(default_factory=dict)
    """By role: model, dataset, fold, repeat, split."""
    group: Column | None = None
    weights: Column | None = None
    counts: Column | None = None
    by: dict[str, Column] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    """Where each of the factors came from."""

    @property
    def counts_rows(self) -> bool:
        """Whether the id is an index, which may be no more than the row's number."""
        return self.id is not None and parse_name(self.id.name).role == "counter"

    @property
    def roles(self) -> dict[str, list[str]]:
        single = {"id": self.id, **self.columns, "group": self.group, "weight": self.weights, "count": self.counts}
        roles = {role_option(role): column.sources for role, column in single.items() if column is not None}
        return roles | {"by": list(self.by)} if self.by else roles

    def add(self, role: str, column: Column, factor: Factor | None = None) -> None:
        if role in self.factors:
            return
        if role == "model" and column.distinct > limits.MODELS + 2:
            raise InputError(f"{column.title} names {column.distinct:,} models; the limit is {limits.MODELS}.")
        if factor is None:
            factor = column.factor if role == "model" else column.categories
        self.factors[role], self.columns[role] = factor, column


def role_option(role: str) -> str:
    return "model_column" if role == "model" else role


def find_study(table: Table, options: Options, taken: Collection[str], truth: Column | None = None) -> Study:
    """`taken`: the columns that hold truth or predictions."""

    def given(option: str) -> Column | None:
        name = getattr(options, option)
        return None if name is None else table[table.require(name, flag(option))]

    free = [name for name in unclaimed(table, options) if name not in taken]
    study = Study(group=given("group"), weights=given("weight"), counts=given("count"))
    study.by = {name: table[name] for name in (table.require(name, "--by") for name in options.by)}
    if study.weights is None and "sample_weight" in free:
        study.weights = table["sample_weight"]
    for option, role in (("model_column", "model"), ("repeat", "repeat"), ("fold", "fold"), ("split", "split")):
        if (column := given(option)) is not None:
            _add_given(study, role, column)
    for name in free:
        role = parse_name(name).role or ""
        if role in _INFERRED and not (name in study.by and role in ("model", "dataset")):
            _infer(study, table, role, table[name])
    for name in free:
        if truth is not None and parse_name(name).role == "round" and _repeats_truth(table[name], truth, study):
            study.add("repeat", table[name])
    used = {column.name for column in study.columns.values()}
    unused = [name for name in free if name not in used]
    # The groups' column may be the only id.
    unused += [study.group.name] if study.group else []
    study.id, study.firm_id = (given("id"), True) if options.id else _find_id(table, unused)
    _add_candidates(study, table, [name for name in unused if not parse_name(name).known and name not in study.by])
    if study.counts is None and study.weights is None:
        table.notes += [table[name].note("count_unused") for name in unused if parse_name(name).role == "count"]
    return study


def _add_candidates(study: Study, table: Table, names: list[str]) -> None:
    """A tuning grid predicts each row once for each setting of its parameters, and each setting is a model."""
    # Other ids come again for other reasons, as a patient's does at each visit.
    if study.id is None or not squash(study.id.name).startswith("row"):
        return
    if not names or "model" in study.factors or study.group or study.counts:
        return
    cases = combine(identify([study.id])[0] + 1, *(factor.codes + 1 for factor in study.factors.values()))
    if len(again := np.flatnonzero(cases == cases[0])) < 2:
        return
    few = [column for column in table.columns(names) if column.distinct <= min(len(again), limits.MODELS)]
    # A parameter does not vary with the row, so each of its values meets the first one.
    parameters = [c for c in few if 1 < len(set(c.factor.codes[again])) == c.distinct and not c.bracketed]
    if not parameters:
        return
    settings = densify(combine(*(column.factor.codes + 1 for column in parameters)))[0]
    if settings.max() + 1 == len(again) and first_repeated(combine(cases, settings)) is None:
        rows = again[np.argsort(settings[again])].tolist()
        titles = [", ".join(f"{column.name}={column.text(row)}" for column in parameters) for row in rows]
        parts = tuple(column.name for column in parameters)
        study.add("model", replace(parameters[0], cells=named_codes(settings, titles), parts=parts))


def _add_given(study: Study, role: str, column: Column) -> None:
    if role == "split":
        study.add(role, column, _splits(column))
    elif role != "fold" or not _add_resamples(study, column):
        study.add(role, column)


def _infer(study: Study, table: Table, role: str, column: Column) -> None:
    """A name proposes a role, and the values settle it."""
    if role == "id":
        if _FOLD.match(column.text(0)) or _REPEAT.match(column.text(0)):
            _add_resamples(study, column)
        elif column.text(0) == "train/test split":
            study.add("fold", column)
        return
    if column.fractional or column.bracketed or not column.distinct or (role == "split" and column.distinct > 1000):
        return
    splits = [_split_of(column.name, level) for level in column.factor.levels] if column.distinct < 100 else []
    if role != "model" and any(splits) and (all(splits) or squash(column.name) in _SURELY_SPLITS):
        study.add("split", column, _splits(column))
    elif role == "split":
        if squash(column.name) == "split" and (column.numeric or _all(column, _FOLD.fullmatch)):
            study.add("fold", column)
    elif not column.factor.levels:
        return
    elif role == "model" and not _shares_rows_evenly(column):
        table.notes.append(column.note("model_column_unused"))
    elif role != "fold" or not _add_resamples(study, column):
        study.add(role, column)


def _all(column: Column, test: Callable[[str], object]) -> bool:
    return all(map(test, column.factor.levels))


def _add_resamples(study: Study, column: Column) -> bool:
    """From values that say what they are: Fold01, Bootstrap07, Fold01.Rep2."""
    if _all(column, _FOLD_AND_REPEAT.fullmatch):
        for role, part in (("fold", r"\1"), ("repeat", r"\2")):
            factor = relabel(column.factor, partial(_FOLD_AND_REPEAT.sub, part))
            study.add(role, column, reorder(factor, sorted(factor.levels, key=natural_order)))
    elif _all(column, _REPEAT.fullmatch):
        study.add("repeat", column)
    elif _all(column, _FOLD.fullmatch):
        study.add("fold", column)
    else:
        return False
    return True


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


def _repeats_truth(column: Column, truth: Column, study: Study) -> bool:
    """Whether every round has the same rows, which a feature called `round` would not give."""
    if not is_discrete(column) or truth.bracketed or not 1 < len(column.factor.levels) <= len(column) // 2:
        return False
    values: Array = truth.loose_numbers if truth.numeric else truth.factor.codes
    first, *others = (np.sort(values[rows]) for rows in positions_by_code(column.factor.codes + 1))
    return "repeat" not in study.factors and all(np.array_equal(first, other, True) for other in others)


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
