"""This run beside the earlier ones. It comes after the other sections, since the gates rest on it and it shows them."""

from collections.abc import Callable, Collection, Iterable, Sequence

from reportgen.analysis.estimates import unpaired_difference
from reportgen.analysis.gates import Gates, gated_keys
from reportgen.analysis.levels import ALARM, Track
from reportgen.analysis.past import RUNS_DRAWN, Key, Night, Series, follow, nights_of, recall
from reportgen.analysis.rules import Rule
from reportgen.analysis.spread import shift
from reportgen.analysis.study import Study
from reportgen.results import Estimate, Evaluation, History, Run, StoredModel, Trend, replace
from reportgen.sections.history.entry import entry
from reportgen.sections.history.findings import findings
from reportgen.sections.record import in_order

_MOST_METRICS = 4
_COMPARED_SETTINGS = ("threshold", "thresholds", "beta", "cost_fp", "cost_fn", "costs", "confidence", "weighted", "k")
_ABSENT = Estimate(None, reason="no_reference")


def with_history(
    study: Study, e: Evaluation, rules: Sequence[Rule], entries: Callable[[Collection[str]], Iterable[Run | str]]
) -> tuple[Evaluation, Run]:
    """With its gates, and the entry that would record it. `entries` gives the earlier runs' metrics."""
    run, gated = entry(study, e, rules), gated_keys(e, rules)
    wanted = [e.primary_metric, *(rule.metric for rule in rules if not rule.column), *e.headline_metrics]
    drawn = [id for id in dict.fromkeys(wanted) if id in e.leader.metrics][:_MOST_METRICS]
    past, tonight = recall(entries({*drawn, *(key.metric for key in gated)}), run, gated), nights_of(run)
    spreads = {model.name: shift(model, e.classes, past.series[model.name].usual) for model in study.models}
    shifts = {name: found for name, (_, found) in spreads.items() if found}
    news = [
        found for m in e.models for found in findings(e, m, past.series[m.name], tonight[m.name], shifts.get(m.name))
    ]
    e = replace(e, findings=in_order([*news, *e.findings]))
    psi = {name: found.psi for name, found in shifts.items()}
    e = replace(e, gates=Gates(e, past, tonight, psi).of(rules))

    def completed(model: StoredModel) -> StoredModel:
        # A baseline has no gates of its own, and its fall must not become its level while rules rest on it.
        fell = "baseline" in (run.watched or ()) and any(
            (f.code, f.model) == ("baseline_fell", model.name) for f in news
        )
        short = bool(run.watched) and any((f.code, f.model) == ("rows_fell", model.name) for f in news)
        passed = all(gate.passed for gate in e.gates if gate.model == model.name) and not fell
        passed &= not (short and model.name == e.settings.baseline)
        spread = spreads[model.name][0] if spreads else None
        return replace(model, series=past.lone_series or model.name, passed=passed, spread=spread)

    models = list(map(completed, run.models))
    trends = [
        _trend(series, tonight[model.name]._replace(model=model), drawn, psi.get(model.name))
        for model in models
        if (series := past.series[model.name]).runs
    ]
    return replace(e, history=History(past.runs, trends, list(past.unreadable))), replace(run, models=models)


def _trend(series: Series, now: Night, metrics: Sequence[str], psi: float | None) -> Trend:
    nights, before = [*series.recent, now], series.recent[-1]
    drawn = nights[-RUNS_DRAWN:]
    changed = [name for name in _COMPARED_SETTINGS if getattr(now.settings, name) != getattr(before.settings, name)]
    return Trend(
        model=now.model.name,
        runs=series.runs + 1,
        created=[night.created for night in drawn],
        passed=[night.model.passed for night in drawn],
        metrics={id: [night.model.metrics.get(id, _ABSENT) for night in drawn] for id in metrics},
        changes={
            id: unpaired_difference(*(own.model.metrics.get(id, _ABSENT) for own in (now, before))) for id in metrics
        },
        data_changed=not now.has_rows_of(before),
        changed_settings=changed + (["positive"] if now.positive_label != before.positive_label else []),
        levels={id: _levels(nights, Key(id))[-RUNS_DRAWN:] for id in metrics},
        rows=[night.model.n for night in drawn],
        prevalence=[night.model.class_shares.get(now.positive_label or "") for night in drawn],
        psi=psi,
        rows_were_fixed=len(nights) > 2 and before.has_rows_of(nights[-3]),
    )


def _levels(nights: Sequence[Night], key: Key) -> list[Estimate]:
    """What `previous` was for each night, between the values beyond which chance would not excuse it."""
    track, levels = Track(1, None), []
    for night in nights:
        reading = night.reading(key, nights[-1])
        level = track.previous_for(reading and reading.rows)
        reach = ALARM * level.noise(reading) if level and reading else 0.0
        levels.append(Estimate(level.value, level.value - reach, level.value + reach) if level else _ABSENT)
        follow(track, night, key, nights[-1])
    return levels
