"""Page one's first line: which model to take, or why none."""

import math

from reportgen.analysis.decision import NO_SKILL, candidates, has_baseline, lacks_skill, obstacle
from reportgen.analysis.estimates import excludes
from reportgen.analysis.verdict import against
from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.render.findings import where_phrase
from reportgen.results import Evaluation

_MOST_NAMES = 4


def headline(voice: Voice) -> str:
    e = voice.evaluation
    if not e.verdict.standings:
        return _alone(voice)
    if e.verdict.recommended is None:
        return _none_qualifies(voice)
    return _with_caveat(voice) or (_against_baseline(voice) if has_baseline(e) else _of_the_field(voice))


def why_not(voice: Voice, model: str) -> str:
    """What a model did, that it is not recommended."""
    failed = [gate.rule for gate in voice.evaluation.gates if gate.model == model and not gate.passed]
    if failed:
        return voice("verdict.obstacle.gate", rules=voice.join(dict.fromkeys(failed), 2), count=len(set(failed)))
    return voice(f"verdict.obstacle.{obstacle(voice.evaluation, model)}")


def _alone(voice: Voice) -> str:
    e, model = voice.evaluation, voice.evaluation.leader
    estimate, trivial = model.metrics[e.primary_metric], model.trivial.get(e.primary_metric)
    poor = next((finding.code for finding in e.findings if finding.code in NO_SKILL), None)
    if estimate.value is None:
        return voice("verdict.alone.undefined", reason=voice(f"reasons.{estimate.reason}"))
    ahead = trivial is not None and (estimate.value > trivial) == (e.verdict.direction == "higher")
    if any(finding.code == "one_class" for finding in e.findings):
        outcome = "one_class"
    elif poor:
        outcome = "undecided" if poor == "not_above_trivial" else "worse"
    elif lacks_skill(e, model.name):
        outcome = "last_value"
    elif obstacle(e, model.name) == "gate":
        return voice("verdict.alone.failed", why=why_not(voice, model.name))
    elif ahead and (
        excludes(estimate, trivial or 0) or (model.skill and (model.skill.paired or model.skill.metric == "r2"))
    ):
        outcome = "better"
    elif model.skill and not model.skill.paired:
        shown = voice.show(model.skill.estimate, model.skill.metric).value
        return voice("verdict.alone.above_chance", metric=voice.term(model.skill.metric), value=shown)
    else:
        outcome = "plain"
    return voice(f"verdict.alone.{outcome}", value=voice.show(estimate, e.primary_metric).value)


def _none_qualifies(voice: Voice) -> str:
    e = voice.evaluation
    if all(lacks_skill(e, model.name) for model in e.models):
        return voice("verdict.none.no_skill")
    if not has_baseline(e):
        gated = all(obstacle(e, name) == "gate" for name in candidates(e))
        return voice("verdict.none.gates" if gated else "verdict.none.mixed")
    best = candidates(e)[0]
    standing, values = e.verdict.standing(best), {"reference": strong(e.verdict.reference), "rival": strong(best)}
    assert standing is not None
    if standing.outcome == "better" or standing.no_worse:
        return voice("verdict.keep.barred", why=why_not(voice, best), **values)
    if standing.slight and e.settings.margin is None:
        return voice("verdict.keep.slight", **values)
    if e.settings.margin is not None and (standing.outcome == "undecided" or standing.slight):
        return voice("verdict.keep.margin", margin=digits.plain(e.settings.margin), **values)
    return voice(f"verdict.keep.{standing.outcome}", **values)


