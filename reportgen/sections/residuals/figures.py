"""A regression's errors, seen four ways and by the size of the target."""

import numpy as np

from reportgen.figures.canvas import Canvas, per_model
from reportgen.figures.forest import Facet, forest
from reportgen.figures.layout import grid, padded
from reportgen.figures.models import MOST_LINES, foremost_note, model_key, pen_of, with_pens
from reportgen.figures.panel import Panel
from reportgen.figures.plot import Plot
from reportgen.figures.style import GUIDE, KeyEntry
from reportgen.language import digits
from reportgen.results import Cloud


def _cloud(panel: Panel, cloud: Cloud, colour: str) -> None:
    if cloud.mass is None or cloud.cell is None:
        panel.dots(cloud.x, cloud.y, colour, 3.2 if len(cloud.x) < 200 else 2.2, alpha=0.7)
    else:
        logs = np.log(np.array(cloud.mass) / min(cloud.mass))
        panel.heat(cloud.x, cloud.y, cloud.cell, (logs + 0.5) / (logs.max() + 0.5))


@per_model
def residuals(voice: Canvas) -> Plot | None:
    shown = voice.model
    if (errors := shown.residuals) is None:
        return None
    plot, (fit, by_prediction) = grid(
        voice, ("predicted", "residuals"), 2, titled=True, left=48, most=118 if voice.narrow else 140
    )
    colour, words = pen_of(voice, shown.name).colour, "figures.residuals"
    fit.title(voice(f"{words}.fit"))
    by_prediction.title(voice(f"{words}.by_prediction"))
    shared = [model.residuals for model in voice.alongside if model.residuals]
    both = padded([end for own in shared for end in (*own.predicted_by_actual.x, *own.predicted_by_actual.y)], 0.04)
    fit.x_axis(both, voice("figures.actual"))
    fit.y_axis(both, voice("figures.predicted"))
    _cloud(fit, errors.predicted_by_actual, colour)
    fit.line(both, both, GUIDE)
    clouds = [own.residual_by_predicted for own in shared]
    by_prediction.x_axis(padded(x for own in clouds for x in own.x), voice("figures.predicted"))
    by_prediction.y_axis(padded([0, *(y for own in clouds for y in own.y)]), voice(f"{words}.residual"))
    _cloud(by_prediction, errors.residual_by_predicted, colour)
    by_prediction.line(by_prediction.x_limits, [0, 0], GUIDE)
    return plot


def residual_spread(voice: Canvas) -> Plot | None:
    shown = voice.model
    if (errors := shown.residuals) is None:
        return None
    plot, (spread, normality) = grid(voice, ("residual_spread", "qq"), 2, 110, titled=True, left=48)
    colour, words = pen_of(voice, shown.name).colour, "figures.residuals"
    plot.note = foremost_note(voice, MOST_LINES)
    spread.title(voice(f"{words}.spread"))
    normality.title(voice(f"{words}.qq"))
    drawn = [(model, line, model.residuals) for model, line in with_pens(voice, MOST_LINES) if model.residuals]
    spread.x_axis(padded([edge for *_, own in drawn for edge in own.edges], 0.1), voice(f"{words}.residual"))
    spread.y_axis((0, max(max(own.density) for _, _, own in drawn) * 1.08), voice(f"{words}.density"), {})
    normality.x_axis(padded(errors.normal_quantiles), voice(f"{words}.normal"))
    normality.y_axis(padded(value for _, _, own in drawn for value in own.quantiles), voice(f"{words}.residual"))
    spread.boxes(errors.edges[:-1], 0, errors.edges[1:], errors.density, colour, 0.15)
    for _, line, own in drawn:
        spread.line(np.repeat(own.edges, 2), np.r_[0, np.repeat(own.density, 2), 0], line)
        normality.line(own.normal_quantiles, own.quantiles, line)
    z = np.linspace(-4.5, 4.5, 91)
    normality.line(z[[0, -1]], errors.mean + errors.sd * z[[0, -1]], GUIDE)
    if errors.sd:
        spread.line(errors.mean + errors.sd * z, np.exp(-z * z / 2) / (errors.sd * np.sqrt(2 * np.pi)), GUIDE)
    plot.key += [*model_key((model, line) for model, line, _ in drawn), KeyEntry(voice(f"{words}.guide"), GUIDE)]
    return plot


@per_model
def by_target(voice: Canvas) -> Plot | None:
    shown = voice.model
    if not shown.residuals or not (ranges := shown.residuals.by_target):
        return None
    labels = [voice("words.range", low=digits.plain(part.low), high=digits.plain(part.high)) for part in ranges]
    shared = [part for model in voice.alongside if model.residuals for part in model.residuals.by_target]

    def limits(id: str, neutral: float | None) -> tuple[float, float]:
        estimates = [part.metrics[id] for part in shared]
        return padded([neutral, *(end for own in estimates for end in (own.value, own.low, own.high))])

    columns = [
        Facet(voice.name(id), [part.metrics[id] for part in ranges], neutral=neutral, limits=limits(id, neutral))
        for id, neutral in (
            ("rmse", shown.metrics["rmse"].value),
            ("mae", shown.metrics["mae"].value),
            ("mean_error", 0),
        )
    ]
    return forest(voice, labels, [pen_of(voice, shown.name).colour] * len(ranges), columns)


FIGURES = (residuals, by_target, residual_spread)
