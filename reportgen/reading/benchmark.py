"""Tables of finished scores, by model and by data set or fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.predictions import Array, Factor, ScoreTable
from reportgen.reading import limits
from reportgen.reading.column import Column
from reportgen.reading.drafts import compact
from reportgen.reading.labels import natural_order
from reportgen.reading.sources import Input
from reportgen.reading.table import Table
from reportgen.reading.truth import truth_candidates, unclaimed
from reportgen.reading.vocabulary import METRICS, SUMMARIES, parse_name, squash
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note

_BLOCK_ROLES = ("dataset", "repeat", "fold")
Block = tuple[str, str, str]


@dataclass(frozen=True)
class Sheet:
    """What one table gives."""

    scores: list[tuple[str, Block, float]]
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
        return bool(keys.keys() & set(_BLOCK_ROLES)) and (measured or len(table.names) == len(keys) + 1)
    return "dataset" in keys and "score" not in roles and len(keys["dataset"].factor.levels) > 2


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


def read_sheet(source: Input, options: Options) -> Sheet:
    table = source.table
    keys = _keys(table, options)
    rest = [c for c in table.columns(unclaimed(table, options)) if c not in keys.values()]
    words = [column for column in rest if not column.numeric and column.factor.levels]
    blocked = bool(keys.keys() & set(_BLOCK_ROLES))
    if "dataset" not in keys and (options.id or (words and (not blocked or words[0].name == table.names[0]))):
        keys["dataset"] = table[table.require(options.id, "--id")] if options.id else words[0]
        words = words[1:]
    if stray := [column for column in words if "model" not in keys and column.name != table.names[0]]:
        raise InputError(f"{stray[0].title} holds text. If it names the models, give it as --model-column.")
    numbers = [c for c in rest if c.numeric and c not in keys.values() and _may_be_scores(c, len(rest))]
    numbers = table.columns([table.require(name, "--score") for name in options.score]) or numbers
    roles = {"model_column" if role == "model" else role: [column.name] for role, column in keys.items()}
    rows, metric_name = _rows_of_metric(table, keys.get("metric"), options)
    named = {role: keys[role].texts(rows) for role in keys}
    blocks = list(zip(*(named.get(role, [""] * len(rows)) for role in _BLOCK_ROLES), strict=True))
    if "model" in keys and not keys.keys() & set(_BLOCK_ROLES):
        scores = _transposed(table, named["model"], numbers, rows)
    elif "model" in keys or (len(numbers) == 1 or all(_is_bare_metric(c.name) for c in numbers)):
        numbers = [_score_column(table, numbers, options)]
        metric_name = metric_name or numbers[0].name
        scores = list(zip(named.get("model", [source.name] * len(rows)), blocks, numbers[0].numbers[rows], strict=True))
    else:
        blocks = blocks if keys.keys() & set(_BLOCK_ROLES) else [(str(row + 1), "", "") for row in rows]
        scores = [(c.name, block, value) for c in numbers for block, value in zip(blocks, c.numbers[rows], strict=True)]
    return Sheet(scores, roles | {"score": [column.name for column in numbers]}, metric_name)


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
    if len(table) > 1_000_000:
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


def _transposed(
    table: Table, models: list[str], columns: Sequence[Column], rows: Array
) -> list[tuple[str, Block, float]]:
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


def score_table(file: str, sheets: Sequence[Sheet], options: Options, notes: list[Note]) -> ScoreTable:
    entries = [entry for sheet in sheets for entry in sheet.scores]
    models = {name: at for at, name in enumerate(dict.fromkeys(model for model, _, _ in entries))}
    blocks = {block: at for at, block in enumerate(dict.fromkeys(block for _, block, _ in entries))}
    if not 2 <= len(models) <= limits.MODELS or len(blocks) < 2:
        raise InputError(
            f"{file} has {len(models):,} models on {len(blocks):,} data sets or folds. A benchmark needs 2 to "
            f"{limits.MODELS} models on 2 or more. For a file of predictions, give --truth."
        )
    scores, seen = np.full((len(blocks), len(models)), np.nan), set()
    for model, block, value in entries:
        if (model, block) in seen:
            raise InputError(
                f"{file} has two scores for {quoted(model)} on {_spoken(block)}. Name the column that tells them "
                "apart with --fold or --repeat. For a file of predictions, give --truth."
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
    return ScoreTable(tuple(models), scores[complete], sheets[0].metric_name, datasets, folds, repeats)


def _spoken(block: Block) -> str:
    return (
        ", ".join(f"{role} {quoted(name)}" for role, name in zip(_BLOCK_ROLES, block, strict=True) if name)
        or "one data set"
    )


def _factor(names: list[str], kept: Array) -> Factor | None:
    levels = {level: code for code, level in enumerate(sorted(set(names), key=natural_order))}
    return compact(Factor(np.array([levels[name] for name in names])[kept], tuple(levels)))
