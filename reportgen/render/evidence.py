"""The numbers behind one comparison on page one."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from reportgen.analysis.decision import has_baseline
from reportgen.analysis.size import BETWEEN_MODELS
from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.render.explanations import short_name
from reportgen.results import Estimate, Standing, Test


class Need(IntEnum):
    """How much page one needs a sentence, from the most to the least."""

    DECISION = auto()
    EVIDENCE = auto()
    ASKED = auto()
    DOUBT = auto()
    PRACTICE = auto()
    BACKGROUND = auto()
    SHOWN = auto()
    """Its figure or a table says the same."""


class Told(NamedTuple):
    need: Need
    sentence: str


def evidence(voice: Voice, standing: Standing) -> Iterator[Told]:
    """The numbers behind one standing, told from the side of whichever model is ahead."""
    e, metric = voice.evaluation, voice.evaluation.primary_metric
    test = e.deciding_test(standing.model, e.verdict.reference, metric)
    if test is None or test.difference is None or test.difference.value is None or test.p_adjusted is None:
        first, second = (e.model(name).metrics[metric] for name in (e.verdict.reference, standing.model))
        sentence = voice(
            "verdict.evidence.untested",
            first=strong(e.verdict.reference),
            second=strong(standing.model),
            first_value=voice.with_interval(first, metric),
            second_value=voice.with_interval(second, metric),
            reason=voice(f"reasons.{_why_untested(voice, test, first, second)}"),
        )
        yield Told(Need.EVIDENCE, sentence)
        return
    if e.ranking and test.test != "stratified":
        yield Told(Need.EVIDENCE, _rank_evidence(voice, test))
        if standing.outcome == "better" and standing.model != e.verdict.leader and len(e.models) == 2:
            yield Told(Need.EVIDENCE, voice("verdict.evidence.signed_ranks", first=strong(standing.model)))
        return
    better_is_positive = e.verdict.direction == "higher"
    in_order = (test.difference.value >= 0) == better_is_positive
    first_name, second_name = test.models if in_order else test.models[::-1]
    lead = test.difference if test.difference.value >= 0 else test.difference.negated()
    shown, way = voice.show(lead, metric), "higher" if better_is_positive else "lower"
    values = {"first": strong(first_name), "second": strong(second_name), "test": cited(voice, test)}
    size, ahead, behind = (_size(voice, end, lead) for end in (lead.value, lead.high, -(lead.low or 0)))
    if standing.outcome == "undecided":
        key = "undecided" if (lead.low or 0) < 0 else "marginal"
        yield Told(Need.EVIDENCE, voice(f"verdict.evidence.{key}", ahead=ahead, behind=behind, lead=size, **values))
    else:
        yield Told(Need.EVIDENCE, voice(f"verdict.evidence.{way}", lead=size, range=shown.range, **values))
    if test.test == "stratified" and e.ranking:
        yield Told(Need.DOUBT, _over_datasets(voice, test.led_by(first_name)))
    if test.sources.get("runs"):
        yield Told(Need.DOUBT, voice("verdict.evidence.runs", share=digits.percent(test.sources["runs"], 2)))
    yield from (Told(Need.ASKED, sentence) for sentence in _beside_the_margin(voice, standing, test))
    yield from (Told(Need.DOUBT, sentence) for sentence in _reach(voice, standing, test))


def _over_datasets(voice: Voice, test: Test) -> str:
    """`test` is led by the model that is ahead."""
    assert voice.evaluation.ranking is not None
    count, new = len(voice.evaluation.ranking.datasets), test.on_new_data
    if new is None or new.low is None:
        return voice("verdict.evidence.stratified", count=count)
    gain = new if voice.evaluation.verdict.direction == "higher" else new.negated()
    span = voice.show(gain, test.metric).range
    return voice("verdict.evidence.on_new_data", count=count, first=strong(test.models[0]), range=span)


def _size(voice: Voice, value: float | None, like: Estimate) -> str:
    """Never a row of zeros for something that is not zero."""
    text = voice.number(value, voice.evaluation.primary_metric, like)
    return digits.significant(value, 1) if value and not text.strip("0.−") else text


def _beside_the_margin(voice: Voice, standing: Standing, test: Test) -> Iterator[str]:
    e = voice.evaluation
    if e.settings.margin is None or not has_baseline(e):
        yield from [voice("verdict.evidence.slight")] * standing.slight
    elif standing.outcome != "better" and test.difference:
        gain = test.difference if e.verdict.direction == "higher" else test.difference.negated()
        key = "within" if standing.no_worse else "beyond" if (gain.high or 0) < -e.settings.margin else "across"
        yield voice(f"verdict.margin.{key}", margin=digits.plain(e.settings.margin), rival=strong(standing.model))


def _reach(voice: Voice, standing: Standing, test: Test) -> Iterator[str]:
    """Where the rows cannot tell: what they could have found, and how many would settle it."""
    e, margin = voice.evaluation, voice.evaluation.settings.margin
    if not test.detectable or test.difference is None or standing.no_worse or standing.outcome == "better":
        return
    gain, reference = (
        (test.difference.value or 0) * (1 if e.verdict.direction == "higher" else -1),
        e.model(e.verdict.reference),
    )
    if margin is not None and has_baseline(e):
        key, distance = "margin", abs(gain + margin)
    else:
        key, distance = "gap", max(abs(gain), BETWEEN_MODELS.least(voice.record(e.primary_metric), reference, margin))
    if not voice.task.has_rows or not 0 < distance < test.detectable or (key == "gap" and standing.outcome == "worse"):
        return
    # More rows would not settle what other seeds, dates or series leave open.
    if (source := max(test.sources, key=test.sources.__getitem__, default="rows")) in ("runs", "time", "series"):
        yield voice(f"verdict.reach.{source}", detectable=digits.significant(test.detectable, 2))
        return
    rows = test.terms.get("n", reference.n) * (test.detectable / distance) ** 2
    found, gap = (digits.significant(size, 2) for size in (test.detectable, distance))
    yield voice(f"verdict.reach.{key}", detectable=found, gap=gap, rows=digits.significant(rows, 2))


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
