"""The threshold explorer's values. All are worked out here, so that the page's script only looks them up."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.estimates import evenly
from reportgen.figures.models import MOST_LINES, with_pens
from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.metrics.labels import COST
from reportgen.metrics.samples import Context
from reportgen.results import Curves, Model
from reportgen.stats.cells import Cells

READOUTS = ("recall", "fpr", "precision", "f1", "accuracy")
_STOPS = 80
_COST_RATIOS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100)


def explorer(voice: Voice) -> dict[str, Any] | None:
    e = voice.evaluation
    ordered = sorted((model for model, _ in with_pens(voice, MOST_LINES)), key=lambda model: model is not e.leader)
    own = e.settings.cost_fn / e.settings.cost_fp
    ratios = sorted({*_COST_RATIOS, own})
    models = [_stops(voice, model, model.curves, ratios) for model in ordered if model.curves]
    return {"models": models, "ratios": list(map(digits.plain, ratios)), "ratio": ratios.index(own)} if models else None


def _stops(voice: Voice, model: Model, curves: Curves, ratios: list[float]) -> dict[str, Any]:
    curve = curves.thresholds
    tp, fp = np.array(curve.tp), np.array(curve.fp)
    cells = Cells(fp[-1] - fp, fp, tp[-1] - tp, tp)
    cheapest = [int(np.argmin(COST.on_cells(cells, replace(Context(), cost_fn=ratio)))) for ratio in ratios]
    start = cheapest[ratios.index(1)] if model.threshold is None else curve.threshold.index(model.threshold)
    # The slider's threshold rises to the right.
    kept = sorted({*evenly(len(tp), _STOPS).tolist(), *cheapest, start}, reverse=True)
    text = {"threshold": [digits.plain(curve.threshold[index], 6) for index in kept]}
    text |= {name: [digits.plain(float(cell[index])) for index in kept] for name, cell in cells._asdict().items()}
    text |= {id: [voice.number(getattr(curve, id)[index]) for index in kept] for id in READOUTS}
    return {
        "name": model.name,
        "text": text,
        "roc": [(round(curve.fpr[index], 3), round(curve.recall[index], 3)) for index in kept],
        "pr": [(round(curve.recall[index], 3), round(curve.precision[index] or 0, 3)) for index in kept],
        "cheapest": [kept.index(index) for index in cheapest],
        "start": kept.index(start),
    }
