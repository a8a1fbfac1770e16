"""Following a refusal's advice gives the right answer, or a refusal with another cause."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics

import reportgen
from reportgen.options import DECLARATIONS
from tests.support import binary

(Y, P), Q = binary(120), binary(120, 1.0, 1)[1]
CALLED, ROW, RNG = (P > 0.5) * 1, np.arange(120), np.random.default_rng(0)
WORDS = np.array(["Good", "Poor"])
SIZE = np.where(ROW < 60, 170, 70) + RNG.normal(0, 8, 120)
CHANCES = softmax(RNG.normal(size=(120, 3)) + 3 * np.eye(3)[ROW % 3], axis=1)
AUC, ACCURACY = ("roc_auc", metrics.roc_auc_score(Y, P)), ("accuracy", np.mean(Y == CALLED))
BASE = {"y_true": Y, "y_score": P}
GAPS = np.where(ROW < 10, np.nan, P)

# The table, the options given, the advice that is taken, and the metric that must come of it.
CASES = {
    "no truth": ({"sick": Y, "y_score": P}, "", "--truth sick", AUC),
    "two truths": (BASE | {"actual": Y[::-1]}, "", "--truth y_true", AUC),
    "a feature called actual": ({"label": Y, "actual": RNG.integers(2, size=120), "prob": P}, "", "--truth label", AUC),
    "no prediction": ({"y_true": Y, "a": P, "age": ROW % 50}, "", "--score a", AUC),
    "two scores": (BASE | {"prob": Q}, "", "--score y_score", AUC),
    "two labels": ({"y_true": Y, "pred": CALLED, "output": 1 - Y}, "", "--pred pred", ACCURACY),
    "labels of another model": (BASE | {"pred": RNG.integers(2, size=120)}, "", "--score y_score", AUC),
    "labels against the score": ({"y_true": Y, "p1": P, "pred": 1 - CALLED}, "", "--score p1", AUC),
    "a vector of another model": (
        {"label": ROW % 3, "pred": ROW % 3, "probs": RNG.permutation(CHANCES)},
        "",
        "--pred pred",
        ("accuracy", 1),
    ),
    "a low confidence": ({"y_true": Y, "pred": CALLED, "confidence": RNG.random(120)}, "", "--pred pred", ACCURACY),
    "no positive class": ({"y_true": WORDS[Y], "y_score": P}, "", "--positive Poor", AUC),
    "one class": ({"y_true": ["cat"] * 9, "y_pred": ["cat"] * 9}, "", "--positive dog", ("accuracy", 1)),
    "missing scores": (
        BASE | {"y_score": GAPS},
        "",
        "--drop-missing",
        ("roc_auc", metrics.roc_auc_score(Y[10:], P[10:])),
    ),
    "missing labels": (
        {"y_true": Y, "y_pred": np.where(ROW < 12, np.nan, Y)},
        "",
        "--missing-is-wrong",
        ("accuracy", 0.9),
    ),
    "a void class": (
        BASE | {"y_true": np.r_[[255] * 10, Y[10:]]},
        "",
        "--ignore-label 255",
        ("roc_auc", metrics.roc_auc_score(Y[10:], P[10:])),
    ),
    "an id of several rows": (BASE | {"id": ROW // 3}, "", "--group id", AUC),
    "an id that means nothing": (BASE | {"id": ROW // 3}, "--id id", "--group none", AUC),
    "a feature called model": (BASE | {"model": RNG.choice(["golf", "polo"], 120)}, "", "--by model", AUC),
    "models on other rows": (
        {"model": ["a"] * 120 + ["b"] * 50, "y_true": np.r_[Y, Y[:50]], "y_score": np.r_[P, Q[:50]]},
        "",
        "--model-column model",
        AUC,
    ),
    "a feature called seed": (BASE | {"seed": RNG.integers(4, size=120)}, "", "--by seed", AUC),
    "a feature called train": (BASE | {"train": ROW % 2}, "", "--by train", AUC),
    "a tally of its own name": (
        {"y_true": [1, 1, 0, 0], "y_pred": [1, 0, 1, 0], "cases": [8, 2, 3, 87]},
        "",
        "--count cases",
        ("accuracy", 0.95),
    ),
    "no tally": (
        {"y_true": [1, 1, 0, 0], "y_pred": [1, 0, 1, 0], "age": [8, 2, 3, 87]},
        "",
        "--count none",
        ("accuracy", 0.5),
    ),
    "codes": (
        {"y_true": ["250.1", "250.10", "401.9"] * 9, "y_pred": ["250.10", "250.1", "401.9"] * 9},
        "",
        "--task multiclass",
        ("accuracy", 1 / 3),
    ),
    "two targets": (
        {"target": ["height"] * 60 + ["weight"] * 60, "y_true": SIZE, "y_pred": SIZE + 2},
        "",
        "--by target",
        ("mae", 2),
    ),
}
# Refusals that no option can mend, with the options that must not be suggested.
DEAD_ENDS = {
    "empty predictions": (BASE | {"y_score": np.nan * P}, "", "empty in every row", "--drop-missing"),
    "empty truth": (BASE | {"y_true": [""] * 120}, "--truth y_true", "no values", "--truth"),
    "labels in other codes": ({"y_true": WORDS[Y], "y_pred": CALLED}, "", "same labels", "--score"),
    "one class, named": ({"y_true": ["cat"] * 9, "y_pred": ["cat"] * 9}, "--positive cat", "only 'cat'", "--positive"),
    "a third label predicted": ({"y_true": Y, "y_pred": np.r_[2, Y[1:]]}, "--task binary", "'y_pred' also", "--truth"),
    "another split": (BASE | {"split": ["train", "test", "ood"] * 40}, "", "'ood'", "--fold"),
    "two currencies": ({"y_true": ["$1.50", "€2.50"], "y_pred": ["$1.25", "€2.25"]}, "", "one currency", "--"),
    "rounded ids": (BASE | {"id": 1e17 + 64.0 * ROW}, "", "floating point", "--"),
    "tokens": (
        {"label": ["[-100, 2, 2, -100]", "[-100, 3, 3]"], "pred": ["[2, 2, 2, 2]", "[3, 3, 3]"]},
        "",
        "sequences",
        "--task",
    ),
}


def as_options(line):
    words, options = iter(shlex.split(line)), {}
    for word in words:
        name = word.removeprefix("--").replace("-", "_")
        options[name] = DECLARATIONS[name].default is False or next(words)
    return options


def refusal_of(table, line):
    with pytest.raises(reportgen.InputError) as caught:
        reportgen.evaluate(table, **as_options(line))
    return str(caught.value)


@pytest.mark.parametrize("name", CASES)
def test_the_advice_is_new_and_leads_to_the_right_number(name):
    table, given, advice, (metric, expected) = CASES[name]
    suggested = set(re.findall(r"--[a-z-]+", refusal_of(table, given)))
    assert advice.split()[0] in suggested
    assert suggested.isdisjoint(given.split())
    report = reportgen.evaluate(table, **as_options(f"{given} {advice}"))
    assert report.models[0].metrics[metric].value == pytest.approx(expected)


@pytest.mark.parametrize("name", CASES)
def test_every_option_that_a_refusal_spells_out_gets_past_it(name):
    table, given, *_ = CASES[name]
    said = refusal_of(table, given)
    for advice in re.findall(r"--[a-z-]+ (?:'[^']+'|none|multiclass|regression|confidence)", said):
        try:
            reportgen.evaluate(table, **as_options(f"{given} {advice}"))
        except reportgen.InputError as next_refusal:
            assert str(next_refusal) != said


@pytest.mark.parametrize("name", DEAD_ENDS)
def test_no_option_is_suggested_that_would_not_help(name):
    table, given, cause, useless = DEAD_ENDS[name]
    said = refusal_of(table, given)
    assert (cause in said, useless in said) == (True, False), said


def test_files_in_other_orders_are_not_joined_by_order_and_a_folder_of_models_is_no_table(tmp_path):
    pd.DataFrame({"site": ROW % 7, "label": Y}).to_csv("truth.csv", index=False)
    assert "different orders" in refusal_of({"site": ROW[::-1] % 7, "prob": P[::-1]}, "--truth-file truth.csv")
    (tmp_path / "runs").mkdir()
    for name, scores in (("old", P), ("new", Q)):
        pd.DataFrame({"y_true": Y, "y_score": scores}).to_parquet(f"runs/{name}.parquet")
    glob = re.search(r"give (\S+)\.", refusal_of("runs", ""))[1]
    assert reportgen.evaluate(glob)["old"].metrics["roc_auc"].value == pytest.approx(AUC[1])
