"""Metrics of many predicted classes or labels that are built from sums over the classes' cells."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.metrics.labels import F1, PRECISION, RECALL, YOUDEN_J
from reportgen.metrics.means import effective_rows, effective_wilson, share_of_rows
from reportgen.metrics.record import SIGNED_SHARE, Metric, interval
from reportgen.metrics.samples import (
    Context,
    ManyClassSample,
    MulticlassSample,
    cells_from_margins,
)
from reportgen.predictions import Array
from reportgen.stats.cells import TINY_STEP, Cells
from reportgen.stats.intervals import Bounds, covering, quantile_interval
from reportgen.stats.undefined import Undefined

_RESAMPLES = 1000
_MOST_CELLS_TO_RESAMPLE = 1000

type OfCells = Callable[[Cells], Any]
type Parts = Callable[[Cells], list[Any]]
"""Each class's share of the sums that a metric is made of."""


def _resampled_cells(sample: MulticlassSample) -> Cells:
    truth, predicted, mass = sample.confusion
    shares = mass / sample.weighting.total
    draws = np.random.default_rng(sample.context.seed).multinomial(round(sample.weighting.n), shares, _RESAMPLES)
    classes = np.arange(sample.context.classes)
    rows, columns = truth[:, None] == classes, predicted[:, None] == classes
    return cells_from_margins(*(draws.astype(float) @ margin for margin in (rows & columns, rows, columns)))


def _row_mass(sample: ManyClassSample) -> float:
    """Of a typical row, but never so small a share that taking it out is lost in rounding."""
    return sample.weighting.total / min(sample.weighting.n, 1e8)


def _one_mistake(sample: ManyClassSample, row: float, class_sizes: OfCells | None) -> float:
    """How far a row of this mass can move an average: furthest in the smallest class, if classes count equally."""
    sizes = sample.cells.positives.sum(keepdims=True) if class_sizes is None else class_sizes(sample.cells)
    sizes = sizes[sizes > 0]
    return min(row / sizes.min(), 1) / len(sizes) if len(sizes) else row / sample.weighting.total


def _interval(
    metric: Metric, sample: ManyClassSample, value: float, slopes: Cells, class_sizes: OfCells | None
) -> tuple[Bounds, str]:
    """Resampling sees neither a mistake that the rows lack nor the bias of small classes. The Wilson intervals do."""
    mistake = _one_mistake(sample, sample.weighting.total / effective_rows(metric, sample), class_sizes)
    unbiased = metric.within_range(value + float(np.sum(np.multiply(sample.cells, slopes))))
    bounds = covering(*(effective_wilson(metric, sample, at, metric.range, mistake) for at in (value, unbiased)))
    if not isinstance(sample, MulticlassSample) or not sample.weighting.independent:
        return bounds, "effective_wilson"
    # The draws have a column for each class, whether or not these rows have it.
    if max(len(sample.confusion.mass), sample.context.classes) > _MOST_CELLS_TO_RESAMPLE:
        return bounds, "effective_wilson"
    draws = metric.on_cells(sample.once(_resampled_cells), sample.context)
    if not len(draws := draws[np.isfinite(draws)]):
        return bounds, "effective_wilson"
    return covering(bounds, quantile_interval(draws - draws.mean() + value, sample.z)), "multinomial"


def _from_sums(
    id: str,
    formula: str,
    symbols: list[str],
    parts: Parts,
    combine: Callable[..., Any],
    *,
    jackknife: bool = False,
    class_sizes: OfCells | None = None,
    **traits: Any,
) -> Metric:
    """`jackknife` takes out a whole row for the influence values, since derivatives understate small classes."""

    def parts_of(cells: Cells, context: Context) -> Array:
        with np.errstate(all="ignore"):
            own = np.array(parts(cells))
        if class_sizes and context.no_answer:
            own[..., -1] = 0
        return own

    def combined(sums: Array) -> Any:
        with np.errstate(all="ignore"):
            return combine(*sums)

    def of_cells(cells: Cells, context: Context) -> Any:
        return combined(parts_of(cells, context).sum(axis=-1))

    def function(sample: ManyClassSample) -> float:
        value = float(of_cells(sample.cells, sample.context))
        if not math.isfinite(value):
            raise Undefined(_why_undefined(sample))
        return value

    def slopes(sample: ManyClassSample) -> Cells:
        # One nudge per kind of cell serves all classes at once, since each class's parts depend on its cells alone.
        cells, found = sample.cells, []
        own = parts_of(cells, sample.context)
        sums = own.sum(axis=-1, keepdims=True)
        for kind, cell in zip(Cells._fields, cells, strict=True):
            nudge = -np.minimum(cell, _row_mass(sample)) if jackknife else np.full(len(cell), TINY_STEP)
            moved = combined(
                sums + (parts_of(cells._replace(**{kind: cell + nudge}), sample.context) - own)
            ) - combined(sums)
            found.append(np.nan_to_num(np.real(moved / np.where(nudge == 0, 1, nudge)), posinf=0, neginf=0))
        return Cells(*found)

    @interval("multinomial", "effective_wilson")
    def bounds(metric: Metric, sample: ManyClassSample, value: float) -> tuple[Bounds, str]:
        return _interval(metric, sample, value, sample.once(slopes), class_sizes)

    return Metric(
        id=id,
        formula=formula,
        function=function,
        of_cells=of_cells,
        influence=lambda sample, _: sample.cell_influence(sample.once(slopes)),
        terms=lambda sample, _: dict(zip(symbols, parts_of(sample.cells, sample.context).sum(axis=-1), strict=True)),
        interval=bounds,
        **traits,
    )


