"""Two models on the cases that both predicted."""

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.predictions import Array

type Pair = tuple[Judged, Judged]


def aligned(first: Judged, second: Judged) -> bool:
    """Whether they have the same rows in the same order."""
    a, b = first.rows, second.rows
    if a.summary or b.summary:
        return True  # Their buckets pair them.
    if first.source.test_set != second.source.test_set or len(a) != len(b):
        return False
    return a.cases is None or b.cases is None or np.array_equal(a.cases, b.cases)


def on_shared(model: Judged, reference: Judged, rows: Array | None = None) -> Pair | None:
    """On the shared cases, or those among some of the model's rows. Unless their repeats differ, they are aligned."""
    if aligned(model, reference):
        return (model, reference) if rows is None else (model.on(rows), reference.on(rows))
    a, b = model.rows, reference.rows
    if model.source.test_set != reference.source.test_set or a.cases is None or b.cases is None:
        return None
    cases, own, theirs = np.intersect1d(a.cases, b.cases, return_indices=True)
    kept = np.isin(cases, cases if rows is None else a.cases[rows])
    own, theirs = own[kept], theirs[kept]
    if a.repeats or b.repeats:
        own, theirs = (np.flatnonzero(np.isin(side, cases[kept])) for side in (a.cases, b.cases))
        if (len(own), len(theirs)) == (len(a), len(b)):
            return model, reference
    return (model.on(own), reference.on(theirs)) if kept.any() else None


def row_for_row(model: Judged, reference: Judged) -> Pair | None:
    pair = on_shared(model, reference)
    return pair if pair and aligned(*pair) else None
