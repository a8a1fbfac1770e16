"""Who leads, and what the fitting test says about each rival."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reportgen.analysis.comparison import Gaps
from reportgen.analysis.estimates import bonferroni_level
from reportgen.analysis.size import BETWEEN_MODELS
from reportgen.metrics.record import Metric
from reportgen.options import Direction
from reportgen.results import Estimate, Model, Ranking, Settings, Standing, Test, Verdict
from reportgen.results.base import deciding_test
from reportgen.results.evaluation import Outcome
from reportgen.stats.difference import Difference


@dataclass(frozen=True)
class Compared:
    """The models' own numbers, and the tests between them."""

    metric: str
    direction: Direction
    models: list[Model]
    tests: list[Test]
    ranking: Ranking | None
    gaps: Gaps
    """The differences that the deciding tests of `metric` rest on."""
    order: list[str]
    estimate: Callable[[str, float], Estimate]
    """A model's value of `metric`, with an interval at the level given."""


def in_order(by_value: Sequence[str], tests: Sequence[Test], sign: int, alpha: float) -> list[str]:
    """Those that fewest models beat come first, and then those that are ahead in most pairs.

    A paired difference can disagree with the models' own values: over folds, in ranks, or on part of their rows.
    """
    beaten, ahead = dict.fromkeys(by_value, 0), {name: -at for at, name in enumerate(by_value)}
    place = {name: at for at, name in enumerate(by_value)}
    for test in (test for test in tests if test.decides and test.difference and test.difference.value):
        assert test.difference is not None and test.difference.value is not None
        winner, loser = test.models if sign * test.difference.value > 0 else test.models[::-1]
        beaten[loser] += outcome_of(test, winner, sign, alpha) == "better"
        if place[winner] > place[loser]:
            ahead[winner], ahead[loser] = ahead[winner] + 1, ahead[loser] - 1
    return sorted(by_value, key=lambda name: (beaten[name], -ahead[name]))


def verdict(compared: Compared, settings: Settings, record: Metric | None, ranked: bool = False) -> Verdict:
    """`record` is None for a benchmark's own kind of score. Which model to take is decided after the gates."""
    names, models = compared.order, {model.name: model for model in compared.models}
    leader, reference, alpha = names[0], settings.baseline or names[0], 1 - settings.confidence
    least = BETWEEN_MODELS.least(record, models[reference], settings.margin)
    sign, own = 1 if compared.direction == "higher" else -1, _tests_with(reference, compared.tests, compared.metric)

    def standing(name: str) -> Standing:
        test, outcome = against(own, name, reference, compared.metric, len(names), sign, alpha)
        gain = _gain(compared.gaps, name, reference, sign)
        slight = outcome in ("better", "worse") and gain is not None and abs(gain.value) < least
        no_worse = None if settings.margin is None else _is_no_worse(gain, settings, len(names) - 1)
        return Standing(name, outcome, test.test if test else None, slight, no_worse)

    standings = [standing(name) for name in names if name != reference]
    rivals = contenders(names, compared.tests, compared.metric, sign, alpha)
    estimate = models[leader].metrics[compared.metric]
    if len(rivals) > 1:
        estimate = compared.estimate(leader, bonferroni_level(settings.confidence, len(rivals)))
    ranks = _rank_ranges(compared, names, sign, alpha) if ranked else {}
    return Verdict(leader, reference, compared.direction, standings, rivals, estimate, ranks=ranks, order=names)


def _rank_ranges(compared: Compared, names: Sequence[str], sign: int, alpha: float) -> dict[str, tuple[int, int]]:
    """A model ranks below those that are shown to beat it, and above those that it is shown to beat."""
    by_pair: dict[frozenset[str], list[Test]] = defaultdict(list)
    for test in compared.tests:
        by_pair[frozenset(test.models)].append(test)
    best, worst = dict.fromkeys(names, 1), dict.fromkeys(names, len(names))
    for first, second in itertools.combinations(names, 2):
        tests = by_pair[frozenset((first, second))]
        outcome = against(tests, first, second, compared.metric, len(names), sign, alpha)[1]
        if outcome in ("better", "worse"):
            winner, loser = (first, second) if outcome == "better" else (second, first)
            worst[winner], best[loser] = worst[winner] - 1, best[loser] + 1
    return {name: (best[name], worst[name]) for name in names}


def contenders(names: Sequence[str], tests: Sequence[Test], metric: str, sign: int, alpha: float) -> list[str]:
    """`names` begin with the leader."""
    own = _tests_with(names[0], tests, metric)
    return [name for name in names if against(own, name, names[0], metric, len(names), sign, alpha)[1] != "worse"]


def _tests_with(name: str, tests: Sequence[Test], metric: str) -> list[Test]:
    return [test for test in tests if name in test.models and test.metric == metric]


def against(
    tests: Sequence[Test], model: str, other: str, metric: str, models: int, sign: int, alpha: float
) -> tuple[Test | None, Outcome]:
    test = deciding_test(tests, {model, other}, metric, models)
    if test is not None and test.test == "nemenyi":
        # In a stored report. Its pairs counted only once Friedman has found that some model differs.
        friedman = next(test for test in tests if test.test == "friedman")
        if friedman.p is None or friedman.p >= alpha:
            return test, "undecided"
    return test, outcome_of(test, model, sign, alpha)


def _gain(gaps: Gaps, model: str, other: str, sign: int) -> Difference | None:
    """How much better the model is than the other."""
    if (model, other) in gaps:
        return gaps[model, other].scaled(sign)
    return gaps[other, model].scaled(-sign) if (other, model) in gaps else None


def _is_no_worse(gain: Difference | None, settings: Settings, rivals: int) -> bool:
    """Of many models that are worse by the margin, one would pass by luck: their number stretches the interval."""
    if gain is None or gain.reason not in (None, "no_variation"):
        return False
    level = bonferroni_level(settings.confidence, rivals, one_sided=True)
    return (gain.interval(level)[0] if gain.tested else gain.value) >= -(settings.margin or 0)


def outcome_of(test: Test | None, model: str, sign: int, alpha: float) -> Outcome:
    if test is None or test.p_adjusted is None or test.difference is None or test.difference.value is None:
        return "untested"
    if test.p_adjusted >= alpha:
        return "undecided"
    # The side is the test's own: signed ranks can favour the model with fewer wins, or with the lower mean.
    lead = test.terms.get("rank_balance", test.difference.value)
    first_ahead = lead < 0 if test.test == "nemenyi" else sign * lead > 0
    return "better" if first_ahead == (model == test.models[0]) else "worse"
