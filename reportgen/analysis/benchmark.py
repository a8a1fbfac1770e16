"""Models compared by finished scores, over data sets or over folds."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from reportgen.analysis import folds as fold_analysis
from reportgen.analysis.comparison import paired_tests, signed_rank_test, with_holm
from reportgen.analysis.folds import Scheme
from reportgen.analysis.judged import Judged
from reportgen.analysis.verdict import Compared
from reportgen.errors import InputError
from reportgen.metrics.record import Metric
from reportgen.options import Direction, Options
from reportgen.predictions import Array, ScoreTable
from reportgen.results import Estimate, Fold, Model, Ranking, Tally, Test, TestId, replace
from reportgen.stats import friedman
from reportgen.stats.codes import rows_by_code
from reportgen.stats.intervals import normal_interval
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import critical_value, two_sided_p
from reportgen.tasks.benchmark import BENCHMARK

_ENOUGH_TO_RANK = 10
_OTHER_NAMES = {
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "acc": "accuracy",
    "error": "error_rate",
    "logloss": "log_loss",
    "f1_score": "f1",
}


def benchmark(table: ScoreTable, options: Options) -> Compared:
    metric, direction = _metric_and_direction(table, options)
    if table.datasets is None and (table.folds or table.repeats):
        return _over_folds(table, metric, direction, options)
    if table.datasets is None:
        names, scores = [str(row + 1) for row in range(len(table.scores))], table.scores
    else:
        datasets = rows_by_code(table.datasets.codes)
        names = [table.datasets.levels[code] for code in datasets]
        scores = np.array([table.scores[rows].mean(axis=0) for rows in datasets.values()])
    if len(names) == 1 and (table.folds or table.repeats):
        return _over_folds(table, metric, direction, options)
    scheme = Scheme(0.0, options.confidence)
    models = [
        Model(name, len(names), {metric: _mean(scores[:, m], metric, scheme)}) for m, name in enumerate(table.models)
    ]
    ranking, tests = over_datasets(table.models, names, scores, metric, direction, options)
    return Compared(metric, direction, models, tests, ranking, _means(table, scores, metric, scheme))


def _metric_and_direction(table: ScoreTable, options: Options) -> tuple[str, Direction]:
    name = options.metric or table.metric_name or "score"
    plain = re.sub(r"\W+", "_", name.strip().casefold())
    known = BENCHMARK.metrics.get(_OTHER_NAMES.get(plain, plain))
    # scikit-learn stores losses negated, so a loss below zero is not the metric that its name says.
    trusted = known is not None and table.scores.min() >= known.range[0]
    direction = options.direction or (known.direction if known and trusted else None)
    if direction is None:
        raise InputError(
            f"Cannot tell whether a higher or a lower {name!r} is better. Add --direction higher or --direction lower."
        )
    return known.id if known else name, direction


def _mean(scores: Array, metric: str, scheme: Scheme) -> Estimate:
    try:
        mean = fold_analysis.mean_of_folds(scores, scheme)[0]
    except Undefined as undefined:
        return Estimate(float(scores.mean()), reason=undefined.reason)
    known = BENCHMARK.metrics.get(metric)
    if known is None or mean.low is None or mean.high is None or any(known.within_range(s) != s for s in scores):
        return mean
    return replace(mean, low=known.within_range(mean.low), high=known.within_range(mean.high))


def _means(table: ScoreTable, scores: Array, metric: str, scheme: Scheme) -> Callable[[str, float], Estimate]:
    return lambda name, level: _mean(scores[:, table.models.index(name)], metric, Scheme(scheme.test_to_train, level))


def _over_folds(table: ScoreTable, metric: str, direction: Direction, options: Options) -> Compared:
    blocks = fold_analysis.blocks(table.repeats, table.folds)
    scores = np.array([table.scores[rows].mean(axis=0) for rows in blocks.values()])
    folds = {
        name: [Fold(*key, 1, {metric: Estimate(score)}) for key, score in zip(blocks, scores[:, m], strict=True)]
        for m, name in enumerate(table.models)
    }
    ratio = fold_analysis.k_fold_ratio(folds[table.models[0]]) or fold_analysis.UNKNOWN_TEST_TO_TRAIN
    scheme = Scheme(ratio, options.confidence)
    models = [
        Model(name, len(blocks), {metric: _mean(scores[:, m], metric, scheme)}, folds=folds[name])
        for m, name in enumerate(table.models)
    ]
    tests = with_holm(fold_analysis.fold_tests(folds, [metric], scheme), options.baseline)
    if options.target_error is not None:
        if metric not in ("accuracy", "error_rate") or scores.max() > 1:
            raise InputError(
                f"--target-error needs accuracies or error rates from 0 to 1, and the scores are {metric}."
            )
        errors = 1 - scores if metric == "accuracy" else scores
        tests += [
            fold_analysis.against_target_by_fold(name, errors[:, m], options.target_error, scheme)
            for m, name in enumerate(table.models)
        ]
    return Compared(metric, direction, models, tests, None, _means(table, scores, metric, scheme))


def from_predictions(models: Sequence[Judged], metric: Metric, options: Options) -> tuple[Ranking | None, list[Test]]:
    """Rank the models on the data sets where the metric is defined for all of them."""
    by_model = [_by_dataset(model, metric) for model in models]
    names = [name for name in by_model[0] if all(name in values for values in by_model)]
    scores = np.array([[values[name] for values in by_model] for name in names])
    assert metric.direction is not None
    return over_datasets([model.name for model in models], names, scores, metric.id, metric.direction, options)


def on_these_datasets(models: Sequence[Judged], metric: Metric, ranking: Ranking, baseline: str | None) -> list[Test]:
    """A few benchmarks are too few to rank on, so their items are tested, with each benchmark counting the same."""
    if len(ranking.datasets) >= _ENOUGH_TO_RANK:
        return []
    parts: list[list[Judged]] = [[] for _ in ranking.datasets]
    for model in models:
        assert model.rows.datasets is not None
        for name, own in zip(ranking.datasets, parts, strict=True):
            own.append(model.on(np.flatnonzero(model.rows.datasets.codes == model.rows.datasets.levels.index(name))))
    by_pair = defaultdict(list)
    for test in (test for own in parts for test in paired_tests(own, [metric])):
        by_pair[tuple(test.models)].append(test)
    confidence = models[0].sample.context.confidence
    return with_holm([_averaged(own, confidence) for own in by_pair.values() if len(own) == len(parts)], baseline)


def _averaged(tests: Sequence[Test], confidence: float) -> Test:
    """Of independent differences, with Welch's degrees of freedom."""
    mean = float(np.mean([(test.difference and test.difference.value) or 0.0 for test in tests]))
    variances = np.array([test.terms.get("error", 0.0) / len(tests) for test in tests]) ** 2
    test = Test("stratified", tests[0].models, tests[0].metric, terms={"n": sum(own.terms["n"] for own in tests)})
    if not variances.sum():
        return replace(test, difference=Estimate(mean, reason="no_variation"), reason="no_variation")
    dfs = np.array([own.df or max(own.terms["n"] - 1, 1) for own in tests])
    error, df = math.sqrt(variances.sum()), float(variances.sum() ** 2 / (variances**2 / dfs).sum())
    difference = Estimate(mean, *normal_interval(mean, error**2, critical_value(confidence, df)), "paired_influence")
    p = two_sided_p(mean / error, df)
    return replace(test, statistic=mean / error, p=p, difference=difference, df=df, terms=test.terms | {"error": error})


