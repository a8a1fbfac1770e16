"""Every section's figures as SVG. Matplotlib is imported only when something is drawn."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from reportgen.figures.style import Drawing
from reportgen.language.voice import Voice
from reportgen.results import Evaluation
from reportgen.sections import SECTIONS, sections_of
from reportgen.sections.record import Section

if TYPE_CHECKING:
    from reportgen.figures.sheet import Sheet


def _figures(sections: Iterable[Section]) -> list[Callable[[Voice], "Sheet | None"]]:
    modules = [f"reportgen.sections.{section.name}.figures" for section in sections]
    return [figure for module in modules if find_spec(module) for figure in import_module(module).FIGURES]


def sheets(voice: Voice) -> Iterator[tuple[str, "Sheet"]]:
    """Those with something to show, by their function's name, which is also their key in the locales."""
    for figure in _figures(sections_of(voice.task)):
        if sheet := figure(voice):
            yield figure.__name__, sheet


def draw(evaluation: Evaluation, templates: str | None) -> dict[str, Drawing]:
    from reportgen.figures.sheet import own_settings

    with own_settings():
        return {name: sheet.drawing(name) for name, sheet in sheets(Voice(evaluation, templates))}


def warm_up() -> None:
    """Load all that the first figure would."""
    from reportgen.figures.layout import grid
    from reportgen.figures.sheet import own_settings

    _figures(SECTIONS)
    with own_settings():
        sheet, (panel,) = grid(1, 1)
        panel.x_axis((0, 1))
        sheet.drawing("blank")
