"""The challenger minus the reference, slice by slice."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import Facet, forest
from reportgen.figures.labels import shortened
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_ROWS, pen_of
from reportgen.figures.plot import Plot
from reportgen.figures.style import OPERATING, KeyEntry
from reportgen.sections.selection import challenger, changed_parts


def changes(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    if not any(piece.changes for piece in e.slices):
        return None
    parts = [part for part in changed_parts(e) if part.column and part.change.metric == e.primary_metric][:MOST_ROWS]
    if not parts:
        return None
    model = challenger(e).name
    whole = e.deciding_test(model, e.verdict.reference, e.primary_metric)
    names = shortened([part.column or "" for part in parts], 52)
    levels = shortened([voice.level(part.level) for part in parts], 88)
    labels, estimates = (
        [f"{n}: {level}" for n, level in zip(names, levels, strict=True)],
        [p.change.difference for p in parts],
    )
    if whole and whole.difference and not e.ranking:
        labels, estimates = [voice("changes.all_rows"), *labels], [whole.difference, *estimates]
    pair = " − ".join(shortened([model, e.verdict.reference], 60))
    facet = Facet(f"{voice.name(e.primary_metric, True)}: {pair}", estimates, neutral=0)
    return forest(voice, labels, [pen_of(voice, model).colour] * len(labels), [facet])


def item_differences(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    changes = challenger(e).changes if e.verdict.standings else None
    if changes is None or not any(changes.quantiles) or e.measures[0].right_or_wrong:
        return None
    plot, (panel,) = grid(voice, 1, 1, 110)
    edges, values = np.linspace(0, 100, len(changes.quantiles) + 1), np.array(changes.quantiles)
    panel.x_axis((0, 100), voice("figures.item_differences.x"))
    panel.y_axis(padded([*values, 0]), voice("words.difference"))
    gains = values * (1 if e.verdict.direction == "higher" else -1)
    for name, side in ((challenger(e).name, gains > 0), (e.verdict.reference, gains < 0)):
        if side.any():
            panel.boxes(edges[:-1][side], 0, edges[1:][side], values[side], pen_of(voice, name).colour)
        plot.key.append(KeyEntry(voice("figures.item_differences.better", name=name), pen_of(voice, name), "box"))
    panel.line([0, 100], [0, 0], OPERATING)
    return plot


FIGURES = (changes, item_differences)
