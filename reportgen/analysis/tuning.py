"""Thresholds that are chosen by a rule."""

import numpy as np

from reportgen.errors import InputError
from reportgen.metrics import labels
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, Context, Sample
from reportgen.predictions import Array
from reportgen.stats.cells import Cells, quietly
from reportgen.stats.crossfit import CrossFit, Merit
from reportgen.threshold_rules import Aim

_BEST = {"least-cost": labels.COST, "youden": labels.YOUDEN_J, "f-beta": labels.F_BETA}
_HELD_AND_RAISED = {
    "recall": (labels.RECALL, labels.SPECIFICITY),
    "specificity": (labels.SPECIFICITY, labels.RECALL),
    "precision": (labels.PRECISION, labels.RECALL),
}


def merit(aim: Aim, context: Context, prevalence: float | None = None) -> Merit:
    """With a floor: the most of one rate among the thresholds that hold the other, or else the nearest miss."""

    def of(metric: Metric, cells: Cells) -> Array:
        return metric.sign * metric.on_cells(cells if prevalence is None else cells.at_prevalence(prevalence), context)

    def with_floor(cells: Cells) -> Array:
        held, raised = (of(metric, cells) for metric in _HELD_AND_RAISED[aim.name])
        # Of equally good thresholds, the highest.
        return np.where(held >= (aim.floor or 0) - 1e-12, 1 + raised - 1e-6 * cells.flagged / cells.n, held - 2)

    return with_floor if aim.floor else lambda cells: of(_BEST[aim.name], cells)


def cross_fit(sample: BinarySample) -> CrossFit:
    rows = sample.rows
    clusters = rows.cases if rows.groups is None and rows.repeats is not None else rows.groups
    return CrossFit(sample.ranking, sample.weighting, clusters, sample.context.seed, reduced=rows.summary is not None)


def tuner(model: str, sample: Sample, aim: Aim, prevalence: float | None) -> tuple[CrossFit, Merit]:
    """Refuses rows on which the aim cannot be met."""
    if not isinstance(sample, BinarySample) or not ROC_AUC.defined(sample):
        raise InputError(
            f"No threshold can be fitted for {model!r}: the rows to tune on must hold both classes. Give a number "
            "with --threshold."
        )
    fit, aimed = cross_fit(sample), merit(aim, sample.context, prevalence)
    if aim.floor and (best := float(np.nanmax(quietly(aimed, fit.cells)))) < 0:
        most = np.floor(1000 * (best + 2)) / 1000
        raise InputError(
            f"No threshold gives {model!r} a {aim.name} of {aim.floor:g}. Ask --threshold for at most {most:g}."
        )
    return fit, aimed
