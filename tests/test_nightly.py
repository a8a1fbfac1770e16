"""Nights on fresh rows. benchmarks/nights.py has the alarm rates."""

import math
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtri

import reportgen
from reportgen.analysis.levels import Reading, Track
from tests.support import COMMAND

RULES = ["roc_auc >= previous - 0.01", "roc_auc >= best - 0.03"]


def rows(seed, n=2000, auc=0.85, prevalence=0.3, shift=0.0, east=None):
    rng = np.random.default_rng(seed)
    truth, region = rng.random(n) < prevalence, rng.choice(["East", "West"], n)
    distance = math.sqrt(2) * ndtri(np.where(region == "East", east or auc, auc))
    return pd.DataFrame(
        {"y_true": truth * 1.0, "y_score": expit(distance * truth + rng.normal(size=n) - 1 + shift), "region": region}
    )


@pytest.fixture
def night(tmp_path):
    def run(frame, require=RULES, **options):
        return reportgen.evaluate(frame, history=tmp_path / "runs", require=require, by="region", **options).evaluation

    for seed in range(3):
        run(rows(seed))
    return run


def news(evaluation):
    return [f.code for f in evaluation.findings if f.code.endswith(("_fell", "_shift", "_lost"))]


def test_a_rule_allows_for_the_noise_of_both_the_level_and_the_night(night):
    e = night(rows(3))
    (trend,) = e.history.trends
    errors = np.array([(own.high - own.low) / 2 / ndtri(0.975) for own in trend.metrics["roc_auc"]])
    level = np.mean([own.value for own in trend.metrics["roc_auc"][:3]])
    noise = 2.33 * math.sqrt(np.sum(errors[:3] ** 2) / 9 + errors[3] ** 2)
    assert (e.gates[0].reference, e.gates[0].bound, e.gates[0].noise) == pytest.approx((level, level - noise, noise))
    assert (e.gates[1].noise, news(e)) == (None, [])


def test_a_lucky_run_does_not_raise_the_bar_and_a_real_gain_does():
    track = Track(1, "tonight")
    for at, value in enumerate([0.85] * 9 + [0.87]):
        track.add(Reading(value, 0.01, 1000, at), passed=True)
    assert [track.previous.value, track.best.value] == pytest.approx([0.852, 0.852])
    track.add(Reading(0.92, 0.01, 1000, 10), passed=True)
    assert [track.previous.value, track.best.value] == pytest.approx([0.92, 0.92])


def test_a_fall_fails_until_it_is_accepted(night):
    assert [night(rows(seed, auc=0.78)).passed for seed in (3, 4)] == [False, False]
    night(rows(5, auc=0.78), require="roc_auc > 0")
    e = night(rows(6, auc=0.78), require=RULES[0])
    assert (e.passed, news(e)) == (True, [])


def test_a_cut_file_fails_and_does_not_become_the_best(night):
    e = night(rows(3, n=60, auc=0.99))
    assert [(gate.passed, gate.reason) for gate in e.gates] == [(False, "rows_fell")] * 2
    assert night(rows(4)).passed


def test_the_same_rows_are_known_by_their_ids_in_any_order(tmp_path):
    def passes(frame):
        return reportgen.evaluate(frame, history=tmp_path, require="roc_auc >= previous - 0.001").passed

    first = rows(0).sort_values("y_true").assign(id=range(2000))
    worse = first.assign(y_score=np.where(np.arange(2000) % 100, first.y_score, 1 - first.y_score))
    assert passes(first)
    assert not passes(worse.sample(frac=1, random_state=0))
    assert passes(worse.assign(id=range(2000, 4000)))


def test_each_change_in_the_data_is_named(night):
    lost = rows(3)
    lost.loc[:500, "y_true"] = np.nan
    assert news(night(lost)) == ["labels_lost"]
    assert news(night(rows(4, prevalence=0.38))) == ["prevalence_shift"]
    assert news(night(rows(5, east=0.55))) == ["metric_fell", "slice_fell"]
    assert news(night(rows(6, shift=1))) == ["score_shift"]


