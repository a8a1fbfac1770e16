"""Page one's sentences, each derived from the numbers that it quotes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.analysis.estimates import excludes
from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.render.explanations import short_name
from reportgen.results import Estimate, Standing, Test, Trend

_MANY_ROWS = 100_000
_MOST_SENTENCES = 5
_MOST_NAMES = 4
_NO_SKILL = ("inverted", "worse_than_trivial", "not_above_trivial")


@dataclass(frozen=True)
class Summary:
    headline: str
    sentences: list[str]


def summary(voice: Voice) -> Summary:
    e = voice.evaluation
    headline, *opening = _comparison(voice) if e.verdict.standings else _alone(voice)
    if graver := _overriding_headline(voice):
        headline, opening = graver, [headline + voice("words.stop"), *opening] if e.verdict.standings else opening
    later = (_since_last_run, _costs, _target, _association, _in_practice, _deployed)
    sentences = [*opening, *(sentence for tell in later for sentence in tell(voice))]
    # What the headline table shows anyway gives way to what the user asked for.
    for spare in (_level(voice), *_in_practice(voice)):
        if len(sentences) > _MOST_SENTENCES and spare in sentences:
            sentences.remove(spare)
    return Summary(headline, sentences[:_MOST_SENTENCES])


def _overriding_headline(voice: Voice) -> str | None:
    """What a reviewer must hear before who is ahead."""
    e = voice.evaluation
    change = _change(voice)
    if change and change.value and excludes(change, 0) and (change.value < 0) == (e.verdict.direction == "higher"):
        return voice("verdict.got_worse")
    poor = {finding.model for finding in e.findings if finding.code in _NO_SKILL and finding.metric == e.primary_metric}
    return voice("verdict.none_above_trivial") if len(poor) == len(e.models) > 1 else None


def _alone(voice: Voice) -> Iterator[str]:
    e = voice.evaluation
    estimate, trivial = e.leader.metrics[e.primary_metric], e.leader.trivial.get(e.primary_metric)
    if estimate.value is None:
        yield voice("verdict.alone.undefined", reason=voice(f"reasons.{estimate.reason}"))
        return
    ahead = trivial is not None and (estimate.value > trivial) == (e.verdict.direction == "higher")
    if any(finding.code == "one_class" for finding in e.findings):
        outcome = "one_class"
    elif trivial is None or estimate.low is None:
        outcome = "plain"
    elif ahead and excludes(estimate, trivial):
        outcome = "better"
    elif e.primary_metric == "accuracy" and (odds := e.leader.metrics.get("odds_ratio")) and (odds.low or 0) > 1:
        outcome = "associated"
    else:
        outcome = "worse" if excludes(estimate, trivial) else "undecided"
    yield voice(f"verdict.alone.{outcome}", value=voice.show(estimate, e.primary_metric).value)
    yield _level(voice)


def _level(voice: Voice) -> str:
    e, metric = voice.evaluation, voice.evaluation.primary_metric
    estimate, trivial = e.leader.metrics[metric], e.leader.trivial.get(metric)
    key = "verdict.level_alone" if trivial is None else "verdict.level"
    return voice(key, estimate=voice.with_interval(estimate, metric), trivial=voice.number(trivial, metric, estimate))


def _comparison(voice: Voice) -> Iterator[str]:
    e = voice.evaluation
    standings, reference = e.verdict.standings, strong(e.verdict.reference)
    names = {outcome: _named(voice, outcome) for outcome in ("better", "worse", "undecided", "untested")}
    closest = standings[0]
    if not e.settings.baseline and _level_with_leader(voice, closest.model):
        yield voice("verdict.tied", rival=strong(closest.model))
    elif len(standings) == 1 or e.settings.baseline:
        kind = "baseline" if e.settings.baseline else "pair"
        closest = next((standing for standing in standings if standing.outcome == "better"), closest)
        yield voice(f"verdict.{kind}.{closest.outcome}", reference=reference, rival=strong(closest.model))
    else:
        beaten = sum(standing.outcome == "worse" for standing in standings)
        yield voice("verdict.field.clear" if beaten == len(standings) else "verdict.field.open", count=len(e.models))
    if len(standings) > 1:
        yield voice("words.gap").join(
            voice(f"verdict.standing.{outcome}", reference=reference, models=listed)
            for outcome, listed in names.items()
            if listed
        )
    yield _evidence(voice, closest)
    if e.leader.trivial.get(e.primary_metric) is not None and closest.outcome != "untested":
        yield _level(voice)


def _level_with_leader(voice: Voice, model: str) -> bool:
    e = voice.evaluation
    if e.ranking:
        return e.ranking.mean_ranks[model] == e.ranking.mean_ranks[e.verdict.leader]
    own, best = (e.model(name).metrics[e.primary_metric].value for name in (model, e.verdict.leader))
    return own is not None and best is not None and math.isclose(own, best, rel_tol=1e-12)


def _named(voice: Voice, outcome: str) -> str:
    standings = voice.evaluation.verdict.standings
    names = [strong(standing.model) for standing in standings if standing.outcome == outcome]
    if len(names) < len(standings):
        return voice.join(names, _MOST_NAMES)
    return voice("verdict.all_others" if outcome in ("better", "worse") else "verdict.any_other")


def _evidence(voice: Voice, standing: Standing) -> str:
    """The numbers behind one standing, told from the side of whichever model is ahead."""
    e, metric = voice.evaluation, voice.evaluation.primary_metric
    test = e.deciding_test(standing.model, e.verdict.reference, metric)
    if test is None or test.difference is None or test.difference.value is None or test.p_adjusted is None:
        first, second = (e.model(name).metrics[metric] for name in (e.verdict.reference, standing.model))
        return voice(
            "verdict.evidence.untested",
            first=strong(e.verdict.reference),
            second=strong(standing.model),
            first_value=voice.with_interval(first, metric),
            second_value=voice.with_interval(second, metric),
            reason=voice(f"reasons.{_why_untested(voice, test, first, second)}"),
        )
    if e.ranking:
        against_the_wins = standing.outcome == "better" and standing.model != e.verdict.leader and len(e.models) == 2
        aside = voice("words.gap") + voice("verdict.evidence.signed_ranks", first=strong(standing.model))
        return _rank_evidence(voice, test) + aside * against_the_wins
    better_is_positive = e.verdict.direction == "higher"
    in_order = (test.difference.value >= 0) == better_is_positive
    first_name, second_name = test.models if in_order else test.models[::-1]
    lead = test.difference if test.difference.value >= 0 else test.difference.negated()
    shown, way = voice.show(lead, metric), "higher" if better_is_positive else "lower"
    values = {"first": strong(first_name), "second": strong(second_name), "test": cited(voice, test)}
    if standing.outcome == "undecided":
        behind = voice.number(-(lead.low or 0), metric, lead)
        key = "undecided" if (lead.low or 0) < 0 else "marginal"
        return voice(f"verdict.evidence.{key}", ahead=shown.high, behind=behind, lead=shown.value, **values)
    sentence = voice(f"verdict.evidence.{way}", lead=shown.value, range=shown.range, **values)
    return sentence + (voice("words.gap") + voice("verdict.many_rows") if e.leader.n >= _MANY_ROWS else "")


def _why_untested(voice: Voice, test: Test | None, first: Estimate, second: Estimate) -> str:
    if test is not None and test.reason:
        return test.reason
    if first.value is None or second.value is None:
        return (first if first.value is None else second).reason or "no_paired_test"
    codes: set[str] = {finding.code for finding in voice.evaluation.findings}
    return next((code for code in ("different_test_sets", "leave_one_out_ranking") if code in codes), "no_paired_test")


def _rank_evidence(voice: Voice, test: Test) -> str:
    ranking = voice.evaluation.ranking
    assert ranking is not None
    tally = next(tally for tally in ranking.tallies if set(tally.models) == set(test.models))
    first, second = sorted(test.models, key=ranking.mean_ranks.__getitem__)
    wins, losses = (tally.wins, tally.losses) if first == tally.models[0] else (tally.losses, tally.wins)
    return voice(
        "verdict.evidence.ranks",
        first=strong(first),
        second=strong(second),
        first_rank=digits.fixed(ranking.mean_ranks[first], 2),
        second_rank=digits.fixed(ranking.mean_ranks[second], 2),
        datasets=len(ranking.datasets),
        wins=wins,
        ties=tally.ties,
        losses=losses,
        test=cited(voice, test),
    )


def cited(voice: Voice, test: Test) -> str:
    adjusted = test.p_adjusted not in (None, test.p)
    p = voice.p_is((test.p_adjusted if adjusted else test.p) or 0)
    return voice("verdict.cite_adjusted" if adjusted else "verdict.cite", test=short_name(test, voice), p=p)


def _target(voice: Voice) -> Iterator[str]:
    e = voice.evaluation
    own = [
        test for test in e.tests if test.models == [e.verdict.leader] and "target" in test.terms and test.p is not None
    ]
    if not own or (e.settings.target_error is None and len(e.models) > 1):
        return
    test, kind = own[0], "trivial" if e.settings.target_error is None else "given"
    error, target = test.terms["error_rate"], test.terms["target"]
    outcome = "above" if error >= target else "below" if (test.p or 0) < 1 - e.settings.confidence else "undecided"
    outcome = "level" if kind == "trivial" and math.isclose(error, target) else outcome
    numbers = {"error": voice.percent(error), "target": voice.percent(target), "test": cited(voice, test)}
    aside = voice("words.gap") + voice("verdict.any_label") if voice.task.labels and not voice.task.one_label else ""
    yield voice(f"verdict.target.{kind}_{outcome}", **numbers) + aside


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
        cost = e.leader.metrics[id]
        yield voice(
            "verdict.costs",
            estimate=voice.with_interval(cost, id),
            trivial=voice.number(e.leader.trivial[id], id, cost),
        )


def _in_practice(voice: Voice) -> Iterator[str]:
    model = voice.evaluation.leader
    task, metrics = voice.task, model.metrics
    weakest = next((label for label in model.weakest_classes if model.support[label]), None)
    if task.positive_class and metrics["recall"].value is not None and metrics["fpr"].value is not None:
        rates = {id: voice.percent(metrics[id].value) for id in ("recall", "fpr", "precision")}
        how = {"labels": "labels", "youden": "tuned"}.get(model.threshold_rule or "", "threshold")
        key = "no_flags" if metrics["precision"].value is None else how
        yield voice(f"verdict.practice.{key}", threshold=digits.exact(model.threshold or 0), **rates)
    elif model.residuals:
        errors = {id: voice.show(metrics[id], id).value for id in ("median_ae", "max_error")}
        yield voice("verdict.practice.regression", **errors)
    elif weakest is not None and (f1 := model.per_class[weakest]["f1"]).value != 1:
        sentence = voice(f"verdict.practice.{task.name}", label=weakest, f1=voice.with_interval(f1))
        for pair in model.most_confused[:1]:
            values = {"truth": pair.truth, "predicted": pair.predicted, "share": voice.percent(pair.share)}
            sentence += voice("words.gap") + voice("verdict.practice.confusion", **values)
        yield sentence


def _deployed(voice: Voice) -> Iterator[str]:
    prevalence, precision = voice.evaluation.settings.prevalence, voice.evaluation.leader.at_prevalence.get("precision")
    if prevalence is not None and precision and precision.value is not None:
        yield voice(
            "verdict.deployed",
            prevalence=digits.plain(100 * prevalence) + "%",
            precision=voice.with_interval(precision),
        )


def _trend(voice: Voice) -> Trend | None:
    e = voice.evaluation
    return next((trend for trend in e.history.trends if trend.model == e.verdict.leader), None) if e.history else None


def _change(voice: Voice) -> Estimate | None:
    trend = _trend(voice)
    return trend.changes[voice.evaluation.primary_metric] if trend else None


def _since_last_run(voice: Voice) -> Iterator[str]:
    trend, change = _trend(voice), _change(voice)
    if trend and change and change.value is not None:
        key = "same" if change.value == 0 else "real" if excludes(change, 0) else "noise"
        sentence = voice(f"verdict.change.{key}", change=voice.with_interval(change, voice.evaluation.primary_metric))
        changed = trend.data_changed or trend.changed_settings
        yield sentence + (voice("words.gap") + voice("verdict.change.incomparable") if changed else "")
