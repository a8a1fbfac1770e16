"""A challenger against a champion."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.metrics import f1_score, recall_score, roc_auc_score, roc_curve
from statsmodels.stats.contingency_tables import mcnemar

import reportgen
from tests.analysis.support import binary, checked, codes

N = 3000
SITE = np.arange(N) % 3
DESIGNS = {
    "plain": {},
    "weights": {"weight": np.random.default_rng(0).lognormal(0, 0.5, N)},
    "groups": {"group": np.arange(N) // 5},
    "folds": {"fold": np.arange(N) % 10},
}


def judge(*inputs, **options):
    return checked(reportgen.evaluate(*inputs, **options).evaluation)


def pair(task, seed=0):
    """The new model is better, except where the site is 0."""
    rng = np.random.default_rng(seed)
    if task == "binary":
        truth = rng.random(N) < 0.4
        return truth, *(expit(d * (d * (truth - 0.5) + rng.normal(size=N))) for d in (1.5, np.where(SITE, 2.5, 0.5)))
    if task == "regression":
        truth = 5 * rng.normal(size=N)
        return truth, *(truth + spread * rng.normal(size=N) for spread in (1, np.where(SITE, 0.3, 1.4)))
    truth, other = rng.integers(4, size=(2, N)) if task == "multiclass" else rng.random((2, N, 3)) < 0.4
    return truth, *(np.where(rng.random(N) < right, truth.T, other.T).T for right in (0.7, np.where(SITE, 0.95, 0.4)))


def review(task, **options):
    truth, old, new = pair(task)
    return judge(truth, {"old": old, "new": new}, baseline="old", by={"site": SITE}, **options)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel", "regression"])
def test_a_slice_that_fell_is_found_although_the_challenger_leads(task, design):
    e = review(task, **DESIGNS[design])
    assert e.verdict.leader == "new"
    assert [(f.model, f.level) for f in e.findings if f.code == "slice_regressed"] == [("new", "0")]


def test_a_slices_difference_is_the_paired_one_of_its_rows():
    truth, old, new = (column[SITE == 0] for column in pair("binary"))
    piece = next(piece for piece in review("binary").slices if piece.model == "new")
    alone = judge(truth, {"new": new, "old": old}).deciding_test("new", "old", "roc_auc")
    assert piece.difference.value == pytest.approx(roc_auc_score(truth, new) - roc_auc_score(truth, old))
    assert (piece.difference, piece.changes[0].p) == (alone.difference, alone.p)


def test_models_that_share_only_some_rows_are_compared_on_those():
    truth, old, new = pair("multiclass")
    old, new = (pd.DataFrame({"id": range(N), "y_true": truth, "y_pred": own, "site": SITE}) for own in (old, new))
    e, shared = judge({"old": old[:2000], "new": new[1000:]}, baseline="old", by="site"), slice(1000, 2000)
    gain = (new.y_pred == truth).astype(int) - (old.y_pred == truth)
    assert e.slices[3].difference.value == pytest.approx(gain[shared][SITE[shared] == 0].mean())
    assert e.model("new").changes.fixed == (gain[shared] > 0).sum()


def test_rows_fixed_and_broken_and_the_classes_that_changed():
    truth, old, new = pair("multiclass")
    new = np.where((truth == 2) & (SITE > 0), 3, new)
    e = judge(truth, {"old": old, "new": new}, baseline="old")
    model, commonest = e.model("new"), pd.DataFrame([truth, old, new]).T[old != new].value_counts()
    assert model.changes.fixed == np.sum((new == truth) & (old != truth))
    assert model.changes.broken == np.sum((new != truth) & (old == truth))
    top = model.changes.commonest[0]
    assert (top.truth, top.before, top.after, top.count) == ("2", "2", "3", commonest.iloc[0])
    assert model.class_changes["1"].p == pytest.approx(
        mcnemar(pd.crosstab(old[truth == 1] == 1, new[truth == 1] == 1)).pvalue
    )
    assert [finding.level for finding in e.findings if finding.code == "class_regressed"] == ["2"]


def test_a_label_is_compared_by_f1():
    truth, old, new = pair("multilabel")
    change = list(review("multilabel").model("new").class_changes.values())[1]
    assert change.difference.value == pytest.approx(f1_score(truth[:, 1], new[:, 1]) - f1_score(truth[:, 1], old[:, 1]))


def test_examples_list_the_newly_broken_rows_with_their_text():
    frame = pd.DataFrame({"y_true": [1, 1, 0, 0], "prob_old": [0.9, 0.8, 0.7, 0.1], "prob_new": [0.4, 0.1, 0.9, 0.2]})
    frame = frame.assign(id=list("abcd"), text=["one", "<i>two</i>", "three", "four"])
    report = reportgen.evaluate(frame, baseline="old", examples=5, show="text")
    broken = report["prob_new"].broken_examples
    assert [(row.id, row.before, row.shown["text"]) for row in broken] == [("b", "1", "<i>two</i>"), ("a", "1", "one")]
    assert "&lt;i&gt;two" in report.formats.render(".html").decode()
    with pytest.raises(reportgen.InputError, match="--examples"):
        reportgen.evaluate(frame, show="text")


def close(shift=0.0):
    (rows,) = binary(N)
    new = expit(logit(rows.scores) + shift + 0.2 * np.random.default_rng(1).normal(size=N))
    return {"y_true": rows.truth, "prob_old": rows.scores, "prob_new": new}


def test_no_worse_goes_by_the_worse_end_of_the_paired_interval():
    test = judge(close()).deciding_test("prob_new", "prob_old", "roc_auc")
    assert test.detectable == pytest.approx((norm.ppf(0.975) + norm.ppf(0.8)) * test.terms["error"])
    for margin, fits in ((-1.01 * test.difference.low, True), (-0.99 * test.difference.low, False)):
        e = judge(close(), baseline="old", margin=margin, require=f"roc_auc.low >= baseline - {margin}")
        assert (e.verdict.standings[0].no_worse, e.passed, e.verdict.recommended is not None) == (fits,) * 3
        assert e.gates[0].value == pytest.approx(test.difference.low)


def test_a_gate_on_any_metric_gets_its_paired_interval():
    assert judge(close(), baseline="old", require="brier.high <= baseline + 0.004").passed


def test_where_the_rows_cannot_tell_page_one_says_how_many_would():
    assert "rows would settle it" in repr(reportgen.evaluate(close(), baseline="old", margin=0.002))


def test_each_model_may_have_its_own_threshold():
    columns = close()
    models = judge(columns, threshold=[0.3, "recall>=0.9"]).models
    _, recall, thresholds = roc_curve(columns["y_true"], columns["prob_new"], drop_intermediate=False)
    assert models[0].metrics["recall"].value == recall_score(columns["y_true"], columns["prob_old"] >= 0.3)
    assert np.array_equal(*(columns["prob_new"] >= t for t in (models[1].threshold, thresholds[recall >= 0.9][0])))
    assert models[1].held_out["recall"].value == pytest.approx(0.9, abs=0.01)


def test_a_threshold_is_tuned_on_the_validation_rows():
    columns, tuning = close(), SITE == 0
    e = judge(columns | {"split": np.where(tuning, "val", "test")}, threshold="precision>=0.8")
    alone = judge({name: values[tuning] for name, values in columns.items()}, threshold="precision>=0.8")
    assert [model.threshold for model in e.models] == [model.threshold for model in alone.models]
    assert (e.leader.n, e.leader.held_out, e.notes) == (2000, {}, [])


@pytest.mark.parametrize(
    ("threshold", "cause"),
    [([0.1, 0.2, 0.3], "once for each of the 2"), ("recall>=90", "floor from 0 to 1"), ("precision>=1", "at most 0.5")],
)
def test_thresholds_that_cannot_work_are_refused(threshold, cause):
    columns = {"y_true": [0, 1, 0, 1], "prob_a": [0.9, 0.8, 0.7, 0.1], "prob_b": [0.9, 0.1, 0.8, 0.2]}
    with pytest.raises(reportgen.InputError, match=cause):
        reportgen.evaluate(columns, threshold=threshold)


def test_at_equal_rates_a_shifted_score_is_no_gain():
    columns = close(shift=1.0)
    e = judge(columns, baseline="old")
    at_fpr, at_recall = e.model("prob_new").matched
    fpr, recall, _ = roc_curve(columns["y_true"], columns["prob_new"], drop_intermediate=False)
    assert at_fpr.value == pytest.approx(recall[fpr <= at_fpr.at + 1e-12].max())
    assert at_recall.value == pytest.approx(fpr[recall >= at_recall.at - 1e-12].min())
    assert e.deciding_test("prob_new", "prob_old", "recall").p < 1e-9 < 0.05 < at_fpr.p


def test_the_smooth_curve_is_a_logistic_spline_with_its_band():
    (rows,) = binary(20_000, prevalence=0.01)
    curve = judge(rows.truth, expit(0.7 * logit(rows.scores))).leader.calibration.curve
    true = expit(logit(curve.predicted) / 0.7)
    assert np.mean((curve.low <= true) & (true <= curve.high)) > 0.8
    x = 0.7 * logit(rows.scores)
    line = sm.Logit(rows.truth, sm.add_constant(x)).fit(disp=0).predict(sm.add_constant(logit(curve.predicted)))
    assert curve.observed[10:30] == pytest.approx(line[10:30], rel=0.25)
    assert len(curve.groups) == 10
    assert sum(group.share * group.observed.value for group in curve.groups) == pytest.approx(rows.truth.mean())


def test_net_benefit_is_vickers_and_elkins():
    (rows,) = binary(N, prevalence=0.1)
    for benefit in judge(rows.truth, rows.scores).leader.net_benefit:
        flagged, odds = rows.scores >= benefit.threshold, benefit.threshold / (1 - benefit.threshold)
        assert benefit.estimate.value == pytest.approx(np.mean(flagged * np.where(rows.truth, 1, -odds)))
        assert benefit.flag_all == pytest.approx(np.mean(np.where(rows.truth, 1, -odds)))


def features(seed=7):
    rng = np.random.default_rng(seed)
    columns = {"os": rng.choice(list("pqr"), N), "age": rng.integers(20, 80, N), "noise": rng.normal(size=N)}
    return columns | {"ticket": [f"t{k}" for k in range(N)], "remark": rng.choice(["x" * 99, "y" * 99], N)}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_search_finds_a_planted_pair_once_and_nothing_else(task, design):
    columns, (truth, old, _) = features(), pair(task)
    planted, new = (columns["os"] == "q") & (columns["age"] > np.sort(columns["age"])[5 * N // 8]), old.copy()
    new[planted] = np.random.default_rng(0).permutation(new[planted])
    frame = pd.DataFrame({"y_true": truth, "pred_old": old, "pred_new": new} | columns)
    found = judge(frame, find_slices=True, baseline="old", **DESIGNS[design]).found_slices
    assert [(piece.rival, list(piece.where), piece.n) for piece in found] == [
        (rival, ["os", "age"], planted.sum()) for rival in ("pred_old", None)
    ]
    assert not judge(frame.drop(columns="pred_new"), find_slices=True, **DESIGNS[design]).found_slices


def test_the_search_names_no_id_and_no_free_text():
    columns, (truth, old, _) = features(), pair("multiclass")
    old[columns["remark"] == "x" * 99] = 0
    old[:200] = 1
    frame = pd.DataFrame({"y_true": truth, "y_pred": old, "serial": np.arange(N)} | columns)
    assert "weak_slice" not in codes(judge(frame, find_slices=True))
    assert "would search the columns" in reportgen.evaluate(frame).formats.render(".html").decode()


def test_a_rule_that_is_met_only_by_flagging_all_says_so():
    assert "flags_all" in codes(judge([1, 0, 0, 1], [0.1, 0.2, 0.3, 0.9], threshold="recall>=0.9"))