def test_psi_is_the_textbook_sum_less_what_chance_adds(tmp_path):
    before, now = rows(0, 5000), rows(1, 5000, shift=0.7)
    gates = [
        reportgen.evaluate(own, history=tmp_path, require="psi <= 0.2").evaluation.gates[0] for own in (before, now)
    ]
    edges = np.r_[0, np.quantile(before.y_score, np.arange(1, 10) / 10), 1]
    a, b = (np.histogram(own.y_score, edges)[0] / 5000 for own in (now, before))
    assert gates[0].skipped
    assert (gates[1].passed, gates[1].value) == (
        False,
        pytest.approx(np.sum((a - b) * np.log(a / b)) - 18 / 5000, rel=0.02),
    )


def test_a_baseline_that_fell_fails_its_rules_every_night(tmp_path):
    def passes(seed, alive):
        frame = rows(seed)
        old = frame.y_score if alive else frame.y_score.to_numpy()[::-1]
        report = reportgen.evaluate(
            frame.y_true,
            {"old": old, "new": frame.y_score},
            history=tmp_path,
            baseline="old",
            require="roc_auc >= baseline - 0.01",
        )
        assert alive or repr(report).startswith("The baseline, old, has fallen")
        return report.passed

    assert [passes(seed, alive) for seed, alive in enumerate([True, False, False, True])] == [True, False, False, True]


@pytest.mark.parametrize(
    ("rule", "outcomes"),
    [
        ("n >= 2001", {None: False}),
        ("ROC_AUC[Region] >= 0.7", {"East": False, "West": True}),
        ("roc_auc[region=west].low >= 0.7", {"West": True}),
        ("brier[region=north] <= 1", {"north": False}),
        ("n[region] >= 900", {"East": True, "West": True}),
        ("n[class] >= 1000", {"0": True, "1": False}),
        ("recall[class=0] >= 0.8", {"0": True}),
    ],
)
def test_gates_on_rows_slices_and_classes(rule, outcomes):
    gates = reportgen.evaluate(rows(0, east=0.55), by="region", require=rule).evaluation.gates
    assert {gate.level: gate.passed for gate in gates} == outcomes


def test_a_slice_has_its_own_history(night):
    gates = night(rows(3, east=0.7), require="roc_auc[region] >= previous - 0.01").gates
    assert [(gate.level, gate.passed) for gate in gates] == [("East", False), ("West", True)]


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("f1[region] > 0", "--by"),
        ("psi < 1", "--history"),
        ("mcc[class] > 0", "only n, recall"),
        ("n.low > 1", "no interval"),
    ],
)
def test_rules_that_cannot_work_are_refused(rule, advice):
    with pytest.raises(reportgen.InputError, match=advice):
        reportgen.evaluate(rows(0), require=rule)


def test_entries_of_the_first_format_serve_as_history(tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures" / "history-v1", tmp_path / "runs")
    frame = rows(0, 60, auc=0.55)
    models = {"score_old": frame.y_score, "score_new": frame.y_score}
    e = reportgen.evaluate(frame.y_true, models, history=tmp_path / "runs", require=[RULES[0], "psi < 0.2"]).evaluation
    assert [(gate.passed, gate.skipped) for gate in e.gates] == [(False, False)] * 2 + [(True, True)] * 2


def test_the_morning_message_and_a_night_without_input(tmp_path):
    def run(frame):
        (tmp_path / "p.csv").write_text("" if frame is None else frame.to_csv(index=False))
        options = [tmp_path / "p.csv", "--history", "h", "--require", RULES[0], "--by", "region", "--quiet"]
        outputs = ["-o", "r.json", "-o", "r.md", "-o", "r.xml"]
        return subprocess.run([*COMMAND, *options, *outputs], cwd=tmp_path, capture_output=True, text=True)

    assert [run(rows(seed)).stderr for seed in (0, 1)] == ["", ""]
    report = (tmp_path / "r.json").read_bytes()
    assert run(None).returncode == 2
    assert (tmp_path / "r.json").read_bytes() == report
    assert "could not be judged" in (summary := (tmp_path / "r.md").read_text("utf-8"))
    assert "p.csv is empty" in summary and str(tmp_path) not in summary
    assert "p.csv is empty" in ElementTree.parse(tmp_path / "r.xml").find(".//failure").text
    told = run(rows(2, east=0.5)).stderr.splitlines()
    assert told[0] == "Gates failed: 1 of 1. p.csv: 2,000 rows."
    assert "a change of −0.1" in told[1]
    assert told[-2].startswith("Where region is East")
    assert told[-1] == f"Report: {tmp_path / 'r.json'}"
