"""Page one's sentences, each derived from the numbers that it quotes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import get_args

from reportgen.analysis.decision import candidates, has_baseline
from reportgen.analysis.estimates import excludes
from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.render.evidence import Need, Told, cited, evidence
from reportgen.render.headline import headline, why_not
from reportgen.results import Estimate
from reportgen.results.evaluation import Outcome

_MOST_SENTENCES = 3
_MOST_NAMES = 4


@dataclass(frozen=True)
class Summary:
    headline: str
    sentences: list[str]
    """Page one's."""
    details: list[str]
    """Those that page one has no room for."""
    whole: list[str]
    """Both, in the order of telling."""


def summary(voice: Voice) -> Summary:
    e, decision = voice.evaluation, headline(voice)
    told = list(_comparison(voice)) if e.verdict.standings else [Told(Need.EVIDENCE, own) for own in _level(voice)]
    if alarm := _alarm(voice):
        decision, told = alarm, [Told(Need.DECISION, decision + voice("words.stop"))] * bool(e.verdict.standings) + told
    later = {
        _since_earlier_runs: Need.ASKED,
        _costs: Need.SHOWN,
        _target: Need.BACKGROUND if e.settings.target_error is None else Need.ASKED,
        _association: Need.BACKGROUND,
        _in_practice: Need.PRACTICE,
        _deployed: Need.ASKED,
        _commonest_mistake: Need.BACKGROUND,
    }
    told += [Told(need, sentence) for tell, need in later.items() for sentence in tell(voice)]
    first = sorted((own for own in told if own.need < Need.SHOWN), key=lambda own: own.need)[:_MOST_SENTENCES]
    sentences, details = ([own.sentence for own in told if (own in first) == kept] for kept in (True, False))
    return Summary(decision, sentences, details, [own.sentence for own in told])


def _level(voice: Voice) -> Iterator[str]:
    e, metric, model = voice.evaluation, voice.evaluation.primary_metric, voice.evaluation.subject
    picked = e.verdict.leader_estimate if model.name in e.verdict.contenders[:1] and e.verdict.contenders[1:] else None
    estimate, trivial = picked or model.metrics[metric], model.trivial.get(metric)
    if estimate.value is None:
        return
    allowing = picked is not None and picked.low is not None
    yield voice(
        "verdict.level_picked" if allowing else "verdict.level_alone" if trivial is None else "verdict.level",
        model=strong(model.name),
        estimate=voice.with_interval(estimate, metric),
        trivial=voice.number(trivial, metric, estimate),
        count=len(e.verdict.contenders),
    )


def _comparison(voice: Voice) -> Iterator[Told]:
    e = voice.evaluation
    standings, reference, best = e.verdict.standings, strong(e.verdict.reference), candidates(e)[0]
    if has_baseline(e) and e.verdict.recommended not in (None, best):
        yield Told(Need.DECISION, voice("verdict.passed_over", rival=strong(best), why=why_not(voice, best)))
    for outcome in get_args(Outcome) if len(standings) > 1 else ():
        if listed := _named(voice, outcome):
            yield Told(Need.SHOWN, voice(f"verdict.standing.{outcome}", reference=reference, models=listed))
    closest = e.verdict.standing(e.verdict.recommended or best) or standings[0]
    yield from evidence(voice, closest)
    if (has_baseline(e) or voice.task.of_items) and (changes := e.model(closest.model).changes):
        model, fixed, broken = closest.model, changes.fixed, changes.broken
        if not has_baseline(e):
            model, reference, fixed, broken = e.verdict.reference, strong(model), broken, fixed
        counts = {"fixed": digits.plain(fixed, 2), "broken": digits.plain(broken, 2)}
        yield Told(Need.PRACTICE, voice("verdict.changes", model=strong(model), reference=reference, **counts))
    if voice.task.has_rows and closest.outcome != "untested":
        yield from (Told(Need.BACKGROUND if e.verdict.contenders[1:] else Need.SHOWN, own) for own in _level(voice))


def _named(voice: Voice, outcome: str) -> str:
    standings = voice.evaluation.verdict.standings
    names = [strong(standing.model) for standing in standings if standing.outcome == outcome]
    if len(names) < len(standings):
        return voice.join(names, _MOST_NAMES)
    return voice("verdict.all_others" if outcome in ("better", "worse") else "verdict.any_other")


def _target(voice: Voice) -> Iterator[str]:
    e = voice.evaluation
    own = [
        test for test in e.tests if test.models == [e.subject.name] and "target" in test.terms and test.p is not None
    ]
    if not own or (e.settings.target_error is None and len(e.models) > 1):
        return
    test, kind = own[0], "trivial" if e.settings.target_error is None else "given"
    error, target = test.terms["error_rate"], test.terms["target"]
    outcome = "above" if error >= target else "below" if (test.p or 0) < 1 - e.settings.confidence else "undecided"
    outcome = "level" if kind == "trivial" and math.isclose(error, target) else outcome
    numbers = {
        "error": voice.percent(error),
        "target": voice.percent(target),
        "test": cited(voice, test),
        "model": strong(e.subject.name),
    }
    sentence = voice(f"verdict.target.{kind}_{outcome}", **numbers)
    yield (
        _continued(voice, sentence, "verdict.any_label") if voice.task.labels and not voice.task.one_label else sentence
    )


