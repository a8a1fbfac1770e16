"""What users stored must open in every later release. Never regenerate the fixtures: add new ones."""

import json
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import reportgen
from tests.support import ROOT, SCENARIOS, binary

FIXTURES = Path(__file__).parent / "fixtures"
REPORTS = sorted(FIXTURES.glob("report-*.json"))


def holds(whole, part):
    """Whether nothing of `part` is lost or changed in `whole`, which may have more keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part, strict=True))
    return whole == part


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_a_stored_report_opens_whole(path):
    report = reportgen.evaluate(path)
    assert holds(json.loads(report.formats.json), json.loads(path.read_bytes()))
    assert report.evaluation.verdict.leader in report.formats.render(".html").decode()


def test_a_stored_history_is_continued(tmp_path):
    shutil.copytree(FIXTURES / "history-v1", tmp_path, dirs_exist_ok=True)
    evaluation = reportgen.evaluate(*binary(), name="old", history=tmp_path, require="roc_auc >= previous").evaluation
    (entry,) = (FIXTURES / "history-v1").iterdir()
    assert evaluation.history.unreadable == []
    assert evaluation.gates[0].bound == json.loads(entry.read_bytes())["models"][0]["metrics"]["roc_auc"]["value"]


@pytest.mark.parametrize("scenario", ["forty slices", "digits", "regression", "cross-validation", "benchmark"])
def test_the_json_is_strict_and_follows_the_published_schema(scenario):
    report = json.loads(SCENARIOS[scenario]().formats.json, parse_constant=pytest.fail)
    jsonschema.validate(report, json.loads((ROOT / "docs" / "report.schema.json").read_bytes()))


def test_predictions_that_mention_a_metric_are_no_report(tmp_path):
    rows = [{"y_true": 1, "y_pred": 1}, {"y_true": 0, "y_pred": 1}]
    (tmp_path / "p.json").write_text(json.dumps({"schema_version": 2, "primary_metric": "f1", "predictions": rows}))
    assert reportgen.evaluate(tmp_path / "p.json").models[0].n == 2


def test_a_saved_report_renders_in_another_language_even_with_its_keys_sorted(tmp_path):
    stored = json.loads(REPORTS[0].read_bytes())
    (tmp_path / "model-report.json").write_text(json.dumps(stored, sort_keys=True, indent=2))
    reportgen.evaluate(tmp_path / "model-report.json", lang="zh", output=tmp_path)
    assert "模型评估报告" in (tmp_path / "model-report.html").read_text("utf-8")
    assert json.loads((tmp_path / "model-report.json").read_bytes()) == stored


@pytest.mark.parametrize(
    ("change", "options", "says"),
    [
        ({"schema_version": 99}, {}, "format 99"),
        ({"models": 3}, {}, "damaged"),
        ({"models": []}, {}, "damaged"),
        ({}, {"threshold": 0.3}, "--threshold needs the predictions"),
    ],
)
def test_what_cannot_be_rendered_again_is_refused(tmp_path, change, options, says):
    (tmp_path / "r.json").write_text(json.dumps(json.loads(REPORTS[0].read_bytes()) | change))
    with pytest.raises(reportgen.InputError, match=says):
        reportgen.evaluate(tmp_path / "r.json", **options)


def test_a_stored_history_with_levels_and_slices_is_continued(tmp_path):
    shutil.copytree(FIXTURES / "history-v1-levels", tmp_path, dirs_exist_ok=True)
    truth, scores = binary(2000, seed=9)
    options = {"name": "nightly", "by": {"site": np.arange(2000) % 2}, "require": "roc_auc >= previous - 0.05"}
    evaluation = reportgen.evaluate(truth, scores, history=tmp_path, **options).evaluation
    last = json.loads(max((FIXTURES / "history-v1-levels").iterdir()).read_bytes())
    level = last["models"][0]["metrics"]["roc_auc"]["value"]
    assert (evaluation.history.earlier_runs, evaluation.history.unreadable) == (3, [])
    assert evaluation.history.trends[0].levels["roc_auc"][-1].value == level


def test_a_saved_report_can_be_made_brief_and_a_brief_one_whole(tmp_path):
    reportgen.evaluate(*binary(), brief=True).save(tmp_path / "r.json")
    whole, brief = (reportgen.evaluate(tmp_path / "r.json", brief=own).formats.render(".html") for own in (False, True))
    assert (b'id="guide"' in whole, b'id="guide"' in brief) == (True, False)
