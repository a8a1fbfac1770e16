"""Tables of finished scores, by model and by data set or fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.roles.design import role_option
from reportgen.reading.roles.truth import truth_candidates
from reportgen.reading.table.column import Column
from reportgen.reading.table.inputs import Input
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import METRICS, SUMMARIES, names_an_item, parse_name, squash
from reportgen.reading.wording import listed
from reportgen.stats.codes import combine, first_repeated

TRIAL_ROLES = ("dataset", "repeat", "fold")
type Trial = tuple[str, str, str]
type Entry = tuple[str, Trial, float]
"""A model's score on a block."""


@dataclass(frozen=True)
class Finished:
    """What one table gives."""

    entries: list[Entry]
    roles: dict[str, list[str]]
    metric_name: str | None = None


def is_benchmark(table: Table, options: Options) -> bool:
    """Scores by model and block, and nothing that is predicted."""
    if options.task not in (None, "benchmark") or options.truth or options.truth_file:
        return False
    roles = {parse_name(name).role for name in table.names}
    if options.task == "benchmark":
        return not (truth_candidates(table, options) and (roles & {"pred", "score"} or options.pred or options.score))
    if truth_candidates(table, options) or options.pred or roles & {"pred", "id"}:
        return False
    keys = _keys(table, options)
    measured = any(_is_metric(name) for name in table.names) or "metric" in keys
    if "model" in keys:
        return _has_blocks(keys) and (measured or len(table.names) == len(keys) + 1)
    return "dataset" in keys and "score" not in roles and _one_row_each(keys)


def _one_row_each(keys: dict[str, Column]) -> bool:
    return first_repeated(combine(*(column.factor.codes + 1 for column in keys.values()))) is None


def _is_metric(name: str) -> bool:
    return parse_name(name).has(METRICS) or squash(name) in METRICS


def _keys(table: Table, options: Options) -> dict[str, Column]:
    given = (
        ("model", options.model_column, "--model-column"),
        ("fold", options.fold, "--fold"),
        ("repeat", options.repeat, "--repeat"),
    )
    keys = {role: table[table.require(name, flag)] for role, name, flag in given if name is not None}
    for name in unclaimed(table, options):
        role = str(parse_name(name).role)
        role = "repeat" if role == "round" else "fold" if squash(name) == "split" and table[name].numeric else role
        if role in (*TRIAL_ROLES, "model", "metric"):
            keys.setdefault(role, table[name])
    return keys


def read_finished_scores(source: Input, options: Options) -> Finished:
    table = source.table
    keys, columns = _keys_and_scores(table, options)
    rows, metric_name = _rows_of_metric(table, keys.get("metric"), options)
    named = {role: column.texts(rows) for role, column in keys.items()}
    unnamed = {"dataset": [""] * len(rows) if _has_blocks(keys) else [str(row + 1) for row in rows]}
    blocks = list(zip(*((unnamed | named).get(role, [""] * len(rows)) for role in TRIAL_ROLES), strict=True))
    if "model" in keys and not _has_blocks(keys):
        entries = _transposed(table, named["model"], columns, rows)
    elif "model" in keys or len(columns) == 1 or all(_is_bare_metric(column.name) for column in columns):
        columns = [_score_column(table, columns, options)]
        metric_name = metric_name or columns[0].name
        models = named.get("model", [source.name] * len(rows))
        entries = list(zip(models, blocks, columns[0].numbers[rows], strict=True))
    else:
        entries = [(c.name, *scored) for c in columns for scored in zip(blocks, c.numbers[rows], strict=True)]
    roles = {role_option(role): [column.name] for role, column in keys.items()}
    return Finished(entries, roles | {"score": [column.name for column in columns]}, metric_name)


def _has_blocks(keys: dict[str, Column]) -> bool:
    return not keys.keys().isdisjoint(TRIAL_ROLES)


def _keys_and_scores(table: Table, options: Options) -> tuple[dict[str, Column], list[Column]]:
    """A first column of words names the data sets, whatever it is called."""
    keys = _keys(table, options)
    rest = [column for column in table.columns(unclaimed(table, options)) if column not in keys.values()]
    words = [column for column in rest if not column.numeric and column.factor.levels]
    ids = [column for column in rest if parse_name(column.name).role == "key" or names_an_item(column.name)]
    rest = [column for column in rest if column not in ids]
    if options.id is not None:
        keys["dataset"] = table[table.require(options.id, "--id")]
    elif ids and not _has_blocks(keys):
        keys["dataset"] = ids[0]
    elif words and (not _has_blocks(keys) or words[0].name == table.names[0]):
        keys.setdefault("dataset", words[0])
    given = table.columns([table.require(name, "--score") for name in options.score])
    return keys, given or [column for column in rest if column.numeric and _may_be_scores(column, len(rest))]


def _may_be_scores(column: Column, among: int) -> bool:
    counts = parse_name(column.name).role in ("counter", "id") or (squash(column.name) in SUMMARIES and among > 1)
    return not counts and not np.isnan(column.loose_numbers).all()


def _is_bare_metric(name: str) -> bool:
    """`test_accuracy` is, and `svm_accuracy` is not."""
    words = "".join(
        w for w in parse_name(name).words if w not in ("test", "train", "val", "mean", "score", "roc", "macro")
    )
    return words in METRICS | {"fittime", "time", ""}


def _rows_of_metric(table: Table, column: Column | None, options: Options) -> tuple[Array, str | None]:
    if len(table) > limits.BENCHMARK_ROWS:
        raise InputError(f"{table.file} has {len(table):,} rows, too many for a table of scores. Give --truth.")
    if column is None:
        return np.arange(len(table)), None
    chosen = _choose(table, column.factor.levels, options)
    return np.flatnonzero(column.factor.codes == column.factor.levels.index(chosen)), chosen


def _choose(table: Table, names: Sequence[str], options: Options) -> str:
    asked = [name for name in names if options.metric and squash(name) == squash(options.metric)]
    if len(asked or names) != 1:
        hint = did_you_mean(options.metric or "", names)
        raise InputError(
            f"{table.file} has scores for {listed(names) or 'nothing'}. Choose with --metric or --score.{hint}"
        )
    return (asked or names)[0]


def _score_column(table: Table, columns: Sequence[Column], options: Options) -> Column:
    names = [column.name for column in columns]
    asked = any(options.metric and squash(name) == squash(options.metric) for name in names)
    likely = [name for name in names if _is_metric(name) or squash(name) in ("value", "score", "estimate", "result")]
    return table[_choose(table, names if asked else likely or names, options)]


def _transposed(table: Table, models: list[str], columns: Sequence[Column], rows: Array) -> list[Entry]:
    """A row for each model, and a column for each data set or fold."""
    if any(_is_bare_metric(column.name) for column in columns):
        raise InputError(
            f"{table.file} has one score of each kind for each model. A benchmark needs a dataset or --fold column."
        )
    folds = all(squash(column.name).startswith(("fold", "split")) for column in columns)
    return [
        (model, ("", "", column.name) if folds else (column.name, "", ""), value)
        for column in columns
        for model, value in zip(models, column.numbers[rows], strict=True)
    ]
