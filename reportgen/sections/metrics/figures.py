"""Confusion matrices, with true classes as rows, and the headline metrics side by side."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.figures.forest import Facet, draw_facet, forest_of_models
from reportgen.figures.labels import shortened, text_width
from reportgen.figures.layout import UNIT
from reportgen.figures.models import MOST_PANELS, MOST_ROWS, foremost_note, pen_of, with_pens
from reportgen.figures.sheet import WIDTH, Panel, Sheet
from reportgen.figures.style import INK, MUTED, KeyEntry, Pen
from reportgen.language import digits
from reportgen.language.voice import Voice
from reportgen.predictions import Array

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


def _two_by_two(voice: Voice, panel: Panel, confusion: Sequence[Sequence[float]], leftmost: bool, lowest: bool) -> None:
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
        sheet.text(panel.left - 4, panel.y_at(index), up if leftmost else "", colour=MUTED, size=8, rotation=90)
    sheet.text(panel.left + panel.width / 2, bottom + 22, voice("figures.predicted") if lowest else "")
    sheet.text(panel.left - 17, panel.top + panel.height / 2, voice("figures.actual") if leftmost else "", rotation=90)


def overview(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if not voice.task.positive_class or len(e.models) > 1 or e.leader.confusion is None:
        return None
    sheet = Sheet(150)
    _two_by_two(voice, Panel(sheet, 28, 4, 120, 120), e.leader.confusion, leftmost=True, lowest=True)
    draw_shares(voice, sheet, 166, [id for id in _SHARES if e.leader.metrics[id].value is not None])
    return sheet


def confusions(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if not voice.task.positive_class or len(e.models) < 2:
        return None
    models = [model for model, _ in with_pens(voice, MOST_PANELS)]
    across, width, height = min(len(models), 4), 98, 84 if len(models) <= 4 else 66
    left, pitch = (WIDTH - across * 113 + 30) / 2 + 12, height + 34
    sheet = Sheet(pitch * math.ceil(len(models) / across) + 8)
    sheet.note = foremost_note(voice, MOST_PANELS)
    for index, (model, title) in enumerate(zip(models, shortened([m.name for m in models], width + 10), strict=True)):
        panel = Panel(sheet, left + index % across * 113, 16 + index // across * pitch, width, height)
        panel.title(title)
        _two_by_two(voice, panel, model.confusion or (), index % across == 0, index + across >= len(models))
    return sheet


def _telling_classes(voice: Voice) -> list[int]:
    """All of a few classes. Of many, those in the commonest confusions, then the weakest."""
    e = voice.evaluation
    if len(e.classes) <= MOST_CLASSES:
        return list(range(len(e.classes)))
    confused = [label for pair in e.leader.most_confused for label in (pair.truth, pair.predicted)]
    return [
        e.classes.index(label) for label in list(dict.fromkeys(confused + e.leader.weakest_classes))[: MOST_CLASSES - 1]
    ]


def class_confusion(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if not e.leader.per_class or e.leader.confusion is None:
        return None
    shown = _telling_classes(voice)
    rows = np.array([e.leader.confusion[index] for index in shown], float)
    counts, labels = rows[:, shown], shortened([e.classes[index] for index in shown], 72)
    columns = labels
    if len(shown) < len(e.classes):
        counts = np.column_stack([counts, np.delete(rows, shown, axis=1).sum(axis=1)])
        columns = [*labels, voice("figures.other_classes")]
    left, longest = max(map(text_width, labels)) + 20, max(map(text_width, columns))
    cell = min((WIDTH - left - 16) / (2 * len(columns)), 40)
    upright = longest < cell
    left += (WIDTH - left - 16 - 2 * cell * len(columns)) / 2
    sheet = Sheet(16 + cell * len(shown) + (28 if upright else longest + 22))
    shares = _row_shares(counts)
    views = {
        "figures.class_confusion.counts": (counts / max(counts.max(), 1e-300), counts),
        "figures.class_confusion.shares": (shares, np.round(100 * shares)),
    }
    for index, (title, (strength, numbers)) in enumerate(views.items()):
        panel = Panel(sheet, left + index * (cell * len(columns) + 14), 16, cell * len(columns), cell * len(shown))
        panel.title(voice(title))
        texts = [
            [((_count(v, cell) if v else "<1") if n else "", "") for v, n in zip(values, present, strict=True)]
            for values, present in zip(numbers, counts, strict=True)
        ]
        _cells(panel, strength, texts, 8.5 if cell > 24 else 7)
        _label_classes(panel, labels if index == 0 else (), columns, upright)
        sheet.text(panel.left + panel.width / 2, sheet.height - 4, voice("figures.predicted"))
    sheet.text(
        left - max(map(text_width, labels)) - 10, 16 + cell * len(shown) / 2, voice("figures.actual"), rotation=90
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


def headlines(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if len(e.models) < 2:
        return None
    columns = [
        Facet(voice.name(id), [model.metrics[id] for model, _ in with_pens(voice, MOST_ROWS)])
        for id in e.headline_metrics
        if any(model.metrics[id].value is not None for model in e.models)
    ]
    return forest_of_models(voice, columns) if columns else None


def draw_shares(voice: Voice, sheet: Sheet, left: float, ids: list[str]) -> None:
    """One model's metrics on a common scale, from `left` to the sheet's edge."""
    model, labels = voice.evaluation.leader, [voice.name(id) for id in ids]
    left += max(map(text_width, labels)) + 6
    estimates, marks = [model.metrics[id] for id in ids], [model.trivial[id] for id in ids]
    lowest = min(0.0, *(estimate.low or 0 for estimate in estimates))
    panel = Panel(sheet, left, 4, WIDTH - left - 10, sheet.height - 20)
    column = Facet("", estimates, marks, limits=(lowest + UNIT[0], UNIT[1]))
    draw_facet(panel, column, labels, [pen_of(voice, model.name).colour] * len(ids))
    sheet.key += [KeyEntry(voice("figures.estimate_key"), pen_of(voice, model.name), "dot"), trivial_key(voice)]


def trivial_key(voice: Voice) -> KeyEntry:
    return KeyEntry(voice("words.trivial"), Pen(MUTED), "diamond")


FIGURES = (overview, confusions, class_confusion, headlines)
