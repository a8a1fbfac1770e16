import numpy as np
import pytest

from tests.reading.support import codes_of, load, load_text, names_of, refusal, rows_of, save


@pytest.mark.parametrize(
    ("header", "cells", "design"),
    [
        ("fold,id", ["1,a", "1,b", "2,c", "2,d"], "k_fold"),
        ("fold,id", ["1,a", "2,b", "3,c", "4,d"], "leave_one_out"),
        ("repeat,fold,row_id", ["0,0,1", "0,0,2", "0,1,3", "0,1,4"], "k_fold"),
        ("repeat,fold,row_id", ["0,0,1", "0,1,2", "1,1,1", "1,0,2"], "repeated_k_fold"),
        ("Resample,rowIndex", ["Fold1.Rep1,1", "Fold2.Rep1,2", "Fold2.Rep2,1", "Fold1.Rep2,2"], "repeated_k_fold"),
        (
            "id,id2,.row",
            ["Repeat1,Fold1,1", "Repeat1,Fold2,2", "Repeat2,Fold1,1", "Repeat2,Fold2,2"],
            "repeated_k_fold",
        ),
        ("id,.row", ["Fold1,1", "Fold1,2", "Fold2,3", "Fold2,4"], "k_fold"),
        ("Resample,rowIndex", ["Resample1,1", "Resample1,2", "Resample2,1", "Resample2,4"], "repeated_holdout"),
        ("id,.row", ["Bootstrap1,1", "Bootstrap1,2", "Bootstrap2,1", "Bootstrap2,4"], "bootstrap"),
        ("seed", ["1", "1", "2", "2"], "repeated_holdout"),
        ("run", ["1", "1", "2", "2"], "repeated_holdout"),
        ("round", ["1", "2", "2", "2"], "single"),
        ("inst#", ["1", "2", "1", "2"], "k_fold"),
        ("split", ["0", "0", "1", "1"], "k_fold"),
        ("dataset", ["train", "train", "test", "test"], "holdout"),
        ("is_train", ["1", "1", "0", "0"], "holdout"),
        ("split", ["train_1", "train_1", "Test set", "Test set"], "holdout"),
        ("mode", ["train", "bus", "car", "bus"], "single"),
        ("stage", ["I", "II", "I", "II"], "single"),
    ],
)
def test_the_design_is_recognised(header: str, cells: list[str], design: str) -> None:
    text = f"{header},y_true,y_pred" + "".join(f" | {cell},{1 - row % 2},1" for row, cell in enumerate(cells))
    assert load_text(text).design == design


def test_cases_are_the_same_across_repeats() -> None:
    by_id = rows_of("repeat,id,y_true,y_pred | 10,a,1,1 | 10,b,0,1 | 9,b,0,0 | 9,a,1,0")
    assert (by_id.cases.tolist(), by_id.repeats.levels) == ([0, 1, 1, 0], ("9", "10"))
    assert rows_of("repeat,y_true,y_pred | 1,1,1 | 2,1,0 | 1,0,1 | 2,0,0").cases.tolist() == [0, 0, 1, 1]
    assert rows_of("repeat,y_true,y_pred | 1,1,1 | 1,0,0 | 2,0,1 | 2,1,0").cases is None


def test_repeated_models_come_in_one_order() -> None:
    header = "repeat,id,y_true,y_score"
    first, second = load_text(
        f"{header} | 1,a,1,.1 | 1,b,0,.2 | 2,a,1,.3 | 2,b,0,.4", f"{header} | 2,b,0,.4 | 1,a,1,.1 | 2,a,1,.3 | 1,b,0,.2"
    ).models
    assert second.rows.scores.tolist() == first.rows.scores.tolist()
    assert second.rows.cases.tolist() == [0, 1, 0, 1]


def test_only_held_out_rows_are_judged() -> None:
    text = "split,y_true,y_score | Train,1,.9 | train,0,.1 | val,1,.7 | val,0,.3 | test,{},.6 | test,{},.4"
    tested = load_text(text.format(1, 0))
    assert (tested.models[0].rows.scores.tolist(), codes_of(tested)) == ([0.6, 0.4], ["validation_rows_unused"])
    assert tested.models[0].training.scores.tolist() == [0.9, 0.1]
    assert rows_of(text.format("", "")).scores.tolist() == [0.7, 0.3]
    assert "'ood'" in refusal("split,y_true,y_pred | train,1,1 | ood,0,0")


