"""The figures of one medium, each drawn when the page first asks for it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from reportgen.figures.canvas import PER_MODEL, Canvas
from reportgen.figures.sheet import NARROW, WIDE, Sheet
from reportgen.figures.style import Drawing, KeyEntry
from reportgen.language.voice import Voice
from reportgen.options import TaskName
from reportgen.results import Model
from reportgen.sections import sections_of
from reportgen.tasks import TASKS

type Draw = Callable[[Canvas], Sheet | None]


@dataclass(frozen=True)
class Figure:
    """Either one drawing, with another for a phone, or one for each model."""

    wide: Drawing | None = None
    narrow: Drawing | None = None
    each: tuple[tuple[Model, Drawing], ...] = ()

    @property
    def drawings(self) -> list[Drawing]:
        return [self.wide] if self.wide else [drawing for _, drawing in self.each]

    @property
    def key(self) -> tuple[KeyEntry, ...]:
        """Empty where each model needs its own."""
        return self.drawings[0].key if len({drawing.key for drawing in self.drawings}) == 1 else ()

    @property
    def note(self) -> str:
        return self.drawings[0].note


@cache
def figures_of(task: TaskName) -> dict[str, Draw]:
    """By their function's name, which is also their key in the locales."""
    names = ["verdict", *(section.name for section in sections_of(TASKS[task]))]
    modules = [f"reportgen.sections.{name}.figures" for name in names]
    return {draw.__name__: draw for module in modules if find_spec(module) for draw in import_module(module).FIGURES}


class Gallery(Mapping[str, Figure]):
    def __init__(self, voice: Voice, on_screen: bool) -> None:
        self._voice, self._on_screen, self._figures = voice, on_screen, figures_of(voice.evaluation.task)
        self._drawn: dict[str, Figure | None] = {}

    def __getitem__(self, name: str) -> Figure:
        if name not in self._drawn:
            self._drawn[name] = self._figure(self._figures[name])
        if (figure := self._drawn[name]) is None:
            raise KeyError(name)
        return figure

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._figures if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _figure(self, draw: Draw) -> Figure | None:
        def drawing(width: int, model: Model | None = None) -> Drawing | None:
            sheet = draw(Canvas(self._voice, width, model, self._on_screen))
            return sheet.drawing() if sheet else None

        models = Canvas(self._voice, on_screen=self._on_screen).choices
        if draw in PER_MODEL and len(models) > 1:
            each = tuple((model, own) for model in models if (own := drawing(NARROW, model)))
            return Figure(each=each) if each else None
        wide = drawing(WIDE)
        return Figure(wide, drawing(NARROW) if self._on_screen else None) if wide else None
