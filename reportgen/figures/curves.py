"""ROC, precision-recall and cost curves: one per model, or one per class of the leading model."""

from dataclasses import dataclass

import numpy as np

from reportgen.figures.layout import UNIT, grid
from reportgen.figures.models import MOST_LINES, foremost_note, with_pens
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.style import FAINT, GUIDE, HAIRLINE, INK, MUTED, KeyEntry, Pen, pen
from reportgen.language.voice import Voice
from reportgen.results import Curves, Estimate, Metrics

OPERATING = Pen(INK, (), 0.8)


@dataclass(frozen=True)
class Series:
    label: str
    pen: Pen
    curves: Curves
    metrics: Metrics
    tuned: float | None = None


def series_of(voice: Voice) -> list[Series]:
    leader = voice.evaluation.leader
    of_classes = [
        Series(label, pen(index), curves, leader.per_class[label])
        for index, (label, curves) in enumerate(leader.class_curves.items())
    ]
    if leader.micro_curves:
        of_classes.append(Series(voice("figures.micro_average"), Pen(INK, (), 2.2), leader.micro_curves, {}))
    return of_classes or [
        Series(m.name, line, m.curves, m.metrics, m.threshold if m.threshold_rule == "youden" else None)
        for m, line in with_pens(voice, MOST_LINES)
        if m.curves
    ]


def unit_square(panel: Panel, x: str, y: str) -> None:
    panel.x_axis(UNIT, x)
    panel.y_axis(UNIT, y)


def roc_and_pr(voice: Voice) -> Sheet | None:
    drawn, binary = series_of(voice), voice.evaluation.task == "binary"
    if not drawn:
        return None
    sheet, (roc, pr) = grid(2, 2, titled=True)
    sheet.note = foremost_note(voice, MOST_LINES) if binary else ""
    roc.title(voice("figures.roc_and_pr.roc"))
    pr.title(voice("figures.roc_and_pr.pr"))
    unit_square(roc, voice("figures.fpr"), voice("figures.tpr"))
    unit_square(pr, voice("figures.recall"), voice("figures.precision"))
    # The explorer finds the scale of each plot from its diagonal.
    roc.line([0, 1], [0, 1], GUIDE, gid="roc-diagonal")
    pr.line([0, 1], [0, 1], Pen(FAINT, (), 0), gid="pr-diagonal")
    _f1_contours(pr)
    if binary:
        pr.segments([(0, share, 1, share) for share in {series.curves.prevalence for series in drawn}], GUIDE)
    for series in drawn:
        _draw_roc_and_pr(roc, pr, series)
    sheet.key += [KeyEntry(series.label, series.pen) for series in drawn]
    sheet.key += [KeyEntry(voice("figures.chance"), GUIDE), KeyEntry(voice("figures.operating_point"), Pen(INK), "dot")]
    sheet.key += [KeyEntry(voice.name("break_even"), Pen(INK), "ring")] if binary else []
    return sheet


def _draw_roc_and_pr(roc: Panel, pr: Panel, series: Series) -> None:
    curve, colour = series.curves.thresholds, series.pen.colour
    roc.line(curve.fpr, curve.recall, series.pen)
    # Each gain in recall is held at the precision that it ends on, as average precision sums it.
    recall, precision = np.array(curve.recall), np.array([curve.precision[1], *curve.precision[1:]], float)
    pr.line(recall, precision, series.pen, drawstyle="steps-pre")
    found, cleared, right = (
        series.metrics.get(id, Estimate(None)).value for id in ("recall", "specificity", "precision")
    )
    if series.tuned is not None:
        # Its metrics are cross-fitted, and so need not lie on the curve; the threshold itself does.
        at = next(index for index, threshold in enumerate(curve.threshold) if threshold <= series.tuned)
        found, cleared, right = curve.recall[at], 1 - curve.fpr[at], curve.precision[at]
    if found is not None and cleared is not None:
        roc.dots(1 - cleared, found, colour, 6)
    if found is not None and right is not None:
        pr.dots(found, right, colour, 6)
    if "break_even" in series.metrics:
        pr.marks(series.metrics["break_even"].value, series.metrics["break_even"].value, "o", colour, 5.5)


def _f1_contours(panel: Panel) -> None:
    for f1 in (0.2, 0.4, 0.6, 0.8):
        recall = np.geomspace(f1 / (2 - f1), 1, 24)
        panel.line(recall, f1 * recall / (2 * recall - f1), HAIRLINE)
        panel.sheet.text(
            panel.x_at(1.025), panel.y_at(f1 / (2 - f1)) + 2.2, f"{f1}", align="left", colour=MUTED, size=6.5
        )


def draw_cost_curves(voice: Voice, panel: Panel, drawn: list[Series], top: float = 0.52) -> None:
    panel.x_axis((0, 1), voice("figures.probability_cost"))
    panel.y_axis((0, top), voice("figures.normalised_cost"))
    lines = next((series for series in drawn if series.label == voice.evaluation.verdict.leader), None)
    if lines and voice.evaluation.task == "binary":
        cost = lines.curves.cost
        panel.segments([(0, fpr, 1, fnr) for fpr, fnr in zip(cost.fpr, cost.fnr, strict=True)], HAIRLINE, alpha=0.7)
        panel.fill([np.column_stack([cost.probability_cost, cost.expected_cost])], lines.pen.colour, 0.12)
    panel.line([0, 0.5, 1], [0, 0.5, 0], GUIDE)
    for series in drawn:
        panel.line(series.curves.cost.probability_cost, series.curves.cost.expected_cost, series.pen)
    panel.sheet.key += [KeyEntry(series.label, series.pen) for series in drawn]
    panel.sheet.key.append(KeyEntry(voice("figures.trivial_classifiers"), GUIDE))


def class_costs(voice: Voice) -> Sheet | None:
    if not voice.evaluation.leader.class_curves:
        return None
    sheet, (panel,) = grid(1, 1, 110)
    drawn = series_of(voice)
    highest = max(cost for series in drawn for cost in series.curves.cost.expected_cost)
    draw_cost_curves(voice, panel, drawn, min(max(1.3 * highest, 0.01), 0.52))
    return sheet
