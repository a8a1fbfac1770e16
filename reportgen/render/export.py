"""A report's figures as Matplotlib's, by their lasting names."""

from collections.abc import Iterable, Sequence

from reportgen.figures import standalone
from reportgen.figures.canvas import PER_MODEL, Canvas
from reportgen.figures.models import MOST_LINES
from reportgen.figures.panel import blank_figure
from reportgen.figures.standalone import Standalone
from reportgen.language.voice import Voice
from reportgen.render.gallery import Draw, figures_of
from reportgen.render.running import SHARES
from reportgen.results import Model

_OF_A_PAIR = ("slices", "slice_calibration")


def _drawn(voice: Voice, draw: Draw, models: Sequence[Model]) -> Standalone:
    figure, several = blank_figure(1, 1, standalone.PRINT_DPI), draw in PER_MODEL and len(voice.evaluation.models) > 1
    plots = {
        model.name * several: plot
        for model in (models if several else models[:1])
        if (plot := draw(Canvas(voice, model=model, shared=figure)))
    }
    return Standalone(figure, plots, draw.__name__)


def figure_names(voice: Voice) -> dict[str, Draw]:
    """With the function that draws each."""
    every, focus = figures_of(voice.evaluation.task).values(), voice.evaluation.choices[:MOST_LINES]
    return {name: draw for draw in every for name in _drawn(voice, draw, focus).names}


def figure(voice: Voice, draw: Draw, name: str, model: Model | None = None) -> Standalone:
    """One that is drawn for each model shows the foremost side by side, unless a `model` is named."""
    if model and draw not in PER_MODEL and name not in _OF_A_PAIR:
        raise KeyError(f"The figure {name!r} is not drawn for each model. Leave out `model`.")
    drawn = _drawn(voice, draw, [model] if model else voice.evaluation.choices[:MOST_LINES])
    if name not in drawn.names:
        raise KeyError(f"That model has no figure {name!r}.")
    drawn.keep(name)
    return drawn


def figure_files(voice: Voice, shares: Iterable[int]) -> tuple[dict[str, bytes], set[str]]:
    """These shares of them, and the characters that no font had."""
    every, files, missing = list(figures_of(voice.evaluation.task).values()), dict[str, bytes](), set[str]()
    for draw in (draw for share in shares for draw in every[share::SHARES]):
        for name in _drawn(voice, draw, voice.evaluation.choices[:MOST_LINES]).names:
            drawn = figure(voice, draw, name)
            files |= {f"{name}.{format}": drawn.saved(format) for format in standalone.FORMATS}
            missing |= drawn.missing
    return files, missing
