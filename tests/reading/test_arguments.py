import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from tests.reading.support import assert_close, load, names_of, save

TRUTH, SCORES = [1, 0, 1, 0], [0.9, 0.6, 0.4, 0.2]
FRAME = pd.DataFrame({"y_true": TRUTH, "y_score": SCORES})
MATRIX = np.column_stack([1 - np.array(SCORES), SCORES])


@pytest.mark.parametrize(
    ("inputs", "keywords"),
    [
        ((FRAME,), {}),
        ((FRAME.convert_dtypes(),), {}),
        ((FRAME.astype({"y_true": "category"}),), {}),
        ((FRAME.astype({"y_true": "boolean"}),), {}),
        ((FRAME.astype(object),), {}),
        ((FRAME.set_axis([0, 1], axis=1),), {"truth": 0, "score": 1}),
        ((FRAME.to_dict("list"),), {}),
        ((pd.DataFrame({"label": TRUTH, "probs": list(MATRIX)}),), {}),
        ((FRAME[["y_score"]],), {"truth": TRUTH}),
        ((FRAME,), {"score": np.array(SCORES)}),
        ((TRUTH, SCORES), {}),
        ((np.array(TRUTH, bool), np.array(SCORES, "float32")[:, None]), {}),
        ((["yes", "no", "yes", "no"], MATRIX), {}),
        ((FRAME.y_true, {"m": pd.DataFrame(MATRIX[:, ::-1], columns=[1, 0])}), {}),
        ((), {"truth": FRAME.y_true, "score": {"p0": MATRIX.tolist()}}),
    ],
)
def test_every_way_to_give_one_model(inputs: tuple[object, ...], keywords: dict[str, object]) -> None:
    predictions = load(*inputs, **keywords)
    (model,) = predictions.models
    assert (model.rows.truth.tolist(), predictions.inputs[0].sha256) == (TRUTH, None)
    assert_close(model.rows.scores, SCORES)


def test_values_say_whether_they_are_labels_or_scores() -> None:
    labels, grades = load(TRUTH, {"labels": [1, 1, 0, 0], "grades": [5, 4, 3, 1]}).models
    assert (labels.rows.scores, grades.rows.predicted, grades.score_kind) == (None, None, "other")
    assert load(["a", "b", "c"], ["a", "b", "b"]).models[0].rows.predicted.tolist() == [0, 1, 1]


def test_arrays_in_the_place_of_columns() -> None:
    predictions = load(
        truth=TRUTH,
        score={"a": SCORES, "b": SCORES},
        pred={"a": [1, 1, 0, 0]},
        weight=[1, 2, 1, 2],
        group=["p", "p", "q", "r"],
        fold=np.array([0, 0, 1, 1]),
        by={"sex": pd.Series(["f", None, "m", "f"], dtype="category")},
    )
    first, second = (model.rows for model in predictions.models)
    assert (names_of(predictions), predictions.design, second.predicted) == (["a", "b"], "k_fold", None)
    assert (first.weights.tolist(), first.groups.tolist()) == ([1, 2, 1, 2], [0, 0, 1, 2])
    assert first.by["sex"].codes.tolist() == [0, -1, 1, 0]


def test_named_frames_and_files_pair_by_a_named_index() -> None:
    frame = FRAME.rename_axis("id")
    predictions = load({"new": frame, "old": frame[::-1], "saved": save("x.csv", frame.to_csv())})
    assert (names_of(predictions), predictions.paired_by) == (["new", "old", "saved"], "id")
    assert all(model.rows.scores.tolist() == SCORES for model in predictions.models)


def test_the_callers_data_is_left_as_it_was() -> None:
    logits = np.array([[2.0, -1, 0], [0, 1, 3], [0, 1, 0]])
    before = logits.copy()
    load([0, 2, 1], logits)
    assert (logits == before).all() and logits.flags.writeable


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ((TRUTH, SCORES[:3]), "differ in length"),
        ((TRUTH,), "the truth and then the predictions"),
        ((TRUTH, np.zeros((4, 2, 2))), "for each row"),
        ((FRAME.y_true, FRAME.y_score[::-1]), "different orders"),
        ((FRAME[:0],), "no rows"),
        (([], []), "no rows"),
        ((), "at least one"),
    ],
)
def test_refusals(inputs: tuple[object, ...], said: str) -> None:
    with pytest.raises(InputError, match=said):
        load(*inputs)
