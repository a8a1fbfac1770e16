"""Predictions built by hand, so that these tests do not depend on how files are read."""

import math
from dataclasses import replace

import msgspec
import numpy as np
from scipy.special import expit

from reportgen.analysis.study import Study
from reportgen.options import Options
from reportgen.predictions import Factor, ModelPredictions, Predictions, Rows
from reportgen.sections import analyse


def factor(values):
    levels, codes = np.unique(values, return_inverse=True)
    return Factor(codes, tuple(map(str, levels)))


def binary(n=200, skills=(1.5,), seed=0, prevalence=0.4, **columns):
    """One set of rows per skill, with calibrated probabilities."""
    rng = np.random.default_rng(seed)
    truth = rng.random(n) < prevalence
    prior = math.log(prevalence / (1 - prevalence))
    log_odds = [skill * (skill * (truth - 0.5) + rng.normal(size=n)) + prior for skill in skills]
    return [Rows(truth, scores=expit(own), **columns) for own in log_odds]


def regression(n=200, spreads=(0.5,), seed=0, **columns):
    rng = np.random.default_rng(seed)
    truth = rng.normal(10, 1, n)
    return [Rows(truth, truth + spread * rng.normal(size=n), **columns) for spread in spreads]


def _task_and_classes(rows):
    if rows.truth.dtype.kind == "f":
        return "regression", 0
    if rows.truth.dtype == bool:
        return ("binary", 2) if rows.truth.ndim == 1 else ("multilabel", rows.truth.shape[1])
    return "multiclass", max(rows.truth.max(), rows.predicted.max()) + 1 if rows.scores is None else rows.scores.shape[
        1
    ]


def run(models, design="single", kind="probability", costs=None, **options):
    """Analyse rows or `ModelPredictions`, which are named a, b, c..."""
    models = [m if isinstance(m, ModelPredictions) else ModelPredictions("", m) for m in models]
    named = tuple(
        replace(model, name=name, score_kind=None if model.rows.scores is None else kind)
        for name, model in zip("abcdefgh", models, strict=False)
    )
    task, classes = _task_and_classes(named[0].rows)
    predictions = Predictions(task, (), named, classes=tuple(map(str, range(classes))), design=design, costs=costs)
    return checked(analyse(Study.of(predictions, Options(**options))))


def checked(evaluation):
    """No result may hold a NaN, a p-value outside 0 to 1, or an interval that misses its own value."""
    _check(msgspec.to_builtins(evaluation, enc_hook=lambda number: number.item()), "")
    return evaluation


def _check(node, path):
    if isinstance(node, float):
        assert not math.isnan(node), path
    elif isinstance(node, dict):
        if node.get("method"):
            assert node["low"] <= node["value"] <= node["high"], (path, node)
        assert 0 <= (node.get("p") or 0) <= 1, path
        for key, child in node.items():
            _check(child, f"{path}/{key}")
    elif isinstance(node, list | tuple):
        for child in node:
            _check(child, path)


def find(evaluation, id, metric=None):
    """The first test with this id, and with this metric if one is given."""
    return next(test for test in evaluation.tests if test.test == id and metric in (None, test.metric))


def ids(evaluation):
    return {test.test for test in evaluation.tests}


def codes(evaluation):
    return [finding.code for finding in evaluation.findings]


def ends(estimate):
    return estimate.low, estimate.high
