"""Who leads, and what the fitting test says about each rival."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reportgen.analysis.estimates import jointly
from reportgen.analysis.size import BETWEEN_MODELS
from reportgen.metrics.record import Metric
from reportgen.options import Direction
from reportgen.results import Estimate, Model, Ranking, Settings, Standing, Test, Verdict
from reportgen.results.base import deciding_test
from reportgen.results.evaluation import Outcome
from reportgen.stats.weighting import critical_value


@dataclass(frozen=True)
class Compared:
    """The models' own numbers, and the tests between them."""

    metric: str
    direction: Direction
    models: list[Model]
    tests: list[Test]
    ranking: Ranking | None
    estimate: Callable[[str, float], Estimate]
    """A model's value of `metric`, with an interval at the level given."""


def verdict(compared: Compared, settings: Settings, record: Metric | None, ranked: bool = False) -> Verdict:
    """`record` is None for a benchmark's own kind of score. Which model to take is decided after the gates."""
    ordered = best_first(compared.models, compared.metric, compared.direction, compared.ranking)
    leader, alpha = ordered[0], 1 - settings.confidence
    reference = next((model for model in ordered if model.name == settings.baseline), leader)
    least, sign = BETWEEN_MODELS.least(record, reference, settings.margin), 1 if compared.direction == "higher" else -1

    own = _tests_with(reference.name, compared.tests, compared.metric)

    def standing(model: Model) -> Standing:
        test, outcome = against(own, model.name, reference.name, compared.metric, len(ordered), sign, alpha)
        gap = _gap(compared, test, model.name)
        slight = outcome in ("better", "worse") and gap.value is not None and abs(gap.value) < least
        no_worse = None if settings.margin is None else _is_no_worse(gap, sign, settings, len(ordered) - 1)
        return Standing(model.name, outcome, test.test if test else None, slight, no_worse)

    standings = [standing(model) for model in ordered if model is not reference]
    rivals = contenders([model.name for model in ordered], compared.tests, compared.metric, sign, alpha)
    estimate = leader.metrics[compared.metric]
    if len(rivals) > 1:
        estimate = compared.estimate(leader.name, jointly(settings.confidence, len(rivals)))
    ranks = _rank_ranges(compared, [model.name for model in ordered], sign, alpha) if ranked else {}
    return Verdict(leader.name, reference.name, compared.direction, standings, rivals, estimate, ranks=ranks)


def _rank_ranges(compared: Compared, names: Sequence[str], sign: int, alpha: float) -> dict[str, tuple[int, int]]:
    """A model ranks below those that are shown to beat it, and above those that it is shown to beat."""
    by_pair: dict[frozenset[str], list[Test]] = defaultdict(list)
    for test in compared.tests:
        by_pair[frozenset(() if test.test == "friedman" else test.models)].append(test)
    best, worst = dict.fromkeys(names, 1), dict.fromkeys(names, len(names))
    for first, second in itertools.combinations(names, 2):
        tests = by_pair[frozenset((first, second))] + by_pair[frozenset()]
        outcome = against(tests, first, second, compared.metric, len(names), sign, alpha)[1]
        if outcome in ("better", "worse"):
            winner, loser = (first, second) if outcome == "better" else (second, first)
            worst[winner], best[loser] = worst[winner] - 1, best[loser] + 1
    return {name: (best[name], worst[name]) for name in names}


def best_first(
    models: Sequence[Model], metric: str, direction: Direction | None, ranking: Ranking | None
) -> list[Model]:
    def merit(model: Model) -> float:
        if ranking:
            return -ranking.mean_ranks[model.name]
        value = model.metrics[metric].value
        return float("-inf") if value is None else value if direction == "higher" else -value

    return sorted(models, key=merit, reverse=True)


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
        # Nemenyi's pairs count only once Friedman has found that some model differs.
        friedman = next(test for test in tests if test.test == "friedman")
        if friedman.p is None or friedman.p >= alpha:
            return test, "undecided"
    return test, outcome_of(test, model, sign, alpha)


def _gap(compared: Compared, test: Test | None, model: str) -> Estimate:
    """The model minus the other, in the metric's own units."""
    if test is not None and test.test == "nemenyi":
        test = next(other for other in compared.tests if (other.test, other.models) == ("wilcoxon", test.models))
    return (test and test.led_by(model).difference) or Estimate(None)


def _is_no_worse(gap: Estimate, sign: int, settings: Settings, rivals: int) -> bool:
    """Of many models that are worse by the margin, one would pass by luck: their number stretches the interval."""
    gain = gap if sign > 0 else gap.negated()
    if gain.value is None or (gain.low is None and gain.reason != "no_variation"):
        return False
    stretch = critical_value(jointly(settings.confidence, rivals, one_sided=True)) / critical_value(settings.confidence)
    reach = 0.0 if gain.low is None else stretch * (gain.value - gain.low)
    return gain.value - reach >= -(settings.margin or 0)


def outcome_of(test: Test | None, model: str, sign: int, alpha: float) -> Outcome:
    if test is None or test.p_adjusted is None or test.difference is None or test.difference.value is None:
        return "untested"
    if test.p_adjusted >= alpha:
        return "undecided"
    # The side is the test's own: signed ranks can favour the model with fewer wins, or with the lower mean.
    lead = test.terms.get("rank_balance", test.difference.value)
    first_ahead = lead < 0 if test.test == "nemenyi" else sign * lead > 0
    return "better" if first_ahead == (model == test.models[0]) else "worse"
