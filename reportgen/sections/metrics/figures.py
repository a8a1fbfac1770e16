"""Confusion matrices, with true classes as rows, and the headline metrics side by side."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.figures.canvas import Canvas, per_model
from reportgen.figures.forest import Facet, draw_facet, forest_of_models, label_rows
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import UNIT
from reportgen.figures.models import MOST_ROWS, pen_of, trivial_key, with_pens
from reportgen.figures.sheet import Panel, Sheet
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
    panel.x_range((-0.5, strength.shape[1] - 0.5))
    panel.y_range((strength.shape[0] - 0.5, -0.5))
    gap = 1.2 * strength.shape[1] / panel.width
    panel.heat(columns, rows, (1 - gap, 1 - gap), strength.ravel())
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        (main, under), colour = texts[row][column], "white" if strength[row, column] > 4 / 7 else INK
        x, y = panel.x_at(column), panel.y_at(row) + size / 3
        panel.sheet.text(x, y - (5 if under else 0), main, colour=colour, size=size, bold=bool(under))
        panel.sheet.text(x, y + 6, under, colour=colour, size=7.5)


def _two_by_two(voice: Canvas, panel: Panel, confusion: Sequence[Sequence[float]]) -> None:
    # The positive class first, as in the textbooks' TP FN / FP TN.
    matrix, room = np.array(confusion, float)[::-1, ::-1], panel.width / 2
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
    sheet, bottom = panel.sheet, panel.top + panel.height
    classes = voice.evaluation.classes[::-1]
    for index, (across, up) in enumerate(
        zip(shortened(classes, room), shortened(classes, panel.height / 2 + 6), strict=True)
    ):
        sheet.text(panel.x_at(index), bottom + 10, across, colour=MUTED, size=8)
        sheet.text(panel.left - 4, panel.y_at(index), up, colour=MUTED, size=8, rotation=90)
    sheet.text(panel.left + panel.width / 2, bottom + 22, voice("figures.predicted"))
    sheet.text(panel.left - 17, panel.top + panel.height / 2, voice("figures.actual"), rotation=90)


@per_model
def confusions(voice: Canvas) -> Sheet | None:
    if not voice.task.positive_class or voice.model.confusion is None or len(voice.evaluation.models) < 2:
        return None
    sheet = Sheet(voice.width, 112)
    _two_by_two(voice, Panel(sheet, voice.width / 2 - 60, 2, 130, 84), voice.model.confusion)
    return sheet


def overview(voice: Canvas) -> Sheet | None:
    """Page one's figure for a lone model of two classes."""
    e = voice.evaluation
    if not voice.task.positive_class or len(e.models) > 1 or e.leader.confusion is None:
        return None
    ids = [id for id in _SHARES if e.leader.metrics[id].value is not None]
    sheet, labels = Sheet(voice.width, 280 if voice.narrow else 140), [voice.name(id) for id in ids]
    _two_by_two(voice, Panel(sheet, 62 if voice.narrow else 28, 4, 120, 110), e.leader.confusion)
    left = max(map(text_width, labels)) + (6 if voice.narrow else 172)
    panel = Panel(sheet, left, sheet.height - 136, voice.width - left - 10, 120)
    estimates, line = [e.leader.metrics[id] for id in ids], pen_of(voice, e.leader.name)
    limits = min(0.0, *(estimate.low or 0 for estimate in estimates)) + UNIT[0], UNIT[1]
    label_rows(panel, labels)
    draw_facet(
        panel, Facet("", estimates, [e.leader.trivial[id] for id in ids], limits=limits), [line.colour] * len(ids)
    )
    sheet.key += [KeyEntry(voice("figures.estimate_key"), line, "dot"), trivial_key(voice)]
    return sheet


def _telling_classes(model: Model, classes: list[str]) -> list[int]:
    """All of a few classes. Of many, those in the commonest confusions, then the weakest."""
    if len(classes) <= MOST_CLASSES:
        return list(range(len(classes)))
    confused = [label for pair in model.most_confused for label in (pair.truth, pair.predicted)]
    return [classes.index(label) for label in list(dict.fromkeys(confused + model.weakest_classes))[: MOST_CLASSES - 1]]


@per_model
def class_confusion(voice: Canvas) -> Sheet | None:
    classes, model = voice.evaluation.classes, voice.model
    if not model.per_class or not voice.task.one_label:
        return None
    shown = _telling_classes(model, classes)
    rows = np.array([model.confusion_row(index) for index in shown], float)
    counts, labels = rows[:, shown], shortened([classes[index] for index in shown], 46 if voice.narrow else 72)
    columns, across = labels, 1 if voice.narrow else 2
    if len(shown) < len(classes):
        counts = np.column_stack([counts, np.delete(rows, shown, axis=1).sum(axis=1)])
        columns = [*labels, voice("figures.other_classes")]
    left, longest = max(map(text_width, labels)) + 20, max(map(text_width, columns))
    cell = min((voice.width - left - 8 * across) / (across * len(columns)), 40)
    upright, tall = longest < cell, min(cell, 150 / len(shown), 30) * len(shown)
    left += (voice.width - left - across * (8 + cell * len(columns))) / 2
    pitch, shares = 16 + tall + (28 if upright else longest + 22), _row_shares(counts)
    sheet = Sheet(voice.width, pitch * (3 - across))
    sheet.cuts = [pitch] * voice.narrow
    views = {"counts": (counts / max(counts.max(), 1e-300), counts), "shares": (shares, np.round(100 * shares))}
    for index, (title, (strength, numbers)) in enumerate(views.items()):
        top, column = index // across * pitch, index % across
        panel = Panel(sheet, left + column * (cell * len(columns) + 14), top + 16, cell * len(columns), tall)
        panel.title(voice(f"figures.class_confusion.{title}"))
        texts = [
            [((_count(v, cell) if v else "<1") if n else "", "") for v, n in zip(values, present, strict=True)]
            for values, present in zip(numbers, counts, strict=True)
        ]
        _cells(panel, strength, texts, 8.5 if cell > 24 else 7)
        _label_classes(panel, () if column else labels, columns, upright)
        sheet.text(panel.left + panel.width / 2, top + pitch - 4, voice("figures.predicted"))
        sheet.text(
            left - max(map(text_width, labels)) - 10,
            top + 16 + tall / 2,
            voice("figures.actual") * (not column),
            rotation=90,
        )
    return sheet


def _label_classes(panel: Panel, rows: Sequence[str], columns: Sequence[str], upright: bool) -> None:
    bottom = panel.top + panel.height
    for index, label in enumerate(rows):
        panel.sheet.text(panel.left - 4, panel.y_at(index) + 2.8, label, align="right", colour=MUTED)
    for index, label in enumerate(columns):
        if upright:
            panel.sheet.text(panel.x_at(index), bottom + 10, label, colour=MUTED)
        else:
            panel.sheet.text(panel.x_at(index) + 2.8, bottom + 4, label, align="right", colour=MUTED, rotation=90)


def headlines(voice: Canvas) -> Sheet | None:
    e = voice.evaluation
    if len(e.models) < 2 or len(e.headline_metrics) < 2:
        return None
    columns = [
        Facet(voice.name(id), [model.metrics[id] for model, _ in with_pens(voice, MOST_ROWS)])
        for id in e.headline_metrics
        if any(model.metrics[id].value is not None for model in e.models)
    ]
    return forest_of_models(voice, columns) if columns else None


FIGURES = (overview, confusions, class_confusion, headlines)
