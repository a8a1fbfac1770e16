"""ROC and precision-recall curves, and the scores of each class."""

import numpy as np

from reportgen.figures.labels import shortened
from reportgen.figures.layout import grid, padded, unit_square
from reportgen.figures.models import MOST_LINES, MOST_PANELS, foremost_note, with_pens
from reportgen.figures.series import Series, series_of
from reportgen.figures.sheet import Panel, Sheet
from reportgen.figures.style import FAINT, GUIDE, HAIRLINE, INK, MUTED, OPERATING, KeyEntry, Pen
from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.results import Estimate


def roc_and_pr(voice: Voice) -> Sheet | None:
    drawn, binary = series_of(voice), voice.task.positive_class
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


def scores(voice: Voice) -> Sheet | None:
    drawn = [(m, line, m.curves.scores) for m, line in with_pens(voice, MOST_PANELS) if m.curves and m.curves.scores]
    if not drawn:
        return None
    sheet, panels = grid(
        len(drawn),
        3 if len(drawn) in (3, 5, 6, 9) else 4,
        76 if len(drawn) <= 4 else 52,
        titled=len(drawn) > 1,
        left=34,
    )
    sheet.note = foremost_note(voice, MOST_PANELS)
    titles = shortened([model.name for model, _, _ in drawn], panels[0].width + 16)
    for panel, title, (model, line, histogram) in zip(panels, titles, drawn, strict=True):
        edges, above, below = np.array(histogram.edges), np.sqrt(histogram.positive), np.sqrt(histogram.negative)
        peak = max(*above, *below) * 1.05
        panel.title(title if len(drawn) > 1 else "")
        panel.x_axis(padded(edges, 0.01), voice("figures.score"))
        shares = [float(f"{(peak * part) ** 2:.1g}") for part in (0.35, 0.8)]
        panel.y_axis((-peak, peak), "", {side * s**0.5: digits.percent(s, 2) for s in shares for side in (-1, 1)})
        inset = np.diff(edges) * 0.05
        panel.boxes(edges[:-1] + inset, 0, edges[1:] - inset, above, line.colour)
        panel.boxes(edges[:-1] + inset, 0, edges[1:] - inset, -below, FAINT)
        if model.threshold is not None:
            panel.line([model.threshold] * 2, panel.y_limits, OPERATING)
    upper = drawn[0][1] if len(drawn) == 1 else Pen(INK)
    sheet.key += [
        KeyEntry(voice("figures.scores.above"), upper, "box"),
        KeyEntry(voice("figures.scores.below"), Pen(FAINT), "box"),
    ]
    if any(model.threshold is not None for model, _, _ in drawn):
        sheet.key.append(KeyEntry(voice("figures.threshold_in_use"), OPERATING))
    return sheet


FIGURES = (
    roc_and_pr,
    scores,
)
