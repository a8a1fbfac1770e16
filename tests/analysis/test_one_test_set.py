"""The tests and intervals of models on one test set, against other tools."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

from reportgen.predictions import ModelPredictions, Rows
from tests.analysis.support import binary, codes, ends, find, ids, regression, run


@pytest.fixture(scope="module")
def models():
    return [replace(rows, scores=rows.scores.round(1)) for rows in binary(skills=(2.2, 1.2, 1.0))]


@pytest.fixture(scope="module")
def evaluation(models):
    return run(models, target_error=0.2)


def right(rows):
    return (rows.scores >= 0.5) == rows.truth


def test_delong_against_all_pairs(models, evaluation):
    wins = [(np.sign(np.subtract.outer(m.scores[m.truth], m.scores[~m.truth])) + 1) / 2 for m in models[:2]]
    gap = wins[0] - wins[1]
    error = np.hypot(stats.sem(gap.mean(axis=0)), stats.sem(gap.mean(axis=1)))
    test = find(evaluation, "delong")
    assert (test.statistic, test.p) == pytest.approx((gap.mean() / error, 2 * stats.norm.sf(gap.mean() / error)))
    assert ends(test.difference) == pytest.approx(stats.norm.interval(0.95, gap.mean(), error))


def test_mcnemar_cochran_and_holm(models, evaluation):
    table = stats.contingency.crosstab(right(models[0]), right(models[1])).count
    assert find(evaluation, "mcnemar").p == pytest.approx(mcnemar(table).pvalue)
    assert find(evaluation, "cochran_q").p == pytest.approx(cochrans_q(np.transpose([*map(right, models)])).pvalue)
    family = [test for test in evaluation.tests if test.test == "delong"]
    assert [t.p_adjusted for t in family] == pytest.approx(multipletests([t.p for t in family], method="holm")[1])


def test_association(evaluation):
    table = evaluation.models[0].confusion
    assert find(evaluation, "fisher").p == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6, abs=0)
    assert find(evaluation, "wald").p == pytest.approx(sm.stats.Table2x2(table).oddsratio_pvalue(), rel=1e-6, abs=0)
    for id, yates in (("chi_square", False), ("chi_square_yates", True)):
        assert find(evaluation, id).statistic == pytest.approx(stats.chi2_contingency(table, yates).statistic)


def test_error_against_the_target(models, evaluation):
    errors = np.count_nonzero(~right(models[0]))
    assert find(evaluation, "binomial").p == pytest.approx(stats.binomtest(errors, 200, 0.2, "less").pvalue)
    assert evaluation.models[0].posterior.p_below_target == pytest.approx(stats.beta.cdf(0.2, errors + 1, 201 - errors))


def test_the_verdict_follows_the_adjusted_tests(models, evaluation):
    assert evaluation.verdict.leader == "a"
    assert {(s.outcome, s.test) for s in evaluation.verdict.standings} == {("worse", "delong")}
    against_c = run(models, baseline="c", metric="error_rate").verdict
    assert {s.model: s.outcome for s in against_c.standings} == {"a": "better", "b": "undecided"}


def test_regression_losses():
    models = regression(spreads=(0.5, 0.6))
    evaluation, errors = run(models), [np.abs(m.predicted - m.truth) for m in models]
    on_mae = stats.ttest_rel(*errors)
    assert find(evaluation, "paired_t", "mae").p == pytest.approx(on_mae.pvalue)
    assert ends(find(evaluation, "paired_t", "mae").difference) == pytest.approx(tuple(on_mae.confidence_interval()))
    assert find(evaluation, "paired_t", "rmse").p == pytest.approx(stats.ttest_rel(*np.square(errors)).pvalue)
    assert find(evaluation, "wilcoxon").p == pytest.approx(stats.wilcoxon(*errors).pvalue)


def test_the_influence_test_under_groups_has_the_clustered_error():
    groups = np.arange(200) // 4
    models = regression(spreads=(0.5, 0.6), groups=groups)
    gap = np.subtract(*(np.abs(m.predicted - m.truth) for m in models))
    fit = sm.OLS(gap, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    test = find(run(models), "influence", "mae")
    assert test.statistic == pytest.approx(fit.tvalues[0])
    assert 20 < test.df <= 49
    assert test.p == pytest.approx(2 * stats.t.sf(abs(test.statistic), test.df))


def test_copies_within_a_group_add_nothing(models):
    copies = np.repeat(np.arange(200), 5)
    plain, grouped = run(models), run([replace(rows[copies], groups=copies) for rows in models])
    for id in ("accuracy", "precision", "f1", "mcc", "roc_auc", "average_precision", "brier"):
        assert ends(grouped.models[0].metrics[id]) == pytest.approx(ends(plain.models[0].metrics[id]), abs=0.006), id
    assert not {"delong", "mcnemar", "binomial"} & ids(grouped)
    assert {find(grouped, id).reason for id in ("fisher", "chi_square", "cochran_q")} == {"dependent_rows"}


def test_partial_overlap_is_tested_on_the_shared_rows(models):
    first, second = (replace(rows, cases=np.arange(200)) for rows in models[:2])
    evaluation = run([first[:150], second[:49:-1]])
    assert find(evaluation, "delong").p == pytest.approx(find(run([first[50:150], second[50:150]]), "delong").p)
    assert (evaluation.findings[0].code, evaluation.findings[0].count) == ("partial_overlap", 100)


def test_different_test_sets_are_not_tested():
    evaluation = run([ModelPredictions("", binary(seed=seed)[0], test_set=seed) for seed in (0, 1)])
    assert all(len(test.models) == 1 for test in evaluation.tests)
    assert (codes(evaluation)[0], evaluation.verdict.standings[0].outcome) == ("different_test_sets", "untested")


def test_tied_models(models):
    evaluation = run([models[0]] * 3)
    assert (find(evaluation, "mcnemar").p, find(evaluation, "cochran_q").p) == (1, 1)
    assert find(evaluation, "delong").reason == "no_variation"


def test_a_trivial_model_that_is_never_right_is_no_target():
    truth = np.eye(3, dtype=bool)[np.arange(30) % 3]
    evaluation = run([Rows(truth, truth, weights=np.linspace(1, 2, 30))])
    assert find(evaluation, "binomial").reason == "no_variation"
