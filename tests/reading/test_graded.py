"""Graded items as tables, and as the logs of three harnesses."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError
from tests.reading.support import codes_of, load, load_text, names_of, refusal, save

SECRET = "The secret prompt " + "goes on " * 40
RIGHT = {"a": [1, 1, 0, 1] * 10, "b": [1, 0, 0, 0] * 10}


def means(predictions, position=0):
    return {model.name: round(model.rows.values[:, position].mean(), 6) for model in predictions.models}


def long_table(name="correct", words=(0, 1), **columns):
    rows = [(model, item, words[right]) for model, own in RIGHT.items() for item, right in enumerate(own)]
    return pd.DataFrame(rows, columns=["model", "question_id", name]).assign(**columns)


def lines(name, records):
    return save(name, "\n".join(map(json.dumps, records)))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("correct", (False, True)),
        ("is_correct", ("no", "yes")),
        ("Result", ("FAIL", "Pass")),
        ("score", (0.0, 1.0)),
        ("grade", ("I", "C")),
        ("是否正确", ("错误", "正确")),
    ],
)
def test_a_long_table_needs_no_option(name, words):
    found = load(long_table(name, words).sample(frac=1, random_state=0))
    assert (found.task, found.paired_by, means(found)) == ("graded", "id", {"a": 0.75, "b": 0.25})
    assert found.measures[0].right_or_wrong


@pytest.mark.parametrize(("id", "pattern"), [("item_id", "{}"), ("item_id", "{}_correct"), ("question_id", "score_{}")])
def test_a_wide_table_needs_no_option(id, pattern):
    frame = pd.DataFrame({id: range(1, 41)} | {pattern.format(name): own for name, own in RIGHT.items()})
    assert means(load(frame)) == {"a": 0.75, "b": 0.25}


def test_an_id_is_never_a_model():
    frame = pd.DataFrame({"question_id": range(1, 41), **RIGHT})
    assert load(frame, task="benchmark", direction="higher").table.models == ("a", "b")


def test_arrays_of_grades():
    assert means(load(grade=RIGHT)) == {"a": 0.75, "b": 0.25}


def test_a_score_of_0_or_1_beside_two_classes_is_asked_about():
    frame = long_table("score", target=["yes", "no"] * 40)
    with pytest.raises(InputError, match=r"--grade 'score'.*--score 'score'"):
        load(frame)
    assert (load(frame, grade="score").task, load(frame, score="score").task) == ("graded", "binary")
    assert load(frame.assign(target=list("ABCD") * 20)).task == "graded"


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("y_true,y_pred,correct | a,a,1 | b,c,0 | c,c,1 | b,b,1", "multiclass"),
        ("y_true,y_prob,correct | 1,0.9,1 | 0,0.7,0 | 0,0.2,1", "binary"),
        ("target,prediction,correct | 4,It is 4,1 | 5,Six,0 | 7,Seven it is,1", "graded"),
        ("model,dataset,acc | a,x,0.8 | b,x,0.7 | a,y,0.6 | b,y,0.5", "benchmark"),
    ],
)
def test_a_tick_beside_predictions_takes_over_only_where_they_cannot_be_compared(text, task):
    assert load_text(text).task == task


@pytest.mark.parametrize(
    "text", ["id,score | 1,0.2 | 2,0.9", "passed,prob | 1,0.8 | 0,0.3", "prediction,correct | 1,1 | 0,1 | 0,0"]
)
def test_predictions_that_lack_their_truth_are_not_taken_for_grades(text):
    assert "--truth" in refusal(text)


def test_several_grades_of_one_model():
    frame = long_table(toxicity=0.25, fluency=[3, 5] * 40)
    found = load(frame)
    assert [(own.id, own.direction) for own in found.measures] == [
        ("mean_grade", "higher"),
        ("mean_toxicity", "lower"),
        ("mean_fluency", "higher"),
    ]
    report = reportgen.evaluate(frame, metric="fluency", require="mean_correct >= 0.5")
    assert report["a"].metrics["mean_grade"].value == 4
    assert [gate.passed for gate in report.evaluation.gates] == [True, False]


def test_a_lower_grade_can_be_the_better():
    assert reportgen.evaluate(long_table(), direction="lower").evaluation.verdict.recommended == "b"


def test_tries_are_averaged_and_give_pass_at_k():
    text = "task_id,passed | x,1 | y,0 | x,0 | y,0 | x,0 | y,0 | z,1 | z,1"
    found = load_text(text)
    assert found.models[0].rows.values == pytest.approx(np.array([[1 / 3, 2 / 3], [0, 0], [1, 1]]))
    assert "at most" in refusal(text, k=3)


def test_ids_that_start_again_in_each_subject_are_not_tries():
    frame = pd.concat([long_table(area="law"), long_table(area="art")])
    with pytest.raises(InputError, match=r"--repeat 'area'.*--by 'area'"):
        load(frame)
    assert len(load(frame, repeat="area").models[0].rows) == 40
    rows = load(frame, by="area").models[0].rows
    assert (len(rows), len(set(rows.groups))) == (80, 40)


def test_missing_grades():
    text = "task_id,passed | x,1 | y, | z,0 | w,1"
    assert "row 3" in refusal(text)
    assert means(load_text(text, missing_is_wrong=True)) == {"a": 0.5}
    assert load_text(text, drop_missing=True).models[0].rows_without_prediction == 1
    assert "'timeout', which is no grade" in refusal(text.replace("y,", "y,timeout"))


def test_a_question_pairs_the_rows_and_stays_out_of_the_report():
    frame = long_table().assign(question=lambda own: SECRET + own.pop("question_id").astype(str))
    frame = frame.drop(columns="question_id", errors="ignore").sample(frac=1, random_state=0)
    report = reportgen.evaluate(frame, examples=3, find_slices=True)
    assert report["b"].changes.broken == 20
    assert b"secret" not in report.formats.json
    assert b"secret" in reportgen.evaluate(frame, examples=3, show="question").formats.json


def lm_eval(model, task, filters=("none",), metrics=("acc", "acc_norm")):
    records = [
        {"doc_id": item, "doc": {"question": SECRET, "subject": "xy"[item % 2]}, "target": task, "resps": [[SECRET]]}
        | {
            "filtered_resps": [SECRET],
            "filter": name,
            "metrics": metrics,
            "doc_hash": f"{task}{item}",
            "bleu": ["a", "b"],
        }
        | {metric: float(right or at > 0 or name == "loose") for at, metric in enumerate(metrics)}
        for name in filters
        for item, right in enumerate(RIGHT[model])
    ]
    return lines(f"out/{model}/samples_{task}_2027-01-02T10-00-00.123456.jsonl", records)


def test_lm_eval_filters_are_grades_and_not_tries():
    found = load(*(lm_eval(model, "gsm8k", ("strict", "loose"), ["exact_match"]) for model in "ab"), by="doc.subject")
    assert [own.column for own in found.measures] == ["exact_match,strict", "exact_match,loose"]
    assert (means(found), means(found, 1)) == ({"a": 0.75, "b": 0.25}, {"a": 1, "b": 1})


def test_lm_eval_benchmarks_are_each_shown_and_ranked():
    for model in "ab":
        lm_eval(model, "arc_easy"), lm_eval(model, "gsm8k", ("strict", "loose"), ["exact_match"])
    e = reportgen.evaluate("out").evaluation
    assert (e.ranking.datasets, e.ranking.mean_ranks) == (["arc_easy", "gsm8k"], {"a": 1, "b": 2})
    assert [piece.metrics["mean_grade"].value for piece in e.slices] == [0.75, 0.75, 0.25, 0.25]
    assert (e.verdict.recommended, e.verdict.standings[0].outcome) == ("a", "worse")


def test_renamed_lm_eval_files_of_one_benchmark_are_models():
    paths = [Path(lm_eval(model, "arc")).rename(f"samples_{model}.jsonl") for model in "ab"]
    assert means(load(*paths)) == {"samples_a": 0.75, "samples_b": 0.25}


def inspect_log(model, status="success"):
    samples = [
        {"id": item, "epoch": epoch, "input": [{"role": "user", "content": SECRET}], "target": "4"}
        | {"scores": {"match": {"value": "IC"[right]}, "rubric": {"value": {"style": epoch}}}, "total_time": np.nan}
        for epoch in (1, 2)
        for item, right in enumerate(RIGHT[model])
    ]
    log = {"version": 2, "status": status, "eval": {"task": "sums", "model": f"lab/{model}"}, "samples": samples}
    return save(f"{model}.json", json.dumps(log | {"reductions": [{"scorer": "match"}]}, indent=2))


def test_inspect():
    found = load(inspect_log("a"), inspect_log("b"), examples=1, show="input")
    assert [own.id for own in found.measures] == ["mean_grade", "pass_at_k", "mean_style"]
    assert (means(found), means(found, 2)["lab/a"]) == ({"lab/a": 0.75, "lab/b": 0.25}, 1.5)
    assert found.models[0].shown["input"](np.array([0])) == [SECRET.strip()]
    with pytest.raises(InputError, match="'cancelled'"):
        load(inspect_log("a", "cancelled"))


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_promptfoo(suffix):
    results = [
        {"promptIdx": at, "testIdx": 2 * item + again, "provider": {"id": "echo", "label": ""}, "score": right / 2}
        | {"success": bool(right), "prompt": {"label": SECRET}, "testCase": {"vars": {"n": item}}, "failureReason": 0}
        for at, own in enumerate(RIGHT.values())
        for item, right in enumerate(own)
        for again in (0, 1)
    ]
    results[0] |= {"success": False, "failureReason": 2}
    log = {"evalId": "e", "results": {"version": 3, "timestamp": "2027", "prompts": [{}], "results": results}}
    found = load(lines(f"out.{suffix}", [log] if suffix == "json" else results), drop_missing=True)
    assert (names_of(found), len(found.models[0].rows)) == (["echo prompt 1", "echo prompt 2"], 40)
    assert list(means(found).values()) == [0.75, 0.25]
    assert "tries_dropped" in codes_of(found)


def test_json_lines_in_several_blocks(monkeypatch):
    monkeypatch.setattr("reportgen.reading.sources.json_lines._BLOCK_BYTES", 512)
    records = [{"y_true": row % 2, "out": {"y_score": row / 200}} for row in range(200)]
    records[150] |= {"site": "late", "loss": np.nan}
    (model,) = load(lines("a.jsonl", records), by="site").models
    assert model.rows.scores == pytest.approx(np.arange(200) / 200)
    assert np.flatnonzero(model.rows.by["site"].codes == 0).tolist() == [150]
    Path("a.jsonl").write_text(Path("a.jsonl").read_text().replace('"late"', "late"))
    with pytest.raises(InputError, match="line 151"):
        load("a.jsonl")
