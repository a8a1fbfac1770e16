"""Particular intervals, against other tools and against the cases that once made them too narrow."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from reportgen.metrics.samples import BinarySample, Context, MulticlassSample, MultilabelSample
from reportgen.predictions import Rows
from reportgen.tasks import TASKS
from tests.metrics.references import recalibration
from tests.metrics.samples import make, task_of


def bounds(sample, id):
    estimate = TASKS[task_of(sample)].metrics[id].estimate(sample)
    return estimate.low, estimate.high


def test_proportions_and_f1():
    sample = make("binary")
    tn, fp, fn, tp = map(int, sample.cells)
    shares = {"accuracy": (tp + tn, 120), "precision": (tp, tp + fp), "fpr": (fp, fp + tn), "f1": (tp, tp + fp + fn)}
    for id, counts in shares.items():
        expected = np.array(stats.binomtest(*counts).proportion_ci(method="wilson"))
        assert bounds(sample, id) == pytest.approx(2 * expected / (1 + expected) if id == "f1" else expected)


def test_auc_is_logit_delong_for_large_classes():
    sample = make("binary", n=1600)
    wins = (np.sign(np.subtract.outer(sample.scores[sample.truth], sample.scores[~sample.truth])) + 1) / 2
    auc, error = wins.mean(), np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    expected = expit(stats.norm.interval(0.95, logit(auc), error / (auc * (1 - auc))))
    assert bounds(sample, "roc_auc") == pytest.approx(expected)


@pytest.mark.parametrize("n", [400, 110_000])
@pytest.mark.parametrize("slope", [True, False])
def test_calibration_takes_the_wider_of_the_models_and_the_robust_interval(n, slope):
    sample = make("binary", n=n, ties=False)
    overconfident = sample.on(replace(sample.rows, scores=expit(3 * logit(sample.scores))))
    model = recalibration(sample.truth, overconfident.scores, np.ones(n), slope=slope)
    expected = max((model.fit(cov_type=kind).conf_int()[-1] for kind in ("nonrobust", "HC0")), key=np.ptp)
    found = bounds(overconfident, "calibration_slope" if slope else "calibration_intercept")
    assert found == pytest.approx(expected, abs=1e-3 * np.ptp(expected))


@pytest.mark.parametrize("middle", [0, -2])
def test_scores_that_barely_vary_have_a_steep_slope_and_are_not_separated(middle):
    sample = make("binary", n=400, ties=False)
    timid = sample.on(replace(sample.rows, scores=expit(middle + logit(sample.scores) / 2000)))
    slope = recalibration(sample.truth, sample.scores, np.ones(400), slope=True).fit().params[1]
    assert TASKS["binary"].metrics["calibration_slope"].estimate(timid).value == pytest.approx(2000 * slope)


@pytest.mark.parametrize(
    ("scores", "reason"),
    [([0.1, 0.2, 0.7, 0.9], "separation"), ([0.4] * 4, "constant_scores"), ([0.1, 0.5, 0.0, 0.9], "certain_and_wrong")],
)
def test_a_slope_that_cannot_be_fitted(scores, reason):
    sample = BinarySample(Rows(np.arange(4) >= 2, scores=np.array(scores)), Context(probabilities=True))
    assert TASKS["binary"].metrics["calibration_slope"].estimate(sample).reason == reason


def test_mean_losses_get_the_t_interval_from_ten_thousand_rows():
    sample = make("regression", n=10_000)
    assert bounds(sample, "mae") == pytest.approx(
        tuple(stats.ttest_1samp(abs(sample.residuals), 0).confidence_interval())
    )


def test_bootstrap_t_against_plain_resampling():
    sample = make("regression", n=60, ties=False)
    losses = sample.residuals**2
    drawn = np.random.default_rng(0).choice(losses, (20_000, 60))
    pivots = np.quantile((drawn.mean(axis=1) - losses.mean()) / stats.sem(drawn, axis=1), [0.975, 0.025])
    assert bounds(sample, "mse") == pytest.approx(losses.mean() - pivots * stats.sem(losses), rel=0.03)


@pytest.mark.parametrize(("task", "id"), [("regression", "median_ae"), ("binary", "break_even")])
def test_smoothed_influence_gives_the_spread_between_test_sets(task, id):
    metric, samples = TASKS[task].metrics[id], [make(task, seed=seed, n=500, ties=False) for seed in range(200)]
    spread = np.std([metric.value(sample) for sample in samples])
    assert np.sqrt(np.mean([metric.variance(sample) for sample in samples])) == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize("id", ["kappa", "mcc"])
def test_agreement_just_above_chance_may_be_below_it(id):
    rows = np.arange(181)
    sample = MulticlassSample(Rows(rows % 3, rows // 3 % 3, groups=rows // 2), Context(classes=3))
    assert TASKS["multiclass"].metrics[id].value(sample) > 0 > bounds(sample, id)[0] + 0.05


def test_a_rare_class_that_is_all_right_leaves_the_macro_average_unsure():
    truth = np.r_[np.arange(2000) % 2, 2, 2, 2]
    sample = MulticlassSample(Rows(truth, truth), Context(classes=3))
    # Three of three is what a recall of one half gives one time in eight.
    assert bounds(sample, "macro_recall")[0] < (1 + 1 + 0.5) / 3


def test_macro_average_precision_of_guessing_reaches_down_to_the_prevalence():
    rng = np.random.default_rng(0)
    truth = rng.random((100, 60)) < 0.06
    sample = MultilabelSample(Rows(truth, truth, rng.random(truth.shape)), Context(classes=60))
    assert bounds(sample, "average_precision")[0] < 0.06


@pytest.mark.parametrize(("id", "truth"), [("ks", 0.04), ("cost_curve_area", 0.2495)])
def test_metrics_at_the_best_threshold_allow_for_having_chosen_it(id, truth):
    """The true values are those of scores that the class shifts by a tenth of a standard deviation."""
    rng, labels, held = np.random.default_rng(0), np.arange(100) < 40, 0
    for _ in range(40):
        low, high = bounds(BinarySample(Rows(labels, labels, 0.1 * labels + rng.normal(size=100)), Context()), id)
        held += low <= truth <= high
    assert held >= 36


def test_blending_in_the_fits_own_error_does_not_narrow_the_interval():
    sample = make("regression", TASKS["regression"].metrics["error_632"])
    assert np.ptp(bounds(sample, "error_632")) == pytest.approx(np.ptp(bounds(sample, "error_oob")))