def _continued(voice: Voice, sentence: str, key: str) -> str:
    """A caveat stays in its sentence, so that page one never has one without the other."""
    return voice(key, sentence=sentence.removesuffix(voice("words.stop")))


def _association(voice: Voice) -> Iterator[str]:
    """For a lone 2x2 table, which may as well be one of exposure and outcome."""
    e = voice.evaluation
    tests = [test for test in e.tests if test.test in ("fisher", "wald") and test.p is not None]
    if tests and len(e.models) == 1 and e.leader.score_kind is None:
        estimate = voice.with_interval(e.leader.metrics["odds_ratio"], "odds_ratio")
        yield voice("verdict.association", estimate=estimate, test=cited(voice, tests[0]))


def _costs(voice: Voice) -> Iterator[str]:
    e, id = voice.evaluation, "cost_sensitive_error"
    if (e.settings.costs or e.settings.cost_fp != e.settings.cost_fn) and e.primary_metric != id:
        cost = e.subject.metrics[id]
        yield voice(
            "verdict.costs",
            model=strong(e.subject.name),
            estimate=voice.with_interval(cost, id),
            trivial=voice.number(e.subject.trivial[id], id, cost),
        )


def _in_practice(voice: Voice) -> Iterator[str]:
    model = voice.evaluation.subject
    task, metrics, say = voice.task, model.metrics, partial(voice, model=strong(model.name))
    weakest = next((label for label in model.weakest_classes if model.support[label]), None)
    if task.positive_class and metrics["recall"].value is not None and metrics["fpr"].value is not None:
        rates = {id: voice.percent(metrics[id].value) for id in ("recall", "fpr", "precision")}
        how = "labels" if model.threshold_rule == "labels" else "threshold"
        how = "tuned" if model.threshold_rule == "youden" and not model.held_out else how
        key = "no_flags" if metrics["precision"].value is None else how
        yield say(f"verdict.practice.{key}", threshold=digits.exact(model.threshold or 0), **rates)
    elif model.residuals:
        errors = {id: voice.show(metrics[id], id).value for id in ("median_ae", "max_error")}
        if not voice.evaluation.ranking:  # A mean of several data sets' medians is no median.
            yield say("verdict.practice.regression", **errors)
    elif weakest is not None and (f1 := model.per_class[weakest]["f1"]).value != 1:
        yield say(f"verdict.practice.{task.name}", label=weakest, f1=voice.with_interval(f1))


def _commonest_mistake(voice: Voice) -> Iterator[str]:
    for pair in voice.evaluation.subject.most_confused[:1]:
        yield voice(
            "verdict.practice.confusion", truth=pair.truth, predicted=pair.predicted, share=voice.percent(pair.share)
        )


def _deployed(voice: Voice) -> Iterator[str]:
    prevalence, precision = (
        voice.evaluation.settings.prevalence,
        voice.evaluation.subject.at_prevalence.get("precision"),
    )
    if prevalence is not None and precision and precision.value is not None:
        yield voice(
            "verdict.deployed",
            model=strong(voice.evaluation.subject.name),
            prevalence=digits.plain(100 * prevalence) + "%",
            precision=voice.with_interval(precision),
        )


def _alarm(voice: Voice) -> str | None:
    """What a reviewer must hear before who is ahead."""
    e = voice.evaluation
    for finding in e.findings:
        if finding.code in ("rows_fell", "baseline_fell", "metric_fell"):
            return voice(f"verdict.alarm.{finding.code}", model=strong(finding.model or ""))
        lasting = finding.code == "changed_over_time" and finding.count is None and finding.model == e.subject.name
        if lasting and ((finding.value or 0) < (finding.reference or 0)) == (e.verdict.direction == "higher"):
            return voice("verdict.alarm.changed_over_time", model=strong(e.subject.name), level=finding.level)
    return None


def _since_earlier_runs(voice: Voice) -> Iterator[str]:
    """Of the model in trouble, if one is."""
    e, metric = voice.evaluation, voice.evaluation.primary_metric
    fallen = [finding.model for finding in e.findings if finding.code in ("baseline_fell", "metric_fell")]
    names = [*fallen, *(gate.model for gate in e.gates if not gate.passed), e.subject.name]
    trends = {trend.model: trend for trend in (e.history.trends if e.history else ())}
    trend = next((trends[name] for name in names if name in trends), None)
    if trend is None or (now := trend.metrics[metric][-1]).value is None:
        return
    level, say = trend.levels[metric][-1] if trend.levels else Estimate(None), partial(voice, model=strong(trend.model))
    change = trend.changes[metric]
    if level.value is not None and level.low != level.high:
        key = "usual" if (level.low or 0) <= now.value <= (level.high or 0) else "unusual"
        sentence = say(
            f"verdict.change.{key}", value=voice.show(now, metric).value, level=voice.number(level.value, metric, now)
        )
    elif level.value is not None and not trend.data_changed:
        gap = digits.plain(now.value - level.value, 3)
        sentence = say("verdict.change.same_rows" if now.value != level.value else "verdict.change.same", change=gap)
    elif change.value is not None:
        sentence = say(
            f"verdict.change.{'real' if excludes(change, 0) else 'noise'}", change=voice.with_interval(change, metric)
        )
    else:
        return
    changed = (trend.data_changed and trend.rows_were_fixed) or trend.changed_settings
    yield _continued(voice, sentence, "verdict.change.in_doubt") if changed else sentence
