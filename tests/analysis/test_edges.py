"""Odd inputs never raise, warn or leave a NaN: `run` checks every number of the results."""

from dataclasses import replace

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.predictions import Rows
from tests.analysis.support import ends, factor, regression, run
from tests.metrics.samples import CLASSES, make


def perfect(rows):
    if rows.scores is None:
        return replace(rows, predicted=rows.truth)
    marks = rows.truth if rows.truth.dtype == bool else rows.truth[:, None] == np.arange(rows.scores.shape[1])
    return replace(rows, predicted=rows.truth, scores=marks * 1.0)


def constant(rows):
    first = rows[np.zeros(len(rows), int)]
    return replace(rows, predicted=first.predicted, scores=first.scores)


def inverted(rows):
    wrong = ~rows.truth if rows.truth.dtype == bool else (rows.truth + 1) % 7
    return replace(perfect(replace(rows, truth=wrong)), truth=rows.truth)


ROWS = {
    "one row": lambda rows: rows[:1],
    "four rows": lambda rows: rows[:4],
    "one class": lambda rows: replace(rows, truth=np.zeros_like(rows.truth)),
    "perfect": perfect,
    "constant": constant,
    "inverted": inverted,
}
DEPENDENCE = {
    "plain": lambda n: {},
    "one group": lambda n: {"groups": np.zeros(n, int)},
    "two groups and uneven weights": lambda n: {"groups": np.arange(n) % 2, "weights": np.geomspace(1e-4, 1e4, n)},
    "huge counts": lambda n: {"counts": np.geomspace(1e13, 1, n).round()},
}


@pytest.mark.parametrize("dependence", DEPENDENCE)
@pytest.mark.parametrize("oddity", ROWS)
@pytest.mark.parametrize("task", CLASSES)
def test_odd_rows(task, oddity, dependence):
    sample = make(task, n=40)
    rows = ROWS[oddity](sample.rows)
    rows = replace(rows, by={"site": factor(np.arange(len(rows)) // 20)}, **DEPENDENCE[dependence](len(rows)))
    options = {"binary": {"prevalence": 0.1}, "multiclass": {"costs": sample.context.costs}}.get(task, {})
    model = run([rows, constant(rows)], confidence=0.999, **options).models[0]
    assert all(estimate.value is not None or estimate.reason for estimate in model.metrics.values())


@pytest.mark.parametrize("scale", [1e-60, 1e-12, 1e15, 1e60])
def test_the_unit_of_a_regression_scales_its_errors_and_nothing_else(scale):
    models = regression(60, (0.5, 0.6), by={"site": factor(np.arange(60) % 2)})
    plain = run(models)
    scaled = run([replace(rows, truth=rows.truth * scale, predicted=rows.predicted * scale) for rows in models])
    for id, power in {"mse": 2, "rmse": 1, "median_ae": 1, "mean_error": 1, "mape": 0, "r2": 0, "pearson": 0}.items():
        unscaled = np.divide(ends(scaled.models[0].metrics[id]), scale**power)
        assert unscaled == pytest.approx(ends(plain.models[0].metrics[id])), id
    assert [t.p for t in (*scaled.tests, *scaled.slices)] == pytest.approx([t.p for t in (*plain.tests, *plain.slices)])


def test_one_group_still_gets_a_sound_tuned_threshold():
    rows = Rows(np.arange(100) >= 80, scores=np.arange(100.0) + 50 * (np.arange(100) >= 80), groups=np.zeros(100, int))
    assert run([rows], kind="other").models[0].metrics["accuracy"].value > 0.95


def test_a_diverged_prediction_is_refused():
    with pytest.raises(InputError, match="diverged"):
        run([Rows(np.arange(4.0), np.array([0, 1, 2, -1e200]))])


def test_a_truth_of_almost_zero_has_no_percentage_error():
    assert run([Rows(np.array([1e-300, 1, 2]), np.arange(3.0) + 1)]).models[0].metrics["mape"].reason == "zero_truth"


def test_repeats_of_one_row_each_have_nothing_to_resample():
    rows = Rows(np.array([0, 1, 2]), np.array([0, 1, 2]), repeats=factor([0, 1, 2]))
    assert run([rows], "repeated_holdout").models[0].metrics["accuracy"].value == 1