def _why_undefined(sample: ManyClassSample) -> str:
    if isinstance(sample, MulticlassSample):
        return "one_class" if np.count_nonzero(sample.cells.positives) < 2 else "one_predicted_class"
    return "no_predicted_positives" if sample.cells.positives.any() else "no_positives"


def _or_zero(metric: Metric, cells: Cells) -> Any:
    """A class's value, where 0 / 0 counts as 0."""
    return np.nan_to_num(metric.on_cells(cells, Context()))


def _mean_over_classes(id: str, symbol: str, metric: Metric, weight: OfCells, **traits: Any) -> Metric:
    weighted = id.startswith("weighted")
    symbols = [f"Σ n_k {symbol}_k", "Σ n_k"] if weighted else [f"Σ {symbol}_k", "K"]
    return _from_sums(
        id,
        f"{{{symbols[0]}}} / {{{symbols[1]}}}",
        symbols,
        lambda cells: [_or_zero(metric, cells) * weight(cells), weight(cells)],
        lambda total, weights: total / weights,
        jackknife=True,
        class_sizes=None if weighted else lambda cells: cells.flagged if metric is PRECISION else cells.positives,
        **traits,
    )


def _pooled(metric: Metric, formula: str) -> Metric:
    return _from_sums(
        f"micro_{metric.id}",
        formula,
        ["ΣTN", "ΣFP", "ΣFN", "ΣTP"],
        list,
        lambda *sums: metric.on_cells(Cells(*sums), Context()),
    )


def _seen(cells: Cells) -> Any:
    return cells.positives + cells.fp > 0


def _agreement(cells: Cells) -> list[Any]:
    return [cells.tp, cells.positives, cells.positives * cells.flagged, cells.positives**2, cells.flagged**2]


_AGREEMENT = ["c", "n", "Σ n_k m_k", "Σ n_k²", "Σ m_k²"]
_BASES = {"P": PRECISION, "R": RECALL, "F": F1}

AVERAGES = (
    *(_mean_over_classes(f"macro_{base.id}", symbol, base, _seen) for symbol, base in _BASES.items()),
    _pooled(PRECISION, "{ΣTP} / ({ΣTP} + {ΣFP})"),
    _pooled(RECALL, "{ΣTP} / ({ΣTP} + {ΣFN})"),
    _pooled(F1, "2 × {ΣTP} / (2 × {ΣTP} + {ΣFP} + {ΣFN})"),
    *(_mean_over_classes(f"weighted_{b.id}", symbol, b, lambda c: c.positives) for symbol, b in _BASES.items()),
)
AVERAGES_OF_ONE_LABEL = tuple(
    # With one class per row these are the accuracy, and so must have its interval.
    replace(metric, interval=share_of_rows, same_as="accuracy")
    if metric.id.startswith(("micro", "weighted_recall"))
    else metric
    for metric in AVERAGES
)
BALANCED_ACCURACY = _mean_over_classes(
    "balanced_accuracy", "R", RECALL, lambda cells: cells.positives > 0, text="balanced_accuracy_many"
)
KAPPA = _from_sums(
    "kappa",
    "({c} × {n} − {Σ n_k m_k}) / ({n}² − {Σ n_k m_k})",
    _AGREEMENT,
    _agreement,
    lambda hits, n, chance, *_: (hits * n - chance) / (n * n - chance),
    range=SIGNED_SHARE,
    text="kappa_many",
)
MCC = _from_sums(
    "mcc",
    "({c} × {n} − {Σ n_k m_k}) / √(({n}² − {Σ n_k²}) × ({n}² − {Σ m_k²}))",
    _AGREEMENT,
    _agreement,
    lambda hits, n, chance, truth, called: (hits * n - chance) / np.sqrt((n * n - truth) * (n * n - called)),
    range=SIGNED_SHARE,
    text="mcc_many",
    chance=0.0,
)
MACRO_YOUDEN = _from_sums(
    "youden_j",
    "{Σ J_k} / {K}",
    ["Σ J_k", "K"],
    lambda cells: [_or_zero(YOUDEN_J, cells), (cells.positives > 0) & (cells.negatives > 0)],
    lambda total, labels: total / labels,
    class_sizes=lambda cells: cells.positives,
    range=SIGNED_SHARE,
    chance=0.0,
)
