"""What must hold for every metric record."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from reportgen.metrics.record import SYMBOL
from reportgen.tasks import TASKS
from tests.metrics.samples import CLASSES, RECORDS, make

every_record = pytest.mark.parametrize(("task", "id"), RECORDS)
NOT_ARITHMETIC = {"cost_curve_area", "median_ae", "max_error", "calibration_slope", "calibration_intercept"}
SAME_FOR_EITHER_CLASS = ["accuracy", "balanced_accuracy", "mcc", "kappa", "odds_ratio", "roc_auc", "ks", "brier"]


def ends(metric, sample):
    estimate = metric.estimate(sample)
    assert estimate.value is not None
    return (estimate.value,) if metric.interval is None else (estimate.value, estimate.low, estimate.high)


@every_record
@pytest.mark.parametrize("variant", [{}, {"weights": True, "groups": True}], ids=["plain", "dependent"])
def test_row_order_changes_nothing(task, id, variant):
    metric = TASKS[task].metrics[id]
    sample = make(task, metric, **variant)
    shuffled = sample.on(sample.rows[np.random.default_rng(1).permutation(len(sample.rows))])
    assert ends(metric, shuffled) == pytest.approx(ends(metric, sample))


@every_record
def test_counts_are_repetition(task, id):
    metric = TASKS[task].metrics[id]
    sample = make(task, metric, counts=True)
    rows, share = sample.rows, sample.rows.counts.min()
    counts = np.rint(rows.counts / share).astype(int)
    copies = replace(rows, counts=None)[np.repeat(np.arange(len(rows)), counts)]
    if rows.cases is not None:
        copy_number = np.concatenate([np.arange(count) for count in counts])
        copies = replace(copies, cases=10 * copies.cases + copy_number, counts=np.full(len(copies), share))
    assert ends(metric, sample.on(copies)) == pytest.approx(ends(metric, sample))


@every_record
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_unit_of_the_weights_changes_nothing(task, id, factor):
    metric = TASKS[task].metrics[id]
    sample = make(task, metric, weights=True)
    scaled = sample.on(replace(sample.rows, weights=sample.rows.weights * factor))
    assert ends(metric, scaled) == pytest.approx(ends(metric, sample), rel=1e-4)


@pytest.mark.parametrize(("task", "id"), [(t, id) for t, id in RECORDS if t in ("multiclass", "multilabel")])
def test_renaming_the_classes_changes_nothing(task, id):
    metric = TASKS[task].metrics[id]
    # Under weights no interval is resampled, so that the ends must agree too.
    sample, order = make(task, metric, weights=True), np.random.default_rng(2).permutation(CLASSES[task])

    def renamed(rows):
        rename = np.argsort(order).take if task == "multiclass" else lambda labels: labels[:, order]
        scores = None if rows.scores is None else rows.scores[:, order]
        return replace(rows, truth=rename(rows.truth), predicted=rename(rows.predicted), scores=scores)

    if id == "bias":
        # A tied vote goes to the first class, so the cases are made to agree with themselves.
        sample = sample.on(replace(sample.rows, predicted=sample.predicted[sample.rows.cases]))
    apparent = sample.context.apparent and renamed(sample.context.apparent)
    context = replace(sample.context, costs=sample.context.costs[np.ix_(order, order)], apparent=apparent)
    assert ends(metric, type(sample)(renamed(sample.rows), context)) == pytest.approx(ends(metric, sample))


@pytest.mark.parametrize("id", SAME_FOR_EITHER_CLASS)
def test_swapping_two_classes_leaves_symmetric_metrics(id):
    sample, metric = make("binary", weights=True), TASKS["binary"].metrics[id]
    swapped = replace(sample.rows, truth=~sample.truth, predicted=~sample.predicted, scores=1 - sample.scores)
    assert metric.value(sample.on(swapped)) == pytest.approx(metric.value(sample))


@every_record
def test_the_value_lies_in_its_interval_and_that_in_the_range(task, id):
    metric = TASKS[task].metrics[id]
    for seed, variant in enumerate([{"n": 30}, {"weights": True}, {"groups": True, "counts": True}]):
        estimate = metric.estimate(make(task, metric, seed, **variant))
        if metric.interval is None:
            assert metric.range[0] <= estimate.value <= metric.range[1]
        else:
            assert metric.range[0] <= estimate.low <= estimate.value <= estimate.high <= metric.range[1]
            assert estimate.low < estimate.high
            assert estimate.method in metric.interval.methods


@pytest.mark.parametrize(("task", "id"), [(task, id) for task, id in RECORDS if id not in NOT_ARITHMETIC])
def test_the_formula_with_its_numbers_gives_the_value(task, id):
    metric = TASKS[task].metrics[id]
    sample = make(task, metric, weights=True)
    terms = metric.working(sample)
    expression = SYMBOL.sub(lambda symbol: f"({terms[symbol[1]]!r})", metric.formula)
    for sign, python in {"×": "*", "−": "-", "²": "**2", "√": "sqrt", "ln ": "log"}.items():
        expression = expression.replace(sign, python)
    expression = re.sub(r"\|(.*)\|", r"abs(\1)", expression)
    assert eval(expression, {"sqrt": math.sqrt, "log": math.log}) == pytest.approx(metric.value(sample))


# The median and the break-even point move in steps, so their influence is smoothed: see test_intervals.
@pytest.mark.parametrize(
    ("task", "id"),
    [(t, id) for t, id in RECORDS if TASKS[t].metrics[id].influence and id not in ("median_ae", "break_even")],
)
def test_influence_is_the_derivative_by_each_rows_mass(task, id):
    metric = TASKS[task].metrics[id]
    sample = make(task, metric, 3, n=60, weights=True)
    # So many rows that taking one out is a derivative, and that no correction for few rows is left.
    sample = sample.on(replace(sample.rows, weights=None, counts=sample.rows.weights * 1e6))
    influence, step = metric.influence_on(sample), 100.0
    per_row = influence.per_row()

    def moved(row, by):
        return metric.value(sample.on(replace(sample.rows, counts=sample.rows.counts + by * (np.arange(60) == row))))

    checked = [*range(0, 60, 12), np.argmin(per_row), np.argmax(per_row)]
    slopes = [(moved(row, step) - moved(row, -step)) / (2 * step) for row in checked]
    assert per_row[checked] == pytest.approx(slopes, abs=1e-4 * np.abs(per_row).max())
    if influence.squares and not id.startswith("calibration"):
        assert influence.squares() == pytest.approx(sample.rows.counts @ per_row**2, rel=1e-6, abs=0)
