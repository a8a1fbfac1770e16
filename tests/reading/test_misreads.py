"""Files that could be misread in silence, each with its right reading."""

import bz2
import json
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.feather
import pyarrow.orc
import pytest
from deltalake import write_deltalake
from scipy.special import softmax
from sklearn import metrics

import reportgen
from tests.reading.support import assert_close, codes_of, load, load_text, names_of, save
from tests.support import binary, run

(Y, P), Q = binary(120), binary(120, 1.0, 1)[1]
FRAME = pd.DataFrame({"y_true": Y, "y_score": P})
RNG = np.random.default_rng(0)


def assert_the_frame(*inputs, **options):
    (model,) = load(*inputs, **options).models
    order = np.argsort(model.rows.scores)
    assert_close(model.rows.scores[order], np.sort(P))
    assert model.rows.truth[order].tolist() == Y[np.argsort(P)].tolist()


def page_one(report):
    return report.formats.render(".md").decode().replace("\\", "")


def test_models_are_told_from_what_is_derived_from_them():
    derived = {
        "prob_resnet_se": np.sqrt(P * (1 - P) / 50),
        "prob_resnet_lower": P * 0.9,
        "prob_resnet_error": abs(Y - P),
        "prob_resnet_entropy": -P * np.log(P) - (1 - P) * np.log(1 - P),
    }
    predictions = load({"y_true": Y, "prob_resnet": P, "prob_se_resnet": Q, "match_prob": Q[::-1]} | derived)
    assert names_of(predictions) == ["prob_resnet", "prob_se_resnet", "match_prob"]
    assert set(predictions.inputs[0].unused) == set(derived)


def test_a_column_that_rivals_the_models_is_named_on_page_one_and_a_feature_is_not():
    report = reportgen.evaluate({"y_true": Y, "y_prob": Q, "xgboost": P, "credit_score": 300 + 500 * P[::-1], "age": Y})
    assert report.evaluation.inputs[0].unused == {
        "xgboost": "like_prediction",
        "credit_score": "not_borne_out",
        "age": "no_role",
    }
    assert ("xgboost" in page_one(report), "credit_score" in page_one(report)) == (True, False)


def test_a_dry_run_lists_every_column_and_the_encoding(tmp_path):
    features = [f"größe{at}" for at in range(30)]
    FRAME.assign(**dict.fromkeys(features, "schön")).to_csv("p.csv", index=False, encoding="utf-16")
    said = run("p.csv", "--dry-run", cwd=tmp_path).stdout
    assert all(word in said for word in [*features, "y_true", "y_score", "utf-16"])


