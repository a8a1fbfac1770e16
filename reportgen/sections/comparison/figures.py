"""Paired differences, and what the error rate may be."""

import numpy as np

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import ABSENT, MARGIN, Facet, forest
from reportgen.figures.labels import shortened
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_ROWS, foremost_note, model_key, pen_of, with_pens
from reportgen.figures.plot import Plot
from reportgen.figures.style import GUIDE, KeyEntry
from reportgen.language import digits
from reportgen.results import Evaluation


def differences(voice: Canvas) -> Plot | None:
    e, reference = voice.evaluation, voice.evaluation.verdict.reference
    rivals = [model.name for model, _ in with_pens(voice, MOST_ROWS) if model.name != reference]
    columns = []
    for id in e.headline_metrics if not e.ranking and len(e.headline_metrics) > 1 else ():
        tests = [e.deciding_test(*e.against_reference(rival), id) for rival in rivals]
        estimates = [test.difference if test and test.difference else ABSENT for test in tests]
        if any(estimate.value is not None for estimate in estimates):
            columns.append(Facet(voice.name(id), estimates, neutral=0, margin=_margin(e, id)))
    if not columns:
        return None
    colours = [pen_of(voice, rival).colour for rival in rivals]
    short = dict(zip([reference, *rivals], shortened([reference, *rivals], 68), strict=True))
    plot = forest(
        voice, [" − ".join(short[name] for name in e.against_reference(rival)) for rival in rivals], colours, columns
    )
    plot.note = foremost_note(voice, MOST_ROWS)
    if e.settings.margin is not None:
        plot.key.append(KeyEntry(voice("figures.differences.margin", margin=digits.plain(e.settings.margin)), MARGIN))
    return plot


def _margin(e: Evaluation, metric: str) -> float | None:
    """On the side where a model falls behind the reference."""
    if e.settings.margin is None or metric != e.primary_metric:
        return None
    return e.settings.margin * (-1 if (e.verdict.direction == "higher") == bool(e.settings.baseline) else 1)


def posterior(voice: Canvas) -> Plot | None:
    drawn = with_pens(voice)
    belief = drawn[0][0].posterior
    if len(drawn) > 1 or belief is None:
        return None
    spread = 5 * np.sqrt(belief.alpha * belief.beta / (belief.alpha + belief.beta) ** 3)
    x = np.linspace(max(belief.map - spread, 1e-12), min(belief.map + spread, 1 - 1e-12), 200)
    log_density = (belief.alpha - 1) * np.log(x) + (belief.beta - 1) * np.log1p(-x)
    density = np.exp(log_density - log_density.max())
    plot, (panel,) = grid(voice, 1, 1, 62, left=20)
    low, high = padded([x[0], x[-1], belief.target], 0.04)
    panel.x_axis((max(low, 0), min(high, 1)), voice("figures.posterior.x"))
    panel.y_axis((0, 1.08), voice("figures.posterior.y"), {})
    if (below := x <= belief.target).any():
        outline = np.column_stack([np.r_[x[0], x[below], x[below][-1]], np.r_[0, density[below], 0]])
        panel.fill([outline], drawn[0][1].colour, 0.2)
    panel.line(x, density, drawn[0][1])
    panel.line([belief.target] * 2, panel.y_limits, GUIDE)
    target = "words.trivial" if voice.evaluation.settings.target_error is None else "words.target"
    plot.key += [*model_key(drawn), KeyEntry(voice(target), GUIDE)]
    return plot


FIGURES = (
    differences,
    posterior,
)
