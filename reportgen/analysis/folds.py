"""Metrics fold by fold, and the classical tests on them."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import scipy

from reportgen.analysis.estimates import rounded
from reportgen.analysis.judged import Judged
from reportgen.analysis.records import as_test
from reportgen.analysis.resampling import Key
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.predictions import Array
from reportgen.results import Fold, Test, TestId, replace
from reportgen.stats.difference import Difference, of_mean
from reportgen.stats.folds import f_5x2, t_5x2
from reportgen.stats.undefined import Undefined

_MOST_CURVES = 30


def fold_results(model: Judged, metrics: Sequence[Metric]) -> list[Fold]:
    results: list[Fold] = []
    for key, rows in model.blocks.items() if len(model.blocks) > 1 else ():
        part = model.sample.on(model.rows[rows])
        points = {metric.id: metric.point(part) for metric in metrics if not metric.across_repeats}
        results.append(Fold(*key, round(part.weighting.n), points, _roc(part) if len(results) < _MOST_CURVES else None))
    model.as_given.keep_folds(results)
    return results


def _roc(sample: Sample) -> list[tuple[float, float]] | None:
    if not isinstance(sample, BinarySample) or not ROC_AUC.defined(sample):
        return None
    cells = sample.ranking.cells_at(sample.ranking.landmarks(24))
    return list(zip(rounded(cells.fp / cells.negatives), rounded(cells.tp / cells.positives), strict=True))


def mean_of_folds(values: Array, test_to_train: float) -> Difference:
    mean = Difference(float(values.mean()), reason="too_few_folds" if len(values) < 2 else None)
    return mean if mean.reason else Difference(mean.value, (of_mean("folds", values, test_to_train),))


def fold_terms(values: Array, test_to_train: float) -> dict[str, float]:
    return {"folds": len(values), "test_to_train": test_to_train, "sd": float(values.std(ddof=1))}


def fold_lessons(names: list[str], metric: str, gaps: Array, keys: Sequence[Key], confidence: float) -> Iterator[Test]:
    """The t test as if the folds were independent and, for five repeats of two folds, the tests made for that."""
    yield as_test("fold_t_uncorrected", names, metric, mean_of_folds(gaps, 0), confidence, fold_terms(gaps, 0), "t")
    if len(gaps) != 10 or [len(list(folds)) for _, folds in itertools.groupby(keys, lambda key: key[0])] != [2] * 5:
        return
    ways: dict[TestId, Callable[[Array], tuple[float, float]]] = {"t_5x2": t_5x2, "f_5x2": f_5x2}
    for test, compute in ways.items():
        try:
            yield Test(test, names, metric, *compute(np.reshape(gaps, (5, 2))), df=5)
        except Undefined as undefined:
            yield Test(test, names, metric, reason=undefined.reason)


def against_target_by_fold(name: str, errors: Array, target: float, test_to_train: float, confidence: float) -> Test:
    """One-sided."""
    gap = mean_of_folds(errors - target, test_to_train)
    terms = fold_terms(errors, test_to_train) | {"target": target, "error_rate": float(errors.mean())}
    test = as_test("one_sample_t", [name], "error_rate", gap, confidence, terms, "corrected_t")
    p = float(scipy.special.stdtr(gap.df, gap.statistic)) if gap.tested else None
    return replace(test, p=p, p_adjusted=p, detectable=None)
