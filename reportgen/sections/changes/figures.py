"""The challenger minus the reference, slice by slice."""

from reportgen.figures.forest import Facet, forest
from reportgen.figures.labels import shortened
from reportgen.figures.models import MOST_ROWS, pen_of
from reportgen.figures.sheet import Sheet
from reportgen.language.voice import Voice
from reportgen.sections.selection import challenger, changed_parts


def changes(voice: Voice) -> Sheet | None:
    e = voice.evaluation
    if not any(piece.changes for piece in e.slices):
        return None
    parts = [part for part in changed_parts(e) if part.column and part.change.metric == e.primary_metric][:MOST_ROWS]
    if not parts:
        return None
    model = challenger(e).name
    whole = e.deciding_test(model, e.verdict.reference, e.primary_metric)
    names = shortened([part.column or "" for part in parts], 52)
    levels = shortened([voice.level(part.level) for part in parts], 88)
    labels, estimates = (
        [f"{n}: {level}" for n, level in zip(names, levels, strict=True)],
        [p.change.difference for p in parts],
    )
    if whole and whole.difference and not e.ranking:
        labels, estimates = [voice("changes.all_rows"), *labels], [whole.difference, *estimates]
    facet = Facet(voice.name(e.primary_metric), estimates, neutral=0)
    return forest(labels, [pen_of(voice, model).colour] * len(labels), [facet])


FIGURES = (changes,)
