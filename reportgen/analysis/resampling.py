"""How a model's rows were resampled: its repeats and folds, and how large their test sets were."""

import numpy as np

from reportgen.predictions import Array, Factor, Rows
from reportgen.stats.codes import densify, rows_by_code

UNKNOWN_TEST_TO_TRAIN = 0.5
"""A third held out: about the largest share in use, and so the cautious guess."""

type Key = tuple[str | None, str | None]


def blocks(repeats: Factor | None, folds: Factor | None) -> dict[Key, Array]:
    """The rows of each (repeat, fold), in order."""
    if repeats is None and folds is None:
        return {}
    width = len(folds.levels) if folds else 1
    codes = (repeats.codes.astype(np.intp) * width if repeats else 0) + (folds.codes if folds else 0)
    return {
        (repeats.levels[code // width] if repeats else None, folds.levels[code % width] if folds else None): rows
        for code, rows in rows_by_code(np.asarray(codes)).items()
    }


def groups_in_several_folds(rows: Rows) -> int:
    """The groups that some repeat has in more than one fold, or tests only in part."""
    if rows.groups is None or (rows.folds is None and rows.repeats is None):
        return 0
    cases = np.arange(len(rows)) if rows.cases is None else rows.cases
    sizes = np.bincount(rows.groups[np.unique(cases, return_index=True)[1]], minlength=rows.groups.max() + 1)
    spans = np.zeros(len(sizes), bool)
    for block in blocks(rows.repeats, rows.folds).values():
        groups, held = np.unique(rows.groups[block], return_counts=True)
        spans[groups[held < sizes[groups]]] = True
    return int(spans.sum())


def in_the_same_folds(rows: Rows) -> bool:
    """Whether cases come again, and always in one fold."""
    if rows.folds is None or rows.cases is None:
        return False
    cases, used = densify(rows.cases)
    folds = np.empty(len(used), rows.folds.codes.dtype)
    folds[cases] = rows.folds.codes
    return len(used) < len(cases) and np.array_equal(folds[cases], rows.folds.codes)


def k_fold_ratio(keys: list[Key]) -> float | None:
    per_repeat = len(keys) / len({repeat for repeat, _ in keys})
    return 1 / (per_repeat - 1) if per_repeat >= 1.5 else None


def test_to_train(rows: Rows, keys: list[Key], cases: float, training: Rows | None) -> float | None:
    """None where every repeat tests the same rows, so that the repeats are runs of training and no more."""
    if len(keys) < 2:
        return None
    if ratio := k_fold_ratio(keys):
        return ratio
    if rows.cases is None:
        return len(rows) / len(training) if training and training.repeats else UNKNOWN_TEST_TO_TRAIN
    tested = (len(rows) if rows.counts is None else float(rows.counts.sum())) / len(keys)
    return tested / (cases - tested) if cases - tested >= 0.05 * tested else None
