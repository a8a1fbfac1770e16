"""The tests' statistics and p-values, against SciPy, statsmodels and published tables."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

from reportgen.stats import friedman
from reportgen.stats.cells import Cells
from reportgen.stats.odds import chi_square, fisher_p
from reportgen.stats.paired import binomial_cdf, cochran_q, holm, mcnemar_p, wilcoxon

TABLES = [(3, 1, 1, 3), (10, 0, 4, 7), (0, 5, 5, 0), (5, 5, 5, 5), (900, 40, 31, 2), (40_000, 39_000, 41_000, 40_500)]


@pytest.mark.parametrize("table", TABLES)
def test_fisher_and_chi_square(table):
    cells, square = Cells(*map(float, table)), np.reshape(table, (2, 2))
    assert fisher_p(cells) == pytest.approx(stats.fisher_exact(square).pvalue)
    for yates in (False, True):
        assert chi_square(cells, yates=yates) == pytest.approx(stats.chi2_contingency(square, yates)[:2])


@pytest.mark.parametrize("size", [1e8, 1e13])
def test_fisher_meets_chi_square_at_huge_counts(size):
    cells = Cells(size, size, size, size + 4 * round(math.sqrt(size)))
    assert fisher_p(cells) == pytest.approx(chi_square(cells, yates=True)[1], rel=1e-3)


@pytest.mark.parametrize(("first", "second"), [(0, 0), (0, 6), (4, 4), (12, 3), (5100, 4900)])
def test_mcnemar_and_binomial(first, second):
    assert mcnemar_p(first, second) == pytest.approx(mcnemar([[1, first], [second, 1]], exact=True).pvalue)
    assert binomial_cdf(first, first + second, 0.49) == pytest.approx(stats.binom.cdf(first, first + second, 0.49))


def test_cochran_with_counts():
    rng = np.random.default_rng(0)
    correct, counts = rng.random((40, 4)) < [0.6, 0.7, 0.8, 0.7], rng.integers(1, 4, 40)
    expected = cochrans_q(np.repeat(correct, counts, axis=0))
    assert cochran_q(list(correct.T), counts * 1.0) == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.parametrize(("n", "digits"), [(8, 9), (8, 0), (30, 9), (30, 1), (200, 9), (200, 0)])
def test_wilcoxon(n, digits):
    differences = np.random.default_rng(n).normal(0.4, 1.5, n).round(digits)
    assert wilcoxon(differences)[:2] == pytest.approx(tuple(stats.wilcoxon(differences)))
    distinct, counts = np.unique(differences, return_counts=True)
    assert wilcoxon(distinct, counts * 1.0) == pytest.approx(wilcoxon(differences))


def test_holm_leaves_out_tests_that_were_not_made():
    p = [0.04, 0.001, 0.03, 0.5, 0.03]
    assert holm([None, *p]) == pytest.approx([None, *multipletests(p, method="holm")[1]])


def test_friedman_with_ties():
    scores = np.random.default_rng(0).integers(5, size=(12, 4)) / 10
    assert friedman.friedman(friedman.rank_rows(scores)) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))


def test_the_worked_example_of_zhou_zhihua():
    ranks = np.array([[1, 2, 3], [1, 2.5, 2.5], [1, 2, 3], [1, 2, 3]])
    assert friedman.friedman_f(ranks) == pytest.approx((24.429, stats.f.sf(24.429, 2, 6)), rel=1e-4)
    assert friedman.critical_difference(4, 3, 0.95) == pytest.approx(1.657, abs=5e-4)


def test_full_agreement_has_the_chance_of_drawing_one_order_each_time():
    assert friedman.friedman_f(np.tile([1.0, 2, 3], (3, 1))) == pytest.approx((math.inf, 1 / 36))


@pytest.mark.parametrize(("width", "k"), [(0.5, 2), (3.3, 3), (4.5, 10), (6.0, 50)])
def test_studentized_range(width, k):
    assert friedman.range_tail(width, k) == pytest.approx(stats.studentized_range.sf(width, k, np.inf), rel=1e-5)


def test_rounding_noise_does_not_break_a_tie():
    assert friedman.rank_rows(np.array([[0.3 - 0.2, 0.2 - 0.1, 0.5]])).tolist() == [[1.5, 1.5, 3]]
