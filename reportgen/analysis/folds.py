"""Metrics fold by fold, and the tests that allow for folds sharing their training rows."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.estimates import rounded
from reportgen.analysis.judged import Judged
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array, Factor, Rows
from reportgen.results import Estimate, Fold, Test, TestId
from reportgen.stats.codes import rows_by_code
from reportgen.stats.folds import f_5x2, mean_variance, t_5x2
from reportgen.stats.intervals import normal_interval
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import critical_value, two_sided_p

UNKNOWN_TEST_TO_TRAIN = 0.5
"""A third held out: about the largest share in use, and so the cautious guess."""
_MOST_CURVES = 30

type Key = tuple[str | None, str | None]


@dataclass(frozen=True)
class Scheme:
    """How the folds were drawn."""

    test_to_train: float
    confidence: float


def blocks(repeats: Factor | None, folds: Factor | None) -> dict[Key, Array]:
    """The rows of each (repeat, fold), in order."""
    if repeats is None and folds is None:
        return {}
    width = len(folds.levels) if folds else 1
    codes = (repeats.codes.astype(np.intp) * width if repeats else 0) + (folds.codes if folds else 0)
    return {
        (repeats.levels[code // width] if repeats else None, folds.levels[code % width] if folds else None): rows
        for code, rows in rows_by_code(np.asarray(codes)).items()
    }


def groups_in_several_folds(rows: Rows) -> int:
    """The groups that some repeat has in more than one fold, or tests only in part."""
    if rows.groups is None or (rows.folds is None and rows.repeats is None):
        return 0
    cases = np.arange(len(rows)) if rows.cases is None else rows.cases
    sizes = np.bincount(rows.groups[np.unique(cases, return_index=True)[1]], minlength=rows.groups.max() + 1)
    spans = np.zeros(len(sizes), bool)
    for block in blocks(rows.repeats, rows.folds).values():
        groups, held = np.unique(rows.groups[block], return_counts=True)
        spans[groups[held < sizes[groups]]] = True
    return int(spans.sum())


def fold_results(model: Judged, metrics: Sequence[Metric], *, curves: bool = True) -> list[Fold]:
    results: list[Fold] = []
    for (repeat, fold), rows in blocks(model.rows.repeats, model.rows.folds).items():
        part = model.sample.on(model.rows[rows])
        points = {metric.id: metric.point(part) for metric in metrics if not metric.across_repeats}
        results.append(
            Fold(
                repeat,
                fold,
                round(part.weighting.n),
                points,
                _roc(part) if curves and len(results) < _MOST_CURVES else None,
            )
        )
    return results if len(results) > 1 else []


def _roc(sample: Sample) -> list[tuple[float, float]] | None:
    if not isinstance(sample, BinarySample) or not ROC_AUC.defined(sample):
        return None
    cells = sample.ranking.cells_at(sample.ranking.landmarks(24))
    return list(zip(rounded(cells.fp / cells.negatives), rounded(cells.tp / cells.positives), strict=True))


def k_fold_ratio(folds: Sequence[Fold]) -> float | None:
    per_repeat = len(folds) / len({fold.repeat for fold in folds})
    return 1 / (per_repeat - 1) if per_repeat >= 1.5 else None


def test_to_train(model: Judged, folds: Sequence[Fold]) -> float | None:
    """None where every repeat tests the same rows, so that the repeats say nothing about other rows."""
    if ratio := k_fold_ratio(folds):
        return ratio
    tested, training = float(np.mean([fold.n for fold in folds])), model.source.training
    if model.rows.cases is None:
        return len(model.rows) / len(training) if training and training.repeats else UNKNOWN_TEST_TO_TRAIN
    untested = model.sample.weighting.n - tested
    return tested / untested if untested >= 0.05 * tested else None


def values_by_fold(folds: Sequence[Fold], metric: str) -> dict[Key, float]:
    values = {(fold.repeat, fold.fold): fold.metrics[metric].value for fold in folds if metric in fold.metrics}
    return {key: value for key, value in values.items() if value is not None and math.isfinite(value)}


def mean_of_folds(values: Array, scheme: Scheme) -> tuple[Estimate, float]:
    """With its standard error."""
    mean, variance = float(values.mean()), mean_variance(values, scheme.test_to_train)
    bounds = normal_interval(mean, variance, critical_value(scheme.confidence, len(values) - 1))
    return Estimate(mean, *bounds, "corrected_t" if scheme.test_to_train else "t"), math.sqrt(variance)


def fold_tests(
    folds: Mapping[str, Sequence[Fold]], metrics: Sequence[str], scheme: Scheme, hub: str | None = None
) -> list[Test]:
    """For every pair, or beyond the first metric those with a `hub`. The first also gets the other fold tests."""
    tests: list[Test] = []
    for metric in metrics:
        values = {name: values_by_fold(results, metric) for name, results in folds.items()}
        for first, second in itertools.combinations(folds, 2):
            if metric != metrics[0] and hub not in (None, first, second):
                continue
            differences = {
                key: value - values[second][key] for key, value in values[first].items() if key in values[second]
            }
            if len(differences) < 2:
                continue
            tests.append(_t_test("fold_t", [first, second], metric, np.array(list(differences.values())), scheme))
            if metric == metrics[0]:
                tests.extend(_other_tests([first, second], metric, differences, scheme))
    return tests


def _t_test(test: TestId, names: list[str], metric: str, values: Array, scheme: Scheme) -> Test:
    terms = {"folds": len(values), "test_to_train": scheme.test_to_train}
    try:
        estimate, error = mean_of_folds(values, scheme)
    except Undefined as undefined:
        difference = Estimate(float(values.mean()), reason=undefined.reason)
        return Test(test, names, metric, difference=difference, reason=undefined.reason, terms=terms)
    t, df = float(values.mean()) / error, len(values) - 1
    terms |= {"error": error, "sd": float(values.std(ddof=1))}
    p = float(scipy.special.stdtr(df, t)) if test == "one_sample_t" else two_sided_p(t, df)
    return Test(test, names, metric, t, p, p, estimate, df, terms=terms)


def _other_tests(names: list[str], metric: str, differences: dict[Key, float], scheme: Scheme) -> Iterator[Test]:
    values = np.array(list(differences.values()))
    yield _t_test("fold_t_uncorrected", names, metric, values, Scheme(0.0, scheme.confidence))
    if [len(list(folds)) for _, folds in itertools.groupby(differences, lambda key: key[0])] != [2] * 5:
        return
    ways: dict[TestId, Callable[[Array], tuple[float, float]]] = {"t_5x2": t_5x2, "f_5x2": f_5x2}
    for test, compute in ways.items():
        try:
            yield Test(test, names, metric, *compute(values.reshape(5, 2)), df=5)
        except Undefined as undefined:
            yield Test(test, names, metric, reason=undefined.reason)


def against_target_by_fold(name: str, error_rates: Array, target: float, scheme: Scheme) -> Test:
    test = _t_test("one_sample_t", [name], "error_rate", error_rates - target, scheme)
    test.terms.update(target=target, error_rate=float(error_rates.mean()))
    return test
