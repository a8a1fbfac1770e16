"""Operating points, the top of the ranking, and costs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_curve

from reportgen.analysis.tuning import cross_fit, merit
from reportgen.metrics.samples import BinarySample, Context
from reportgen.predictions import Rows
from reportgen.threshold_rules import Aim
from tests.analysis.support import binary, ends, run


def points(rows, **options):
    return {point.rule: point for point in run([rows], **options).models[0].operating_points}


def test_each_rule_finds_its_best_threshold():
    (rows,) = binary(300)
    found, (fpr, tpr, _) = points(rows, cost_fn=3.0), roc_curve(rows.truth, rows.scores, drop_intermediate=False)
    rates = {
        rule: [np.mean(rows.scores[side] >= point.threshold) for side in (~rows.truth, rows.truth)]
        for rule, point in found.items()
    }

    def cost(fpr, tpr):
        return fpr * np.sum(~rows.truth) + 3 * (1 - tpr) * np.sum(rows.truth)

    assert cost(*rates["least_cost"]) == pytest.approx(cost(fpr, tpr).min())
    assert np.diff(rates["youden"]) == pytest.approx((tpr - fpr).max())
    assert rates["recall_90"][1] >= 0.9
    assert rates["recall_90"][0] == pytest.approx(fpr[tpr >= 0.9].min())
    assert rates["specificity_95"][1] == pytest.approx(tpr[fpr <= 0.05].max())


def test_a_threshold_is_the_roundest_number_in_its_gap():
    rows = Rows(np.arange(20) >= 10, scores=np.r_[np.linspace(0.1, 0.38765, 10), np.linspace(0.412345, 0.9, 10)])
    assert points(rows)["youden"].threshold == 0.4


@pytest.mark.parametrize("columns", [{}, {"groups": np.arange(60) // 2}, {"weights": np.linspace(1, 2, 60)}])
def test_cross_fitting_removes_the_optimism_of_tuning(columns):
    held_out, in_sample = [], []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        sample = BinarySample(Rows(rng.random(60) < 0.5, scores=rng.normal(size=60), **columns), Context(seed=seed))
        fit, youden = cross_fit(sample), merit(Aim("youden"), sample.context)
        assert sample.binary(sample.truth, fit.held_out_labels(youden)).cells == pytest.approx(
            fit.held_out_cells(youden)
        )
        held_out.append(youden(fit.held_out_cells(youden)))
        in_sample.append(youden(sample.ranking.cells_of(fit.threshold(youden))))
    assert abs(np.mean(held_out)) < 0.04
    assert np.mean(in_sample) > 0.12


def test_an_operating_points_interval_takes_in_that_of_its_own_threshold():
    (rows,) = binary(100, (0.4,))
    for point in points(rows).values():
        hits = np.count_nonzero(rows.scores[rows.truth] >= point.threshold)
        own = stats.binomtest(hits, np.count_nonzero(rows.truth)).proportion_ci(method="wilson")
        assert point.metrics["recall"].low <= own.low + 1e-12
        assert point.metrics["recall"].high >= own.high - 1e-12


def test_operating_points_are_blind_to_order_and_aggregation():
    (rows,), counts = binary(80), np.arange(80) % 3 + 1
    assert points(replace(rows, counts=counts * 1.0)) == points(rows[np.repeat(np.arange(80), counts)[::-1]])


def test_top_shares():
    (rows,) = binary(2000, (2.5,))
    model, best_first = run([rows]).models[0], rows.truth[np.argsort(-rows.scores)]
    for top in model.top_shares:
        precision = best_first[: round(top.share * 2000)].mean()
        assert (top.precision.value, top.lift.value) == pytest.approx((precision, precision / rows.truth.mean()))
        assert top.recall.value == pytest.approx(top.lift.value * top.share)
        # Lift is at most one over the prevalence, which these rows pin down to within 6%.
        assert top.lift.high < 1.07 / rows.truth.mean()


def test_the_precision_of_a_top_that_holds_all_positives_is_as_unsure_as_their_number():
    truth = np.arange(1000) < 300
    half = run([Rows(truth, scores=np.linspace(1, 0, 1000))]).models[0].top_shares[-1]
    assert ends(half.precision) == pytest.approx(2 * np.array(stats.binomtest(300, 1000).proportion_ci()), abs=0.004)


def test_precision_at_another_prevalence_follows_bayes():
    model = run(binary(), prevalence=0.01).models[0]
    recall, fpr = model.metrics["recall"].value, model.metrics["fpr"].value
    assert model.at_prevalence["precision"].value == pytest.approx(0.01 * recall / (0.01 * recall + 0.99 * fpr))


def test_the_cheapest_model_at_each_cost_ratio():
    models = binary(300, (1.2, 1.1))
    positives, curves = models[0].truth.mean(), [roc_curve(rows.truth, rows.scores)[:2] for rows in models]
    ranges = [span for span in run(models).cheapest if len(span.models) == 1 and span.high > 1.05 * span.low]
    assert {span.models[0] for span in ranges} == {"a", "b"}
    for span in ranges:
        ratio = np.sqrt(span.low * span.high)
        costs = [np.min(fpr * (1 - positives) + ratio * (1 - tpr) * positives) for fpr, tpr in curves]
        assert span.models == ["ab"[np.argmin(costs)]]
