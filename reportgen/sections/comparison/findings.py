"""Other metrics, and other tests, that would give another verdict."""

from collections.abc import Iterator

from reportgen.analysis.decision import candidates, has_baseline
from reportgen.analysis.size import FOR_A_FINDING
from reportgen.analysis.study import Study
from reportgen.analysis.verdict import outcome_of
from reportgen.results import Evaluation, Finding, Model, Test

_FEW_ROWS_FROM = 0.5
"""The skewness of a sum that four equal terms make."""
_SECOND_OPINIONS: dict[str, tuple[str, ...]] = {
    "fold_t": ("delong", "mcnemar", "paired_t", "influence"),
}


def findings(study: Study, e: Evaluation) -> Iterator[Finding]:
    closest = [standing.model for standing in e.verdict.standings[:1]]
    if has_baseline(e):
        closest = [name for name in candidates(e) if name in closest or _is_fit(e, name)]
    for name in closest:
        pair = [e.model(e.verdict.reference), e.model(name)]
        ahead, behind = (model for model in e.best_first if model.name in (name, e.verdict.reference))
        # A challenger that is only no worse would be taken too.
        ahead, behind = pair[::-1] if has_baseline(e) and _is_fit(e, name) else (ahead, behind)
        yield from _other_metrics(study, e, ahead, behind)
        yield from _other_tests(e, ahead.name, behind.name)
        test = e.deciding_test(ahead.name, behind.name, e.primary_metric)
        if test and test.terms.get("skewness", 0) > _FEW_ROWS_FROM and test.sources.keys() == {"rows"}:
            yield Finding("few_rows_decide", ahead.name, e.primary_metric, rival=behind.name)


def _is_fit(e: Evaluation, model: str) -> bool:
    standing = e.verdict.standing(model)
    return standing is not None and (standing.outcome == "better" or bool(standing.no_worse))


def _other_metrics(study: Study, e: Evaluation, ahead: Model, behind: Model) -> Iterator[Finding]:
    """The one that favours the model behind by the most. Each metric is another try at a small p-value."""
    others, found = study.key[1:], {}
    for metric in others:
        test = e.deciding_test(behind.name, ahead.name, metric.id)
        own, rival = ahead.metrics[metric.id].value, behind.metrics[metric.id].value
        if test is None or own is None or rival is None:
            continue
        size = metric.sign * (rival - own) / (FOR_A_FINDING.least(metric, ahead) or 1e-12)
        if (
            size >= 1
            and outcome_of(test, behind.name, metric.sign, (1 - e.settings.confidence) / len(others)) == "better"
        ):
            found[size] = Finding(
                "metrics_disagree",
                ahead.name,
                metric.id,
                value=own,
                reference=rival,
                p=test.p_adjusted,
                rival=behind.name,
            )
    yield from [found[max(found)]] if found else []


def _other_tests(e: Evaluation, ahead: str, behind: str) -> Iterator[Finding]:
    deciding = e.deciding_test(ahead, behind, e.primary_metric)
    if deciding is None or deciding.p is None or "groups_span_folds" in deciding.terms:
        return
    sign, alpha = 1 if e.verdict.direction == "higher" else -1, 1 - e.settings.confidence

    def is_second(test: Test) -> bool:
        same = test.metric == e.primary_metric and set(test.models) == {ahead, behind}
        return same and test.p is not None and test.test in _SECOND_OPINIONS.get(deciding.test, ())

    for second in filter(is_second, e.tests):
        outcome = outcome_of(second, ahead, sign, alpha)
        if outcome != outcome_of(deciding, ahead, sign, alpha):
            favoured, other = (behind, ahead) if outcome == "worse" else (ahead, behind)
            yield Finding(
                "metrics_disagree", favoured, e.primary_metric, p=second.p_adjusted, rival=other, test=second.test
            )
