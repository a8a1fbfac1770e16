"""Each metric and test explained once, with this run's numbers."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.language import digits
from reportgen.language.printable import strong
from reportgen.language.voice import Voice
from reportgen.metrics.record import SYMBOL, Metric
from reportgen.results import Model, Test

_ON_ROWS = ("mcnemar", "delong", "paired_t", "influence", "wilcoxon")


@dataclass(frozen=True)
class Explanation:
    anchor: str
    name: str
    working: str
    sentences: list[str]
    trap: str
    result: str = ""
    """The id of its numbers, where they have one."""


def symbolic(metric: Metric) -> str:
    return SYMBOL.sub(r"\1", metric.formula)


def _worked_for(voice: Voice, id: str) -> Model:
    e = voice.evaluation
    return next((model for model in e.choices if model.metrics[id].value is not None), e.focus)


def meaning(voice: Voice, id: str) -> str:
    """One line on what the metric's value means here."""
    model, record = _worked_for(voice, id), voice.record(id)
    assert record is not None
    if (estimate := model.metrics[id]).value is None:
        return voice("explain.undefined", reason=voice(f"reasons.{estimate.reason}"))
    values = {"value": voice.show(estimate, id).value, "percent": voice.percent(estimate.value)}
    line = voice(f"{record.text_key}.means", model=strong(model.name), **values)
    if (
        voice.evaluation.ranking
        and "pooled" in model.terms.get(id, ())
        and not (record.pooled or record.across_repeats)
    ):
        line = voice("explain.over_datasets", line=line)
    return line if model is voice.evaluation.focus else voice("explain.of_model", model=strong(model.name), line=line)


def explain_metric(voice: Voice, id: str) -> Explanation:
    model, record = _worked_for(voice, id), voice.record(id)
    assert record is not None
    estimate, key = model.metrics[id], record.text_key
    working = (
        symbolic(record) if estimate.value is None else _working(voice, record, model, voice.show(estimate, id).value)
    )
    sentences = [voice(f"{key}.asks", grade=record.grade), meaning(voice, id)]
    return Explanation(id, voice.name(id), working, sentences, voice(f"{key}.trap"), f"metric-{id}")


def _working(voice: Voice, record: Metric, model: Model, value: str) -> str:
    terms = model.terms.get(record.id, {})

    def number(symbol: re.Match[str]) -> str:
        term = round(terms[symbol[1]], 12) if record.needs in ("probabilities", "confidence") else terms[symbol[1]]
        return digits.plain(term) if term >= 0 else f"({digits.plain(term)})"

    filled = SYMBOL.sub(number, record.formula)
    if "=" in record.formula:
        return f"{symbolic(record)} = {filled.rpartition(' = ')[2]}"
    if (pooled := voice.number(terms.get("pooled"), record.id, model.metrics[record.id])) not in (value, "–"):
        value = voice("explain.pooled", pooled=pooled, mean=value)
    return " = ".join(dict.fromkeys([symbolic(record), filled])) + f" = {value}"


def _key(voice: Voice, test: Test) -> str:
    if test.test == "wilcoxon" and voice.evaluation.ranking:
        return "tests.wilcoxon_datasets"
    return "tests.influence_target" if test.test == "influence" and len(test.models) == 1 else f"tests.{test.test}"


def short_name(test: Test, voice: Voice) -> str:
    return voice(f"{_key(voice, test)}.short")


def anchor_of(test: Test, voice: Voice) -> str:
    return _key(voice, test).replace(".", "-")


def explain_test(voice: Voice, test: Test) -> Explanation:
    key = _key(voice, test)
    values = _test_values(voice, test)
    if test.p is None:
        working, answer = "", [voice("explain.no_test", reason=voice(f"reasons.{test.reason}"))]
    else:
        working, answer = voice(f"{key}.working", **values), list(_answer(voice, test, key, values))
        if test.p_adjusted is not None and voice.p(test.p_adjusted) != voice.p(test.p):
            working += voice("explain.adjusted", p=voice.p_is(test.p_adjusted))
    sentences = [voice(f"{key}.asks", **values), *answer, voice(f"{key}.why", **values)]
    if test.sources.keys() - {"rows", "folds"}:
        shares = (
            voice("explain.source", source=voice(f"sources.{name}"), share=digits.percent(share, 2))
            for name, share in test.sources.items()
        )
        sentences.append(voice("explain.sources", sources=voice.join(shares)))
    sentences += [voice("explain.skewed")] * ("skewness" in test.terms)
    return Explanation(anchor_of(test, voice), voice(f"{key}.name"), working, sentences, voice(f"{key}.trap"))


def _answer(voice: Voice, test: Test, key: str, values: dict[str, str]) -> Iterator[str]:
    e = voice.evaluation
    odds = e.model(test.models[0]).odds
    if test.test.startswith("chi_square") and odds and min(map(min, odds.expected)) < 5:
        yield voice("explain.small_expected")
        return
    p = test.p if test.p_adjusted is None else test.p_adjusted
    outcome = "yes" if p is not None and p < 1 - e.settings.confidence else "no"
    yield voice(f"{key}.{outcome}" if voice.has(f"{key}.{outcome}") else f"explain.pair_{outcome}", **values)
    if (
        outcome == "yes"
        and test.test in _ON_ROWS
        and len(test.models) == 2
        and any(t.test == "fold_t" for t in e.tests)
    ):
        yield voice("explain.these_fits")


def _test_values(voice: Voice, test: Test) -> dict[str, str]:
    difference = test.difference.value if test.difference else None
    values = {name: digits.plain(term, 3) for name, term in test.terms.items()} | {
        "first": strong(test.models[0]),
        "second": strong(test.models[-1]),
        "models": str(len(test.models)),
        "metric": voice.term(test.metric or voice.evaluation.primary_metric),
        "statistic": "" if test.statistic is None else digits.plain(test.statistic, 3),
        "difference": "" if difference is None else digits.plain(difference, 3),
        "df": "∞" if test.df is None or math.isinf(test.df) else digits.plain(test.df, 3),
        "p": "" if test.p is None else voice.p_is(test.p),
    }
    if (
        test.test == "wald"
        and (log_odds := voice.evaluation.model(test.models[0]).metrics["log_odds_ratio"].value) is not None
    ):
        values["difference"] = digits.plain(log_odds, 3)
    if ranking := voice.evaluation.ranking:
        n, k, f = len(ranking.datasets), len(ranking.mean_ranks), test.statistic or 0
        values |= {
            "datasets": str(n),
            "k": str(k),
            "critical": digits.fixed(ranking.critical_difference, 3),
            "q": digits.fixed(ranking.critical_difference / math.sqrt(k * (k + 1) / (6 * n)), 3),
            "gap": digits.plain(abs(difference or 0), 3),
            "chi": digits.plain(n * (k - 1) / (1 + (n - 1) / f) if f > 0 else 0),
        }
    return values
