"""Truth and predictions with several labels a row."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.labels import label_name, natural_order
from reportgen.reading.table.column import Column


def holds_flags(column: Column) -> bool:
    vectors = column.vectors
    return vectors is not None and bool(((vectors == 0) | (vectors == 1) | np.isnan(vectors)).all())


def label_sets(column: Column) -> Column:
    """Values such as `["cat", "dog"]` or `cat;dog` as a matrix of flags. An empty cell is an empty set."""
    sets = [_members(level) for level in column.factor.levels]
    if sum(len(set(members)) < len(members) for members in sets) > len(sets) / 2:
        raise InputError(
            f"{column.title} holds sequences, in which labels come again. Give each token a row, and its sentence as "
            "--group."
        )
    labels = sorted({label for members in sets for label in members}, key=natural_order)
    limits.check_labels(column.title, len(labels))
    position = {label: at for at, label in enumerate(labels)}
    flags = np.zeros((len(sets) + 1, len(labels)), np.float32)
    for row, members in enumerate(sets):
        flags[row, [position[label] for label in members]] = 1
    flags[-1] = np.nan if column.bracketed else 0
    return replace(column, cells=flags[column.factor.codes], headers=tuple(labels), open_ended=True)


def _members(text: str) -> list[str]:
    quoted = re.findall(r"'([^']*)'|\"((?:[^\"\\]|\\.)*)\"", text) if text[0] in "[({" else []
    inner = text.strip("[](){} ")
    plain = re.split(r"[,;|]" if re.search(r"[,;|]", inner) else r"\s+(?=\d+\b)", inner)
    return [label_name(item.strip()) for item in [a or b for a, b in quoted] or plain if item.strip()]


def label_names(truths: Sequence[Column], matrices: Sequence[Column]) -> tuple[str, ...]:
    """The labels of a multilabel task."""
    first = truths[0]
    named = [matrix.headers for matrix in matrices if matrix.headers and not matrix.open_ended]
    if first.open_ended:
        return tuple(dict.fromkeys(name for column in [*truths, *matrices] for name in column.headers or ()))
    return first.headers or next(iter(named), tuple(map(str, range(first.matrix.shape[1]))))
