"""The study's design, from its folds, repeats and splits."""

from collections.abc import Sequence
from typing import get_args

from reportgen.errors import InputError
from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.wording import quoted
from reportgen.results import Design


def find_design(models: Sequence[EncodedModel]) -> Design:
    designs = {_design(model): model for model in models}
    resampled = [design for design in designs if design not in ("single", "holdout")]
    if len(resampled) > 1 and {"bootstrap", "leave_one_out"} & set(resampled):
        first, second = (designs[design] for design in resampled[:2])
        raise InputError(
            f"{quoted(first.name)} and {quoted(second.name)} were resampled in different ways "
            f"({' and '.join(resampled[:2]).replace('_', ' ')}). Report on each alone."
        )
    return max(designs, key=get_args(Design).index)


def design_of(folds: bool, repeats: bool) -> Design:
    if repeats:
        return "repeated_k_fold" if folds else "repeated_holdout"
    return "k_fold" if folds else "single"


def _design(model: EncodedModel) -> Design:
    rows = model.rows
    design = design_of(rows.folds is not None, rows.repeats is not None)
    if model.cohort.bootstrap and rows.repeats is not None:
        return "bootstrap"
    if design == "k_fold" and rows.folds and len(rows.folds.levels) == len(rows) and rows.counts is None:
        return "leave_one_out"
    return "holdout" if design == "single" and "split" in model.cohort.table.design.factors else design
