"""An evaluation whose users' text is fit to be shown: no control codes, and no label that fills a page."""

import re

import msgspec

from reportgen.figures.labels import shortened
from reportgen.language.printable import printable
from reportgen.results import Evaluation
from reportgen.results.codec import beyond_ascii, decode

_LONGEST_LABEL = 120
_ROOM = 330
"""In points: about 75 letters."""
_JSON_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
_JSON_ESCAPE = re.compile(r"\\(?:u00[01][0-9a-f]|.)|[^\x00-\x7e]")


def _spelt_out(json: bytes) -> bytes:
    """The same JSON with every control code in its strings written as visible text."""
    if b"\\" not in json and printable(rare := beyond_ascii(json)) == rare:
        return json

    def visible(found: re.Match[str]) -> str:
        escaped = found[0].startswith("\\")
        character = found[0].encode().decode("unicode_escape") if escaped else found[0]
        return found[0] if printable(character) == character else printable(character).replace("\\", "\\\\")

    return _JSON_ESCAPE.sub(visible, json.decode()).encode()


def _labels(e: Evaluation) -> set[str]:
    labels = {*e.classes, *(e.ranking.datasets if e.ranking else ())}
    labels |= {text for piece in e.slices for text in (piece.column, piece.level)}
    labels |= {text for piece in e.found_slices for condition in piece.where.items() for text in condition}
    for model in e.models:
        labels |= {model.name, *(part.name for part in (model.forecast.weakest_series if model.forecast else ()))}
    return labels


def legible(evaluation: Evaluation, json: bytes) -> Evaluation:
    """Changed in its JSON, so that a label stays the same as a key and as a value."""
    shown = json
    if long := sorted(label for label in _labels(evaluation) if len(label) > _LONGEST_LABEL):
        short = dict(zip(*(map(msgspec.json.encode, own) for own in (long, shortened(long, _ROOM))), strict=True))
        shown = _JSON_STRING.sub(lambda found: short.get(found[0], found[0]), shown)
    shown = _spelt_out(shown)
    return evaluation if shown == json else decode(shown, Evaluation)
