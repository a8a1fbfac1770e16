"""What a plot is drawn for: a width, and the models that stand side by side."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure

from reportgen.figures.drawing import chooser_marks
from reportgen.figures.style import HALF, WIDE
from reportgen.language.voice import Voice
from reportgen.results import Model

PER_MODEL: set[object] = set()


class Canvas(Voice):
    """For the report's pages, or with a `shared` figure for export."""

    def __init__(
        self, voice: Voice, width: int = WIDE, model: Model | None = None, shared: Figure | None = None
    ) -> None:
        vars(self).update(vars(voice))
        self.width, self.model, self.shared = width, model or voice.evaluation.focus, shared

    @property
    def narrow(self) -> bool:
        return self.width == HALF

    @property
    def choices(self) -> Sequence[Model]:
        """For export, the first model and this one, or else the one that the decision sets it against."""
        e = self.evaluation
        return e.choices if not self.shared else e.pair if self.model is e.focus else [e.focus, self.model]

    @property
    def alongside(self) -> list[Model]:
        """The models whose plots share their scales with this one's, so that the eye can compare them."""
        return [*self.evaluation.pair, self.model]

    def only_if_chosen(self, model: Model) -> str:
        """Attributes that let the page's script show and hide a model's marks."""
        return "" if self.shared else chooser_marks(self.evaluation, model)


def per_model[F: Callable[..., object]](figure: F) -> F:
    """Marks a figure that shows `canvas.model` alone, and is drawn for each one."""
    PER_MODEL.add(figure)
    return figure
