"""Results to SVG. Matplotlib is imported only when something is drawn."""

from reportgen.figures.style import Drawing
from reportgen.language.voice import Voice
from reportgen.results import Evaluation


def draw(evaluation: Evaluation, templates: str | None) -> dict[str, Drawing]:
    from reportgen.figures.gallery import draw_all

    return draw_all(Voice(evaluation, templates))


def warm_up() -> None:
    """Load all that the first figure would."""
    from reportgen.figures.gallery import draw_blank

    draw_blank()
