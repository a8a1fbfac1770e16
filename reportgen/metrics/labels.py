"""Metrics of two predicted classes. Each is one vectorised function of the confusion cells."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.metrics.record import ANY_NUMBER, NON_NEGATIVE, SIGNED_SHARE, Interval, Metric, Terms, interval
from reportgen.metrics.samples import BinarySample, Context
from reportgen.stats.cells import Cells, gradient, quietly
from reportgen.stats.intervals import Bounds, dirichlet_interval, wilson
from reportgen.stats.odds import log_odds_ratio_interval, odds_of
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence

type OfCells = Callable[[Cells, Context], Any]


def slopes(metric: Metric, sample: BinarySample, smoothing: float = 0.0) -> Any:
    cells = Cells(*(cell + smoothing * sample.weighting.total / sample.weighting.n for cell in sample.cells))
    return gradient(lambda nudged: metric.on_cells(nudged, sample.context), cells)


def effective_cells(metric: Metric, sample: BinarySample) -> Cells:
    """The table of independent rows that would pin this metric down equally well."""
    if sample.weighting.independent:
        return sample.cells
    smooth = slopes(metric, sample, 0.5)
    finite = math.isfinite(metric.value(sample))
    own, (weighting, cells) = slopes(metric, sample) if finite else np.zeros(4), sample.by_cell
    some = np.dot(sample.cells, smooth != 0) > 0 and not smooth.all()
    worth = weighting.inverse_design_effect(
        Influence(lambda: own.take(cells)), (smooth != 0).take(cells) if some else None
    )
    return sample.cells.scaled(worth)


def _wilson_on(denominator: Callable[[Cells], Any]) -> Interval:
    @interval("wilson")
    def compute(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
        return wilson(value, denominator(effective_cells(metric, sample)), sample.z), "wilson"

    return compute


@interval("wilson_jaccard")
def _through_jaccard(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    cells = effective_cells(metric, sample)
    low, high = wilson(value / (2 - value), cells.tp + cells.fp + cells.fn, sample.z)
    return (2 * low / (1 + low), 2 * high / (1 + high)), "wilson_jaccard"


@interval("dirichlet")
def _dirichlet(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
    cells, context = effective_cells(metric, sample), sample.context
    return dirichlet_interval(lambda own: metric.on_cells(own, context), cells, sample.z, context.seed), "dirichlet"


def _from_log_odds(transform: Callable[[float], float]) -> Interval:
    @interval("wald", "exact_conditional")
    def compute(metric: Metric, sample: BinarySample, value: float) -> tuple[Bounds, str]:
        cells = effective_cells(LOG_ODDS_RATIO, sample)
        low, high = log_odds_ratio_interval(cells, sample.z)
        return (transform(low), transform(high)), "wald" if min(cells) > 0 else "exact_conditional"

    return compute


def _terms(sample: BinarySample, value: float) -> Terms:
    c, context = sample.cells, sample.context
    rates = {name: quietly(_ratio(*parts), c) for name, parts in _RATES.items()}
    return rates | {
        **{"TP": c.tp, "FP": c.fp, "FN": c.fn, "TN": c.tn, "n": c.n},
        **{"(TP + FN)": c.positives, "(TN + FP)": c.negatives, "(TP + FP)": c.flagged, "(TN + FN)": c.cleared},
        **{"β²": context.beta**2, "(1 + β²)": 1 + context.beta**2, "c_FP": context.cost_fp, "c_FN": context.cost_fn},
        **{"p_o": (c.tp + c.tn) / c.n, "p_e": _chance_agreement(c), "OR": quietly(_odds_ratio, c)},
    }


def label_metric(id: str, formula: str, of_cells: OfCells, reason: str | None = None, **traits: Any) -> Metric:
    def function(sample: BinarySample) -> float:
        value = float(quietly(lambda cells: of_cells(cells, sample.context), sample.cells))
        if math.isnan(value):
            raise Undefined(reason or sample.cells.empty_margin() or "no_variation")
        return value

    def influence(sample: BinarySample, value: float) -> Influence:
        return sample.cell_influence(slopes(metric, sample))

    traits.setdefault("interval", _dirichlet)
    metric = Metric(
        id=id, formula=formula, function=function, of_cells=of_cells, influence=influence, terms=_terms, **traits
    )
    return metric


def _ratio(top: Callable[[Cells], Any], bottom: Callable[[Cells], Any]) -> Callable[[Cells], Any]:
    return lambda cells: top(cells) / bottom(cells)


def proportion(
    id: str, formula: str, top: Callable[[Cells], Any], bottom: Callable[[Cells], Any], **traits: Any
) -> Metric:
    return label_metric(id, formula, lambda cells, _: top(cells) / bottom(cells), interval=_wilson_on(bottom), **traits)


def _chance_agreement(c: Cells) -> Any:
    return (c.positives * c.flagged + c.negatives * c.cleared) / c.n**2


def _odds_ratio(c: Cells) -> Any:
    return (c.tp * c.tn) / (c.fp * c.fn)


def _f_score(c: Cells, beta: float) -> Any:
    return (1 + beta**2) * c.tp / ((1 + beta**2) * c.tp + beta**2 * c.fn + c.fp)


def _cost(c: Cells, context: Context) -> Any:
    return (c.fp * context.cost_fp + c.fn * context.cost_fn) / c.n


def cheapest_constant(sample: BinarySample) -> float:
    c, context = sample.cells, sample.context
    return float(min(c.negatives * context.cost_fp, c.positives * context.cost_fn) / c.n)


_RATES: dict[str, tuple[Callable[[Cells], Any], Callable[[Cells], Any]]] = {
    "TPR": (lambda c: c.tp, lambda c: c.positives),
    "FNR": (lambda c: c.fn, lambda c: c.positives),
    "TNR": (lambda c: c.tn, lambda c: c.negatives),
    "FPR": (lambda c: c.fp, lambda c: c.negatives),
}

ACCURACY = proportion("accuracy", "({TP} + {TN}) / {n}", lambda c: c.tp + c.tn, lambda c: c.n, test="mcnemar")
ERROR_RATE = proportion(
    "error_rate", "({FP} + {FN}) / {n}", lambda c: c.fp + c.fn, lambda c: c.n, direction="lower", test="mcnemar"
)
PRECISION = proportion(
    "precision", "{TP} / {(TP + FP)}", lambda c: c.tp, lambda c: c.flagged, reason="no_predicted_positives"
)
RECALL = proportion("recall", "{TP} / {(TP + FN)}", *_RATES["TPR"], reason="no_positives")
SPECIFICITY = proportion("specificity", "{TN} / {(TN + FP)}", *_RATES["TNR"], reason="no_negatives")
NPV = proportion("npv", "{TN} / {(TN + FN)}", lambda c: c.tn, lambda c: c.cleared, reason="no_predicted_negatives")
FPR = proportion("fpr", "{FP} / {(TN + FP)}", *_RATES["FPR"], reason="no_negatives", direction="lower")
FNR = proportion("fnr", "{FN} / {(TP + FN)}", *_RATES["FNR"], reason="no_positives", direction="lower")
F1 = label_metric("f1", "2 × {TP} / (2 × {TP} + {FP} + {FN})", lambda c, _: _f_score(c, 1), interval=_through_jaccard)
F_BETA = label_metric(
    "f_beta",
    "{(1 + β²)} × {TP} / ({(1 + β²)} × {TP} + {β²} × {FN} + {FP})",
    lambda c, context: _f_score(c, context.beta),
)
YOUDEN_J = label_metric(
    "youden_j", "{TPR} − {FPR}", lambda c, _: c.tp / c.positives - c.fp / c.negatives, range=SIGNED_SHARE
)
COST = label_metric(
    "cost_sensitive_error",
    "({FP} × {c_FP} + {FN} × {c_FN}) / {n}",
    _cost,
    section="costs",
    direction="lower",
    range=NON_NEGATIVE,
    trivial=cheapest_constant,
)
ODDS_RATIO = label_metric(
    "odds_ratio",
    "({TP} × {TN}) / ({FP} × {FN})",
    lambda c, _: _odds_ratio(c),
    interval=_from_log_odds(odds_of),
    section="odds",
    pooled=True,
    is_ratio=True,
    range=NON_NEGATIVE,
)
LOG_ODDS_RATIO = label_metric(
    "log_odds_ratio",
    "ln {OR}",
    lambda c, _: np.log(_odds_ratio(c)),
    interval=_from_log_odds(float),
    section="odds",
    pooled=True,
    range=ANY_NUMBER,
)
MCC = label_metric(
    "mcc",
    "({TP} × {TN} − {FP} × {FN}) / √({(TP + FP)} × {(TP + FN)} × {(TN + FP)} × {(TN + FN)})",
    lambda c, _: (c.tp * c.tn - c.fp * c.fn) / np.sqrt(c.flagged * c.positives * c.negatives * c.cleared),
    range=SIGNED_SHARE,
    chance=0.0,
)
SELECTION_RATE = proportion("selection_rate", "{(TP + FP)} / {n}", lambda c: c.flagged, lambda c: c.n, direction=None)

LABEL_METRICS = (
    ACCURACY,
    ERROR_RATE,
    label_metric(
        "balanced_accuracy", "({TPR} + {TNR}) / 2", lambda c, _: (c.tp / c.positives + c.tn / c.negatives) / 2
    ),
    PRECISION,
    RECALL,
    SPECIFICITY,
    NPV,
    FPR,
    FNR,
    F1,
    F_BETA,
    MCC,
    label_metric(
        "kappa",
        "({p_o} − {p_e}) / (1 − {p_e})",
        lambda c, _: 2 * (c.tp * c.tn - c.fp * c.fn) / (c.flagged * c.negatives + c.positives * c.cleared),
        range=SIGNED_SHARE,
    ),
    YOUDEN_J,
    COST,
    ODDS_RATIO,
    LOG_ODDS_RATIO,
    label_metric(
        "lr_positive",
        "{TPR} / {FPR}",
        lambda c, _: (c.tp * c.negatives) / (c.fp * c.positives),
        section="odds",
        pooled=True,
        is_ratio=True,
        range=NON_NEGATIVE,
    ),
    label_metric(
        "lr_negative",
        "{FNR} / {TNR}",
        lambda c, _: (c.fn * c.negatives) / (c.tn * c.positives),
        section="odds",
        pooled=True,
        is_ratio=True,
        direction="lower",
        range=NON_NEGATIVE,
    ),
)


def at_prevalence(metric: Metric, prevalence: float) -> Metric:
    """The metric as it would be where positives have this share, if recall and specificity carry over."""
    return label_metric(
        metric.id,
        metric.formula,
        lambda cells, context: metric.on_cells(cells.at_prevalence(prevalence), context),
        direction=metric.direction,
        range=metric.range,
    )


PER_CLASS = (PRECISION, RECALL, SPECIFICITY, F1, ODDS_RATIO)
