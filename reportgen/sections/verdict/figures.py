"""The decision: each model's primary metric, and its gap from the reference."""

from reportgen.figures.canvas import Canvas
from reportgen.figures.forest import ABSENT, MARGIN, Facet, draw_facet, forest_panels
from reportgen.figures.labels import shortened
from reportgen.figures.layout import padded
from reportgen.figures.models import MOST_LINES, foremost_note, pen_of, trivial_key
from reportgen.figures.plot import Plot
from reportgen.figures.style import KeyEntry
from reportgen.language import digits
from reportgen.results import Estimate, Evaluation


def decision(voice: Canvas) -> Plot | None:
    e = voice.evaluation
    if len(e.models) == 1:
        return None if voice.task.positive_class else _alone(voice)
    shown = {model.name for model in e.choices[:MOST_LINES]}
    models = [model for model in e.best_first if model.name in shown]
    names, metric = [model.name for model in models], e.primary_metric
    facets = [
        Facet(voice.name(metric), [m.metrics[metric] for m in models], possible=_range(voice, metric)),
        _gaps(voice, names),
    ]
    facets = [facet for facet in facets if any(estimate.value is not None for estimate in facet.estimates)]
    if not facets:
        return None
    plot, panels = forest_panels(voice, names, [facet.title for facet in facets], 22 if len(names) < 5 else 12)
    for panel, facet in zip(panels, facets, strict=True):
        draw_facet(panel, facet, [pen_of(voice, name).colour for name in names])
    if facets[-1].margin is not None:
        plot.key.append(
            KeyEntry(voice("figures.differences.margin", margin=digits.plain(abs(facets[-1].margin))), MARGIN)
        )
    unadjusted = voice("figures.decision.unadjusted") * (len(e.models) > 2 and not rests_on_ranks(e))
    plot.note = voice("words.gap").join(filter(None, [unadjusted, foremost_note(voice, MOST_LINES)]))
    return plot


def rests_on_ranks(e: Evaluation) -> bool:
    return any(standing.test == "nemenyi" for standing in e.verdict.standings)


def _gaps(voice: Canvas, names: list[str]) -> Facet:
    e, reference = voice.evaluation, voice.evaluation.verdict.reference
    tests = [None if name == reference else e.deciding_test(name, reference, e.primary_metric) for name in names]
    gaps: list[Estimate] = [(test and test.difference) or ABSENT for test in tests]
    title = voice(
        "figures.decision.rank_gap" if rests_on_ranks(e) else "figures.decision.gap", name=shortened([reference], 90)[0]
    )
    margin = (
        None
        if rests_on_ranks(e) or e.settings.margin is None
        else e.settings.margin * (-1 if e.verdict.direction == "higher" else 1)
    )
    return Facet(title, gaps, neutral=0, margin=margin)


def _range(voice: Canvas, metric: str) -> tuple[float, float]:
    record = voice.record(metric)
    return record.range if record and voice.task.has_rows else (-float("inf"), float("inf"))


def _alone(voice: Canvas) -> Plot | None:
    model = voice.evaluation.leader
    ids = [id for id in voice.evaluation.headline_metrics if model.metrics[id].value is not None]
    if not ids:
        return None
    plot, panels = forest_panels(voice, [""], list(map(voice.name, ids)), 18)
    line = pen_of(voice, model.name)
    for panel, id in zip(panels, ids, strict=True):
        span, trivial = _range(voice, id), model.trivial.get(id)
        limits = padded(span, 0.02) if trivial is None and span[1] - span[0] < float("inf") else None
        draw_facet(panel, Facet("", [model.metrics[id]], [trivial], limits=limits, possible=span), [line.colour])
    plot.key += [KeyEntry(voice("figures.estimate_key"), line, "dot")]
    plot.key += [trivial_key(voice)] * any(model.trivial.get(id) is not None for id in ids)
    return plot


FIGURES = (decision,)
