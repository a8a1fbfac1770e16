"""Confusion matrices, with true classes as rows, and the headline metrics side by side."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.figures.canvas import Canvas, per_model
from reportgen.figures.forest import Facet, draw_facet, forest_of_models
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import UNIT
from reportgen.figures.models import MOST_ROWS, pen_of, trivial_key, with_pens
from reportgen.figures.panel import Frame, Panel
from reportgen.figures.plot import Plot
from reportgen.figures.style import INK, MUTED, KeyEntry
from reportgen.language import digits
from reportgen.predictions import Array
from reportgen.results import Model

MOST_CLASSES = 12
_SHARES = (
    "roc_auc",
    "average_precision",
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "specificity",
    "f1",
    "mcc",
)


def _count(value: float, room: float) -> str:
    text = digits.plain(value, 3)
    if text_width(text) * 0.9 <= room or value < 1000:
        return text
    power = min(int(math.log10(value) // 3), 4)
    return digits.plain(value / 1000**power, 2) + " kMGT"[power]


def _row_shares(matrix: Array) -> Array:
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)


def _cells(panel: Panel, strength: Array, texts: Sequence[Sequence[tuple[str, str]]], size: float) -> None:
    """Each cell has a text and, where the second is not empty, a smaller one beneath it."""
    rows, columns = np.indices(strength.shape).reshape(2, -1)
    gap = 1.2 * strength.shape[1] / panel.frame.width
    panel.heat(columns, rows, (1 - gap, 1 - gap), strength.ravel())
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        (main, under), colour = texts[row][column], "white" if strength[row, column] > 4 / 7 else INK
        panel.text(column, row, main, colour=colour, size=size, bold=bool(under), shift=(0, 5 if under else 0))
        panel.text(column, row, under, colour=colour, size=7.5, shift=(0, -7))


def _two_by_two(voice: Canvas, panel: Panel, confusion: Sequence[Sequence[float]]) -> None:
    # The positive class first, as in the textbooks' TP FN / FP TN.
    matrix, room = np.array(confusion, float)[::-1, ::-1], panel.frame.width / 2
    shares, names = _row_shares(matrix), (("TP", "FN"), ("FP", "TN"))
    texts = [
        [
            (
                _count(matrix[r, c], room * 0.72),
                f"{names[r][c]} {digits.percent(shares[r, c], 2) if matrix[r].any() else ''}",
            )
            for c in (0, 1)
        ]
        for r in (0, 1)
    ]
    _cells(panel, shares, texts, 10)
    classes = voice.evaluation.classes[::-1]
    panel.columns(shortened(classes, room), voice("figures.predicted"))
    panel.rows(shortened(classes, panel.frame.height / 2 + 6), voice("figures.actual"), MUTED, turned=True)


@per_model
def confusions(voice: Canvas) -> Plot | None:
    if not voice.task.positive_class or voice.model.confusion is None or len(voice.evaluation.models) < 2:
        return None
    plot = Plot(voice, "confusion")
    _two_by_two(voice, plot.add(Frame(130, 84, 58, 48, 2)), voice.model.confusion)
    return plot


def overview(voice: Canvas) -> Plot | None:
    """Page one's figure for a lone model of two classes."""
    e = voice.evaluation
    if not voice.task.positive_class or len(e.models) > 1 or e.leader.confusion is None:
        return None
    ids = [id for id in _SHARES if e.leader.metrics[id].value is not None]
    plot, labels = Plot(voice), [voice.name(id) for id in ids]
    _two_by_two(voice, plot.add(Frame(120, 110, 28, 12, 4), "confusion"), e.leader.confusion)
    left = max(map(text_width, labels)) + 12
    panel = plot.add(Frame(voice.width - 170 - left, 120, left, 10, 4, 18), "metrics")
    estimates, line = [e.leader.metrics[id] for id in ids], pen_of(voice, e.leader.name)
    limits = min(0.0, *(estimate.low or 0 for estimate in estimates)) + UNIT[0], UNIT[1]
    panel.rows(labels, spare=0.65)
    draw_facet(
        panel, Facet("", estimates, [e.leader.trivial[id] for id in ids], limits=limits), [line.colour] * len(ids)
    )
    plot.key += [KeyEntry(voice("figures.estimate_key"), line, "dot"), trivial_key(voice)]
    return plot


def _telling_classes(model: Model, classes: list[str]) -> list[int]:
    """All of a few classes. Of many, those in the commonest confusions, then the weakest."""
    if len(classes) <= MOST_CLASSES:
        return list(range(len(classes)))
    confused = [label for pair in model.most_confused for label in (pair.truth, pair.predicted)]
    return [classes.index(label) for label in list(dict.fromkeys(confused + model.weakest_classes))[: MOST_CLASSES - 1]]


@per_model
def class_confusion(voice: Canvas) -> Plot | None:
    classes, model = voice.evaluation.classes, voice.model
    if not model.per_class or not voice.task.one_label:
        return None
    shown = _telling_classes(model, classes)
    rows = np.array([model.confusion_row(index) for index in shown], float)
    counts, labels = rows[:, shown], shortened([classes[index] for index in shown], 46 if voice.narrow else 72)
    columns = labels
    if len(shown) < len(classes):
        counts = np.column_stack([counts, np.delete(rows, shown, axis=1).sum(axis=1)])
        columns = [*labels, voice("figures.other_classes")]
    left, longest, across = max(map(text_width, labels)) + 22, max(map(text_width, columns)), 1 if voice.narrow else 2
    cell = min((voice.width - left - 14 * across) / (across * len(columns)), 40)
    upright, height = longest < cell, min(cell, 150 / len(shown), 30) * len(shown)
    plot, shares = Plot(voice, "confusion"), _row_shares(counts)
    views = {"counts": (counts / max(counts.max(), 1e-300), counts), "shares": (shares, np.round(100 * shares))}
    for index, (title, (strength, numbers)) in enumerate(views.items()):
        follows = index % across > 0
        frame = Frame(cell * len(columns), height, 4 + left * (not follows), 10, 16, 28 if upright else longest + 22)
        # Half a page has room for two narrow matrices, but they stand one under the other, as those beside them do.
        spare = max(voice.width - frame.outer[0], 0) / 2 * voice.narrow
        panel = plot.add(frame._replace(left=frame.left + spare, right=frame.right + spare))
        panel.gutter = left * follows
        panel.title(voice(f"figures.class_confusion.{title}"))
        texts = [
            [((_count(v, cell) if v else "<1") if n else "", "") for v, n in zip(values, present, strict=True)]
            for values, present in zip(numbers, counts, strict=True)
        ]
        _cells(panel, strength, texts, 8.5 if cell > 24 else 7)
        panel.columns(columns, voice("figures.predicted"), turned=not upright)
        panel.rows(labels, voice("figures.actual"), MUTED)
    return plot


def headlines(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    if len(e.models) < 2 or len(e.headline_metrics) < 2:
        return None
    columns = [
        Facet(voice.name(id), [model.metrics[id] for model, _ in with_pens(voice, MOST_ROWS)])
        for id in e.headline_metrics
        if any(model.metrics[id].value is not None for model in e.models)
    ]
    if not columns:
        return None
    plot = forest_of_models(voice, columns)
    for panel in plot.panels:
        panel.name = "metrics"
    return plot


FIGURES = (overview, confusions, class_confusion, headlines)
