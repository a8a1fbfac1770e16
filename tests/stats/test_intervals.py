"""The building blocks of intervals."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from reportgen.stats.cells import Cells
from reportgen.stats.intervals import auc_score_interval, difference_interval, implied_wilson, wilson
from reportgen.stats.odds import log_odds_ratio_interval
from reportgen.stats.weighting import Influence, Weighting

Z = stats.norm.ppf(0.975)


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (10, 10), (3, 17), (990, 1000)])
def test_wilson(hits, n):
    expected = proportion_confint(hits, n, method="wilson")
    assert wilson(hits / n, n, Z) == pytest.approx(expected)
    variance = hits * (n - hits) / n**3
    assert implied_wilson(hits / n, variance, (0, 1), 1 / n, Z) == pytest.approx(expected, abs=0.1 / n)


def test_newcombe():
    first, second = ((hits / n, *wilson(hits / n, n, Z)) for hits, n in ((56, 70), (48, 80)))
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert difference_interval(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("table", [(10, 0, 4, 7), (0, 5, 3, 9), (0, 5, 5, 0), (20, 3, 0, 1)])
def test_an_empty_cell_gets_the_exact_interval(table):
    expected = stats.contingency.odds_ratio(np.reshape(table, (2, 2))).confidence_interval()
    assert np.exp(log_odds_ratio_interval(Cells(*table), Z)) == pytest.approx(tuple(expected), rel=1e-6)


def test_wald_interval_of_the_odds_ratio():
    expected = sm.stats.Table2x2([[30, 7], [5, 22]]).log_oddsratio_confint()
    assert log_odds_ratio_interval(Cells(30, 7, 5, 22), Z) == pytest.approx(expected)


def test_the_score_interval_ends_where_its_test_rejects():
    for t in auc_score_interval(0.9, 12, 30, Z):
        variance = t * (1 - t) * (1 + 20 * ((1 - t) / (2 - t) + t / (1 + t))) / 360
        assert abs(0.9 - t) == pytest.approx(Z * math.sqrt(variance))


def test_the_variance_under_even_groups_is_the_clustered_sandwich():
    groups = 2 * (np.arange(90) % 15)
    values, weighting = np.random.default_rng(0).normal(size=90) + groups % 3, Weighting(90, None, None, groups)
    fit = sm.OLS(values, np.ones(90)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    influence = Influence(lambda: (values - values.mean()) / 90)
    assert (weighting.variance(influence), weighting.df) == pytest.approx((fit.bse[0] ** 2, 14))


def test_the_variance_under_uneven_groups_is_the_jackknifes():
    rng = np.random.default_rng(0)
    groups, weights = rng.integers(15, size=90), rng.lognormal(size=90)
    values, weighting = rng.normal(size=90) + groups % 3, Weighting(90, weights, None, groups)
    mean = np.average(values, weights=weights)
    without = np.array([np.average(values[groups != g], weights=weights[groups != g]) for g in range(15)])
    influence = Influence(lambda: (values - mean) / weighting.total)
    assert weighting.variance(influence) == pytest.approx(14 / 15 * np.sum((without - mean) ** 2))
    assert weighting.df == pytest.approx(weights.sum() ** 2 / np.sum(np.bincount(groups, weights) ** 2))


def test_a_contrast_has_the_degrees_of_freedom_of_its_thinner_side():
    groups = np.arange(200) // 4
    assert Weighting(200, groups=groups).contrasting(groups < 6).df == 5


def test_one_unit_that_makes_the_variance_leaves_two_degrees_of_freedom():
    assert Weighting(1000).df_of_sums(np.eye(1000)[0]) == pytest.approx(2, rel=0.01)
    assert Weighting(1000).df_of_sums(np.random.default_rng(0).normal(size=1000)) == pytest.approx(1000, rel=0.2)


def test_a_design_effect_that_rests_on_few_groups_is_doubted():
    def worth(groups_with_a_mistake):
        wrong = (np.arange(1000) % 10 == 0) & (np.arange(1000) // 10 < groups_with_a_mistake)
        return Weighting(1000, groups=np.arange(1000) // 10).inverse_design_effect(
            Influence(lambda: (wrong - wrong.mean()) / 1000)
        )

    assert 0.1 < worth(2) < 0.6
    assert worth(40) == pytest.approx(1)
