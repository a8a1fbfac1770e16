"""Which models a figure draws, and with which pens."""

from collections.abc import Iterable

from reportgen.figures.style import MUTED, KeyEntry, Pen, pen
from reportgen.language.voice import Voice
from reportgen.results import Model

MOST_LINES = 12
MOST_PANELS = 8
MOST_ROWS = 16


def with_pens(voice: Voice, most: int | None = None) -> list[tuple[Model, Pen]]:
    """The models in their given order: all, or for a figure with room for only `most`, the best and the baseline."""
    shown = {model.name for model in voice.evaluation.choices[:most]}
    return [(model, pen(index)) for index, model in enumerate(voice.evaluation.models) if model.name in shown]


def foremost_note(voice: Voice, most: int) -> str:
    return voice("figures.foremost", count=most) if len(voice.evaluation.models) > most else ""


def pen_of(voice: Voice, name: str) -> Pen:
    return pen([model.name for model in voice.evaluation.models].index(name))


def model_key(drawn: Iterable[tuple[Model, Pen]]) -> list[KeyEntry]:
    return [KeyEntry(model.name, line) for model, line in drawn]


def trivial_key(voice: Voice) -> KeyEntry:
    return KeyEntry(voice("words.trivial"), Pen(MUTED), "diamond")
