"""Each way of resampling gets its own estimates and tests."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from reportgen.predictions import ModelPredictions, Rows
from tests.analysis.support import binary, codes, ends, factor, find, ids, regression, run

N = 120


def resampled(repeats, folds, tested=N):
    """Two models' noisy predictions of `tested` of the cases in each repeat."""
    rng = np.random.default_rng(0)
    cases = np.concatenate([rng.permutation(N)[:tested] for _ in range(repeats)])
    layout = {
        "cases": cases,
        "repeats": factor(np.repeat(np.arange(repeats), tested)) if repeats > 1 else None,
        "folds": factor(np.arange(len(cases)) % folds) if folds > 1 else None,
    }
    return [
        Rows(m.truth[cases], scores=np.clip(m.scores[cases] + rng.normal(0, 0.1, len(cases)), 0.01, 0.99), **layout)
        for m in binary(N, (2, 1))
    ]


def by_block(rows, score=lambda rows: roc_auc_score(rows.truth, rows.scores)):
    blocks = (rows.repeats.codes * 100 if rows.repeats else 0) + (rows.folds.codes if rows.folds else 0)
    return np.array([score(rows[blocks == block]) for block in np.unique(blocks)])


def corrected_t(values, ratio):
    return values.mean() / np.sqrt(values.var(ddof=1) * (1 / len(values) + ratio))


@pytest.mark.parametrize(
    ("design", "repeats", "folds", "tested", "ratio"),
    [("k_fold", 1, 5, N, 1 / 4), ("repeated_k_fold", 3, 4, N, 1 / 3), ("repeated_holdout", 25, 1, 40, 1 / 2)],
)
def test_the_corrected_t_carries_the_verdict(design, repeats, folds, tested, ratio):
    models = resampled(repeats, folds, tested)
    evaluation, gaps = run(models, design, target_error=0.3), by_block(models[0]) - by_block(models[1])
    t, df = corrected_t(gaps, ratio), len(gaps) - 1
    assert find(evaluation, "fold_t").p == pytest.approx(2 * stats.t.sf(abs(t), df))
    assert find(evaluation, "fold_t_uncorrected").p == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    errors = by_block(models[0], lambda rows: np.mean((rows.scores >= 0.5) != rows.truth))
    assert find(evaluation, "one_sample_t").p == pytest.approx(stats.t.cdf(corrected_t(errors - 0.3, ratio), df))
    assert (evaluation.verdict.standings[0].test, evaluation.models[0].n) == ("fold_t", N)
    assert ("delong" in ids(evaluation)) == (repeats == 1)
    assert "t_5x2" not in ids(evaluation)


def test_five_by_two():
    models = resampled(5, 2)
    evaluation, gaps = run(models, "repeated_k_fold"), (by_block(models[0]) - by_block(models[1])).reshape(5, 2)
    spreads = ((gaps - gaps.mean(axis=1, keepdims=True)) ** 2).sum(axis=1)
    assert find(evaluation, "t_5x2").p == pytest.approx(2 * stats.t.sf(abs(gaps[0, 0]) / np.sqrt(spreads.mean()), 5))
    assert find(evaluation, "f_5x2").p == pytest.approx(stats.f.sf((gaps**2).sum() / (2 * spreads.sum()), 10, 5))


def test_repeats_are_averaged_and_add_no_certainty():
    rows = resampled(4, 3)[0]
    repeated, once = (
        run([rows], "repeated_k_fold").models[0],
        run([replace(rows[:N], repeats=None)], "k_fold").models[0],
    )
    assert repeated.metrics["roc_auc"].value == pytest.approx(by_block(replace(rows, folds=None)).mean())
    assert np.diff(ends(repeated.metrics["accuracy"])) == pytest.approx(
        np.diff(ends(once.metrics["accuracy"])), rel=0.15
    )


