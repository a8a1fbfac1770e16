"""The threshold explorer's values. All are worked out here, so that the page's script only looks them up."""

from typing import Any

import numpy as np

from reportgen.analysis.estimates import evenly
from reportgen.figures.models import MOST_LINES
from reportgen.language.voice import Voice
from reportgen.metrics import labels
from reportgen.metrics.samples import Context
from reportgen.predictions import Array
from reportgen.results import Curves, Model
from reportgen.stats.cells import Cells

_READOUTS = (labels.RECALL, labels.FPR, labels.PRECISION, labels.F1, labels.ACCURACY)
READOUTS = tuple(metric.id for metric in _READOUTS)
_STOPS_OF_MANY_MODELS = 60
_COST_RATIOS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100)
_FLAG_NONE = 1e308


def explorer(voice: Voice) -> dict[str, Any] | None:
    e = voice.evaluation
    own = e.settings.cost_fn / e.settings.cost_fp
    ratios = sorted({*_COST_RATIOS, own})
    models = [
        _stops(voice, model, model.curves, ratios, at < MOST_LINES)
        for at, model in enumerate(e.choices)
        if model.curves
    ]
    if not models:
        return None
    settings = {"places": voice.places, "falseAlarm": e.settings.cost_fp, "none": voice("costs.flag_none")}
    return {"models": models, "ratios": ratios, "ratio": ratios.index(own), **settings}


def _counts(model: Model, curves: Curves) -> tuple[Array, Cells]:
    """At the curve's thresholds and the table's, in rising order."""
    curve = curves.thresholds
    positives, negatives = curve.tp[-1], curve.fp[-1]
    flagged = {
        point.threshold: (
            positives * (point.metrics["recall"].value or 0),
            negatives * (1 - (point.metrics["specificity"].value or 0)),
        )
        for point in model.operating_points
        if point.threshold is not None
    }
    flagged |= zip(curve.threshold, zip(curve.tp, curve.fp, strict=True), strict=True)
    thresholds = np.array(sorted(flagged))
    tp, fp = np.array([flagged[threshold] for threshold in thresholds.tolist()]).round(6).T
    return thresholds, Cells(negatives - fp, fp, positives - tp, tp)


def _stops(voice: Voice, model: Model, curves: Curves, ratios: list[float], every: bool) -> dict[str, Any]:
    thresholds, cells = _counts(model, curves)
    share = voice.evaluation.settings.prevalence or curves.prevalence
    with np.errstate(all="ignore"):
        values = {metric.id: metric.on_cells(cells, Context()) for metric in _READOUTS}
    misses, alarms = share * (1 - values["recall"]), (1 - share) * values["fpr"]
    cheapest = [int(np.argmin(ratio * misses + alarms)) for ratio in ratios]
    own = ratios.index(voice.evaluation.settings.cost_fn / voice.evaluation.settings.cost_fp)
    start = cheapest[own] if model.threshold is None else int(np.searchsorted(thresholds, model.threshold))
    listed = np.flatnonzero(np.isin(thresholds, [point.threshold or 0 for point in model.operating_points]))
    some = evenly(len(thresholds), len(thresholds) if every else _STOPS_OF_MANY_MODELS)
    kept = sorted({*some.tolist(), *listed.tolist(), *cheapest, start})

    def known(numbers: Array, places: int) -> list[float | None]:
        return [None if number != number else number for number in (numbers[kept].round(places) + 0.0).tolist()]

    return {
        "name": model.name,
        "thresholds": [None if own > _FLAG_NONE else max(own, -_FLAG_NONE) for own in thresholds[kept].tolist()],
        "counts": {name: known(cell, 2) for name, cell in cells._asdict().items()},
        "rates": {id: known(own, 7) for id, own in values.items()},
        "share": share,
        "cheapest": [kept.index(index) for index in cheapest],
        "start": kept.index(start),
    }
