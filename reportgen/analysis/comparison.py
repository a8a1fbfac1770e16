"""Paired differences and tests on the rows that models share."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from reportgen.analysis.estimates import widened
from reportgen.analysis.judged import Judged
from reportgen.analysis.plain_rows import counted_labels, influence_distances
from reportgen.metrics import labels
from reportgen.metrics.record import Metric
from reportgen.metrics.regression import MAE, MSE, RMSE
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import PAIRED_VIEW, Array
from reportgen.results import Estimate, Test, replace
from reportgen.stats.intervals import normal_interval
from reportgen.stats.paired import cochran_q, holm, mcnemar_p, wilcoxon
from reportgen.stats.parallel import spread
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Weighting, critical_value, two_sided_p

type Pair = tuple[list[str], Sample, Sample]


def aligned(first: Judged, second: Judged) -> bool:
    a, b = first.rows, second.rows
    if a.summary or b.summary:
        return True  # Their buckets pair them.
    if first.source.test_set != second.source.test_set or len(a) != len(b):
        return False
    return a.cases is None or b.cases is None or np.array_equal(a.cases, b.cases)


def shared_rows(first: Judged, second: Judged) -> tuple[Array, Array] | None:
    """Where each has the cases that both have."""
    a, b = first.rows, second.rows
    if aligned(first, second):
        return (np.arange(len(a)),) * 2
    if first.source.test_set != second.source.test_set or a.cases is None or b.cases is None or a.repeats or b.repeats:
        return None
    _, in_first, in_second = np.intersect1d(a.cases, b.cases, return_indices=True)
    return (in_first, in_second) if len(in_first) else None


def shared_samples(first: Judged, second: Judged) -> tuple[Sample, Sample] | None:
    if aligned(first, second):
        return first.sample, second.sample
    shared = shared_rows(first, second)
    return shared and (first.sample.on(first.rows[shared[0]]), second.sample.on(second.rows[shared[1]]))


def with_holm(tests: Sequence[Test], baseline: str | None, pairs: int = 0) -> list[Test]:
    """Adjusted within each family: the pairs that share a test and a metric. Those with the baseline are their own.

    A family counts as so many `pairs`, even where only some of them were tested.
    """
    families = defaultdict(list)
    for index, test in enumerate(tests):
        families[test.test, test.metric, baseline in test.models].append(index)
    adjusted = list(tests)
    for members in families.values():
        found = holm([*(tests[index].p for index in members), *[1.0] * (pairs - len(members))])
        for index, p in zip(members, found, strict=False):
            adjusted[index] = replace(tests[index], p_adjusted=p)
    return adjusted


def paired_tests(models: Sequence[Judged], metrics: Sequence[Metric], hub: str | None = None) -> list[Test]:
    """With a `hub`, only the first metric is tested for the pairs that lack it."""

    def tested(metric: Metric | None, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if hub is None or metric is metrics[0] or hub in pair[0]]

    pairs = _pairs(models)
    by_row = [model.view(PAIRED_VIEW) for model in models]
    exact = _pairs(by_row) if by_row[0] is not models[0] and models[0].sample.weighting.independent else pairs
    known = [m for m in metrics if m.test == "mcnemar" or (models[0].task.positive_class and m.needs == "labels")]
    tests = [
        test for metric in metrics for test in tests_of(metric, tested(metric, exact if metric in known else pairs))
    ]
    twins = [(others, metrics) for others in zip(*(model.also for model in models), strict=False)]
    if any(model.held_out for model in models):
        twins.append((tuple(m.held_out or m for m in models), [m for m in metrics if m.needs == "labels"]))
    for others, some in twins:
        other_pairs = _pairs(others)
        by_pair = {
            (test.metric, *test.models): test
            for metric in some
            for test in tests_of(metric, tested(metric, other_pairs))
        }
        tests = [no_surer_than(test, by_pair.get((test.metric, *test.models))) for test in tests]
    loss = models[0].task.row_loss
    if loss and MAE in metrics:
        exact = [pair for pair in tested(None, pairs) if pair[1].weighting.for_pairs.exact]
        tests += [_signed_rank(names, loss.of(a) - loss.of(b), a.weighting) for names, a, b in exact]
    return tests


def _pairs(models: Sequence[Judged]) -> list[Pair]:
    return [
        ([first.name, second.name], *samples)
        for first, second in itertools.combinations(models, 2)
        if (samples := shared_samples(first, second))
    ]


def no_surer_than(test: Test, other: Test | None) -> Test:
    """A difference must also show with cross-fitted labels, and with the rows grouped each other way."""
    if not (other and test.difference and other.difference) or test.p is None or other.p is None:
        return test
    cautious = (
        other
        if other.p > test.p and other.test == test.test and other.difference.value == test.difference.value
        else test
    )
    return replace(cautious, p=max(test.p, other.p), difference=widened(test.difference, other.difference))


def tests_of(metric: Metric, pairs: Sequence[Pair]) -> list[Test]:
    pairs = [
        (names, first, second) for names, first, second in pairs if metric.defined(first) and metric.defined(second)
    ]
    if metric is RMSE:
        return [_through_squares(test, *pair[1:]) for test, pair in zip(tests_of(MSE, pairs), pairs, strict=True)]
    if metric.of_cells:
        pairs = [(names, *counted_labels(first, second)) for names, first, second in pairs]
    apart = influence_distances(metric, [own for _, *both in pairs for own in both])
    uses = Counter(sample for _, *both in pairs if tuple(both) not in apart for sample in both)
    # A model's sums are as long as its rows, so they are kept only if they are needed again.
    values, reused = sum(len(sample.rows) for sample in uses), [sample for sample, count in uses.items() if count > 1]
    kept = dict(zip(reused, spread(partial(_unit_sums, metric), reused, values), strict=True))

    def of_pair(pair: Pair) -> Test:
        names, first, second = pair
        if (first, second) in apart:
            # A lone sum of that length has the same sum of squares as all the differences.
            return _paired_test(metric, names, first, second, np.array([apart[first, second]]))
        a, b = (kept[own] if own in kept else _unit_sums(metric, own) for own in (first, second))
        if isinstance(a, str) or isinstance(b, str):
            return Test("influence", names, metric.id, reason=a if isinstance(a, str) else str(b))
        return _paired_test(metric, names, first, second, a - b)

    return spread(of_pair, pairs, values)


def _unit_sums(metric: Metric, sample: Sample) -> Array | str:
    """Of influence, or the reason why there is none."""
    if metric.is_ratio:
        return "no_paired_test"
    try:
        return sample.weighting.for_pairs.unit_sums(metric.influence_on(sample).per_row())
    except Undefined as undefined:
        return undefined.reason


def _paired_test(metric: Metric, names: list[str], first: Sample, second: Sample, sums: Array) -> Test:
    weighting = first.weighting.for_pairs
    test = metric.test if weighting.exact else "influence"
    difference, terms = metric.value(first) - metric.value(second), {"n": weighting.n}
    variance, df = weighting.variance_of_sums(sums) + _unseen_disagreements(metric, first, second), weighting.df
    if test == "paired_t":
        variance, df = variance * weighting.n / max(weighting.n - 1, 1), weighting.n - 1
    elif test == "influence" and 1 < first.weighting.units < first.context.resample_below:
        df = weighting.df_of_sums(sums)
    if df < 1 or variance * weighting.n <= (1e-12 * max(abs(metric.value(first)), abs(difference))) ** 2:
        reason = "one_unit" if df < 1 else "no_variation"
        return Test(test, names, metric.id, difference=Estimate(difference, reason=reason), reason=reason, terms=terms)
    low, high = normal_interval(difference, variance, critical_value(first.context.confidence, df))
    widest = metric.range[1] - metric.range[0]
    estimate = Estimate(difference, max(low, -widest), min(high, widest), "paired_influence")
    terms["error"] = math.sqrt(variance)
    if test == "mcnemar":
        only = [weighting.sum(metric.wrong(b) & ~metric.wrong(a)) for a, b in ((first, second), (second, first))]
        terms |= {"only_first": only[0], "only_second": only[1]}
        return Test(test, names, metric.id, min(only), mcnemar_p(*only), difference=estimate, terms=terms)
    statistic = difference / terms["error"]
    p = two_sided_p(statistic, df)
    return Test(test, names, metric.id, statistic, p, None, estimate, None if math.isinf(df) else df, terms=terms)


def _unseen_disagreements(metric: Metric, first: Sample, second: Sample) -> float:
    """The variance of one more disagreement each way (Bonett and Price), without which few give too narrow a range."""
    weighting = first.weighting
    row = 1.0 if weighting.weights is None else weighting.sum(weighting.weights) / weighting.total
    if isinstance(first, BinarySample) and isinstance(second, BinarySample) and metric.of_cells:
        tn, fp, fn, tp = (labels.slopes(metric, first, 0.5) + labels.slopes(metric, second, 0.5)) / 2
        return row**2 * float((tp - fn) ** 2 + (tn - fp) ** 2)
    return 2 * (row / weighting.total) ** 2 if metric.test == "mcnemar" else 0.0


def _through_squares(of_squares: Test, first: Sample, second: Sample) -> Test:
    """The test of squared errors, restated for their root: a - b = (a² - b²) / (a + b)."""
    scale, squares = RMSE.value(first) + RMSE.value(second) or 1.0, of_squares.difference
    assert squares is not None
    value, low, high = (None if end is None else end / scale for end in (squares.value, squares.low, squares.high))
    terms = {name: number / scale if name == "error" else number for name, number in of_squares.terms.items()}
    return replace(
        of_squares, metric=RMSE.id, difference=replace(squares, value=value, low=low, high=high), terms=terms
    )


def _signed_rank(names: list[str], differences: Array, weighting: Weighting) -> Test:
    terms = {"closer_first": weighting.sum(differences < 0), "closer_second": weighting.sum(differences > 0)}
    return signed_rank_test(Test("wilcoxon", names, MAE.id, terms=terms), differences, weighting.counts)


def signed_rank_test(test: Test, differences: Array, counts: Array | None = None) -> Test:
    """The test, filled in."""
    try:
        statistic, p, balance = wilcoxon(differences, counts)
    except Undefined as undefined:
        return replace(test, reason=undefined.reason)
    return replace(test, statistic=statistic, p=p, terms=test.terms | {"rank_balance": balance})


def cochran(models: Sequence[Judged]) -> list[Test]:
    exact, names = models[0].sample.weighting.exact, [model.name for model in models]
    models = [model.view(PAIRED_VIEW) for model in models]
    loss = models[0].task.row_loss
    if len(models) < 3 or not (loss and loss.yes_or_no) or not all(aligned(models[0], m) for m in models):
        return []
    metric = loss.metric if models[0].task.of_items else "accuracy"
    if not exact:
        return [Test("cochran_q", names, metric, reason="dependent_rows")]
    statistic, p = cochran_q([~loss.of(model.sample) for model in models], models[0].sample.weighting.counts)
    return [Test("cochran_q", names, metric, statistic, p, p, df=len(models) - 1)]
