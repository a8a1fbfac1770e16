"""What a figure is drawn for: a width, and the models that stand side by side."""

from collections.abc import Callable, Sequence

from reportgen.figures.sheet import NARROW, WIDE
from reportgen.language.voice import Voice
from reportgen.results import Evaluation, Model

PER_MODEL: set[object] = set()


class Canvas(Voice):
    def __init__(self, voice: Voice, width: int = WIDE, model: Model | None = None, on_screen: bool = False) -> None:
        vars(self).update(vars(voice))
        self.width, self.model, self.on_screen = width, model or voice.evaluation.focus, on_screen

    @property
    def narrow(self) -> bool:
        return self.width == NARROW

    @property
    def choices(self) -> Sequence[Model]:
        return self.evaluation.choices if self.on_screen else self.evaluation.pair

    @property
    def alongside(self) -> list[Model]:
        """The models whose plots share their scales with this one's, so that the eye can compare them."""
        return [*self.evaluation.pair, self.model]

    def only_if_chosen(self, model: Model) -> str:
        """Attributes that let the page's script show and hide a model's marks."""
        return chooser_marks(self.evaluation, model) if self.on_screen else ""


def chooser_marks(e: Evaluation, model: Model) -> str:
    """The first model is always shown, and the second until the reader chooses another."""
    place = [own.name for own in e.choices].index(model.name)
    return f' data-model="{place}"' + ' class="away"' * (place > 1) if place and len(e.models) > 2 else ""


def per_model[F: Callable[..., object]](figure: F) -> F:
    """Marks a figure that shows `canvas.model` alone, and is drawn for each one."""
    PER_MODEL.add(figure)
    return figure
