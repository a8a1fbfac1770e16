"""A plot once it is drawn: what the pages arrange."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.figures.style import KeyEntry
from reportgen.results import Evaluation, Model

AWAY, AGAIN, JOINED = "away", "again", "joined"
"""Classes in a picture: a model that is not chosen, labels that only a phone repeats, and text that needs shaping."""
_KEPT_WHOLE = 200
"""With its caption, a higher figure could leave a third of a page blank."""


def chooser_marks(e: Evaluation, model: Model) -> str:
    """The first model is always shown, and the second until the reader chooses another."""
    place = [own.name for own in e.choices].index(model.name)
    return f' data-model="{place}"' + f' class="{AWAY}"' * (place > 1) if place and len(e.models) > 2 else ""


class Label(NamedTuple):
    """A text at a point of its baseline, which has `share` of the text before it."""

    text: str
    x: float
    y: float
    share: float
    angle: float
    size: float
    weight: int
    colour: str


@dataclass(frozen=True)
class Picture:
    """One panel. Lengths are in points."""

    svg: str
    width: float
    height: float
    gutter: float
    joined: tuple[Label, ...]


@dataclass(frozen=True)
class Drawing:
    rows: tuple[tuple[Picture, ...], ...]
    width: float
    key: tuple[KeyEntry, ...]
    note: str

    @property
    def tall(self) -> bool:
        """Whether a page may end between two of its rows."""
        return len(self.rows) > 1 and sum(row[0].height for row in self.rows) > _KEPT_WHOLE


type Drawings = dict[tuple[str, int | None], Drawing | None]
"""By the figure's name and, if it is drawn for each model, the model's place among the choices."""