def test_a_long_table_is_one_of_models_only_if_they_share_their_cases():
    stacked = pd.concat([FRAME.assign(method="a"), FRAME.assign(method="b", y_score=Q)])
    assert (
        names_of(load(stacked))
        == names_of(load(stacked.rename_axis("id").sample(frac=1, random_state=0).sort_values("method")))
        == ["a", "b"]
    )
    visits = FRAME.assign(patient_id=np.arange(120) // 10, method=RNG.choice(["card", "cash"], 120))
    assert names_of(load(visits)) == ["model"]


@pytest.mark.parametrize("name", ["patient_id", "SubjectID", "user", "患者编号"])
def test_a_repeating_person_is_the_group(name):
    frame = FRAME.assign(**{name: np.arange(120) // 3, "id": np.arange(120)})
    by_default, given = (reportgen.evaluate(frame, **options).models[0] for options in ({}, {"group": name}))
    assert (by_default.groups, by_default.metrics) == (40, given.metrics)
    assert reportgen.evaluate(frame, group="none").models[0].metrics == reportgen.evaluate(FRAME).models[0].metrics


@pytest.mark.parametrize(
    "extra", [{"subject": np.resize(["law", "art", "maths", "logic", "music"], 120)}, {"patient": Y}, {"user_id": 7}]
)
def test_what_is_only_called_a_person_is_no_group(extra):
    assert load(FRAME.assign(**extra)).models[0].rows.groups is None


def test_the_patients_of_a_truth_file_are_groups_and_a_row_without_one_is_its_own():
    patients = [None if row < 2 else f"p{row // 4}" for row in range(120)]
    pd.DataFrame({"id": range(120), "label": Y, "patient_id": patients}).to_csv("truth.csv", index=False)
    assert reportgen.evaluate({"id": range(120), "score": P}, truth_file="truth.csv").models[0].groups == 32


def test_tallies_are_counted():
    rounded = FRAME.round(1)
    tallies = rounded.groupby(["y_true", "y_score"]).size().reset_index(name="n")
    pd.testing.assert_frame_equal(reportgen.evaluate(tallies).to_frame(), reportgen.evaluate(rounded).to_frame())
    assert reportgen.evaluate(tallies, count="none").models[0].n == len(tallies)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_vector_in_the_order_of_text_is_put_right(labelled):
    truth = np.arange(240) % 12
    chances = softmax(RNG.normal(size=(240, 12)) + 3 * np.eye(12)[truth], axis=1)
    columns = {"label": truth, "probs": chances[:, sorted(range(12), key=str)]}
    report = reportgen.evaluate(columns | ({"pred": chances.argmax(axis=1)} if labelled else {}))
    assert report.models[0].metrics["log_loss"].value == pytest.approx(metrics.log_loss(truth, chances))
    assert "0, 1, 10, 11, 2" in page_one(report)


def test_labels_chosen_by_cost_do_not_contradict_their_probabilities():
    truth = np.arange(300) % 3
    chances = softmax(RNG.normal(size=(300, 3)) + np.eye(3)[truth], axis=1)
    assert_close(
        load({"label": truth, "probs": chances, "pred": (chances * [6, 1, 1]).argmax(axis=1)}).models[0].rows.scores,
        chances,
    )


def test_the_group_may_be_the_column_that_joins():
    names = [f"C{row}N" for row in range(120)]
    pd.DataFrame({"smiles": names, "label": Y}).to_csv("truth.csv", index=False)
    assert_the_frame(pd.DataFrame({"smiles": names, "prediction": P})[::-1], truth_file="truth.csv", group="smiles")


def test_long_decimal_ids_stay_apart():
    patients = [Decimal(10**17 + row // 3) for row in range(120)]
    FRAME.assign(patient=[f"{patient}.0" for patient in patients]).to_csv("p.csv", index=False)
    for given in ("p.csv", pa.table({"y_true": Y, "y_score": P, "patient": pa.array(patients, pa.decimal128(38, 0))})):
        assert reportgen.evaluate(given).models[0].groups == 40


def test_a_delta_table_is_its_live_rows(monkeypatch):
    write_deltalake("table", FRAME.assign(y_score=Q, day="a"), partition_by="day")
    write_deltalake("table", FRAME.assign(day="a b/c"), partition_by="day", mode="overwrite")
    assert_the_frame("table")
    assert load("table", by="day").models[0].rows.by["day"].levels == ("a b/c",)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(reportgen.InputError, match=r"\[delta\] extra"):
        load("table")


def test_hive_partitions_are_decoded():
    regions = pa.table({"y_true": Y, "y_score": P, "region": ["São Paulo", "a/b", None] * 40})
    pyarrow.dataset.write_dataset(regions, "out", format="parquet", partitioning=["region"], partitioning_flavor="hive")
    region = load("out", by="region").models[0].rows.by["region"]
    assert (region.levels, np.count_nonzero(region.codes < 0)) == (("a/b", "São Paulo"), 40)


@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_sparks_dense_and_sparse_vectors(suffix):
    vectors = [
        {"type": 1, "size": None, "indices": None, "values": [0.2, 0.3, 0.5]},
        {"type": 0, "size": 3, "indices": [0, 2], "values": [0.6, 0.4]},
    ]
    rows = [{"label": at, "probability": vectors[at % 2]} for at in range(3)]
    if suffix == "json":
        save("out/part-00000.json", " | ".join(map(json.dumps, rows)))
        Path("out/part-00001.json").touch()
    else:
        Path("out").mkdir()
        pd.DataFrame(rows).to_parquet("out/part-00000.parquet")
    assert_close(load("out").models[0].rows.scores, [[0.2, 0.3, 0.5], [0.6, 0, 0.4], [0.2, 0.3, 0.5]])


@pytest.mark.parametrize("plain_rows", [0, 300_000])
def test_sparks_quoting_wherever_it_first_shows(plain_rows):
    text = "y_true,text,y_score | " + "0,plain,.1 | " * plain_rows + r'1,"said \"hi\", left",.9 | 0,"a\\b",.2'
    assert load_text(text).models[0].rows.scores[-2:].tolist() == [0.9, 0.2]
    assert load_text(r'y_true,dir,y_score | 1,"C:\",.9 | 0,"D:\",.2').models[0].rows.scores.tolist() == [0.9, 0.2]


@pytest.mark.parametrize(("mark", "options"), [(-100, {}), (255, {"ignore_label": 255})])
def test_an_ignored_label_is_no_class(mark, options):
    predictions = load({"label": [mark, 1, 0, 2, mark], "pred": [mark, 1, 0, 1, 7]}, **options)
    assert (predictions.classes, predictions.models[0].rows_without_truth) == (("0", "1", "2"), 2)


def test_a_missing_answer_is_wrong_but_no_class_of_the_averages():
    truth, answers = list("AABBCCCC"), ["A", None, "B", "A", "C", None, "C", "B"]
    (model,) = reportgen.evaluate({"label": truth, "pred": answers}, missing_is_wrong=True).models
    called = [answer or "" for answer in answers]
    assert (model.n, model.metrics["accuracy"].value, list(model.per_class)) == (8, 0.5, list("ABC"))
    assert model.metrics["macro_f1"].value == pytest.approx(
        metrics.f1_score(truth, called, labels=list("ABC"), average="macro")
    )


def test_an_id_that_was_not_answered_is_wrong_too():
    save("truth.csv", "id,label | a,1 | b,0 | c,1 | d,0")
    (model,) = reportgen.evaluate(
        save("p.csv", "id,pred | b,0 | a,1"), truth_file="truth.csv", missing_is_wrong=True
    ).models
    assert model.confusion == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    "columns",
    [
        {"logprob_0": np.log(1 - P), "logprob_1": np.log(P)},
        {"log_probs": np.log(np.c_[1 - P, P])},
        {"log_prob": np.log(P)},
    ],
)
def test_log_probabilities(columns):
    assert_the_frame({"label": Y} | columns)


def test_a_file_without_a_header_keeps_its_first_row():
    FRAME.set_axis([f"a true story, number {row}" for row in range(120)]).to_csv("p.csv", header=False)
    assert_the_frame("p.csv", truth="column2", score="column3")
    words = load_text("x1,cat,dog | x2,dog,dog | x3,cat,cat", truth="column2", pred="column3")
    assert len(words.models[0].rows) == 3


def test_currency_signs():
    rows = load_text('price,predicted_price | "$1,200",$5.50 | -$3.25,($4.00) | $7,"$1,234.50"').models[0].rows
    assert (rows.truth.tolist(), rows.predicted.tolist()) == ([1200, -3.25, 7], [5.5, -4, 1234.5])
    assert load_text("preis;predicted_preis | 1.200,50 €;3,25 € | 4,5 €;5 €").models[0].rows.truth.tolist() == [
        1200.5,
        4.5,
    ]


def test_slices_merge_across_letter_case_and_a_baseline_may_have_its_short_name():
    columns = {
        "y_true": Y,
        "prob_champion": P,
        "prob_champion_tuned": Q,
        "city": ["Lyon", "Lyon", "LYON", "paris"] * 30,
    }
    evaluation = reportgen.evaluate(columns, by="city", baseline="Champion").evaluation
    assert ({piece.level for piece in evaluation.slices}, evaluation.verdict.reference) == (
        {"Lyon", "paris"},
        "prob_champion",
    )


def hidden_sheet(path):
    with pd.ExcelWriter(path := path.with_suffix(".xlsx")) as writer:
        FRAME.assign(y_score=Q).to_excel(writer, sheet_name="old")
        FRAME.to_excel(writer, sheet_name="new")
    book = openpyxl.load_workbook(path)
    book["old"].sheet_state, book.active = "hidden", 1
    book.save(path)


def arrow_stream(path):
    with pa.ipc.new_stream(path, pa.Schema.from_pandas(FRAME)) as writer:
        writer.write_table(pa.table(FRAME))


def scattered_json(path):
    tokens = [{f"t{row}-{at}": 1 for at in range(100)} for row in range(120)]
    FRAME.assign(tokens=tokens).to_json(path, orient="records", lines=True, double_precision=15)


@pytest.mark.parametrize(
    "write",
    [
        lambda path: pyarrow.feather.write_feather(FRAME, path),
        lambda path: pyarrow.orc.write_table(pa.table(FRAME), path),
        lambda path: path.write_bytes(pa.compress(FRAME.to_csv().encode(), "zstd", asbytes=True)),
        lambda path: path.write_bytes(bz2.compress(FRAME.to_csv().encode(), 1)),
        lambda path: np.savez(path, y_true=Y, y_score=P, notes=np.array([{}] * 120)),
        arrow_stream,
        hidden_sheet,
        scattered_json,
    ],
)
def test_more_ways_to_save_a_table(tmp_path, write):
    write(tmp_path / "p")
    assert_the_frame(*tmp_path.iterdir())


class DataSet:
    """Like Hugging Face's: sized, and its rows are dicts."""

    def __len__(self):
        return len(FRAME)

    def __iter__(self):
        return iter(FRAME.to_dict("records"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: [pl.DataFrame({"y_true": np.array(["no", "yes"])[Y], "y_score": P})],
        lambda: [pl.DataFrame({"y_true": pl.Series(np.array(["no", "yes"])[Y], dtype=pl.Categorical), "y_score": P})],
        lambda: [pl.Series(Y), {"new": pl.Series(P)}],
        lambda: [pl.Series(Y), pl.DataFrame({"1": P, "0": 1 - P})],
        lambda: [pa.table(FRAME).to_reader(50)],
        lambda: [pa.table(FRAME).to_batches(50)],
        lambda: [{"new": pa.RecordBatch.from_pandas(FRAME)}],
        lambda: [FRAME.to_dict("records")],
        lambda: [(row for row in FRAME.to_dict("records"))],
        lambda: [DataSet()],
    ],
)
def test_any_frame(make):
    assert_the_frame(*make())


@pytest.mark.parametrize("value", [3, {1, 2}, object()])
def test_anything_else_is_refused_by_its_type(value):
    with pytest.raises(reportgen.InputError, match=f"cannot read a {type(value).__name__}"):
        load(value)


def test_no_class_is_the_rarer_in_a_tie_and_the_truth_is_taken_as_it_is_predicted():
    assert load_text("actual,predicted | REAL,REAL | FAKE,REAL").positive_reason == "tie"
    twice = load({"Label": np.array(["GON-", "GON+"])[Y], "label_numeric": Y, "prediction": (P > 0.5) * 1})
    assert (twice.inputs[0].roles["truth"], codes_of(twice)) == (["label_numeric"], [])


def test_one_models_ranked_guesses_are_not_two_models():
    truth = np.arange(300) % 5
    first = np.where(np.arange(300) % 7, truth, (truth + 1) % 5)
    frame = {"y_true": truth, "pred_1": first, "pred_2": (first + 2) % 5}
    with pytest.raises(reportgen.InputError, match=r"first and second guesses.*--pred"):
        load(frame)
    assert len(load(frame, pred=["pred_1", "pred_2"]).models) == 2


def test_a_rival_under_a_plain_name_is_seen_in_a_long_file(tmp_path):
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=150_000), rng.normal(size=(3, 150_000))
    columns = {"y_true": truth, "y_pred": truth + noise[0], "age": noise[1], "xgb": truth + noise[2] / 2}
    pd.DataFrame(columns).round(3).to_csv(tmp_path / "long.csv", index=False)
    assert load(str(tmp_path / "long.csv")).inputs[0].unused == {"age": "no_role", "xgb": "like_prediction"}