def _with_caveat(voice: Voice) -> str | None:
    """Where something that the primary metric does not see speaks against the model to take."""
    e = voice.evaluation
    primary, model = voice.record(e.primary_metric), strong(e.subject.name)
    # Of two classes, a fall in one's recall is the usual price of another threshold.
    falls = ["slice_regressed"] + ["class_regressed"] * (not voice.task.positive_class)
    for finding in e.findings:
        if finding.model != e.subject.name or finding.test is not None:
            continue
        if finding.code in falls and has_baseline(e):
            where = where_phrase(voice, finding.where or {finding.column or "": finding.level or ""})
            return voice(
                f"verdict.caveat.{finding.code}",
                model=model,
                rival=strong(finding.rival or ""),
                where=where,
                level=finding.level,
            )
        # Labels can be moved by a threshold, and so do not speak against a better ranking.
        other = voice.record(finding.metric or "")
        if finding.code == "metrics_disagree" and other and primary and other.needs == primary.needs:
            return voice(
                "verdict.caveat.metric", model=model, rival=strong(finding.rival or ""), other=voice.term(other.id)
            )
    return None


def _level_with(e: Evaluation, model: str) -> dict[str, str]:
    """The other models that qualify and that no test puts behind this one, with their outcomes."""
    sign, alpha = 1 if e.verdict.direction == "higher" else -1, 1 - e.settings.confidence
    tests = [test for test in e.tests if model in test.models and test.metric == e.primary_metric]
    others = [name for name in candidates(e) if name != model and obstacle(e, name) is None]
    outcomes = {name: against(tests, name, model, e.primary_metric, len(e.models), sign, alpha)[1] for name in others}
    return {name: outcome for name, outcome in outcomes.items() if outcome != "worse"}


def _either(voice: Voice, names: list[str]) -> str:
    if len(names) > _MOST_NAMES:
        return voice("verdict.any_of", model=strong(names[0]), count=len(names) - 1)
    *first, last = map(strong, names)
    return voice("words.or", first=voice("words.comma").join(first), last=last)


def _against_baseline(voice: Voice) -> str:
    e, model = voice.evaluation, voice.evaluation.subject.name
    standing, values = e.verdict.standing(model), {"model": strong(model), "reference": strong(e.verdict.reference)}
    assert standing is not None
    if e.settings.margin is not None and (standing.outcome != "better" or standing.slight):
        return voice("verdict.take.no_worse", margin=digits.plain(e.settings.margin), **values)
    if standing.slight:
        return voice("verdict.take.slight", models=_either(voice, [model, e.verdict.reference]), **values)
    level = [name for name in _level_with(e, model) if (own := e.verdict.standing(name)) and own.outcome == "better"]
    if level:
        return voice("verdict.take.level_over_baseline", models=_either(voice, [model, *level]), **values)
    return voice("verdict.take.over_baseline", **values)


def _of_the_field(voice: Voice) -> str:
    e, model = voice.evaluation, voice.evaluation.subject.name
    first, level = candidates(e)[0], _level_with(e, model)
    values = {"model": strong(model), "models": _either(voice, [model, *level]) if level else strong(model)}
    if first != model:
        return voice("verdict.take.passing_over", rival=strong(first), why=why_not(voice, first), **values)
    if level and all(_ties(e, model, name) for name in level):
        return voice("verdict.take.tied", **values)
    if untested := [name for name, outcome in level.items() if outcome == "untested"]:
        return voice("verdict.take.untested", rival=strong(untested[0]), **values)
    if level:
        return voice("verdict.take.level", **values)
    if slight := [own.model for own in e.verdict.standings if own.slight and obstacle(e, own.model) is None]:
        either = _either(voice, list(dict.fromkeys([model, e.verdict.reference, *slight])))
        return voice("verdict.take.slight", model=strong(model), models=either)
    if barred := [name for name in e.verdict.contenders if obstacle(e, name)]:
        return voice("verdict.take.rival_barred", rival=strong(barred[0]), why=why_not(voice, barred[0]), **values)
    if len(e.models) == 2:
        return voice("verdict.take.pair", rival=strong(candidates(e)[1]), **values)
    return voice("verdict.take.field", count=len(e.models), **values)


def _ties(e: Evaluation, first: str, second: str) -> bool:
    if e.ranking and not any(standing.test == "stratified" for standing in e.verdict.standings):
        return e.ranking.mean_ranks[first] == e.ranking.mean_ranks[second]
    own, other = (e.model(name).metrics[e.primary_metric].value for name in (first, second))
    return own is not None and other is not None and math.isclose(own, other, rel_tol=1e-12)
