"""Choose the tests that fit the study's design."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.analysis import folds as fold_analysis
from reportgen.analysis.comparison import cochran, paired_tests, with_holm
from reportgen.analysis.folds import Scheme, fold_tests, groups_in_several_folds, values_by_fold
from reportgen.analysis.judged import Judged
from reportgen.metrics.record import Metric
from reportgen.results import Estimate, Fold, Test, replace
from reportgen.stats.intervals import normal_interval
from reportgen.stats.weighting import critical_value, two_sided_p

POWER = 0.8
ALL_PAIRS_UP_TO = 12
type Folds = Mapping[str, Sequence[Fold]]


def scheme_of(model: Judged, folds: Sequence[Fold]) -> Scheme | None:
    ratio = fold_analysis.test_to_train(model, folds) if folds else None
    return None if ratio is None else Scheme(ratio, model.sample.context.confidence)


def comparisons(
    models: Sequence[Judged],
    folds: Folds,
    metrics: Sequence[Metric],
    baseline: str | None = None,
    leader: str | None = None,
) -> list[Test]:
    """The first metric is the primary one. Of many models, the others are tested against the reference alone."""
    tests: list[Test] = []
    hub = baseline or leader if len(models) > ALL_PAIRS_UP_TO else None
    for test_set in dict.fromkeys(model.source.test_set for model in models):
        rivals = [model for model in models if model.source.test_set == test_set]
        repeated = any(len(model.repeats) > 1 for model in rivals)
        # The leader was picked from all, so its pairs are adjusted as if all had been tested.
        pairs = math.comb(len(rivals), 2) if hub and not baseline else 0
        tests += with_holm(_pairwise(rivals, folds, metrics, repeated, hub), baseline, pairs)
        tests += [] if repeated else cochran(rivals)
    return tests


def _pairwise(
    rivals: Sequence[Judged], folds: Folds, metrics: Sequence[Metric], repeated: bool, hub: str | None
) -> list[Test]:
    scheme = scheme_of(rivals[0], folds[rivals[0].name])
    if scheme is None:
        confidence = rivals[0].sample.context.confidence
        return [
            _with_repeat_noise(test, folds, confidence) if repeated else test
            for test in paired_tests(rivals, metrics, hub)
        ]
    by_fold = fold_tests({model.name: folds[model.name] for model in rivals}, [m.id for m in metrics], scheme, hub)
    if spanning := groups_in_several_folds(rivals[0].rows):
        by_fold = [replace(test, terms=test.terms | {"groups_span_folds": spanning}) for test in by_fold]
    return by_fold + (paired_tests(rivals, metrics, hub) if spanning or not repeated else [])


def _with_repeat_noise(test: Test, folds: Folds, confidence: float) -> Test:
    """Repeats on one test set: the chance of the rows drawn, plus that of the training runs."""
    first, second = (values_by_fold(folds[name], test.metric or "") for name in test.models)
    differences = np.array([value - second[key] for key, value in first.items() if key in second])
    if "error" not in test.terms or len(differences) < 2:
        return test
    of_rows, of_runs = test.terms["error"] ** 2, float(differences.var(ddof=1)) / len(differences)
    variance, mean = of_rows + of_runs, float(differences.mean())
    df = variance**2 / (of_rows**2 / (test.df or max(test.terms["n"] - 1, 1)) + of_runs**2 / (len(differences) - 1))
    t, bounds = mean / math.sqrt(variance), normal_interval(mean, variance, critical_value(confidence, df))
    return replace(
        test,
        statistic=t,
        p=two_sided_p(t, df),
        df=df,
        difference=Estimate(mean, *bounds, "paired_influence"),
        terms=test.terms | {"error": math.sqrt(variance)},
    )


def with_detectable(test: Test, confidence: float) -> Test:
    if "error" not in test.terms or len(test.models) != 2:
        return test
    df = test.df or math.inf
    reach = critical_value(confidence, df) + critical_value(2 * POWER - 1, df)
    return replace(test, detectable=reach * test.terms["error"])
