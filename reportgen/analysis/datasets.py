"""Models on several data sets: their ranks, and what to expect on another one."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from reportgen.analysis.comparison import Gaps, with_holm
from reportgen.analysis.estimates import as_estimate
from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import Pair
from reportgen.analysis.records import signed_rank_test
from reportgen.metrics.record import Metric
from reportgen.options import Direction, Options
from reportgen.predictions import Array
from reportgen.results import Estimate, Ranking, Tally, Test, TestId, replace
from reportgen.stats import friedman
from reportgen.stats.difference import Component, Difference, covered, of_mean
from reportgen.stats.paired import hodges_lehmann
from reportgen.stats.undefined import Undefined


def with_range_on_new_data(tests: Sequence[Test], pairs: Sequence[Pair], gaps: Gaps, metric: Metric) -> list[Test]:
    """A prediction interval in which each data set counts the same. It is never surer than that of their mean."""
    by_name = {(first.name, second.name): (first.as_given, second.as_given) for first, second in pairs}

    @cache
    def values(model: Judged) -> dict[str, float]:
        return {name: model.datasets[name].point(metric).value or 0 for name in model.datasets_with(metric)}

    def with_range(test: Test) -> Test:
        names = test.models[0], test.models[1]
        (own, theirs), mean = map(values, by_name[names]), gaps[names]
        each = np.array([value - theirs[name] for name, value in own.items() if name in theirs])
        if len(each) < 3 or not mean.tested:
            return test
        # The rows' chance is in the spread of the data sets. That of the runs is not, as all sets share them.
        parts = of_mean("datasets", each, 1), *(part for part in mean.components if part.source == "runs")
        found = covered(Difference(mean.value, parts, limit=mean.limit), mean)
        return replace(test, on_new_data=as_estimate(found, by_name[names][0].sample.context.confidence, "prediction"))

    return [with_range(test) if test.test == "stratified" and test.decides else test for test in tests]


def ranked(
    models: Sequence[Judged], metric: Metric, options: Options, paired: bool
) -> tuple[Ranking | None, list[Test], Gaps]:
    """On the data sets where all have the metric. Unless their rows are `paired`, the ranks decide."""
    known = [set(model.datasets_with(metric)) for model in models]
    names = [name for name in models[0].datasets if all(name in own for own in known)]
    scores = np.array([[model.datasets[name].point(metric).value for model in models] for name in names])
    assert metric.direction is not None
    models_names = [model.name for model in models]
    return over_datasets(models_names, names, scores, metric.id, metric.direction, options, decides=not paired)


def over_datasets(
    models: Sequence[str],
    datasets: list[str],
    scores: Array,
    metric: str,
    direction: Direction,
    options: Options,
    decides: bool = True,
) -> tuple[Ranking | None, list[Test], Gaps]:
    """Wilcoxon's test can decide. Nemenyi's answer for a pair depends on the other models, so it is only shown."""
    if len(models) < 2 or len(datasets) < 2:
        return None, [], {}
    n, k = scores.shape
    ranks = friedman.rank_rows(-scores if direction == "higher" else scores)
    mean_ranks, critical = ranks.mean(axis=0), friedman.critical_difference(n, k, options.confidence)
    tests = [
        _attempt("friedman", list(models), metric, lambda: friedman.friedman(ranks), k - 1),
        _attempt("friedman_f", list(models), metric, lambda: friedman.friedman_f(ranks), k - 1),
    ]
    signed_ranks, tallies, gaps = [], [], {}
    for a, b in itertools.combinations(range(k), 2):
        pair, gap = [models[a], models[b]], mean_ranks[a] - mean_ranks[b]
        width = abs(gap) / friedman.rank_error(n, k)
        p, interval = friedman.range_tail(width, k), Estimate(gap, gap - critical, gap + critical, "nemenyi")
        tests.append(Test("nemenyi", pair, metric, width, p, p, interval))
        test, gaps[models[a], models[b]] = _signed_rank(pair, metric, scores[:, a], scores[:, b], options.confidence)
        signed_ranks.append(replace(test, decides=decides))
        order = np.sign(ranks[:, b] - ranks[:, a])
        tallies.append(Tally(pair, *(int(np.count_nonzero(order == outcome)) for outcome in (1, 0, -1))))
    by_model = dict(zip(models, scores.T.tolist(), strict=True))
    ranking = Ranking(dict(zip(models, mean_ranks.tolist(), strict=True)), critical, datasets, by_model, tallies)
    return ranking, tests + with_holm(signed_ranks, options.baseline), gaps


def _signed_rank(pair: list[str], metric: str, a: Array, b: Array, confidence: float) -> tuple[Test, Difference]:
    """With the estimate that goes with the test, so that the two cannot favour different models."""
    differences = friedman.without_float_noise(a - b, max(np.abs(a).max(), np.abs(b).max()))
    test = signed_rank_test(Test("wilcoxon", pair, metric), differences)
    gap = Difference(0.0, reason=test.reason)
    if test.p is not None:
        value, error = hodges_lehmann(differences)
        variance = error**2 or (value**2 / len(differences)) or math.ulp(1.0)
        gap = Difference(value, (Component("datasets", variance, len(differences) - 1),), exact_p=test.p)
    return replace(test, difference=as_estimate(gap, confidence, "hodges_lehmann")), gap


def _attempt(
    test: TestId, models: list[str], metric: str, compute: Callable[[], tuple[float, float]], df: float
) -> Test:
    try:
        statistic, p = compute()
    except Undefined as undefined:
        return Test(test, models, metric, reason=undefined.reason)
    return Test(test, models, metric, statistic, p, p, df=df)
