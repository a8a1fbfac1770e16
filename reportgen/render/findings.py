"""Findings and gates as sentences."""

import re
from collections.abc import Mapping, Sequence

from reportgen.analysis.decision import lacks_skill
from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.render.gates import coarse_margins
from reportgen.render.reading import decisive_lines
from reportgen.results import Estimate, Finding

_COUNTED_PER_MODEL = ("missing_truth", "missing_predictions")
_OF_THE_DATA = ("rows_fell", "labels_lost", "prevalence_shift")
_TOLD_BY_THE_HEADLINE = ("worse_than_trivial", "not_above_trivial")
_SCALES = {"weak_slice": "odds_ratio", "weak_slice_loss": "mae", "better_threshold": "cost_sensitive_error"}
_MOST_SLICES = 3


def finding_sentences(voice: Voice) -> list[str]:
    e = voice.evaluation
    return [*decisive_lines(voice, e), *told(voice, e.findings), *coarse_margins(voice), *unreadable_entries(voice)]


def unreadable_entries(voice: Voice) -> list[str]:
    history = voice.evaluation.history
    return (
        [voice("history.unreadable", files=voice.join(history.unreadable, 4))] if history and history.unreadable else []
    )


def told(voice: Voice, findings: Sequence[Finding]) -> list[str]:
    """One per kind of finding: told of page one's model where it has it, and naming the others that do."""
    e, sentences = voice.evaluation, list[str]()
    kinds: dict[tuple[str, bool, bool], list[Finding]] = {}
    fallen = {(f.model, f.column, f.level) for f in e.findings if f.code == "slice_regressed"}
    for finding in findings:
        if finding.code.startswith("weak_slice") and (finding.model, finding.column, finding.level) in fallen:
            continue
        kinds.setdefault((finding.code, finding.column is None, finding.test is None), []).append(finding)
    for (code, *_), same in kinds.items():
        found = sorted(same, key=lambda finding: finding.model != e.subject.name)
        own = [finding for finding in found if finding.model == found[0].model]
        others = list({f.model: f for f in found if f.model and f.model != found[0].model}.values())
        if code in _TOLD_BY_THE_HEADLINE and len(e.models) == 1 and own[0].metric == e.primary_metric:
            continue
        if code in _COUNTED_PER_MODEL:
            sentences.append(_left_out(voice, found))
            continue
        sentences += dict.fromkeys(_sentence(voice, finding) for finding in own[: _MOST_SLICES if own[0].column else 1])
        if own[0].column and len(own) > _MOST_SLICES:
            sentences[-1] += voice("words.gap") + voice("findings.more_slices", count=len(own) - _MOST_SLICES)
        if others and code not in _OF_THE_DATA:
            key = "findings.likewise_slices" if own[0].column else "findings.likewise"
            named = voice.join((_brief(voice, finding, own[0]) for finding in others), 4)
            sentences[-1] += voice("words.gap") + voice(key, models=named)
        if code == "tuned_threshold" and own[0].metric and not e.settings.thresholds:
            sentences[-1] += voice("words.gap") + voice("findings.no_natural_threshold")
        if code == "not_above_last_value" and not lacks_skill(e, own[0].model or ""):
            sentences[-1] += voice("words.gap") + voice("findings.no_cutoff")
        if code == "few_of_class" and found[0].level == e.positive_label and e.leader.curves:
            sentences[-1] += voice("words.gap") + voice("findings.few_positives")
    return sentences


def _brief(voice: Voice, finding: Finding, told: Finding) -> str:
    """A model with the one number of its own that the sentence was about."""
    model = strong(finding.model or "")
    if finding.threshold is not None:
        return voice("findings.with_value", model=model, value=digits.exact(finding.threshold))
    if finding.metric is None or finding.metric != told.metric or finding.column or finding.rival:
        return model
    value = voice.show(Estimate(finding.value, finding.low, finding.high), finding.metric).value
    return voice("findings.with_value", model=model, value=value)


def _left_out(voice: Voice, found: list[Finding]) -> str:
    code, counts = found[0].code, {finding.count for finding in found}
    if len(counts) == 1 and len(found) == len(voice.evaluation.models):
        return voice(f"findings.{code}", count=found[0].count)
    each = (voice("findings.count_of", model=strong(f.model or ""), count=f.count) for f in found)
    return voice(f"findings.{code}_each", counts=voice.join(each, 20))


def where_phrase(voice: Voice, conditions: Mapping[str, str]) -> str:
    def phrase(column: str, level: str) -> str:
        if span := re.fullmatch(r"\((-?[\d.]+), (-?[\d.]+)\]", level):
            return voice("slices.between", column=column, low=span[1], high=span[2])
        return voice(
            "slices.bound" if re.fullmatch(r"[≤>] -?[\d.]+", level) else "slices.equals",
            column=column,
            level=voice.level(level),
        )

    return voice("slices.both").join(phrase(*condition) for condition in conditions.items())


def _key(voice: Voice, finding: Finding) -> str:
    """A finding may have a sentence of its own for a slice, a test or a metric."""
    variants = ["slice" * bool(finding.column), "once" * (finding.count == 1), finding.test, finding.metric or "stored"]
    keys = [f"findings.{finding.code}_{variant}" for variant in variants if variant]
    keys += [f"findings.{finding.code}_rows"] * bool(finding.test)
    return next(filter(voice.has, keys), f"findings.{finding.code}")


def _sentence(voice: Voice, finding: Finding) -> str:
    metric, estimate = finding.metric or _SCALES.get(finding.code), Estimate(finding.value, finding.low, finding.high)
    return voice(
        _key(voice, finding),
        model=strong(finding.model or ""),
        rival=strong(finding.rival or ""),
        metric=voice.term(finding.metric or voice.evaluation.primary_metric),
        estimate=voice.with_interval(estimate, metric),
        reference=voice.number(finding.reference, metric, estimate),
        share=voice.percent(finding.value),
        reference_share=voice.percent(finding.reference),
        size=digits.fixed(finding.value or 0, 2),
        count=finding.count,
        total=digits.plain(finding.total or 0),
        where=where_phrase(voice, finding.where or {finding.column or "": finding.level or ""}),
        column=finding.column,
        level=voice.level(finding.level or "") if finding.column else voice.class_name(finding.level or ""),
        threshold=digits.exact(finding.threshold or 0),
        p=voice.p_is(finding.p or 0),
    )
