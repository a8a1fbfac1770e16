"""Every figure. One that has nothing to show returns None."""

from collections.abc import Callable

from reportgen.figures import confusion, curves, decisions, estimates, history, resampling, residuals
from reportgen.figures.layout import grid
from reportgen.figures.sheet import Sheet, own_settings
from reportgen.figures.style import Drawing
from reportgen.language.voice import Voice

FIGURES: tuple[Callable[[Voice], Sheet | None], ...] = (
    confusion.overview,
    confusion.confusions,
    confusion.class_confusion,
    estimates.headlines,
    residuals.residuals,
    residuals.by_target,
    residuals.residual_spread,
    curves.roc_and_pr,
    decisions.scores,
    decisions.costs,
    curves.class_costs,
    decisions.gains,
    decisions.calibration,
    estimates.odds_ratios,
    estimates.differences,
    estimates.posterior,
    resampling.folds,
    resampling.training,
    resampling.bias_variance,
    resampling.critical_difference,
    resampling.datasets,
    estimates.slices,
    estimates.factors,
    history.trends,
)


def draw_blank() -> None:
    with own_settings():
        sheet, (panel,) = grid(1, 1, titled=True)
        panel.title("0")
        panel.x_axis((0, 1))
        sheet.drawing("blank")


def draw_all(voice: Voice) -> dict[str, Drawing]:
    """By the name of the function, which is also the figure's key in the locales."""
    with own_settings():
        return {draw.__name__: sheet.drawing(draw.__name__) for draw in FIGURES if (sheet := draw(voice))}
