"""Every model's cost, for page one of a report that was given costs."""

from typing import NamedTuple

from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.metrics.labels import COST
from reportgen.results import Estimate, Model


class CostRow(NamedTuple):
    model: str
    threshold: str
    cost: Estimate
    best_threshold: str
    best_cost: Estimate


def cost_rows(voice: Voice) -> list[CostRow]:
    """The cheapest first."""
    e = voice.evaluation
    if not (e.settings.costs or e.settings.cost_fp != e.settings.cost_fn):
        return []
    return sorted((_row(voice, model) for model in e.models), key=lambda row: row.cost.value or 0)


def threshold_text(voice: Voice, threshold: float | None) -> str:
    return "–" if threshold is None else voice("costs.flag_none") if threshold > 1e308 else digits.exact(threshold)


def _row(voice: Voice, model: Model) -> CostRow:
    best = next((point for point in model.operating_points if point.rule == "least_cost"), None)
    return CostRow(
        model.name,
        threshold_text(voice, model.threshold),
        model.metrics[COST.id],
        threshold_text(voice, best.threshold if best else None),
        best.metrics[COST.id] if best else Estimate(None),
    )