def test_the_apparent_fit_is_training() -> None:
    predictions = load_text("repeat,id,y_true,y_pred | Apparent,1,1,1 | Apparent,2,0,0 | B1,1,1,0 | B2,2,0,0")
    (model,) = predictions.models
    assert (predictions.design, model.rows.repeats.levels, len(model.training)) == ("bootstrap", ("B1", "B2"), 2)


def test_files_that_differ_in_a_fold_number_are_one_model() -> None:
    for model in ("lr", "rf"):
        for fold in (2, 10):
            save(f"{model}_fold{fold}.csv", f",y_true,y_score | 0,1,.{fold} | 1,0,.5")
    predictions = load("*.csv")
    assert (names_of(predictions), predictions.design, len(predictions.inputs)) == (["lr", "rf"], "k_fold", 4)
    assert predictions.models[1].rows.folds.levels == ("2", "10")
    assert predictions.models[1].rows.scores.tolist() == [0.2, 0.5, 0.1, 0.5]


def test_a_fault_in_a_fold_names_its_own_file() -> None:
    files = [save(f"fold_{n}/p.csv", f"y_true,y_score | 1,.9 | 0,{score}") for n, score in enumerate([".1", "oops"])]
    with pytest.raises(ValueError, match=r"fold_1/p\.csv, row 3"):
        load(files)


def test_groups_slices_and_row_names() -> None:
    text = "id,age,zip,y_true,y_pred | p9,30,01,1,1 | p9,,02,0,1 | p2,41.5,NA,0,0"
    (model,) = load_text(text, group="id", by=["age", "zip"], examples=2).models
    assert model.rows.groups.tolist() == [0, 0, 1]
    np.testing.assert_array_equal(model.rows.by["age"], [30, np.nan, 41.5])
    assert (model.rows.by["zip"].levels, model.rows.by["zip"].codes.tolist()) == (("01", "02"), [0, 1, -1])
    assert model.row_names(model.rows.positions[[2, 0]]) == ["p2", "p9"]


def test_rows_without_ids_are_named_by_their_line() -> None:
    (model,) = load_text("y_true,y_pred | ,1 |  | 1,1 | 0,1", examples=1).models
    assert model.row_names(model.rows.positions) == ["4", "5"]


def test_the_same_id_in_two_data_sets_is_two_cases() -> None:
    text = "dataset,id,y_true,y_pred | iris,1,1,1 | wine,1,0,1"
    assert [model.rows.datasets.levels for model in load_text(text, text).models] == [("iris", "wine")] * 2


@pytest.mark.parametrize(
    ("text", "options", "metric"),
    [
        ("dataset,A,B | x,1,2 | y,3,4 | z,5,6", {}, None),
        (",A,B,Mean | x,1,2,1.5 | y,3,4,3.5 | z,5,6,5.5 | Average,3,4,3.5", {"task": "benchmark"}, None),
        ("model,x,y,z | A,1,3,5 | B,2,4,6", {"task": "benchmark"}, None),
        ("model,dataset,auc | A,x,1 | A,y,3 | A,z,5 | B,z,6 | B,y,4 | B,x,2", {}, "auc"),
        ("model,dataset,f1,auc | A,x,0,1 | A,y,0,3 | A,z,0,5 | B,z,0,6 | B,y,0,4 | B,x,0,2", {"metric": "auc"}, "auc"),
        ("dataset,A,B | x,1,2 | w,,1 | y,3,4 | z,5,6", {"drop_missing": True}, None),
    ],
)
def test_score_tables(text: str, options: dict[str, object], metric: str | None) -> None:
    table = load_text(text, **options).table
    assert (table.models, table.datasets.levels, table.metric_name) == (("A", "B"), ("x", "y", "z"), metric)
    assert table.scores.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_scores_by_fold_in_a_file_for_each_model() -> None:
    predictions = load_text("fold,accuracy | 1,.8 | 2,.7", "fold,accuracy | 2,.5 | 1,.6", task="benchmark")
    assert (predictions.design, predictions.table.scores.tolist()) == ("k_fold", [[0.8, 0.6], [0.7, 0.5]])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("dataset,A,B | x,1,2 | y,,4 | z,5,6", "no score for 'A' on dataset 'y'"),
        ("dataset,A,B | x,1,2 | x,3,4 | z,5,6", "two scores"),
        ("model,dataset,f1,auc | A,x,1,1 | B,x,1,1", "--metric"),
        ("model,accuracy,f1 | A,1,1 | B,1,1", "one score of each kind"),
    ],
)
def test_faulty_score_tables(text: str, said: str) -> None:
    assert said in refusal(text, task="benchmark")
