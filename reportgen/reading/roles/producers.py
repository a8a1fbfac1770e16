"""The habits of single programs that write predictions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Array, Factor
from reportgen.reading import limits
from reportgen.reading.labels import natural_order
from reportgen.reading.numerals import MISSING
from reportgen.reading.sources.raw import UNNAMED
from reportgen.reading.sources.values import named_codes
from reportgen.reading.table.column import Column, stack
from reportgen.reading.table.factors import relabel, reorder
from reportgen.reading.table.ids import identify
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import squash
from reportgen.reading.wording import quoted
from reportgen.stats.codes import combine, densify, first_repeated

_FOLD = re.compile(r"(?i)(?:fold|resample|slice)[-_ ]?\d+")
_REPEAT = re.compile(r"(?i)(?:rep|repeat|bootstrap|boot)[-_ ]?\d+|apparent")
_FOLD_AND_REPEAT = re.compile(r"(?i)(fold[-_ ]?\d+)[._ ](rep[a-z]*[-_ ]?\d+)")
_TICKS = frozenset({"0", "1", "yes", "no", "y", "n", "+", "-", "correct", "incorrect", "wrong"})


def openml_truth(table: Table, names: Sequence[str]) -> list[str]:
    """In OpenML's files `correct` is the true label. Elsewhere it only says whether the prediction was right."""
    called = [name for name in names if squash(name) in ("correct", "correctlabel", "correctclass")]
    return [name for name in called if not table[name].keys - MISSING <= _TICKS]


def check_not_a_pipelines_label(truth: Column, pred: Column | None, score: Column | None) -> None:
    """Hugging Face's pipelines write a `label` and its `score`, which is never below one half, and no truth."""
    if squash(truth.name) != "label" or pred or score is None or squash(score.name) != "score":
        return
    if score.numeric and len(score) >= 8 and not (abs(np.nan_to_num(score.loose_numbers, nan=1) - 0.75) > 0.25).any():
        raise InputError(
            f"{truth.title} looks like a predicted label, since {quoted(score.name)} is never below 0.5. "
            "Name the truth with --truth, or give a --truth-file."
        )


def weka_distributions(table: Table, names: Sequence[str], labels: Sequence[str]) -> Iterator[Column]:
    """A vector without quotes runs on into columns that have no name. Labels such as `2:yes` give their place in it."""
    runs: list[list[str]] = []
    for position, name in enumerate(table.names):
        if runs and name == UNNAMED.format(position):
            runs[-1].append(name)
        else:
            runs.append([name])
    for run in (run for run in runs if len(run) > 1 and set(run) <= set(names)):
        columns = [column for column in table.columns(run) if column.all_numbers and column.text(0)]
        placed = {label.partition(":")[0]: label for label in labels if ":" in label}
        headers = [placed.get(str(at), f"{at}:") for at in range(1, len(columns) + 1)] if placed else None
        if len(columns) > 1:
            yield stack(columns, headers)


def counts_within_folds(counter: Column) -> bool:
    """Weka's `inst#` never does anything else."""
    return squash(counter.name) == "inst"


def r_resamples(column: Column) -> dict[str, Factor]:
    """The folds and repeats in caret's and rsample's labels: Fold01, Bootstrap07, Fold01.Rep2."""

    def all_match(pattern: re.Pattern[str]) -> bool:
        return all(map(pattern.fullmatch, column.factor.levels))

    def part(group: str) -> Factor:
        factor = relabel(column.factor, partial(_FOLD_AND_REPEAT.sub, group))
        return reorder(factor, sorted(factor.levels, key=natural_order))

    if not (_FOLD.match(column.text(0)) or _REPEAT.match(column.text(0))):
        return {}
    if all_match(_FOLD_AND_REPEAT):
        return {"fold": part(r"\1"), "repeat": part(r"\2")}
    if all_match(_REPEAT):
        return {"repeat": column.categories}
    return {"fold": column.categories} if all_match(_FOLD) else {}


def tidymodels_resamples(id: Column) -> dict[str, Factor]:
    """tidymodels keeps them in a column called `id`."""
    return {"fold": id.categories} if id.text(0) == "train/test split" else r_resamples(id)


def apparent_rows(repeats: Factor) -> Array:
    """rsample's name for a bootstrap's fit to all rows."""
    return np.array([level.casefold() == "apparent" for level in (*repeats.levels, "")])[repeats.codes]


def is_default_model_name(name: str) -> bool:
    """tidymodels calls its only candidate Preprocessor1_Model1."""
    return re.match(r"(?i)pre\w*\d_mod", name) is not None


def caret_grid(table: Table, id: Column, factors: Iterable[Factor], names: Sequence[str]) -> Column | None:
    """A tuning grid predicts each row once for each setting of its parameters, and each setting is a model."""
    # Other ids come again for other reasons, as a patient's does at each visit.
    if not names or not squash(id.name).startswith("row"):
        return None
    cases = combine(identify([id])[0] + 1, *(factor.codes + 1 for factor in factors))
    if len(again := np.flatnonzero(cases == cases[0])) < 2:
        return None
    few = [column for column in table.columns(names) if column.distinct <= min(len(again), limits.MODELS)]
    # A parameter does not vary with the row, so each of its values meets the first one.
    parameters = [c for c in few if 1 < len(set(c.factor.codes[again])) == c.distinct and not c.bracketed]
    if not parameters:
        return None
    settings = densify(combine(*(column.factor.codes + 1 for column in parameters)))[0]
    if settings.max() + 1 != len(again) or first_repeated(combine(cases, settings)) is not None:
        return None
    rows = again[np.argsort(settings[again])].tolist()
    titles = [", ".join(f"{column.name}={column.text(row)}" for column in parameters) for row in rows]
    return replace(parameters[0], cells=named_codes(settings, titles), parts=tuple(c.name for c in parameters))
