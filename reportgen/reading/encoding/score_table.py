"""Finished scores as one complete table."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Factor, ScoreTable
from reportgen.reading import limits
from reportgen.reading.labels import natural_order
from reportgen.reading.roles.benchmark import TRIAL_ROLES, Finished, Trial
from reportgen.reading.table.factors import compact
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note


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


def _spoken(block: Trial) -> str:
    return (
        ", ".join(f"{role} {quoted(name)}" for role, name in zip(TRIAL_ROLES, block, strict=True) if name)
        or "one data set"
    )


def _factor(names: list[str], kept: Array) -> Factor | None:
    levels = {level: code for code, level in enumerate(sorted(set(names), key=natural_order))}
    return compact(Factor(np.array([levels[name] for name in names])[kept], tuple(levels)))
