"""Models compared by finished scores, over data sets or over folds."""

import itertools
import re
from collections.abc import Callable

import numpy as np

from reportgen.analysis.comparison import Gaps, with_holm
from reportgen.analysis.datasets import over_datasets
from reportgen.analysis.estimates import as_estimate
from reportgen.analysis.folds import against_target_by_fold, fold_lessons, fold_terms, mean_of_folds
from reportgen.analysis.records import as_test
from reportgen.analysis.resampling import UNKNOWN_TEST_TO_TRAIN, blocks, k_fold_ratio
from reportgen.analysis.verdict import Compared, in_order
from reportgen.errors import InputError
from reportgen.options import Direction, Options
from reportgen.predictions import Array, ScoreTable
from reportgen.results import Estimate, Fold, Model, Ranking, Test, replace
from reportgen.results.evaluation import by_merit
from reportgen.stats.codes import rows_by_code
from reportgen.tasks.benchmark import BENCHMARK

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
    mean = _means(table, scores, metric, 0.0)
    models = [Model(name, len(names), {metric: mean(name, options.confidence)}) for name in table.models]
    ranking, tests, gaps = over_datasets(table.models, names, scores, metric, direction, options)
    return _compared(metric, direction, models, tests, ranking, gaps, mean, options)


def _compared(
    metric: str,
    direction: Direction,
    models: list[Model],
    tests: list[Test],
    ranking: Ranking | None,
    gaps: Gaps,
    mean: Callable[[str, float], Estimate],
    options: Options,
) -> Compared:
    sign, alpha = 1 if direction == "higher" else -1, 1 - options.confidence
    order = in_order(by_merit(models, metric, direction, ranking), tests, sign, alpha)
    return Compared(metric, direction, models, tests, ranking, gaps, order, mean)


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


def _means(table: ScoreTable, scores: Array, metric: str, test_to_train: float) -> Callable[[str, float], Estimate]:
    def of(name: str, level: float) -> Estimate:
        own, known = scores[:, table.models.index(name)], BENCHMARK.metrics.get(metric)
        mean = as_estimate(mean_of_folds(own, test_to_train), level, "corrected_t" if test_to_train else "t")
        if known is None or mean.low is None or mean.high is None or any(known.within_range(s) != s for s in own):
            return mean
        return replace(mean, low=known.within_range(mean.low), high=known.within_range(mean.high))

    return of


def _over_folds(table: ScoreTable, metric: str, direction: Direction, options: Options) -> Compared:
    members, confidence = blocks(table.repeats, table.folds), options.confidence
    keys, scores = list(members), np.array([table.scores[rows].mean(axis=0) for rows in members.values()])
    ratio = k_fold_ratio(keys) or UNKNOWN_TEST_TO_TRAIN
    mean, tests, gaps = _means(table, scores, metric, ratio), list[Test](), {}
    models = [
        Model(
            name,
            len(keys),
            {metric: mean(name, confidence)},
            folds=[Fold(*key, 1, {metric: Estimate(score)}) for key, score in zip(keys, own, strict=True)],
        )
        for name, own in zip(table.models, scores.T, strict=True)
    ]
    for a, b in itertools.combinations(range(len(models)), 2) if len(keys) > 1 else ():
        pair, values = [table.models[a], table.models[b]], scores[:, a] - scores[:, b]
        gap = gaps[pair[0], pair[1]] = mean_of_folds(values, ratio)
        tests.append(replace(as_test("fold_t", pair, metric, gap, confidence, fold_terms(values, ratio)), decides=True))
        tests += fold_lessons(pair, metric, values, keys, confidence)
    tests = with_holm(tests, options.baseline)
    if options.target_error is not None:
        if metric not in ("accuracy", "error_rate") or scores.max() > 1:
            raise InputError(
                f"--target-error needs accuracies or error rates from 0 to 1, and the scores are {metric}."
            )
        errors = 1 - scores if metric == "accuracy" else scores
        tests += [
            against_target_by_fold(name, errors[:, m], options.target_error, ratio, confidence)
            for m, name in enumerate(table.models)
        ]
    return _compared(metric, direction, models, tests, None, gaps, mean, options)