def test_calibrated_repeats_are_not_called_miscalibrated():
    rng, cases = np.random.default_rng(0), np.tile(np.arange(100), 8)
    truth = (rng.random(100) < 0.5)[cases]
    scores = 1 / (1 + np.exp(-1.5 * (1.5 * (truth - 0.5) + rng.normal(size=800))))
    evaluation = run(
        [Rows(truth, scores=scores, cases=cases, repeats=factor(np.arange(800) // 100))], "repeated_holdout"
    )
    assert evaluation.models[0].metrics["ece"].low == 0


def test_repeats_on_one_test_set_allow_for_rows_and_runs():
    models = resampled(5, 1)
    test, gaps = (
        find(run(models, "repeated_holdout"), "influence", "roc_auc"),
        by_block(models[0]) - by_block(models[1]),
    )
    one_run = find(run([replace(rows[:N], repeats=None) for rows in models]), "delong")
    assert test.difference.value == pytest.approx(gaps.mean())
    assert test.terms["error"] == pytest.approx(np.hypot(one_run.terms["error"], stats.sem(gaps)), rel=0.1)


def test_folds_that_lack_a_class_or_hold_one_row():
    models = binary(60, (2, 1))
    folds = np.arange(60) % 3
    folds[np.flatnonzero(models[0].truth)[:4]], folds[np.flatnonzero(~models[0].truth)[0]] = 3, 4
    evaluation = run([replace(rows, folds=factor(folds)) for rows in models], "k_fold")
    reasons = [fold.metrics["roc_auc"].reason for fold in evaluation.models[0].folds]
    assert reasons == [None, None, None, "no_negatives", "no_positives"]
    assert (find(evaluation, "fold_t", "roc_auc").df, find(evaluation, "fold_t", "accuracy").df) == (2, 4)


def test_leave_one_out_neither_ranks_nor_calls_a_prior_inverted():
    truth = np.arange(40) < 15
    rows = Rows(truth, scores=(15 - truth) / 39, folds=factor(np.arange(40)))
    evaluation = run([rows, replace(rows, scores=np.where(truth, 0.8, 0.3))], "leave_one_out")
    assert (evaluation.models[0].metrics["roc_auc"].value, evaluation.primary_metric) == (0, "accuracy")
    assert evaluation.verdict.standings[0].test == "mcnemar"
    assert {"leave_one_out_ranking", "not_above_trivial"} <= set(codes(evaluation))
    assert "inverted" not in codes(evaluation)


def test_bootstrap():
    rows, (fit,) = resampled(30, 1, 44)[0], binary(N, (3,))
    metrics = run([ModelPredictions("", rows, training=fit)], "bootstrap").models[0].metrics
    wrong = (rows.scores >= 0.5) != rows.truth
    out_of_bag = np.mean([wrong[rows.cases == case].mean() for case in range(N)])
    assert metrics["error_oob"].value == pytest.approx(out_of_bag)
    apparent = np.mean((fit.scores >= 0.5) != fit.truth)
    assert metrics["error_632"].value == pytest.approx(0.368 * apparent + 0.632 * out_of_bag)
    assert metrics["error_632"].value < metrics["error_632_plus"].value < out_of_bag


def test_bias_and_variance_add_up_to_the_squared_error_under_counts():
    (rows,), cases = regression(50, counts=np.arange(50) % 4 + 1.0), np.tile(np.arange(50), 4)
    noisy = rows.predicted[cases] + np.random.default_rng(1).normal(size=200)
    rows = replace(rows[cases], predicted=noisy, cases=cases, repeats=factor(np.arange(200) // 50))
    metrics = run([rows], "repeated_holdout").models[0].metrics
    assert metrics["bias"].value + metrics["variance"].value == pytest.approx(metrics["mse"].value)


def test_a_tuned_threshold_under_counts_and_repeats():
    rows = replace(resampled(2, 3)[0], counts=np.full(2 * N, 2.0))
    model = run([replace(rows, cases=rows.cases * 1000)], "repeated_k_fold", kind="other").models[0]
    assert (model.n, model.threshold_rule) == (2 * N, "youden")


@pytest.mark.parametrize(
    ("trained", "tested", "diagnosis"),
    [(3, 1, "overfitting"), (0.2, 0.2, "underfitting"), (2, 2, "no_gap"), (1.5, 1.3, "gap_unclear")],
)
def test_training_against_test(trained, tested, diagnosis):
    (fit,), (rows,) = binary(2000, (trained,), seed=1), binary(100 if diagnosis == "gap_unclear" else 2000, (tested,))
    evaluation = run([ModelPredictions("", rows, training=fit)], "holdout")
    model = evaluation.models[0]
    assert model.metrics["roc_auc"].value == pytest.approx(roc_auc_score(rows.truth, rows.scores))
    assert model.training.diagnosis == diagnosis
    assert (diagnosis in codes(evaluation)) == diagnosis.endswith("fitting")


def test_a_dataset_column_ranks_the_models():
    datasets = np.arange(600) % 6
    models = binary(600, (2, 1, 0.8), datasets=factor(datasets))
    evaluation = run(models)
    aucs = [[roc_auc_score(m.truth[datasets == d], m.scores[datasets == d]) for d in range(6)] for m in models]
    assert evaluation.ranking.scores["b"] == pytest.approx(aucs[1])
    assert find(evaluation, "friedman").p == pytest.approx(stats.friedmanchisquare(*aucs).pvalue)
    assert "pooled_datasets" in codes(evaluation)


def test_a_dataset_column_with_one_value_keeps_the_folds():
    models = [replace(rows, datasets=factor(np.zeros(N))) for rows in resampled(1, 5)]
    assert run(models, "k_fold").verdict.standings[0].test == "fold_t"
