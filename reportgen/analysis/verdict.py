"""Who leads, and what the fitting test says about each rival."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options import Direction, Options
from reportgen.results import Model, Ranking, Standing, Test, Verdict
from reportgen.results.base import deciding_test


@dataclass(frozen=True)
class Compared:
    """The models' own numbers, and the tests between them."""

    metric: str
    direction: Direction
    models: list[Model]
    tests: list[Test]
    ranking: Ranking | None


def verdict(compared: Compared, options: Options) -> Verdict:
    models, tests, ranking = compared.models, compared.tests, compared.ranking
    metric, direction = compared.metric, compared.direction
    sign, alpha = 1 if direction == "higher" else -1, 1 - options.confidence

    def merit(model: Model) -> float:
        if ranking:
            return -ranking.mean_ranks[model.name]
        value = model.metrics[metric].value
        return float("-inf") if value is None else sign * value

    ordered = sorted(models, key=merit, reverse=True)
    reference = options.baseline or ordered[0].name
    # Nemenyi's pairs count only once Friedman has found that some model differs.
    any_differ = all(test.p is not None and test.p < alpha for test in tests if test.test == "friedman")
    standings = []
    for model in ordered:
        test = deciding_test(tests, {model.name, reference}, metric, len(models))
        if model.name != reference:
            outcome = _outcome(test, model.name, sign, alpha)
            held_back = test is not None and test.test == "nemenyi" and not any_differ
            standings.append(Standing(model.name, "undecided" if held_back else outcome, test.test if test else None))
    return Verdict(ordered[0].name, reference, direction, standings)


def _outcome(
    test: Test | None, model: str, sign: int, alpha: float
) -> Literal["better", "worse", "undecided", "untested"]:
    if test is None or test.p_adjusted is None or test.difference is None or test.difference.value is None:
        return "untested"
    if test.p_adjusted >= alpha:
        return "undecided"
    # The side is the test's own: signed ranks can favour the model with fewer wins, or with the lower mean.
    lead = test.terms.get("rank_balance", test.difference.value)
    first_ahead = lead < 0 if test.test == "nemenyi" else sign * lead > 0
    return "better" if first_ahead == (model == test.models[0]) else "worse"
