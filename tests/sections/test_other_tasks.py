"""The figures and tables of many classes, regression, resampling, ranks and history, against independent answers."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics

import reportgen
from reportgen.figures.style import FAILED, INK, MUTED
from tests.sections.support import SECOND, boxes, curves, dots, figures, marks, printed, row, segments, tables, texts
from tests.support import binary

RNG = np.random.default_rng(0)
CLASS = np.repeat([0, 1, 2], [20, 30, 40])
CHANCES = special.softmax(RNG.normal(size=(90, 3)) + 1.2 * np.eye(3)[CLASS], axis=1)
CALLED = CHANCES.argmax(axis=1)
TRUTH = RNG.normal(10, 3, 100)
GUESS = TRUTH + RNG.normal(0.5, 1, 100)
approx = pytest.approx


def test_the_confusion_of_many_classes_has_true_classes_as_rows():
    report, cells = reportgen.evaluate(CLASS, CHANCES, examples=3), metrics.confusion_matrix(CLASS, CALLED)
    drawn = texts(figures(report)["class_confusion"])
    shares = np.round(100 * cells / cells.sum(axis=1, keepdims=True))
    assert [int(text) for text in drawn] == [*cells[cells > 0], *shares[cells > 0]]
    _, per_class, confused = tables(report, "metrics")
    precision, recall, f1, support = metrics.precision_recall_fscore_support(CLASS, CALLED, average=None)
    assert [cells[0] for cells in per_class] == list(map(str, np.argsort(f1)))
    assert printed(row(per_class, "1")[:3]) == [support[1], precision[1], recall[1]]
    truth, called = np.unravel_index((cells * (1 - np.eye(3))).argmax(), (3, 3))
    assert printed(confused[0]) == [truth, called, cells[truth, called], cells[truth, called] / support[truth]]
    surest = np.argsort(-CHANCES.max(axis=1) * (CALLED != CLASS))[:3]
    assert [int(example.id) - 1 for example in report.models[0].examples] == surest.tolist()


def test_each_class_has_its_own_curves():
    drawn = figures(reportgen.evaluate(CLASS, CHANCES))
    fpr, tpr = curves(drawn["class_curves"], 0, SECOND)[0].T
    assert np.trapezoid(tpr, fpr) == approx(metrics.roc_auc_score(CLASS == 1, CHANCES[:, 1]), abs=2e-3)
    fpr, tpr, _ = metrics.roc_curve(CLASS == 1, CHANCES[:, 1])
    x, y = curves(drawn["class_costs"], 0, SECOND)[0].T
    assert y == approx((np.outer(x, 1 - tpr) + np.outer(1 - x, fpr)).min(axis=1), abs=1e-5)


def test_residuals_are_the_prediction_minus_the_truth():
    report, errors = reportgen.evaluate(TRUTH, GUESS, examples=3), GUESS - TRUTH
    drawn = figures(report)
    for panel, points in enumerate((np.column_stack([TRUTH, GUESS]), np.column_stack([GUESS, errors]))):
        distances = np.abs(dots(drawn["residuals"], panel)[:, None] - points).max(axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.03
    bars = boxes(drawn["residual_spread"], 0)[0]
    assert bars[:, 3] == approx(np.histogram(errors, [*bars[:, 0], bars[-1, 2]], density=True)[0])
    z, quantiles = curves(drawn["residual_spread"], 1)[0].T
    assert quantiles == approx(np.quantile(errors, stats.norm.cdf(z).round(12), method="averaged_inverted_cdf"))
    fifths = errors[np.argsort(TRUTH)].reshape(5, 20)
    assert dots(drawn["by_target"], 0)[:, 0] == approx(np.sqrt((fifths**2).mean(axis=1)))
    assert dots(drawn["by_target"], 2)[:, 0] == approx(fifths.mean(axis=1))
    assert [int(example.id) - 1 for example in report.models[0].examples] == np.argsort(-abs(errors))[:3].tolist()


def test_plots_that_stand_side_by_side_have_the_same_scales():
    truth, scores = binary(300)
    reports = {
        ("residuals", "by_target"): reportgen.evaluate(TRUTH, {"a": GUESS, "b": 4 * GUESS - 3 * TRUTH}),
        ("by_threshold", "scores"): reportgen.evaluate(truth, {"a": scores, "b": scores**6}),
    }
    for names, report in reports.items():
        first, second = (
            [(panel.x_limits, panel.y_limits) for name in names for panel in figures(report, model)[name].panels]
            for model in "ab"
        )
        assert first == second


def test_each_fold_is_a_dot_and_the_table_has_the_corrected_t():
    (truth, first), second, fold = binary(200), binary(200, 1.0, 1)[1], np.arange(200) % 5
    report = reportgen.evaluate(truth, {"a": first, "b": second}, fold=fold)
    aucs = np.array(
        [[metrics.roc_auc_score(truth[fold == k], s[fold == k]) for k in range(5)] for s in (first, second)]
    )
    assert dots(figures(report)["folds"], 0, SECOND)[:, 0] == approx(aucs[1])
    gaps = aucs[0] - aucs[1]
    p = 2 * stats.t.sf(abs(gaps.mean()) / np.sqrt(gaps.var(ddof=1) * (1 / 5 + 1 / 4)), 4)
    assert printed(tables(report, "comparison")[0][0][2::2]) == [gaps.mean(), p]


def test_training_stands_against_test():
    guess = np.where(np.arange(100) < 50, TRUTH + 0.2 * (GUESS - TRUTH), GUESS)
    report = reportgen.evaluate(TRUTH, guess, split=["train"] * 50 + ["test"] * 50)
    train, test = (metrics.root_mean_squared_error(TRUTH[part], guess[part]) for part in (slice(50), slice(50, None)))
    plot = figures(report)["training"]
    assert [marks(plot, 0, MUTED)[0, 0], dots(plot, 0)[0, 0]] == approx([train, test])
    assert printed(tables(report, "resampling")[0][0][2:5]) == [train, test, train - test]


def test_bias_and_variance_stack_to_the_squared_error():
    guesses = GUESS + np.random.default_rng(1).normal(size=(4, 100))
    report = reportgen.evaluate(np.tile(TRUTH, 4), guesses.ravel(), repeat=np.repeat(np.arange(4), 100))
    (bias,), (variance,) = boxes(figures(report)["bias_variance"], 0)
    assert bias[[0, 2]] == approx([0, np.mean((guesses.mean(axis=0) - TRUTH) ** 2)])
    assert variance[[0, 2]] == approx([bias[2], np.mean((guesses - TRUTH) ** 2)])


def ranked(scores):
    frame = pd.DataFrame(scores, columns=list("abcdefgh"[: scores.shape[1]]))
    return reportgen.evaluate(frame.assign(dataset=[f"set {at}" for at in frame.index]), direction="higher")


def test_the_critical_difference_diagram_joins_the_models_that_it_cannot_part():
    scores = np.random.default_rng(0).normal(size=(12, 3)) + np.array([3.0, 2.7, 0])
    report, ranks = ranked(scores), stats.rankdata(-scores, axis=1).mean(axis=0)
    critical = stats.studentized_range.ppf(0.95, 3, np.inf) / np.sqrt(2) * np.sqrt(3 * 4 / (6 * 12))
    plot = figures(report)["critical_difference"]
    assert {f"{name} ({rank:.2f})" for name, rank in zip("abc", ranks, strict=True)} <= set(texts(plot))
    assert printed(texts(plot)[:1]) == [critical]
    *_, (left, _, right, _) = segments(plot, 0, INK)
    assert [left, right] == approx(sorted(ranks[:2]), abs=0.04)
    assert dots(figures(report)["datasets"], 0, SECOND)[:, 0] == approx(scores[:, 1])
    assert [printed(cells[1:]) for cells in tables(report, "ranking")[0]] == scores[:, np.argsort(ranks)].tolist()
    record, gap, _, mean_gap, _ = row(tables(report, "ranking")[1], "a − b")
    wins = int((scores[:, 0] > scores[:, 1]).sum())
    assert record == f"{wins} / 0 / {12 - wins}"
    walsh = [(x + y) / 2 for x, y in itertools.combinations_with_replacement(scores[:, 0] - scores[:, 1], 2)]
    assert printed([gap, mean_gap]) == [ranks[0] - ranks[1], np.median(walsh)]


def test_nemenyi_decides_nothing_until_friedman_has_found_a_difference():
    scores = np.random.default_rng(174).normal(size=(10, 8))
    evaluation = ranked(scores).evaluation
    nemenyi = min(test.p for test in evaluation.tests if test.test == "nemenyi")
    assert nemenyi < 0.05 < stats.friedmanchisquare(*scores.T).pvalue
    assert {standing.outcome for standing in evaluation.verdict.standings} == {"undecided"}


def test_the_history_shows_each_run_and_marks_those_that_failed(tmp_path):
    truth = np.arange(1000) % 2
    for right in (900, 700, 880):
        predicted = np.where(np.arange(1000) < right, truth, 1 - truth)
        report = reportgen.evaluate(truth, predicted, history=tmp_path, require="accuracy >= 0.8")
    plot = figures(report)["trends"]
    assert curves(plot, 0)[-1][:, 1] == approx([0.9, 0.7, 0.88])
    assert marks(plot, 0, FAILED).tolist() == [[-2, 0.7]]
    assert printed([tables(report, "history")[0][0][at] for at in (2, 3, 5)]) == [0.7, 0.9, 0.88]
