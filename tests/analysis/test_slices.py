"""Slices, their gaps, and the odds ratios of factors."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from reportgen.predictions import Factor, Rows
from reportgen.sections.slices.levels import levels_of
from reportgen.stats.weighting import Weighting
from tests.analysis.support import binary, ends, factor, regression, run

N = 4000
SITES = np.arange(N) // 5 % 20
DEPENDENCE = [{}, {"groups": np.arange(N) // 5}, {"weights": np.resize([1.0, 2, 4], N)}]


def weak_levels(evaluation):
    return [finding.level for finding in evaluation.findings if finding.code.startswith("weak_slice")]


@pytest.mark.parametrize("columns", DEPENDENCE, ids=["plain", "groups", "weights"])
@pytest.mark.parametrize("make", [binary, regression])
def test_a_planted_weak_slice_is_found_and_equal_ones_are_not(make, columns):
    (rows,) = make(N, by={"site": factor(SITES)}, **columns)
    rows = rows if make is regression else replace(rows, predicted=rows.scores >= 0.5, scores=None)
    equal = run([rows])
    assert weak_levels(equal) == []
    assert all(gap.difference.low < 0 for gap in equal.gaps)
    guessed = np.where(SITES == 7, np.random.default_rng(1).permutation(rows.predicted), rows.predicted)
    assert weak_levels(run([replace(rows, predicted=guessed)])) == ["7"]


def test_a_level_against_the_rest():
    (rows,) = binary(300, by={"site": factor(np.arange(300) % 3)})
    table = stats.contingency.crosstab(np.arange(300) % 3 == 0, (rows.scores >= 0.5) != rows.truth).count
    piece = run([rows]).slices[0]
    assert piece.p == pytest.approx(stats.fisher_exact(table).pvalue)
    assert ends(piece.error_odds_ratio) == pytest.approx(sm.stats.Table2x2(table).oddsratio_confint())


def test_a_loss_difference_is_no_surer_than_either_t_test():
    inside = np.arange(300) < 40
    (rows,) = regression(300, (np.where(inside, 0.7, 0.5),), by={"site": factor(inside)})
    errors, piece = np.abs(rows.predicted - rows.truth), run([rows]).slices[1]
    cautious = max(stats.ttest_ind(errors[inside], errors[~inside], equal_var=equal).pvalue for equal in (True, False))
    assert piece.loss_difference.value == pytest.approx(errors[inside].mean() - errors[~inside].mean())
    assert cautious * 0.99 < piece.p < cautious * 1.3


@pytest.mark.parametrize("make", [binary, regression])
def test_a_level_of_few_groups_is_not_tested(make):
    groups = np.arange(400) // 10
    pieces = run(make(400, groups=groups, by={"site": factor(groups < 3)})).slices
    assert [piece.p for piece in pieces] == [None, None]


def test_a_level_of_six_groups_has_five_degrees_of_freedom():
    groups = np.arange(600) // 10
    (rows,) = binary(600, by={"site": factor(groups < 6)})
    plain, grouped = (
        np.diff(np.log(ends(run([r]).slices[1].error_odds_ratio))) for r in (rows, replace(rows, groups=groups))
    )
    assert grouped / plain >= stats.t.ppf(0.975, 5) / stats.norm.ppf(0.975) - 1e-9


def test_small_levels_are_pooled_and_missing_is_a_level():
    codes = np.r_[np.repeat([0, 1], 30), np.arange(2, 10), -1]
    levels = levels_of(Factor(codes, tuple("abcdefghij")), Weighting(len(codes)))
    assert dict(zip(levels.names, levels.sizes, strict=True)) == {"a": 30, "b": 30, "(other)": 8, "(missing)": 1}


def test_numbers_are_cut_at_quartiles():
    levels = levels_of(np.arange(1.0, 101), Weighting(100))
    assert levels.names == ["≤ 25.5", "(25.5, 50.5]", "(50.5, 75.5]", "> 75.5"]
    assert levels.sizes.tolist() == [25] * 4


@pytest.fixture
def study():
    rng = np.random.default_rng(0)
    site, sex = rng.choice(3, 500, p=[0.5, 0.3, 0.2]), rng.random(500) < 0.4
    truth = rng.random(500) < 0.2 + 0.15 * site + 0.2 * sex
    return Rows(truth, truth, by={"site": factor(site), "sex": factor(sex)}), np.c_[
        np.ones(500), site == 1, site == 2, sex
    ]


def test_odds_ratios_of_factors(study):
    rows, design = study
    effects, fit = run([rows]).factors, sm.Logit(rows.truth, design).fit(disp=0)
    assert [effect.adjusted_odds_ratio.value for effect in effects] == pytest.approx(np.exp(fit.params[1:]))
    np.testing.assert_allclose([ends(e.adjusted_odds_ratio) for e in effects], np.exp(fit.conf_int()[1:]), rtol=1e-4)
    assert [effect.p_adjusted_wald for effect in effects] == pytest.approx(fit.pvalues[1:], rel=1e-3)
    crude = stats.fisher_exact(stats.contingency.crosstab(design[:, 3], rows.truth).count)
    assert (effects[2].odds_ratio.value, effects[2].p) == pytest.approx(tuple(crude))


def test_adjusted_odds_ratios_under_groups(study):
    (rows, design), groups = study, np.arange(500) // 10
    fit = sm.Logit(rows.truth, design).fit(disp=0, cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    effect = run([replace(rows, groups=groups)]).factors[2]
    assert ends(effect.adjusted_odds_ratio) == pytest.approx(np.exp(fit.conf_int()[3]), rel=0.005)


def test_a_separated_level_leaves_the_others_their_values(study):
    rows, design = study
    rest = design[:, 2] == 0
    effects = run([replace(rows, truth=rows.truth | ~rest)]).factors
    fit = sm.Logit(rows.truth[rest], design[rest][:, [0, 1, 3]]).fit(disp=0)
    assert (effects[1].adjusted_odds_ratio.reason, effects[1].odds_ratio.value) == ("separation", np.inf)
    assert [effects[i].adjusted_odds_ratio.value for i in (0, 2)] == pytest.approx(np.exp(fit.params[1:]))


def test_a_column_that_repeats_another(study):
    rows, design = study
    effects = run([replace(rows, by=rows.by | {"again": rows.by["sex"]})]).factors
    assert [effect.adjusted_odds_ratio.reason for effect in effects] == [None, None, "collinear", "collinear"]
    assert effects[0].adjusted_odds_ratio.value == pytest.approx(
        np.exp(sm.Logit(rows.truth, design).fit(disp=0).params[1])
    )
