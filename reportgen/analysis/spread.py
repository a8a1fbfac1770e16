"""How the predictions are spread, and how far that has moved: the population stability index (PSI)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.analysis.judged import Judged
from reportgen.analysis.past import Night
from reportgen.predictions import Array
from reportgen.results import Spread
from reportgen.stats.ranks import Distribution

_BINS = 10
_MOST_LABELS = 200
_ROWS_FOR_EDGES = 100_000
RECUT_FROM = 0.2


class Shift(NamedTuple):
    psi: float
    """Less what chance adds."""
    p: float


def spread_of(model: Judged, classes: Sequence[str], edges: list[float] | None = None) -> Spread:
    """Of lone scores or predicted numbers, between their own deciles unless given edges. Else of the labels."""
    rows, weighting = model.sample.rows, model.sample.weighting
    assert rows.predicted is not None
    if model.task.labels and (rows.scores is None or rows.scores.ndim > 1):
        labels = rows.predicted
        masses = (
            np.array([weighting.sum(own) for own in labels.T])
            if labels.ndim > 1
            else weighting.tally(labels, len(classes))
        )
        kept = np.argsort(-masses, kind="stable")[:_MOST_LABELS]
        return Spread([], {classes[k]: float(masses[k] / (masses.sum() or 1)) for k in np.sort(kept) if masses[k]})
    values = rows.scores if rows.scores is not None else rows.predicted
    if not edges:
        some = slice(None, None, len(values) // _ROWS_FOR_EDGES | 1)
        spread = Distribution(values[some], None if weighting.mass is None else weighting.mass[some])
        # Rounded, so that an entry holds no row's own value.
        edges = sorted({float(f"{edge:.4g}") for edge in spread.quantiles(np.arange(1, _BINS) / _BINS)})
    masses = weighting.tally(np.searchsorted(np.array(edges), values), len(edges) + 1) / weighting.total
    return Spread(edges, {str(at): share for at, share in enumerate(masses.tolist())})


def shift(model: Judged, classes: Sequence[str], usual: Sequence[Night]) -> tuple[Spread, Shift | None]:
    """Tonight's spread, to store, and its distance from the usual one. Runs keep one set of edges while it fits."""
    latest = next((night.model.spread for night in reversed(usual) if night.model.spread), None)
    own = spread_of(model, classes, latest.edges if latest else None)
    alike = [(night.model.n, s.shares) for night in usual if (s := night.model.spread) and s.edges == own.edges]
    if not alike:
        return own, None
    names = sorted({name for _, shares in alike for name in shares} | set(own.shares))
    weighting = model.as_given.sample.weighting
    rows = weighting.n if weighting.weights is None else weighting.total**2 / weighting.sum(weighting.weights)
    now = rows * np.array([own.shares.get(name, 0) for name in names])
    before = np.sum(
        [n * rows / weighting.n * np.array([shares.get(name, 0) for name in names]) for n, shares in alike], axis=0
    )
    found = distance(now, before, weighting.units / weighting.n)
    return spread_of(model, classes) if found.psi > RECUT_FROM else own, found


def distance(now: Array, before: Array, independent: float = 1.0) -> Shift:
    """Between two histograms of rows, of which a share is `independent`: at worst, a group's rows are all alike."""
    filled = now + before > 0
    if filled.sum() < 2:
        return Shift(0.0, 1.0)
    # Half a row in each bin, so that an empty one does not make it infinite.
    a, b = ((counts[filled] + 0.5) / (counts[filled] + 0.5).sum() for counts in (now, before))
    psi, df = float(np.sum((a - b) * np.log(a / b))), int(filled.sum()) - 1
    per_bin = 1 / max(now.sum(), 1) + 1 / max(before.sum(), 1)
    return Shift(max(psi - df * per_bin, 0.0), float(scipy.special.chdtrc(df, psi / per_bin * independent)))
