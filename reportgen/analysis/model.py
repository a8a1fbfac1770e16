"""Gather what the sections say about one model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.analysis import classes as class_analysis
from reportgen.analysis import thresholds
from reportgen.analysis.calibration import calibration
from reportgen.analysis.curves import curves
from reportgen.analysis.estimates import whole
from reportgen.analysis.examples import examples
from reportgen.analysis.folds import fold_results
from reportgen.analysis.judged import Judged
from reportgen.analysis.odds import association_tests, odds_table
from reportgen.analysis.residuals import residuals
from reportgen.analysis.significance import target_by_fold
from reportgen.analysis.target import against_target
from reportgen.analysis.training import training
from reportgen.metrics import METRICS
from reportgen.metrics.areas import ROC_AUC
from reportgen.metrics.class_scores import top_label
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import (
    BinarySample,
    ManyClassSample,
    MulticlassSample,
    MultilabelSample,
    RegressionSample,
)
from reportgen.options import Options
from reportgen.predictions import Array, Predictions
from reportgen.results import Metrics, Model, Test

Parts = dict[str, Any]


def describe(
    model: Judged, predictions: Predictions, options: Options, key: Sequence[Metric]
) -> tuple[Model, list[Test]]:
    """The model's results and the tests that concern it alone. `key` is the primary metric, then the headlines."""
    sample, source, weighting = model.sample, model.source, model.sample.weighting
    suite = METRICS[predictions.task].values()
    metrics = {metric.id: model.estimate(metric) for metric in suite}
    several_datasets = model.rows.datasets is not None and len(model.rows.datasets.levels) > 1
    folds = [] if predictions.design == "leave_one_out" or several_datasets else fold_results(model, key)
    tests: list[Test] = []
    if isinstance(sample, RegressionSample):
        parts: Parts = {"residuals": residuals(sample), "trivial_prediction": weighting.mean(sample.truth)}
    else:
        target_test, posterior = against_target(model, options.target_error)
        tests += [*target_by_fold(model, folds, options.target_error), target_test]
        parts = {"posterior": posterior}
    if isinstance(sample, BinarySample):
        parts |= _binary(model, sample, metrics, predictions.classes, options)
        tests += association_tests(sample, [model.name]).values()
    if isinstance(sample, ManyClassSample):
        parts |= _many_classes(sample, predictions.classes)
    result = Model(
        name=model.name,
        n=round(weighting.n),
        metrics=metrics,
        trivial={metric.id: metric.trivial_value(sample) for metric in suite},
        terms={metric.id: model.working(metric) for metric in suite if metric.defined(sample)},
        columns=source.columns,
        rows_without_truth=source.rows_without_truth,
        rows_without_prediction=source.rows_without_prediction,
        groups=None if weighting.groups is None else int(weighting.units),
        effective_n=None if weighting.weights is None else weighting.total**2 / weighting.sum(weighting.weights),
        score_kind=source.score_kind,
        threshold=model.threshold,
        threshold_rule=model.threshold_rule,
        folds=folds,
        training=training(model.training, metrics, key) if model.training else None,
        examples=examples(model, predictions.classes, options.examples),
        **parts,
    )
    return result, tests


def _table(confusion: Array, classes: Sequence[str]) -> Parts:
    support, counted = confusion.sum(axis=1), np.allclose(confusion, confusion.round(), rtol=0, atol=1e-9)
    return {
        "confusion": (confusion.round().astype(np.int64) if counted else confusion).tolist(),
        "support": dict(zip(classes, map(whole, support), strict=True)),
        "trivial_prediction": classes[int(support.argmax())],
    }


def _binary(model: Judged, sample: BinarySample, metrics: Metrics, classes: Sequence[str], options: Options) -> Parts:
    parts = _table(np.reshape(sample.cells, (2, 2)), classes) | {"odds": odds_table(sample)}
    if ROC_AUC.defined(sample):
        parts["curves"] = curves(sample, model.threshold)
        parts["operating_points"] = thresholds.operating_points(model, sample, metrics, options.prevalence)
        parts["top_shares"] = thresholds.top_shares(sample)
    if sample.has("probabilities"):
        parts["calibration"] = calibration(sample, top_label=False)
    if options.prevalence is not None:
        parts["at_prevalence"] = thresholds.restated(sample, options.prevalence)
    return parts


def _many_classes(sample: ManyClassSample, classes: Sequence[str]) -> Parts:
    table = class_analysis.per_class(sample, classes)
    weakest = class_analysis.weakest_classes(table)
    parts: Parts = {
        "per_class": table,
        "weakest_classes": weakest,
        "class_curves": class_analysis.class_curves(sample, classes, weakest),
        "support": dict(zip(classes, map(whole, sample.cells.positives), strict=True)),
    }
    if isinstance(sample, MultilabelSample):
        parts["micro_curves"] = class_analysis.micro_curves(sample)
    if isinstance(sample, MulticlassSample):
        parts |= _table(sample.confusion, classes) | {"most_confused": class_analysis.most_confused(sample, classes)}
        if sample.has("confidence"):
            parts["calibration"] = calibration(sample.once(top_label), top_label=True)
    return parts
