"""Every figure and table of a binary report, against scikit-learn, SciPy and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.stats.contingency_tables import Table2x2, mcnemar
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.figures.style import INK, MUTED
from tests.sections.support import SECOND, boxes, curves, dots, figures, marks, printed, row, segments, tables, texts
from tests.support import binary

Y, P = binary(90, 1.6, seed=2)
Q = binary(90, 0.9, seed=1)[1]
SITE = np.array(["north", "south", "west"])[np.arange(90) % 3]
TN, FP, FN, TP = metrics.confusion_matrix(Y, P >= 0.5).ravel()
THRESHOLDS = np.sort([np.inf, *P])[::-1]
FLAGS = THRESHOLDS[:, None] <= P
FPR, TPR = (FLAGS[:, side == Y].mean(axis=1) for side in (0, 1))
ONE = reportgen.evaluate(Y, {"a": P}, cost_fn=3, prevalence=0.1, target_error=0.4, by={"site": SITE}, examples=4)
TWO = reportgen.evaluate(Y, {"a": P, "b": Q})
ALONE, PAIR = figures(ONE), figures(TWO)
approx = pytest.approx


def test_each_cell_of_the_confusion_matrix_has_its_own_caption():
    assert len({TN, FP, FN, TP}) == 4
    for plot in (ALONE["overview"], PAIR["confusions"]):
        cells = {}
        for text in plot.panels[0].axes.texts:
            cells.setdefault(text.get_position(), []).append(text.get_text())
        for place, caption, count, total in (
            ((0, 0), "TP", TP, TP + FN),
            ((1, 0), "FN", FN, TP + FN),
            ((0, 1), "FP", FP, FP + TN),
            ((1, 1), "TN", TN, FP + TN),
        ):
            assert cells[place][1].startswith(caption)
            assert printed(cells[place]) == [count, count / total]
        assert plot.panels[0].axes.yaxis_inverted()


def test_the_overview_and_the_headlines_place_each_metric():
    called = P >= 0.5
    expected = [metrics.roc_auc_score(Y, P), metrics.average_precision_score(Y, P), metrics.accuracy_score(Y, called)]
    assert dots(ALONE["overview"], 1)[:3, 0] == approx(expected)
    assert segments(ALONE["overview"], 1)[2, [0, 2]] == approx(proportion_confint(TP + TN, 90, method="wilson"))
    assert marks(ALONE["overview"], 1, MUTED)[:3, 0] == approx([0.5, Y.mean(), 1 - Y.mean()])
    assert [dots(PAIR["headlines"], panel)[0, 0] for panel in range(3)] == approx(expected)
    assert dots(PAIR["headlines"], 0, SECOND)[0] == approx([metrics.roc_auc_score(Y, Q), 1])


def distinct(points):
    """A curve also holds the round thresholds, which repeat its points."""
    return points[np.r_[True, (np.diff(points, axis=0) != 0).any(axis=1)]]


def test_roc_and_precision_recall():
    plot, precision = ALONE["roc_and_pr"], [metrics.precision_score(Y, flags) for flags in FLAGS[1:]]
    assert distinct(curves(plot, 0)[0]) == approx(np.column_stack([FPR, TPR]), abs=1e-6)
    assert np.trapezoid(TPR, FPR) == approx(metrics.roc_auc_score(Y, P))
    corners = curves(plot, 1)[0][::2]
    assert distinct(corners[corners[:, 0] > 0]) == approx(np.column_stack([TPR[1:], precision]), abs=1e-6)
    assert dots(plot, 0)[0] == approx([FP / (FP + TN), TP / (TP + FN)])
    assert dots(plot, 1)[0] == approx([TP / (TP + FN), TP / (TP + FP)])


def test_the_scores_of_positives_rise_and_those_of_negatives_hang():
    above, below = boxes(ALONE["scores"], 0)
    for drawn, side, scores in ((above, 1, P[Y == 1]), (below, -1, P[Y == 0])):
        assert drawn[:, 3] == approx(side * np.sqrt(np.histogram(scores, 25, (0, 1))[0] / len(scores)), abs=1e-5)


def test_the_cost_curve_is_the_least_of_all_cost_lines():
    x, y = curves(ALONE["costs"], 0)[0].T
    assert y == approx((np.outer(x, 1 - TPR) + np.outer(1 - x, FPR)).min(axis=1), abs=1e-5)
    assert curves(ALONE["costs"], 0, INK)[0][0, 0] == approx(0.1 * 3 / (0.1 * 3 + 0.9))


def test_recall_and_cost_are_drawn_against_the_threshold():
    thresholds, costs = curves(ALONE["by_threshold"], 1)[0][2::2].T
    flags = thresholds[:, None] <= P
    assert costs == approx(((flags & (Y == 0)).sum(axis=1) + 3 * (~flags & (Y == 1)).sum(axis=1)) / 90, abs=1e-5)
    assert curves(ALONE["by_threshold"], 0, INK)[0][2::2, 1] == approx(flags[:, Y == 1].mean(axis=1), abs=1e-5)


def test_gains_lift_and_the_error_trade_off():
    plot, found = ALONE["gains"], np.r_[0, np.cumsum(Y[np.argsort(-P)])] / Y.sum()
    assert distinct(curves(plot, 0)[0]) == approx(np.column_stack([FLAGS.mean(axis=1), TPR]), abs=1e-5)
    assert curves(plot, 1)[0][[9, 49], 1] == approx([found[9] / 0.1, found[45] / 0.5], abs=1e-4)
    inner = (np.minimum(FPR, TPR) > 0) & (np.maximum(FPR, TPR) < 1)
    assert all(
        np.abs(curves(plot, 2)[0] - point).max(axis=1).min() < 1e-3
        for point in stats.norm.ppf(np.column_stack([FPR, 1 - TPR])[inner])
    )


def test_net_benefit():
    for (threshold, benefit), (_, of_all) in zip(
        curves(ALONE["gains"], 3)[0], curves(ALONE["gains"], 3, MUTED)[0], strict=True
    ):
        worth = np.where(Y == 1, 1, -threshold / (1 - threshold))
        assert [benefit, of_all] == approx([(worth * (threshold <= P)).mean(), worth.mean()], abs=1e-5)


def test_the_reliability_diagram_and_the_parts_of_the_brier_score():
    observed, predicted = calibration_curve(Y, P, n_bins=10, strategy="uniform")
    shares = np.histogram(P, 10, (0, 1))[0] / 90
    groups = [(group.low <= P) & (group.high > P) for group in ONE["a"].calibration.curve.groups]
    assert dots(ALONE["calibration"], 0) == approx(np.array([[P[rows].mean(), Y[rows].mean()] for rows in groups]))
    assert curves(ALONE["calibration"], 0)[0][:, 1] == approx(ONE["a"].calibration.curve.observed)
    assert boxes(ALONE["calibration"], 1)[0][:, 3] == approx(shares)
    told, shares = ONE["a"].calibration, shares[shares > 0]
    binned = observed[np.unique((P * 10).astype(int), return_inverse=True)[1]]
    # Resolution is what the bins' own rates gain over always giving the prevalence.
    assert told.resolution == approx(Y.var() - metrics.brier_score_loss(Y, binned))
    assert [told.reliability, told.uncertainty] == approx([shares @ (predicted - observed) ** 2, Y.var()])
    assert told.reliability - told.resolution + told.uncertainty + told.within_bins == approx(
        metrics.brier_score_loss(Y, P)
    )


def test_odds():
    table, ratios = Table2x2([[TP, FP], [FN, TN]]), metrics.class_likelihood_ratios(Y, P >= 0.5)
    assert [dots(ALONE["odds_ratios"], at)[0, 0] for at in range(3)] == approx([table.oddsratio, *ratios])
    assert segments(ALONE["odds_ratios"], 0)[0, [0, 2]] == approx(table.oddsratio_confint())
    flagged, cleared = tables(ONE, "odds")[0]
    assert printed(flagged[1:]) == [TP, FP, TP / (TP + FP), TP / FP, np.log(TP / FP)]
    assert printed(cleared[1:]) == [FN, TN, FN / (FN + TN), FN / TN, np.log(FN / TN)]
    assert printed([flagged[1].partition("(")[2]]) == [table.fittedvalues[0, 0]]
    cells = metrics.confusion_matrix(Y, Q >= 0.5)
    expected = [stats.fisher_exact(cells)[1], *(stats.chi2_contingency(cells, yates)[1] for yates in (False, True))]
    assert printed(row(tables(TWO, "odds")[2], "b")[:3]) == [max(p, 0.001) for p in expected]


def test_differences_and_their_table():
    gap = metrics.roc_auc_score(Y, P) - metrics.roc_auc_score(Y, Q)
    assert dots(PAIR["differences"], 0, SECOND)[0, 0] == approx(gap)
    rights = (P >= 0.5) == Y, (Q >= 0.5) == Y
    between, against = tables(TWO, "comparison")
    difference, _, p = next(cells[2:] for cells in between if cells[1] == "Accuracy")
    assert printed([between[0][2], difference]) == [gap, rights[0].mean() - rights[1].mean()]
    assert printed([p]) == [mcnemar(metrics.confusion_matrix(*rights)).pvalue]
    wrong = int((~rights[1]).sum())
    p = stats.binomtest(wrong, 90, Y.mean(), "less").pvalue
    assert printed(row(against, "b")[1:]) == [wrong / 90, Y.mean(), p, stats.beta(wrong + 1, 91 - wrong).cdf(Y.mean())]


def test_the_posterior_of_the_error_rate():
    x, y = curves(ALONE["posterior"], 0)[0].T
    belief = stats.beta(FP + FN + 1, TP + TN + 1)
    assert y == approx(belief.pdf(x) / belief.pdf((FP + FN) / 90), abs=2e-3)
    assert curves(ALONE["posterior"], 0, MUTED)[0][0, 0] == 0.4


def test_the_metric_tables_put_each_model_in_its_own_column():
    for section, title, measure in (
        ("verdict", "Recall", lambda s: metrics.recall_score(Y, s >= 0.5)),
        ("metrics", "MCC", lambda s: metrics.matthews_corrcoef(Y, s >= 0.5)),
        ("curves", "ROC AUC", lambda s: metrics.roc_auc_score(Y, s)),
        ("calibration", "Log loss", lambda s: metrics.log_loss(Y, s)),
    ):
        assert printed(row(tables(TWO, section)[0], title)[:2]) == [measure(P), measure(Q)]
    assert printed(row(tables(TWO, "calibration")[0], "Log loss")[2:3]) == [metrics.log_loss(Y, np.full(90, Y.mean()))]


def test_the_tables_of_costs():
    cost, points, deployed, benefit, top = tables(ONE, "costs")
    recall, fpr = TP / (TP + FN), FP / (FP + TN)
    assert printed(cost[0][1:2]) == [(FP + 3 * FN) / 90]
    assert printed(points[0][1:5]) == [0.5, recall, 1 - fpr, TP / (TP + FP)]
    assert printed(deployed[0][1:2]) == [0.1 * recall / (0.1 * recall + 0.9 * fpr)]
    assert printed(benefit[0][-2:-1]) == [(TP - FP) / 90]
    best = Y[np.argsort(-P)[:18]]
    assert printed(row(top, "20%")) == [best.mean(), best.sum() / Y.sum(), best.mean() / Y.mean()]


def test_slices_and_factors():
    levels, wrong = [site == SITE for site in ("north", "south", "west")], (P >= 0.5) != Y
    aucs = [metrics.roc_auc_score(Y[inside], P[inside]) for inside in levels]
    odds = [Table2x2(metrics.confusion_matrix(wrong, inside)).oddsratio for inside in levels]
    assert dots(ALONE["slices"], 0)[:, 0] == approx(aucs)
    assert dots(ALONE["slices"], 1)[:, 0] == approx([own - (sum(aucs) - own) / 2 for own in aucs])
    assert [piece.error_odds_ratio.value for piece in ONE.evaluation.slices] == approx(odds)
    by_level, gaps, calibration, factors = tables(ONE, "slices")
    recalls = [metrics.recall_score(Y[inside], P[inside] >= 0.5) for inside in levels]
    assert printed(row(by_level, "south")[:3]) == [30, aucs[1], recalls[1]]
    assert printed(row(by_level, "south")[-2:-1]) == [aucs[1] - (aucs[0] + aucs[2]) / 2]
    assert printed(row(calibration, "site: south")[:1]) == [Y[levels[1]].sum() / P[levels[1]].sum()]
    assert printed(gaps[0][4:5]) == [np.ptp(recalls)]
    fit = sm.Logit(Y, sm.add_constant(np.column_stack(levels[1:]) * 1.0)).fit(disp=0)
    assert dots(ALONE["factors"], 1, INK)[:, 0] == approx(np.exp(fit.params[1:]))
    assert printed(row(factors, "west")[-2:]) == [np.exp(fit.params[2]), fit.pvalues[2]]


def test_the_worst_mistakes_are_the_surest():
    worst = np.argsort(-abs(Y - P))[:4]
    (listed,) = tables(ONE, "examples")
    assert [printed(cells) for cells in listed] == [[at + 1, Y[at], 1 - Y[at], P[at]] for at in worst]


def test_the_decision_figure_draws_each_value_and_its_paired_gap():
    first, second = (metrics.roc_auc_score(Y, scores) for scores in (P, Q))
    plot = PAIR["decision"]
    assert [dots(plot, 0)[0, 0], dots(plot, 0, SECOND)[0, 0]] == approx([first, second])
    gap = TWO.evaluation.deciding_test("b", "a", "roc_auc").difference
    assert dots(plot, 1, SECOND)[0, 0] == approx(second - first)
    assert segments(plot, 1, SECOND)[0, [0, 2]] == approx([gap.low, gap.high])


def test_the_decision_figure_of_several_models_says_that_its_gaps_are_not_adjusted():
    assert "its own pair" in figures(reportgen.evaluate(Y, {"a": P, "b": Q, "c": P * Q}))["decision"].note
    assert PAIR["decision"].note == ""


def test_each_model_has_its_own_confusion_matrix_and_slices_stand_worst_first():
    assert {str(count) for count in metrics.confusion_matrix(Y, Q >= 0.5).ravel()} <= set(
        texts(figures(TWO, "b")["confusions"])
    )
    aucs = {site: metrics.roc_auc_score(Y[site == SITE], P[site == SITE]) for site in set(SITE)}
    assert [cells[0] for cells in tables(ONE, "slices")[0][1:]] == sorted(aucs, key=aucs.get)
    assert "no slice differs significantly" in ONE.formats.render(".html").decode()


def test_only_nearly_perfect_curves_get_a_zoom_that_holds_their_bend():
    truth, scores = binary(3000, 4.0)
    plot = figures(reportgen.evaluate(truth, scores))["corner"]
    fpr, tpr, _ = metrics.roc_curve(truth, scores)
    assert np.maximum(fpr, 1 - tpr).min() < plot.panels[0].x_limits[1] < 0.31
    assert "corner" not in ALONE
