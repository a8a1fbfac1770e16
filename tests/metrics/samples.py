"""Random rows with ties, which have all that any metric of their task needs."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from reportgen.metrics.samples import Context
from reportgen.predictions import Factor, Rows
from reportgen.tasks import TASKS

CLASSES = {"binary": 2, "multiclass": 7, "multilabel": 4, "regression": 0, "graded": 0, "retrieval": 0}
RECORDS = [(task, id) for task in CLASSES for id in TASKS[task].metrics]
REPEATS = 3


def _outputs(task, truth, rng, ties):
    def noise(*shape):
        return rng.normal(size=shape).round(1) if ties else rng.normal(size=shape)

    if TASKS[task].of_items:
        values = rng.random((len(truth), len(TASKS[task].suite))).round(1 if ties else 12)
        values[:, 0] = values[:, 0] > 0.3 if task == "graded" else values[:, 0]
        return {"predicted": values[:, 0], "values": values}
    if task == "regression":
        predicted = truth + 0.2 + noise(len(truth))
        return {"predicted": predicted, "bounds": predicted[:, None] + np.outer(truth / 9, [-1.03, 0.013, 1.21])}
    if task == "multiclass":
        marks = truth[:, None] == np.arange(CLASSES[task])
        scores = softmax(1.55 * marks + noise(*marks.shape), axis=1)
        if ties:
            scores[1::5] = scores[0::5]
        return {"scores": scores, "predicted": scores.argmax(axis=1)}
    scores = expit(np.round(1.3 * truth - 0.75 + noise(*truth.shape), 12))
    return {"scores": scores, "predicted": scores >= 0.5}


def make(task, metric=None, seed=0, *, n=120, ties=True, weights=False, counts=False, groups=False):
    """A sample for this metric. For one that needs repeats, each case is predicted three times."""
    rng, k = np.random.default_rng(seed), CLASSES[task]
    if TASKS[task].of_items:
        truth = np.zeros(n)
    elif task == "regression":
        truth = rng.normal(9, 1.5, n).round(1 if ties else 12)
    elif task == "multiclass":
        truth = rng.permutation(np.r_[np.arange(3 * k) % k, rng.choice(k, n - 3 * k, p=softmax(-np.arange(k) / 4))])
    else:
        truth = rng.random(n if task == "binary" else (n, k)) < 0.35
    rows = Rows(
        truth,
        weights=rng.lognormal(0, 0.6, n) if weights else None,
        counts=rng.integers(1, 4, n).astype(float) if counts else None,
        groups=rng.integers(30, size=n) if groups else None,
    )
    costs = rng.integers(1, 9, (k, k)) * (1.0 - np.eye(k))
    context = Context(
        beta=1.5, cost_fp=2.0, cost_fn=5.0, costs=costs, classes=k, probabilities=True, quantiles=(0.1, 0.5, 0.9)
    )
    if metric is not None and metric.across_repeats:
        context = replace(context, out_of_bag=True, apparent=_fitted(task, rows, rng, ties))
        cases = np.tile(np.arange(n), REPEATS)
        rows = replace(rows[cases], cases=cases, repeats=Factor(np.repeat(np.arange(REPEATS), n), ("1", "2", "3")))
        rows = replace(rows, counts=(np.ones(len(rows)) if rows.counts is None else rows.counts) / REPEATS)
    return TASKS[task].sample(replace(rows, **_outputs(task, rows.truth, rng, ties)), context)


def _fitted(task, rows, rng, ties):
    """Predictions on the training rows, half of which have been learnt by heart."""
    predicted = _outputs(task, rows.truth, rng, ties)["predicted"]
    return replace(rows, predicted=np.where(np.arange(len(rows)) % 2, predicted, rows.truth))


def task_of(sample):
    return next(task.name for task in TASKS.values() if task.sample is type(sample))
