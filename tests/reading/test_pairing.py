import pytest

from tests.reading.support import codes_of, load, load_text, names_of, refusal, save

FIRST = "id,y_true,y_score | 007,1,.9 | 7,0,.2 | x,1,.6"


def test_models_on_the_same_ids_come_in_one_order() -> None:
    predictions = load_text(FIRST, "id,y_true,y_score | x,1,.3 | 007,1,.1 | 7,0,.2")
    second = predictions.models[1]
    assert (second.rows.scores.tolist(), second.rows.cases, second.test_set) == ([0.1, 0.2, 0.3], None, 0)
    assert predictions.paired_by == "id"


def test_models_that_overlap_share_cases_and_others_stand_apart() -> None:
    others = "id,y_true,y_score | x,1,.3 | y,0,.1", "id,y_true,y_score | p,1,.3 | q,0,.1"
    first, second, third = load_text(FIRST, *others).models
    assert [model.test_set for model in (first, second, third)] == [0, 0, 1]
    assert first.rows.cases[2] == second.rows.cases[0]
    assert second.rows.cases[1] not in first.rows.cases


@pytest.mark.parametrize(("second", "test_set"), [(" | 0,1,0 | 1,0,0", 0), (" | 0,0,0 | 1,1,0", 1), (" | 0,1,0", 0)])
def test_an_index_pairs_only_where_the_truth_agrees(second: str, test_set: int) -> None:
    assert load_text(",y_true,y_pred | 0,1,1 | 1,0,0", ",y_true,y_pred" + second).models[1].test_set == test_set


def test_dropped_rows_leave_the_others_paired_by_order() -> None:
    predictions = load_text("y_true,p_lr,p_rf | 1,.9, | 0,,.2 | 1,.7,.6", drop_missing=True)
    assert [model.rows.cases.tolist() for model in predictions.models] == [[0, 2], [1, 2]]


def test_two_tables_of_counts_are_not_paired() -> None:
    text = "y_true,y_pred,n | 1,1,{} | 1,0,2 | 0,0,3"
    assert [model.test_set for model in load_text(text.format(5), text.format(6), count="n").models] == [0, 1]


def test_a_long_table_keeps_the_order_of_its_models() -> None:
    predictions = load_text("model,id,y_true,y_pred | z,1,1,1 | a,2,0,1 | z,2,0,0 | a,1,1,0")
    assert names_of(predictions) == ["z", "a"]
    assert [model.rows.predicted.tolist() for model in predictions.models] == [[1, 0], [0, 1]]


def test_a_feature_called_model_is_not_split_on() -> None:
    predictions = load_text("model,y_true,y_pred" + "".join(f" | car{n},{n}.5,{n}" for n in range(20)))
    assert (names_of(predictions), codes_of(predictions)) == (["a"], ["model_column_unused"])


def test_names_tell_files_apart_and_hold_no_absolute_path(tmp_path) -> None:
    files = [tmp_path / save(f"{folder}/preds.csv", FIRST) for folder in ("new", "old")]
    predictions = load(files)
    assert names_of(predictions) == ["new/preds", "old/preds"]
    assert [file.name for file in predictions.inputs] == ["new/preds.csv", "old/preds.csv"]
    assert names_of(load(files, name=["B", "A"])) == ["B", "A"]
    assert names_of(load(files[0], files[0])) == ["preds", "preds (2)"]


@pytest.mark.parametrize(
    ("submission", "truth", "options"),
    [
        ("Id,target | b,.2 | a,.9", "Id,target,Usage | a,1,Public | b,0,Private", {}),
        ("image,sick | b,.2 | a,.9", "image,sick | a,1 | b,0", {}),
        ("who,sick | b,.2 | a,.9", "who,sick | a,1 | b,0", {}),
        ("id,sick | b,.2 | a,.9", "id,age,sick | a,30,1 | b,40,0", {"truth": "sick"}),
        ("id,prob | 2.0,.2 | 1.0,.9", "PassengerId,Survived | 1,1 | 2,0", {}),
        ("id,0,1 | b,.8,.2 | a,.1,.9", "id,label | a,1 | b,0", {}),
        ("0.2 | 0.9", "0 | 1", {}),
        ("0.8 0.2 | 0.1 0.9", "label | 0 | 1", {}),
    ],
)
def test_a_submission_meets_its_truth(submission: str, truth: str, options: dict[str, object]) -> None:
    (model,) = load_text(submission, truth_file=save("truth.csv", truth), **options).models
    assert (model.rows.truth.tolist(), model.rows.scores.tolist()) == ([0, 1], [0.2, 0.9])


def test_the_truth_file_brings_slices_and_counts_what_is_left_out() -> None:
    truth = save("truth.csv", "id,label,sex | a,1,f | b,0,m | c,1,m")
    submission = "id,prob | b,.2 | z,.5 | a,.9"
    assert "--drop-missing" in refusal(submission, truth_file=truth)
    (model,) = load_text(submission, truth_file=truth, by="sex", drop_missing=True).models
    assert (model.rows_without_truth, model.rows_without_prediction) == (1, 1)
    assert [model.rows.by["sex"].levels[code] for code in model.rows.by["sex"].codes] == ["m", "f"]


@pytest.mark.parametrize(
    ("submission", "truth", "said"),
    [
        ("id,prob | 007,.2 | 008,.9", "id,label | 7,1 | 8,0", "shares no id"),
        ("id,prob | a,.2", "id,label | a,1 | a,0", "come before"),
        ("id,prob | a,.2 | a,.3 | b,.1", "id,label | a,1 | b,0", "come before"),
        ("prob | .2 | .9", "label | 1 | 0 | 1", "joined by order"),
    ],
)
def test_a_submission_that_does_not_meet_its_truth(submission: str, truth: str, said: str) -> None:
    assert said in refusal(submission, truth_file=save("truth.csv", truth))


def test_ids_that_disagree_or_repeat_are_refused() -> None:
    assert "'1' in a.csv, row 4, but '0' in b.csv, row 2" in refusal(FIRST, "id,y_true,y_score | x,0,.3")
    assert "--group" in refusal("id,y_true,y_score | 1,1,.9 | 1,1,.8 | 2,0,.3")
    assert "--model-column" in refusal(",y_true,y_pred | 0,1,1 | 1,0,0 | 0,1,0 | 1,0,0")
    assert "same labels" in refusal("y_true,y_pred | 0,0 | 1,1", "y_true,y_pred | a,a | b,b")
    assert "--name" in refusal(FIRST, FIRST, name="one")


def test_a_file_with_the_first_ones_rows_is_linked_as_that_is() -> None:
    others = "id,y_true,y_score | p,1,.3 | q,0,.1", FIRST.replace(".9", ".8"), "id,y_true,y_score | x,1,.3 | y,0,.1"
    models = load_text(FIRST, *others).models
    assert [model.test_set for model in models] == [0, 1, 0, 0]
    assert models[0].rows.cases.tolist() == models[2].rows.cases.tolist()
    assert "'1' in a.csv, row 4, but '0' in b.csv, row 4" in refusal(FIRST, FIRST.replace("x,1", "x,0"))
