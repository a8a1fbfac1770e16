"""Tables of finished scores, by model and by data set or fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.predictions import Array, Factor, ScoreTable
from reportgen.reading import limits
from reportgen.reading.arrays import combine, first_repeated
from reportgen.reading.column import Column
from reportgen.reading.drafts import compact
from reportgen.reading.labels import natural_order
from reportgen.reading.sources import Input
from reportgen.reading.study import role_option
from reportgen.reading.table import Table
from reportgen.reading.truth import truth_candidates, unclaimed
from reportgen.reading.vocabulary import METRICS, SUMMARIES, parse_name, squash
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note

_BLOCK_ROLES = ("dataset", "repeat", "fold")
Block = tuple[str, str, str]
Entry = tuple[str, Block, float]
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
        if role in (*_BLOCK_ROLES, "model", "metric"):
            keys.setdefault(role, table[name])
    return keys


def read_finished_scores(source: Input, options: Options) -> Finished:
    table = source.table
    keys, columns = _keys_and_scores(table, options)
    rows, metric_name = _rows_of_metric(table, keys.get("metric"), options)
    named = {role: column.texts(rows) for role, column in keys.items()}
    unnamed = {"dataset": [""] * len(rows) if _has_blocks(keys) else [str(row + 1) for row in rows]}
    blocks = list(zip(*((unnamed | named).get(role, [""] * len(rows)) for role in _BLOCK_ROLES), strict=True))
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
    return not keys.keys().isdisjoint(_BLOCK_ROLES)


def _keys_and_scores(table: Table, options: Options) -> tuple[dict[str, Column], list[Column]]:
    """A first column of words names the data sets, whatever it is called."""
    keys = _keys(table, options)
    rest = [column for column in table.columns(unclaimed(table, options)) if column not in keys.values()]
    words = [column for column in rest if not column.numeric and column.factor.levels]
    if options.id is not None:
        keys["dataset"] = table[table.require(options.id, "--id")]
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


def score_table(file: str, parts: Sequence[Finished], options: Options, notes: list[Note]) -> ScoreTable:
    entries = [entry for part in parts for entry in part.entries]
    models = {name: at for at, name in enumerate(dict.fromkeys(model for model, _, _ in entries))}
    blocks = {block: at for at, block in enumerate(dict.fromkeys(block for _, block, _ in entries))}
    if not 2 <= len(models) <= limits.MODELS or len(blocks) < 2:
        raise InputError(
            f"{file} has scores for {listed(models, 3)} on {len(blocks):,} data sets or folds. A benchmark needs 2 to "
            f"{limits.MODELS} models on 2 or more. Give --model-column or, for a file of predictions, --truth."
        )
    scores, seen = np.full((len(blocks), len(models)), np.nan), set()
    for model, block, value in entries:
        if (model, block) in seen:
            raise InputError(
                f"{file} has two scores for {quoted(model)} on {_spoken(block)}. Name the column that tells them "
                "apart with --model-column, --fold or --repeat. For a file of predictions, give --truth."
            )
        seen.add((model, block))
        scores[blocks[block], models[model]] = value
    complete = ~np.isnan(scores).any(axis=1)
    if not complete.all():
        if not options.drop_missing or complete.sum() < 2:
            row, column = np.argwhere(np.isnan(scores))[0]
            raise InputError(
                f"{file} has no score for {quoted(list(models)[column])} on {_spoken(list(blocks)[row])}. With "
                "--drop-missing, such data sets and folds are left out for all models, as long as two remain."
            )
        notes.append(Note("blocks_left_out", {"blocks": int((~complete).sum())}))
    datasets, repeats, folds = (_factor([block[at] for block in blocks], complete) for at in range(3))
    return ScoreTable(tuple(models), scores[complete], parts[0].metric_name, datasets, folds, repeats)


def _spoken(block: Block) -> str:
    return (
        ", ".join(f"{role} {quoted(name)}" for role, name in zip(_BLOCK_ROLES, block, strict=True) if name)
        or "one data set"
    )


def _factor(names: list[str], kept: Array) -> Factor | None:
    levels = {level: code for code, level in enumerate(sorted(set(names), key=natural_order))}
    return compact(Factor(np.array([levels[name] for name in names])[kept], tuple(levels)))
