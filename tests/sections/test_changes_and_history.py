"""The figures and tables that set a model against another, or against its past."""

import numpy as np
from pytest import approx

import reportgen
from reportgen.figures.style import FAILED, INK
from tests.sections.support import SECOND, curves, dots, figures, marks, printed, row, tables

RNG = np.random.default_rng(0)
Y, SITE = RNG.random(600) < 0.5, np.resize(["a", "b"], 600)
OLD, NEW = (Y ^ (RNG.random(600) < wrong) for wrong in (0.2, np.where(SITE == "a", 0.05, 0.35)))
REVIEW = reportgen.evaluate(Y, {"old": OLD, "new": NEW}, baseline="old", by={"site": SITE}, margin=0.02)
GAIN = (NEW == Y) * 1 - (OLD == Y)


def test_the_changes_by_slice_are_drawn_and_printed_worst_first():
    gains = [GAIN.mean(), GAIN[SITE == "b"].mean(), GAIN[SITE == "a"].mean()]
    assert dots(figures(REVIEW)["changes"], 0, SECOND)[:, 0] == approx(gains)
    rows, _, parts = tables(REVIEW, "changes")
    assert printed(rows[0][1:]) == [(GAIN > 0).sum(), (GAIN < 0).sum(), GAIN.sum()]
    assert parts[0][0] == "site: b"
    assert printed(row(parts, "site: b")[1:4]) == [*((own == Y)[SITE == "b"].mean() for own in (OLD, NEW)), gains[1]]


def test_the_margin_is_drawn_on_the_losing_side():
    assert curves(figures(REVIEW)["differences"], 0, FAILED)[0][:, 0] == approx([-0.02, -0.02])


def test_the_control_chart_has_levels_failed_nights_rows_and_prevalence(tmp_path):
    nights = []
    for rows, wrong in ((900, 0.1), (1000, 0.1), (1100, 0.3), (1000, 0.1)):
        truth = RNG.random(rows) < 0.4
        guesses = truth ^ (RNG.random(rows) < wrong)
        report = reportgen.evaluate(truth, guesses, history=tmp_path, require="accuracy >= previous - 0.01")
        nights.append((rows, (truth == guesses).mean(), truth.mean()))
    rows, accuracies, prevalences = np.array(nights).T
    chart, usual = figures(report)["trends"], np.average(accuracies[:2], weights=rows[:2])
    level, values = curves(chart, 0)
    assert values[:, 1] == approx(accuracies)
    assert level[::2, 1] == approx([accuracies[0], usual, usual])
    assert marks(chart, 0, FAILED) == approx(np.array([[-2, accuracies[2]]]))
    assert [curves(chart, panel, INK)[0][:, 1] for panel in (4, 5)] == [approx(rows), approx(prevalences)]
    assert printed(tables(report, "history")[0][0][2:4]) == [accuracies[2], usual]
