"""What page one concludes. The rates are those of short seeded runs; benchmarks/claims.py has the long ones."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import norm, ttest_rel
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from statsmodels.stats.multitest import multipletests

import reportgen
from reportgen.metrics.regression import MSE
from reportgen.metrics.samples import Context, RegressionSample
from reportgen.predictions import Rows
from tests.analysis.support import binary, codes


def judge(columns, **options):
    return reportgen.evaluate(columns, **options).evaluation


def told(columns, **options):
    return repr(reportgen.evaluate(columns, **options))


def rivals(n=1500, skills=(1.0, 1.6, 1.6), seed=0, **options):
    models = binary(n, skills, seed, **options)
    return {"y_true": models[0].truth} | {f"prob_{name}": m.scores for name, m in zip("abcdef", models, strict=False)}


def rate(trial, runs):
    return np.mean([trial(np.random.default_rng(seed)) for seed in range(runs)])


def test_a_weak_regression_is_held_against_the_mean_row_by_row():
    rng = np.random.default_rng(0)
    signal = 0.33 * rng.normal(size=800)
    truth = signal + rng.normal(size=800)
    model = judge({"y_true": truth, "y_pred": signal}).leader
    low, high = ttest_rel((truth.mean() - truth) ** 2, (signal - truth) ** 2).confidence_interval()
    assert model.skill.estimate == model.metrics["r2"]
    assert (model.skill.estimate.low, model.skill.estimate.high) == pytest.approx((low, high) / truth.var(), abs=0.01)
    assert model.skill.outcome == "better"


@pytest.mark.parametrize("metric", ["f1", "recall", "specificity", "accuracy"])
def test_a_coin_shows_no_skill_whatever_the_primary_metric(metric):
    def trial(rng):
        return judge(
            {"y_true": rng.random(300) < 0.3, "y_pred": rng.random(300) < 0.5}, metric=metric
        ).verdict.recommended

    assert rate(lambda rng: trial(rng) is not None, 60) <= 0.05


def test_labels_that_do_not_exclude_each_other_need_skill_too():
    rng = np.random.default_rng(0)
    truth, noise = rng.random((2, 400, 3)) < 0.3
    assert "not_above_trivial" in codes(reportgen.evaluate(truth, noise, metric="macro_f1").evaluation)
    assert reportgen.evaluate(truth, truth ^ (noise & noise[::-1])).evaluation.leader.skill.outcome == "better"


def test_a_slice_is_set_against_the_mean_of_the_others_own_values():
    columns, site = rivals(3000, [1.5]), np.arange(3000) % 3
    truth, scores = columns["y_true"], columns["prob_a"]
    scores[site == 0] = np.random.default_rng(0).permutation(scores[site == 0])
    e = judge(columns | {"site": site}, by="site")
    own = [roc_auc_score(truth[site == k], scores[site == k]) for k in range(3)]
    assert e.slices[0].against_others.difference.value == pytest.approx(own[0] - np.mean(own[1:]))
    assert [finding.level for finding in e.findings if finding.code == "weak_slice"] == ["0"]


def test_more_positives_do_not_make_a_slice_weak():
    low, high = (binary(3000, seed=seed, prevalence=share)[0] for seed, share in ((1, 0.05), (2, 0.45)))
    columns = {"y_true": np.r_[low.truth, high.truth], "y_score": np.r_[low.scores, high.scores]}
    e = judge(columns | {"site": np.repeat(["a", "b"], 3000)}, by="site")
    assert e.slices[1].p < 1e-9
    assert not {"weak_slice", "miscalibrated"} & set(codes(e))


def test_a_rare_outcome_can_be_miscalibrated_overall_or_in_one_slice():
    columns, site = rivals(40_000, [1.2], prevalence=0.005), np.arange(40_000) % 2
    assert "miscalibrated" not in codes(judge(columns))
    high = expit(logit(columns["prob_a"]) + np.log(4))
    assert "miscalibrated" in codes(judge(columns | {"prob_a": high}))
    e = judge(columns | {"prob_a": np.where(site, high, columns["prob_a"]), "site": site}, by="site")
    assert [f.level for f in e.findings if f.code == "miscalibrated" and f.column] == ["1"]


def _false_winner(rng, groups, **options):
    truth = rng.normal(size=len(groups))
    errors = [rng.normal(size=40)[groups] + rng.normal(size=len(groups)) for _ in "ab"]
    columns = {"y_true": truth, "pred_a": truth + errors[0], "pred_b": truth + errors[1], "patient": groups}
    return judge(columns, group="patient", **options).verdict.standings[0].outcome != "undecided"


def test_patients_across_folds_and_one_large_group_give_few_false_winners():
    assert rate(lambda rng: _false_winner(rng, np.arange(400) // 10, fold=rng.integers(5, size=400)), 100) <= 0.07
    assert rate(lambda rng: _false_winner(rng, np.r_[np.arange(195) // 5, [39] * 300]), 100) <= 0.07


def test_groups_span_folds_only_when_they_do():
    columns = rivals(200, [1, 1]) | {"patient": np.arange(200) // 5}
    assert "groups_span_folds" in codes(judge(columns, fold=np.arange(200) % 4))
    assert "groups_span_folds" not in codes(judge(columns, fold=np.arange(200) // 50))


def test_the_leaders_interval_allows_for_the_contenders():
    columns = rivals(skills=[1.5] * 4)
    verdict = judge(columns).verdict
    level = 1 - 0.05 / len(verdict.contenders)
    assert len(verdict.contenders) > 1
    assert verdict.leader_estimate == judge(columns, confidence=level).leader.metrics["roc_auc"]


def test_with_a_baseline_holm_runs_over_the_comparisons_with_it():
    tests = judge(rivals(400, [1.2, 1.4, 1.6, 1.8]), baseline="a").tests
    family = [test for test in tests if test.test == "delong" and "prob_a" in test.models]
    assert [test.p_adjusted for test in family] == pytest.approx(multipletests([t.p for t in family], method="holm")[1])


def test_the_headline_is_the_decision():
    columns = rivals(skills=(1.0, 1.6, 2.2))
    columns["prob_c"] = expit(logit(columns["prob_c"]) + 4)
    assert told(columns).startswith("Take prob_c: it is the best of 3")
    gated = reportgen.evaluate(columns, require="brier <= 0.2")
    assert (gated.evaluation.verdict.leader, gated.evaluation.verdict.recommended) == ("prob_c", "prob_b")
    assert repr(gated).startswith("Take prob_b: prob_c is ahead on ROC AUC, but failed the gate brier <= 0.2")
    assert told(columns, require="roc_auc > 0.99").startswith("No model qualifies: each failed a gate")
    assert told(columns, require="roc_auc > 0.99", baseline="a").startswith("Keep the baseline, prob_a: prob_c failed")
    assert "these data cannot tell them apart" in told(rivals(), baseline="a").splitlines()[0]


def test_a_test_that_wins_on_accuracy_and_loses_on_recall_is_not_simply_the_winner():
    columns = {"y_true": [1, 1, 1, 0, 0], "pred_timid": [1, 0, 0, 0, 0], "pred_keen": [1, 1, 0, 1, 0]}
    report = reportgen.evaluate(columns, count=[9, 86, 5, 190, 1710])
    (finding,) = (finding for finding in report.evaluation.findings if finding.code == "metrics_disagree")
    assert (finding.metric, finding.value, finding.reference) == ("recall", 0.09, 0.95)
    assert repr(report).startswith("Choose by what matters: pred_timid for accuracy, but pred_keen for recall")


def test_wilcoxon_decides_whatever_other_models_are_there():
    base = np.linspace(0.7, 0.9, 10)
    table = {
        "dataset": list("abcdefghij"),
        "svm": base + 0.02,
        "knn": base + np.linspace(0.005, 0.015, 10),
        "tree": base,
    }
    e = judge(table, metric="accuracy")
    assert next(test.p for test in e.tests if test.test == "nemenyi") > 0.05
    assert (e.verdict.standings[0].outcome, e.verdict.standings[0].test, e.findings) == ("worse", "wilcoxon", [])


def test_a_slight_weakness_on_many_rows_is_no_finding():
    columns = {"y_true": [0, 0, 1, 1] * 2, "y_pred": [0, 1, 0, 1] * 2, "site": list("aaaabbbb")}
    e = judge(columns, count=np.array([800, 200, 200, 800, 794, 206, 206, 794]) * 1000, by="site")
    assert e.slices[1].against_others.p_adjusted < 1e-6
    assert "weak_slice" not in codes(e)


def test_a_printed_threshold_gives_the_printed_counts():
    (rows,) = binary(150)
    scores = (40 * rows.scores).round()
    model = judge({"y_true": rows.truth, "y_score": scores}).leader
    for point in model.operating_points:
        assert point.metrics["recall"].value == pytest.approx(recall_score(rows.truth, scores >= point.threshold))
        assert point.metrics["precision"].value == pytest.approx(precision_score(rows.truth, scores >= point.threshold))
        assert point.metrics["recall"].low <= point.held_out["recall"].value <= point.metrics["recall"].high


def test_with_costs_page_one_has_every_models_cost():
    report = reportgen.evaluate(rivals(), cost_fn=5)
    table = report.formats.render(".md").decode().split("| Best threshold |")[1]
    for model in report.models:
        assert f"| 0.5 | {model.metrics['cost_sensitive_error'].value:.3f} (" in table
        assert f"| {model.operating_points[1].threshold:g} |" in table


def test_heavy_tails_widen_the_squared_errors_interval_and_are_named():
    def covers(rng):
        estimate = MSE.estimate(RegressionSample(Rows(np.zeros(800), rng.standard_t(3, 800)), Context()))
        return estimate.low <= 3 <= estimate.high

    assert rate(covers, 150) >= 0.9
    rng = np.random.default_rng(0)
    truth = 50 * rng.normal(size=800)
    assert "heavy_tails" in codes(judge({"y_true": truth, "y_pred": truth + rng.standard_t(1.5, 800)}))
    assert "heavy_tails" not in codes(judge({"y_true": truth, "y_pred": truth + rng.normal(size=800)}))


def test_few_training_rows_do_not_show_underfitting():
    def diagnosis(n):
        columns = rivals(n, [np.sqrt(2) * norm.ppf(0.52)]) | {"split": np.resize(["train", "test"], n)}
        return judge(columns).leader.training.diagnosis

    assert diagnosis(60) != "underfitting"
    assert diagnosis(8000) == "underfitting"
