"""Gates over time."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import reportgen
from tests.support import CANCER, COMMAND, binary, binary_file


def with_accuracy(right, folder, name="model", **options):
    truth = [0, 1] * 500
    predicted = truth[:right] + [1 - label for label in truth[right:]]
    return reportgen.evaluate(truth, {name: predicted}, history=folder, **options)


def test_thirty_nights_with_a_regression_that_is_not_forgiven(tmp_path):
    rights = [900 + night % 3 if not 20 <= night < 25 else 800 for night in range(30)]
    reports = [
        with_accuracy(right, tmp_path, f"preds-2027-01-{night:02}", require="accuracy >= previous - 0.01")
        for night, right in enumerate(rights)
    ]
    assert [report.passed for report in reports] == [True] * 20 + [False] * 5 + [True] * 5
    assert [report.evaluation.gates[0].skipped for report in reports] == [True] + [False] * 29
    assert "changed by −0.101" in repr(reports[20])
    assert "worse than its usual level" in repr(reports[20]).splitlines()[0]
    assert not any("noise" in repr(report) for report in reports)
    (trend,) = reports[-1].evaluation.history.trends
    assert [estimate.value for estimate in trend.metrics["accuracy"]] == [right / 1000 for right in rights]
    assert b"figure-trends" in reports[-1].formats.render(".html")


def test_best_catches_the_slow_slide_that_previous_allows(tmp_path):
    rules = ["accuracy >= previous - 0.01", "accuracy >= best - 0.02"]
    gates = [with_accuracy(900 - 8 * night, tmp_path, require=rules).evaluation.gates for night in range(4)]
    assert [[gate.passed for gate in night] for night in gates] == [[True, True]] * 3 + [[True, False]]


def test_best_is_the_lowest_of_a_loss(tmp_path):
    for right in (800, 900, 850):
        with_accuracy(right, tmp_path)
    assert with_accuracy(890, tmp_path, require="error_rate <= best").evaluation.gates[0].bound == pytest.approx(0.1)


def test_a_run_without_the_rule_accepts_a_new_level(tmp_path):
    rule = {"require": "accuracy >= previous"}
    passes = [
        with_accuracy(right, tmp_path, **given).passed
        for right, given in ((900, rule), (800, rule), (800, {}), (800, rule))
    ]
    assert passes == [True, False, True, True]


def test_with_no_run_that_passed_the_rule_is_neither_skipped_nor_stuck(tmp_path):
    rules = ["accuracy >= 0.85", "accuracy >= previous"]
    nights = [with_accuracy(right, tmp_path, require=rules).evaluation.gates[1] for right in (800, 700, 700, 900)]
    assert [(gate.passed, gate.skipped) for gate in nights] == [
        (True, True),
        (False, False),
        (False, False),
        (True, False),
    ]


def test_a_renamed_model_among_several_gets_its_report_and_fails_once(tmp_path):
    reportgen.evaluate(*CANCER, history=tmp_path)
    renamed = {"name": ["logistic", "tree-0102"], "history": tmp_path, "require": "f1 >= previous"}
    report = reportgen.evaluate(*CANCER, **renamed)
    assert [(gate.passed, gate.reason) for gate in report.evaluation.gates] == [(True, None), (False, "new_model")]
    assert "--name" in report.formats.render(".md").decode()
    assert reportgen.evaluate(*CANCER, **renamed).passed


def test_changed_data_and_settings_are_told(tmp_path):
    reportgen.evaluate(*binary(300), history=tmp_path)
    report = reportgen.evaluate(*binary(400), history=tmp_path, threshold=0.3)
    (trend,) = report.evaluation.history.trends
    assert (trend.data_changed, trend.changed_settings) == (True, ["threshold"])
    assert "may not be the cause" in repr(report)


def test_the_positive_class_stays_when_the_rarer_one_changes(tmp_path):
    def night(cats):
        labels = ["cat"] * cats + ["dog"] * (10 - cats)
        return reportgen.evaluate(pd.DataFrame({"y_true": labels, "y_pred": labels}), history=tmp_path).evaluation

    assert [night(cats).positive_label for cats in (4, 6)] == ["cat", "cat"]


def test_unreadable_and_newer_entries_are_named_kept_and_no_excuse(tmp_path):
    with_accuracy(900, tmp_path)
    (entry,) = tmp_path.iterdir()
    entries = {
        entry: json.dumps(json.loads(entry.read_bytes()) | {"schema_version": 99}),
        tmp_path / "run-0.json": '{"sch',
    }
    for path, text in entries.items():
        path.write_text(text)
    report = with_accuracy(950, tmp_path, require="accuracy >= previous")
    assert not report.passed
    assert all(path.name in report.formats.render(".html").decode() for path in entries)
    assert all(path.read_text() == text for path, text in entries.items())


def test_concurrent_runs_lose_nothing(tmp_path):
    command = [*COMMAND, binary_file(tmp_path / "p.csv"), "--history", "runs", "-o", "r.json", "--quiet"]
    processes = [subprocess.Popen(command, cwd=tmp_path) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    history = reportgen.evaluate(tmp_path / "p.csv", history=tmp_path / "runs").evaluation.history
    assert (history.earlier_runs, history.unreadable) == (4, [])
    assert reportgen.evaluate(tmp_path / "r.json").models[0].n == 300


@pytest.mark.parametrize("options", ["history='runs'", "output='r.json'"])
def test_a_kill_during_writing_leaves_no_half_file(tmp_path, options):
    reportgen.evaluate(binary_file(tmp_path / "p.csv"), history=tmp_path / "runs", output=tmp_path / "r.json")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    dying = (
        f"import os, reportgen; os.fsync = lambda _: os.kill(os.getpid(), 9); reportgen.evaluate('p.csv', {options})"
    )
    assert subprocess.run([sys.executable, "-c", dying], cwd=tmp_path).returncode == -9
    assert {path: path.read_bytes() for path in tmp_path.rglob("[!.]*") if path.is_file()} == before
    history = reportgen.evaluate(tmp_path / "p.csv", history=tmp_path / "runs").evaluation.history
    assert (history.earlier_runs, history.unreadable) == (1, [])


def test_a_history_that_cannot_be_written_is_an_output_error(tmp_path):
    (tmp_path / "runs").symlink_to("runs-on-a-lost-disk/x")
    (tmp_path / "runs-on-a-lost-disk").symlink_to("runs-on-a-lost-disk")
    with pytest.raises(reportgen.ReportgenError, match="runs"):
        with_accuracy(900, tmp_path / "runs")


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        ("accuracy >= 0.8", True),
        ("accuracy>0.8", False),
        ("Accuracy.low >= .8", False),
        ("accuracy.high>=8e-1", True),
        ("roc_auc > 0", False),
    ],
)
def test_rules(rule, passed):
    assert with_accuracy(800, None, require=rule).passed is passed


def test_a_margin_is_not_lost_to_rounding_and_the_baseline_is_exempt():
    truth = [0, 1] * 5
    models = {"old": [*truth[:8], 1, 0], "new": [*truth[:7], 0, 1, 0]}
    (gate,) = reportgen.evaluate(truth, models, baseline="old", require="accuracy >= baseline - 0.1").evaluation.gates
    assert (gate.model, gate.passed) == ("new", True)
