"""Which model to take, once the tests and the gates have spoken."""

from typing import Literal

from reportgen.analysis.comparison import ALL_PAIRS_UP_TO
from reportgen.analysis.verdict import against, contenders
from reportgen.results import Evaluation, replace

type Obstacle = Literal["gate", "no_skill", "baseline"]
NO_SKILL = ("inverted", "worse_than_trivial", "not_above_trivial")


def has_baseline(e: Evaluation) -> bool:
    return e.settings.baseline is not None and len(e.models) > 1


def candidates(e: Evaluation) -> list[str]:
    """Best first. One that the fitting test puts ahead of the reference comes before one that only the pool does."""
    names = [model.name for model in e.best_first]
    ahead = {standing.model for standing in e.verdict.standings if standing.outcome == "better"}
    return sorted(
        (n for n in names if not (has_baseline(e) and n == e.settings.baseline)), key=lambda n: n not in ahead
    )


def lacks_skill(e: Evaluation, model: str) -> bool:
    forecast = e.model(model).forecast
    # Without cutoffs, a forecast may have been made long before the last truth was known.
    fair = forecast is not None and forecast.last_value is not None and forecast.last_value.from_cutoff
    codes = (*NO_SKILL, "not_above_last_value") if fair else NO_SKILL
    return any(f.code == "one_class" or (f.model == model and f.code in codes) for f in e.findings)


def obstacle(e: Evaluation, model: str) -> Obstacle | None:
    """What keeps a model from being recommended."""
    if any(gate.model == model and not gate.passed for gate in e.gates):
        return "gate"
    if lacks_skill(e, model) or e.model(model).metrics[e.primary_metric].value is None:
        return "no_skill"
    standing = e.verdict.standing(model)
    fit = not has_baseline(e) or (standing is not None and (standing.outcome == "better" or standing.no_worse))
    return None if fit else "baseline"


def _is_beaten(e: Evaluation, model: str, rivals: list[str]) -> bool:
    tests = [test for test in e.tests if test.decides and model in test.models]
    how = e.primary_metric, len(e.models), 1 if e.verdict.direction == "higher" else -1, 1 - e.settings.confidence
    return any(against(tests, model, rival, *how)[1] == "worse" for rival in rivals if rival != model)


def decided(e: Evaluation) -> Evaluation:
    fit = [name for name in candidates(e) if obstacle(e, name) is None]
    recommended = next((name for name in fit if not _is_beaten(e, name, fit)), next(iter(fit), None))
    return replace(e, verdict=replace(e.verdict, recommended=recommended))


def with_decision(e: Evaluation) -> Evaluation:
    """A stored report that has no decision gets the one that its own tests, findings and gates give."""
    if e.verdict.contenders:
        return e
    names = [model.name for model in e.best_first]
    sign = 1 if e.verdict.direction == "higher" else -1
    rivals = contenders(names, e.tests, e.primary_metric, sign, 1 - e.settings.confidence)
    return decided(replace(e, verdict=replace(e.verdict, contenders=rivals)))


def without_idle_tests(e: Evaluation) -> Evaluation:
    """Of many models, the pairs that the decision does not speak of have done their part in Holm's adjustment."""
    if len(e.models) <= ALL_PAIRS_UP_TO:
        return e
    told = {e.verdict.reference, e.verdict.leader, e.verdict.recommended}
    return replace(e, tests=[test for test in e.tests if len(test.models) != 2 or not told.isdisjoint(test.models)])
