"""The tests between models: for each pair the one that decides, and beside it the classical ones."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.analysis.design import Differences, discordant, fold_gaps, is_exact, of_pairs
from reportgen.analysis.folds import fold_lessons, fold_terms
from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import Pair, aligned, on_shared
from reportgen.analysis.records import as_test, signed_rank_test
from reportgen.analysis.resampling import groups_in_several_folds
from reportgen.metrics.record import Metric
from reportgen.metrics.regression import MAE
from reportgen.predictions import PAIRED_VIEW
from reportgen.results import Test, TestId, replace
from reportgen.stats.difference import Difference
from reportgen.stats.paired import cochran_q, holm

ALL_PAIRS_UP_TO = 12
type Gaps = dict[tuple[str, str], Difference]
"""The first model minus the second."""


def pairs_of(models: Sequence[Judged]) -> list[Pair]:
    return [pair for both in itertools.combinations(models, 2) if (pair := on_shared(*both))]


def tests_of(metric: Metric, pairs: Sequence[Pair], primary: bool) -> tuple[list[Test], Gaps]:
    differences, found = of_pairs(metric, pairs)
    tests, gaps = list[Test](), dict[tuple[str, str], Difference]()
    for (first, second), gap in zip(pairs, found, strict=True):
        if gap is None:
            continue
        gaps[first.name, second.name] = gap
        tests.append(deciding := replace(_told(metric, first, second, gap), decides=True))
        tests += _lessons(differences, first, second, deciding, primary)
    return tests, gaps


def _told(metric: Metric, first: Judged, second: Judged, gap: Difference) -> Test:
    """Under the name of the classical test that it comes to, if there is one."""
    names, confidence, given = [first.name, second.name], first.sample.context.confidence, first.as_given
    terms: dict[str, float] = {"n": given.sample.weighting.n}
    if given.test_to_train is not None and (spanning := groups_in_several_folds(given.rows)):
        terms["groups_span_folds"] = spanning
    kind: TestId = "stratified" if given.datasets else "influence"
    if not given.datasets and any(own.source == "folds" for own in gap.components):
        kind, terms = "fold_t", terms | fold_terms(fold_gaps(given, second.as_given, metric), given.test_to_train or 0)
    elif _counts_as_exact(metric, first, second) and not gap.skewness:
        kind = metric.test
    test = as_test(kind, names, metric.id, gap, confidence, terms)
    if kind != "mcnemar":
        return test
    only = discordant(metric, first.view(PAIRED_VIEW).sample, second.view(PAIRED_VIEW).sample)
    return replace(test, statistic=min(only), terms=test.terms | {"only_first": only[0], "only_second": only[1]})


def _counts_as_exact(metric: Metric, first: Judged, second: Judged) -> bool:
    by_row = metric.test == "mcnemar" and first.sample.weighting.independent
    return is_exact(*(own.view(PAIRED_VIEW) if by_row else own for own in (first, second)))


def _lessons(differences: Differences, first: Judged, second: Judged, deciding: Test, primary: bool) -> Iterator[Test]:
    metric, given, names = differences.metric, first.as_given, deciding.models
    if given.datasets:
        return
    if by_fold := differences.by_fold(first, second):
        # Repeated rows are not the independent ones that the tests on rows assume.
        on_rows = None if len(given.repeats) > 1 else differences.on_rows(first, second)
        others = (_told(metric, first, second, gap) for gap in (by_fold, on_rows) if gap)
        yield from (test for test in others if test.test != deciding.test)
        gaps = fold_gaps(given, second.as_given, metric)
        keys = [key for key in given.fold_values(metric) if key in second.as_given.fold_values(metric)]
        yield from fold_lessons(names, metric.id, gaps, keys, given.sample.context.confidence) if primary else ()
    if metric is MAE and (loss := first.task.row_loss) and is_exact(first, second):
        gaps, weighting = loss.of(first.sample) - loss.of(second.sample), first.sample.weighting
        terms = {"closer_first": weighting.sum(gaps < 0), "closer_second": weighting.sum(gaps > 0)}
        yield signed_rank_test(Test("wilcoxon", names, MAE.id, terms=terms), gaps, weighting.counts)


def with_holm(tests: Sequence[Test], baseline: str | None, pairs: int = 0) -> list[Test]:
    """Adjusted within each family: the pairs that share a test and a metric. Those with the baseline are their own.

    The deciding tests of a metric are one family, whatever their names. A family counts as so many `pairs`, even
    where only some of them were tested.
    """
    families = defaultdict(list)
    for index, test in enumerate(tests):
        families[test.decides or test.test, test.metric, baseline in test.models].append(index)
    adjusted = list(tests)
    for members in families.values():
        found = holm([*(tests[index].p for index in members), *[1.0] * (pairs - len(members))])
        for index, p in zip(members, found, strict=False):
            adjusted[index] = replace(tests[index], p_adjusted=p)
    return adjusted


def other_tests(pairs: Sequence[Pair], metrics: Sequence[Metric], baseline: str | None, leader: str) -> list[Test]:
    """Beyond the primary metric. Of many models, only against the reference."""
    count = len({own.name for pair in pairs for own in pair})
    if many := count > ALL_PAIRS_UP_TO:
        pairs = [pair for pair in pairs if (baseline or leader) in (pair[0].name, pair[1].name)]
    tests = [test for metric in metrics for test in tests_of(metric, pairs, primary=False)[0]]
    # The leader was picked from all, so its pairs are adjusted as if all had been tested.
    return with_holm(tests, baseline, math.comb(count, 2) if many and not baseline else 0)


def cochran(models: Sequence[Judged]) -> list[Test]:
    names, by_row = [model.name for model in models], [model.view(PAIRED_VIEW) for model in models]
    loss = models[0].task.row_loss
    if len(models) < 3 or not (loss and loss.yes_or_no) or not all(aligned(by_row[0], m) for m in by_row):
        return []
    if models[0].datasets or any(len(model.repeats) > 1 for model in models):
        return []
    metric = loss.metric if models[0].task.of_items else "accuracy"
    if not (models[0].sample.weighting.exact and all(is_exact(by_row[0], model) for model in by_row)):
        return [Test("cochran_q", names, metric, reason="dependent_rows")]
    statistic, p = cochran_q([~loss.of(model.sample) for model in by_row], by_row[0].sample.weighting.counts)
    return [Test("cochran_q", names, metric, statistic, p, p, df=len(models) - 1)]