def _by_dataset(model: Judged, metric: Metric) -> dict[str, float]:
    datasets, values = model.rows.datasets, {}
    for code, members in rows_by_code(datasets.codes).items() if datasets else ():
        rows = model.rows[members]
        parts = [rows[fold] for fold in fold_analysis.blocks(rows.repeats, rows.folds).values()] or [rows]
        found = [value for part in parts if (value := metric.point(model.sample.on(part)).value) is not None]
        if found and datasets and np.isfinite(found).all():
            values[datasets.levels[code]] = float(np.mean(found))
    return values


def over_datasets(
    models: Sequence[str], datasets: list[str], scores: Array, metric: str, direction: Direction, options: Options
) -> tuple[Ranking | None, list[Test]]:
    if len(models) < 2 or len(datasets) < 2:
        return None, []
    n, k = scores.shape
    ranks = friedman.rank_rows(-scores if direction == "higher" else scores)
    mean_ranks, critical = ranks.mean(axis=0), friedman.critical_difference(n, k, options.confidence)
    tests = [
        _attempt("friedman", list(models), metric, lambda: friedman.friedman(ranks), k - 1),
        _attempt("friedman_f", list(models), metric, lambda: friedman.friedman_f(ranks), k - 1),
    ]
    signed_ranks, tallies = [], []
    for a, b in itertools.combinations(range(k), 2):
        pair, gap = [models[a], models[b]], mean_ranks[a] - mean_ranks[b]
        width = abs(gap) / friedman.rank_error(n, k)
        p, interval = friedman.range_tail(width, k), Estimate(gap, gap - critical, gap + critical, "nemenyi")
        tests.append(Test("nemenyi", pair, metric, width, p, p, interval))
        signed_ranks.append(_signed_rank(pair, metric, scores[:, a], scores[:, b], options.confidence))
        order = np.sign(ranks[:, b] - ranks[:, a])
        tallies.append(Tally(pair, *(int(np.count_nonzero(order == outcome)) for outcome in (1, 0, -1))))
    by_model = dict(zip(models, scores.T.tolist(), strict=True))
    ranking = Ranking(dict(zip(models, mean_ranks.tolist(), strict=True)), critical, datasets, by_model, tallies)
    return ranking, tests + with_holm(signed_ranks, options.baseline)


def _signed_rank(pair: list[str], metric: str, first: Array, second: Array, confidence: float) -> Test:
    differences = friedman.without_float_noise(first - second, max(np.abs(first).max(), np.abs(second).max()))
    mean = _mean(differences, "", Scheme(0.0, confidence))
    return signed_rank_test(Test("wilcoxon", pair, metric, difference=mean), differences)


def _attempt(
    test: TestId, models: list[str], metric: str, compute: Callable[[], tuple[float, float]], df: float
) -> Test:
    try:
        statistic, p = compute()
    except Undefined as undefined:
        return Test(test, models, metric, reason=undefined.reason)
    return Test(test, models, metric, statistic, p, p, df=df)
