"""Each source of variation, against its formula or against designs whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from statsmodels.api import OLS

import reportgen
from benchmarks.designs import Design, drawn
from reportgen.analysis.runs import Runs, between_runs
from reportgen.stats.difference import Component, Difference
from tests.support import SAMPLES, binary

approx = pytest.approx


def judge(*inputs, **options):
    return reportgen.evaluate(*inputs, **options).evaluation


def deciding(e):
    return e.deciding_test(e.models[0].name, e.models[1].name, e.primary_metric)


def seeded(runs, seed=0, n=400):
    """Whether each run of each model is right on each item."""
    rng = np.random.default_rng(seed)
    hard = rng.normal(size=n)
    return {
        name: hard + rng.normal(size=(count, n)) + rng.normal(1, 0.4, (count, 1)) > 0 for name, count in runs.items()
    }


def long_table(right, graded):
    truth = np.arange(next(iter(right.values())).shape[1]) % 2
    return pd.concat(
        pd.DataFrame(
            {"model": name, "seed": 100 * at + run, "id": range(len(own))}
            | ({"correct": own} if graded else {"y_true": truth, "y_pred": np.where(own, truth, 1 - truth)})
        )
        for at, (name, runs) in enumerate(right.items())
        for run, own in enumerate(runs)
    )


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("runs", [{"a": 4, "b": 4}, {"a": 3, "b": 5}])
def test_runs_add_each_models_variance_whether_or_not_seeds_match(graded, runs):
    right = seeded(runs)
    e = judge(long_table(right, graded), by=None)
    gaps = right["a"].mean(axis=0) - right["b"].mean(axis=0)
    of_runs = sum(own.mean(axis=1).var(ddof=1) / len(own) for own in right.values())
    assert deciding(e).difference.value == approx(gaps.mean())
    assert deciding(e).terms["error"] ** 2 == approx(stats.sem(gaps) ** 2 + of_runs, rel=0.06)
    assert deciding(e).sources["runs"] > 0.7
    assert "partial_overlap" not in {finding.code for finding in e.findings}
    own = e.model("a").metrics[e.primary_metric]
    assert (
        own.high - own.value > 0.9 * stats.t.ppf(0.975, runs["a"] - 1) * stats.sem(right["a"].mean(axis=1))
        or own.high == 1
    )


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("ids", [True, False])
def test_a_file_for_each_seed_is_one_model(tmp_path, graded, ids):
    table = long_table(seeded({"a": 3, "b": 3}), graded)
    for (name, seed), own in table.groupby(["model", "seed"]):
        own.drop(columns=["model", "seed", *["id"] * (not ids)]).to_csv(
            tmp_path / f"{name}_seed{seed % 100}.csv", index=False
        )
    e = judge(*sorted(tmp_path.iterdir()))
    assert [(model.name, model.n) for model in e.models] == [("a", 400), ("b", 400)]
    assert deciding(e).p == approx(deciding(judge(table)).p)


@pytest.mark.parametrize("sources", [("groups",), ("dates",), ("runs",), ("runs", "datasets")])
def test_equal_models_seldom_have_a_winner_and_a_better_one_does(sources):
    def wins(gain, count):
        rng = np.random.default_rng(0)
        tables = (drawn(Design("graded", sources, False, 1200), rng, {"a": 0, "b": gain}) for _ in range(count))
        return np.mean([judge(table, **options).verdict.standings[0].outcome == "worse" for table, options in tables])

    assert wins(0, 40) <= 0.125
    assert wins(1.2, 8) >= 0.75


def test_data_sets_count_the_same_and_give_a_range_for_a_new_one():
    parts = [(binary(n, 1.0, k), binary(n, 1.5, 9 + k)[1]) for k, n in enumerate((900, 200, 300, 250))]
    table = pd.concat(
        pd.DataFrame({"dataset": f"d{k}", "y_true": y, "prob_old": old, "prob_new": new})
        for k, ((y, old), new) in enumerate(parts)
    )
    e = judge(table, baseline="old")
    each = [deciding(judge(own.drop(columns="dataset"))) for _, own in table.groupby("dataset")]
    assert deciding(e).difference.value == approx(
        np.mean([roc_auc_score(y, old) - roc_auc_score(y, new) for (y, old), new in parts])
    )
    assert deciding(e).terms["error"] == approx(np.linalg.norm([own.terms["error"] for own in each]) / 4, rel=0.01)
    assert e.verdict.recommended == "prob_new"
    assert deciding(e).on_new_data.low < deciding(e).difference.low


def test_the_range_for_a_new_data_set_is_the_prediction_interval_of_their_gaps():
    rng, scales = np.random.default_rng(0), np.repeat([1, 2, 5, 20, 30], 400)
    truth, errors = 50 * rng.normal(size=2000), rng.normal(size=(2, 2000)) * [scales, scales**0.8]
    table = pd.DataFrame({"dataset": scales, "y_true": truth, "pred_a": truth + errors[0], "pred_b": truth + errors[1]})
    gaps = -np.diff(np.sqrt(np.mean(errors.reshape(2, 5, 400) ** 2, axis=2)), axis=0)[0]
    theirs = OLS(gaps, np.ones(5)).fit().get_prediction([1]).conf_int(obs=True)[0]
    ours = deciding(judge(table)).on_new_data
    assert (ours.low, ours.high) == approx(theirs)


def retrained(rng, runs, spread=0.25, n=600):
    truth, shared = rng.integers(0, 2, n), rng.normal(size=n)

    def run(name, seed):
        scores = (1.2 + spread * rng.normal()) * (truth - 0.5) + 0.9 * shared + 0.44 * rng.normal(size=n)
        return pd.DataFrame({"model": name, "seed": seed, "id": range(n), "y_true": truth, "y_score": expit(scores)})

    return pd.concat(run(name, seed) for name, count in runs.items() for seed in range(count))


@pytest.mark.parametrize(("runs", "folds"), [({"a": 5, "b": 1}, 0), ({"a": 2, "b": 8}, 0), ({"a": 3, "b": 3}, 5)])
def test_equal_recipes_seldom_win_however_they_were_run(runs, folds):
    def wins(rng):
        table = retrained(rng, runs)
        e = judge(table.assign(fold=table.id % folds) if folds else table)
        return e.verdict.standings[0].outcome != "undecided"

    assert sum(wins(np.random.default_rng(seed)) for seed in range(30)) <= 3


def test_a_lone_run_is_held_to_the_pooled_t():
    many, lone = np.array([0.7, 0.74, 0.69, 0.77]), np.array([0.82])
    gap = Difference(many.mean() - lone[0], tuple(between_runs(Runs(many), Runs(lone))))
    assert gap.p == approx(stats.ttest_ind(many, lone).pvalue)
    assert between_runs(Runs(many), Runs(np.repeat(lone, 2))) == between_runs(Runs(many))


def test_two_runs_that_differ_still_show_skill():
    e = judge(retrained(np.random.default_rng(0), {"a": 2}, spread=0.6))
    assert e.leader.metrics["roc_auc"].low < 0.5
    assert e.leader.skill.outcome == "better"


@pytest.mark.parametrize(("jump", "shock", "least", "most"), [(1, 0.3, 0, 5), (3, 0, 27, 30)])
def test_a_change_over_five_dates_must_stand_out_from_their_shocks(jump, shock, least, most):
    def changed(rng):
        day, truth = np.arange(750) // 150, 3 * rng.normal(size=750)
        errors = rng.normal(size=750) * rng.lognormal(0, shock, 5)[day] * np.where(day > 2, jump, 1)
        table = {"date": np.datetime64("2026-01-01") + day.astype("m8[D]"), "y_true": truth, "y_pred": truth + errors}
        return any(finding.code == "changed_over_time" for finding in judge(table).findings)

    assert least <= sum(changed(np.random.default_rng(seed)) for seed in range(30)) <= most


@pytest.mark.parametrize("seed", range(30))
def test_a_differences_interval_and_p_agree(seed):
    rng = np.random.default_rng(seed)

    def some(**more):
        parts = tuple(Component("rows", rng.gamma(1), rng.choice([2, 9, np.inf])) for _ in range(rng.integers(1, 3)))
        return Difference(rng.normal(0, 4), parts, **more)

    for gap in (some(), some(skewness=rng.uniform(-1, 1)), some(exact_p=rng.beta(0.5, 3)), some(also=(some(),))):
        for confidence in (0.8, 0.95, 0.99):
            low, high = gap.interval(confidence)
            assert (gap.p < 1 - confidence) == (low > 0 or high < 0)
            assert gap.scaled(-1).interval(confidence) == approx((-high, -low))


def test_two_components_give_welchs_test():
    a, b = np.random.default_rng(0).normal(size=(2, 6)) * [[1], [3]]
    gap = Difference(a.mean() - b.mean(), tuple(Component("runs", stats.sem(own) ** 2, 5) for own in (a, b)))
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert (gap.p, *gap.interval(0.95)) == approx((welch.pvalue, *welch.confidence_interval()))


def test_a_rival_with_lasting_errors_leaves_a_good_models_own_intervals_alone():
    rng = np.random.default_rng(0)
    truth, days = rng.normal(size=300), pd.date_range("2026-01-01", periods=300)
    columns = {"date": days, "y_true": truth, "pred_good": truth + 0.03 * rng.normal(size=300)}
    both = judge(pd.DataFrame(columns | {"pred_poor": truth + np.cumsum(rng.normal(size=300))}))
    assert both.model("pred_good").metrics == judge(pd.DataFrame(columns)).leader.metrics
    assert (both.model("pred_poor").time_blocks, both.verdict.recommended) == (4, "pred_good")


def test_skewed_prices_show_their_skill():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        price = rng.lognormal(0, 1.6, 200)
        for metric in ("rmse", "mae"):
            assert judge(price, price * rng.lognormal(0, 0.1, 200), metric=metric).leader.skill.outcome == "better"


def test_independent_errors_on_uneven_days_seldom_persist():
    def persist(rng):
        busy = rng.lognormal(0, 1.5, 200)
        days = np.datetime64("2026-01-01") + rng.choice(200, 800, p=busy / busy.sum()).astype("m8[D]")
        truth = rng.normal(size=800)
        return judge({"date": days, "y_true": truth, "y_pred": truth + rng.lognormal(0, 1, 800)}).leader.time_blocks

    assert sum(bool(persist(np.random.default_rng(seed))) for seed in range(50)) <= 6


def test_a_small_steady_gain_in_fine_grades_gets_the_paired_t():
    rng = np.random.default_rng(0)
    old = rng.uniform(0.5, 0.9, 50)
    new = old + rng.normal(0.005, 0.01, 50)
    e = judge({"old": old, "new": new}, grade=["old", "new"], baseline="old")
    assert deciding(e).p == approx(stats.ttest_rel(old, new).pvalue)
    assert e.verdict.standings[0].outcome == "better"


def test_twelve_equal_grades_prove_no_margin():
    grades = {"old": [5, 4] * 6, "new": [5, 4] * 6}
    e = judge(grades, grade=["old", "new"], baseline="old", margin=0.01)
    assert (e.verdict.recommended, e.verdict.standings[0].no_worse) == (None, False)


def test_a_gap_that_a_few_rows_carry_says_so():
    rng = np.random.default_rng(0)
    truth, errors = 9 * rng.normal(size=200), 0.5 * rng.normal(size=200)
    errors[:2] = 6
    e = judge(truth, {"steady": truth + rng.normal(size=200), "wild": truth + errors})
    assert "few_rows_decide" in {finding.code for finding in e.findings}
    assert deciding(e).terms["skewness"] > 0.5


def test_refitted_folds_double_the_variance():
    truth, scores = binary(600, 0.3)
    plain, folded = (judge(truth, scores, fold=fold).leader.metrics["roc_auc"] for fold in (None, np.arange(600) % 5))
    assert folded.high - folded.low == approx(2**0.5 * (plain.high - plain.low))


def test_a_gate_on_a_tuned_threshold_takes_the_cross_fitted_value():
    e = judge(*binary(80, 0.5), threshold="youden", require="balanced_accuracy >= 0.5")
    assert (
        e.gates[0].value == e.leader.held_out["balanced_accuracy"].value < e.leader.metrics["balanced_accuracy"].value
    )


def test_normal_residuals_get_no_allowance_for_heavy_tails():
    for model in judge(str(SAMPLES / "diabetes" / "*.csv")).models:
        assert (model.metrics["rmse"].method, model.metrics["rmse"].high < 70) == ("bootstrap_t", True)


def test_spearman_on_thirteen_rows_is_about_bonett_and_wrights():
    for seed in range(20):
        x, noise = np.random.default_rng(seed).normal(size=(2, 13))
        own = judge(x, x + 1.3 * noise).leader.metrics["spearman"]
        reach = 1.96 * np.sqrt((1 + own.value**2 / 2) / 10)
        assert 0.99 * reach <= np.arctanh(own.value) - np.arctanh(own.low) <= 1.7 * reach


@pytest.mark.parametrize("metric", ["rmse", "mae"])
def test_one_extreme_truth_that_the_model_misses_does_not_hide_its_skill(metric):
    rng = np.random.default_rng(0)
    signal = rng.normal(0, 0.7, 400)
    truth, predicted = np.exp(signal + rng.normal(0, 0.5, 400)), np.exp(signal)
    truth[0] = 40
    assert stats.ttest_rel((truth - predicted) ** 2, (truth - truth.mean()) ** 2).pvalue < 0.01
    assert judge(truth, predicted, metric=metric).leader.skill.outcome == "better"


@pytest.mark.parametrize("ids", [True, False])
def test_models_may_have_different_numbers_of_seeds(ids):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=50)
    runs = [
        pd.DataFrame({"model": name, "seed": seed, "y_true": truth, "y_pred": truth + rng.normal(size=50)})
        for seed, name in enumerate("aabbbbb")
    ]
    e = judge(pd.concat(runs).reset_index(names="id", drop=not ids))
    assert [model.name for model in e.models] == ["a", "b"]
    assert "runs" in deciding(e).sources
