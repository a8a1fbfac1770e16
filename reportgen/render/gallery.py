"""A report's figures, each drawn once, when a page first asks for it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from reportgen.figures.canvas import PER_MODEL, Canvas
from reportgen.figures.drawing import AWAY, Drawing, Drawings
from reportgen.figures.inline import drawing_of
from reportgen.figures.plot import Plot
from reportgen.figures.style import HALF, WIDE, KeyEntry
from reportgen.language.voice import Voice
from reportgen.options import TaskName
from reportgen.render.running import SHARES
from reportgen.results import Model
from reportgen.sections import sections_of
from reportgen.tasks import TASKS

type Draw = Callable[[Canvas], Plot | None]


@dataclass(frozen=True)
class Exhibit:
    """What stands over one caption: one drawing, or one for each of some models."""

    drawings: tuple[Drawing, ...]
    models: tuple[Model, ...] = ()

    @property
    def key(self) -> tuple[KeyEntry, ...]:
        """Empty where each model needs its own."""
        return self.drawings[0].key if len({drawing.key for drawing in self.drawings}) == 1 else ()


@cache
def figures_of(task: TaskName) -> dict[str, Draw]:
    """By their function's name, which is also their key in the locales."""
    names = ["verdict", *(section.name for section in sections_of(TASKS[task]))]
    modules = [f"reportgen.sections.{name}.figures" for name in names]
    return {draw.__name__: draw for module in modules if find_spec(module) for draw in import_module(module).FIGURES}


class Gallery(Mapping[str, Exhibit]):
    """It adds what it draws to `drawn`, which the next medium starts from."""

    def __init__(self, voice: Voice, on_screen: bool, drawn: Drawings) -> None:
        self._voice, self._on_screen, self._drawn = voice, on_screen, drawn
        self._figures = figures_of(voice.evaluation.task)
        self._choices = voice.evaluation.choices if on_screen else voice.evaluation.pair

    def __getitem__(self, name: str) -> Exhibit:
        drawn = {place: own for place in self._places(name) if (own := self._drawing(name, place))}
        if not drawn:
            raise KeyError(name)
        if whole := drawn.get(None):
            key = tuple(entry for entry in whole.key if self._on_screen or AWAY not in entry.attributes)
            return Exhibit((replace(whole, key=key),))
        return Exhibit(tuple(drawn.values()), tuple(self._choices[place or 0] for place in drawn))

    def draw(self, shares: Iterable[int]) -> None:
        """These shares of all that is not drawn yet."""
        every = [(name, place) for name in self._figures for place in self._places(name)]
        waiting = [own for own in every if own not in self._drawn]
        for share in shares:
            for name, place in waiting[share::SHARES]:
                self._drawing(name, place)

    def _places(self, name: str) -> Sequence[int | None]:
        return range(len(self._choices)) if self._figures[name] in PER_MODEL and len(self._choices) > 1 else [None]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._figures if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _drawing(self, name: str, place: int | None) -> Drawing | None:
        if (name, place) not in self._drawn:
            model = None if place is None else self._choices[place]
            plot = self._figures[name](Canvas(self._voice, HALF if model else WIDE, model))
            self._drawn[name, place] = drawing_of(plot, f"{name}-{place or 0}") if plot else None
        return self._drawn[name, place]
