"""Each correction for many tries, on an input that passes without it."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import reportgen

TRUTH = np.arange(1000) % 2


def wrong_on(rows):
    return np.where(np.isin(np.arange(1000), rows), 1 - TRUTH, TRUTH)


def judge(models, **options):
    return reportgen.evaluate(TRUTH, models, **options).evaluation


def test_a_win_over_the_baseline_allows_for_the_other_challengers():
    old, new = wrong_on(range(100)), wrong_on(range(30, 115))
    assert judge({"old": old, "new": new}, baseline="old").verdict.recommended == "new"
    others = {f"m{k}": wrong_on(range(k + 1, k + 101)) for k in range(5)}
    assert judge({"old": old, "new": new, **others}, baseline="old").verdict.recommended is None


def test_no_worse_allows_for_the_other_challengers():
    old, new = wrong_on(range(100)), wrong_on(range(50, 150))
    assert judge({"old": old, "new": new}, baseline="old", margin=0.022).verdict.standing("new").no_worse
    others = {f"m{k}": wrong_on(range(300 + k)) for k in range(9)}
    assert not judge({"old": old, "new": new, **others}, baseline="old", margin=0.022).verdict.standing("new").no_worse


def test_the_leaders_interval_allows_for_its_being_picked():
    e = judge({f"m{k}": wrong_on(range(100 * k, 100 * k + 100 + k)) for k in range(5)})
    assert len(e.verdict.contenders) == 5
    assert e.verdict.leader_estimate.low == pytest.approx(proportion_confint(900, 1000, 0.01, "wilson")[0])


def test_skill_allows_for_the_number_of_models():
    lucky = wrong_on(range(464))
    assert judge({"lucky": lucky}).leader.skill.outcome == "better"
    others = {f"m{k}": wrong_on(range(2 * k, 2 * k + 500)) for k in range(11)}
    assert judge({"lucky": lucky, **others}).model("lucky").skill.outcome == "undecided"


def test_a_gate_on_each_slice_allows_for_their_number(tmp_path):
    def noise(levels):
        for night in range(2):
            truth = np.random.default_rng(night).integers(2, size=400 * levels)
            guess, site = np.where(np.arange(len(truth)) % 5 == 0, 1 - truth, truth), np.arange(len(truth)) // 400
            options = {"by": {"site": site}, "history": tmp_path / str(levels), "require": "accuracy[site] >= previous"}
            gates = reportgen.evaluate(truth, guess, **options).evaluation.gates
        return gates[0].noise

    assert noise(8) / noise(2) == pytest.approx(stats.norm.isf(0.0099 / 8) / stats.norm.isf(0.0099 / 2), rel=1e-3)


def test_slices_and_their_changes_allow_for_their_number():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=1200)
    models = {name: truth + rng.normal(size=1200) for name in ("old", "new")}
    e = reportgen.evaluate(truth, models, by={"site": list("abcdef") * 200}, baseline="old").evaluation
    pieces = [piece for piece in e.slices if piece.model == "new"]
    for family in ([piece.against_others for piece in pieces], [own for piece in pieces for own in piece.changes]):
        expected = multipletests([own.p for own in family], method="holm")[1]
        assert [own.p_adjusted for own in family] == pytest.approx(expected)


def test_a_change_over_time_allows_for_the_periods_that_were_tried():
    def changed(rng):
        days, truth = np.datetime64("2026-01-01") + (np.arange(900) // 30).astype("m8[D]"), rng.normal(size=900)
        e = reportgen.evaluate({"date": days, "y_true": truth, "y_pred": truth + rng.normal(size=900)}).evaluation
        return any(finding.code == "changed_over_time" for finding in e.findings)

    assert sum(changed(np.random.default_rng(seed)) for seed in range(30)) <= 1
