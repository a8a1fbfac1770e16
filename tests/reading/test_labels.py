import pytest

from reportgen.options import Options
from reportgen.reading import read
from tests.reading.support import assert_close, codes_of, load_text, refusal, rows_of, save


@pytest.mark.parametrize(
    ("text", "classes", "reason"),
    [
        ("y_true,y_pred | 1,True | 0.0,false | 1.0,0", ("0", "1"), "conventional"),
        ("y_true,y_pred | YES,yes | no,No | Yes,NO", ("no", "YES"), "conventional"),
        ("y_true,y_score | -1,.2 | 1,.7", ("-1", "1"), "conventional"),
        ("y_true,y_score | not spam,.2 | spam,.7", ("not spam", "spam"), "conventional"),
        ("y_true,y_pred | 0,0 | 0,0", ("0", "1"), "conventional"),
        ("y_true,y_score | True,.9 | True,.8", ("False", "True"), "conventional"),
        ("y_true,p_churn | churn,.9 | stay,.2", ("stay", "churn"), "score_name"),
        ("y_true,y_pred,score | a,a,.9 | b,b,.2 | a,b,.3", ("b", "a"), "predicted_labels"),
        ("y_true,y_pred | a,A | b,B | b,A", ("b", "a"), "rarer"),
    ],
)
def test_the_positive_class(text: str, classes: tuple[str, str], reason: str) -> None:
    predictions = load_text(text)
    assert (predictions.classes, predictions.positive_reason) == (classes, reason)


def test_history_ranks_below_the_option_and_above_convention() -> None:
    file = save("a.csv", "y_true,y_pred | 0,0 | 1,1")
    assert read([file], Options(), earlier_positive="0").classes == ("1", "0")
    assert read([file], Options(), earlier_positive="0").positive_reason == "history"
    assert read([file], Options(positive="1"), earlier_positive="0").positive_reason == "option"
    assert read([file], Options(), earlier_positive="cat").positive_reason == "conventional"


def test_a_score_follows_the_positive_class_where_its_own_class_is_known() -> None:
    assert rows_of("y_true,p1 | 0,.7 | 1,.9", positive=0).scores.tolist() == [0.3, 0.1]
    assert rows_of("y_true,y_pred,margin | 0,0,-2 | 1,1,3", positive=0).scores.tolist() == [2, -3]
    unnamed = load_text("y_true,y_score | 0,.7 | 1,.9", positive=0)
    assert unnamed.models[0].rows.scores.tolist() == [0.7, 0.9]
    assert codes_of(unnamed) == ["score_taken_as_positive"]


@pytest.mark.parametrize(
    ("scores", "kind"), [((0, 1), "probability"), ((-0.2, 0.5), "margin"), ((3, 50), "other"), ((-9, -1), "other")]
)
def test_the_kind_of_score(scores: tuple[float, float], kind: str) -> None:
    assert load_text("y_true,y_score | 0,{} | 1,{}".format(*scores)).models[0].score_kind == kind


def test_a_high_threshold_is_not_taken_for_a_confidence() -> None:
    scores = [round(0.5 + step / 100, 2) for step in range(40)]
    text = "y_true,y_pred,score" + "".join(f" | {step % 2},{int(s > 0.7)},{s}" for step, s in enumerate(scores))
    assert_close(rows_of(text).scores, scores)


def test_one_doubtful_prediction_does_not_hide_a_confidence() -> None:
    text = "y_true,prediction_label,prediction_score | 1,1,.55" + " | 0,0,.9" * 300
    assert_close(rows_of(text).scores[:2], [0.55, 0.1])


def test_a_first_output_is_not_a_score_for_class_zero() -> None:
    assert rows_of("y_true,pred_0 | 1,.9 | 0,.2").scores.tolist() == [0.9, 0.2]


def test_confidences_in_percent_or_by_option() -> None:
    assert_close(rows_of("y_true,y_pred,confidence | 0,0,95 | 1,1,80 | 1,0,60").scores, [0.05, 0.8, 0.4])
    assert_close(rows_of("y_true,y_pred,y_score | 0,0,.3 | 1,1,.4", score_kind="confidence").scores, [0.7, 0.4])


@pytest.mark.parametrize(
    ("text", "classes", "without_truth"),
    [
        ("y_true,y_pred | NA,NA | EU,EU | NA,EU", {"NA", "EU"}, 0),
        ("y_true,p_None,p_Mild,p_Bad | None,.8,.1,.1 | Mild,.1,.8,.1 | Bad,.1,.1,.8", {"None", "Mild", "Bad"}, 0),
        ("y_true,y_pred | NA,NA | a,b | b,b", {"a", "b"}, 1),
        ("y_true,y_pred | NA,a | a,b | b,b", {"a", "b"}, 1),
        ("y_true,p_a,p_b | NA,.5,.5 | a,.9,.1 | b,.2,.8", {"a", "b"}, 1),
        ("y_true,y_pred | ,1 | nan,1 | 1,1 | 0,1", {"0", "1"}, 2),
    ],
)
def test_na_is_a_label_only_where_it_is_used_as_one(text: str, classes: set[str], without_truth: int) -> None:
    predictions = load_text(text)
    assert (set(predictions.classes), predictions.models[0].rows_without_truth) == (classes, without_truth)


def test_missing_predictions_are_counted_when_dropped() -> None:
    (model,) = load_text("y_true,y_score,n | 1,.9,2 | 0,,5 | 0,.1,0 | 0,.2,1", drop_missing=True, count="n").models
    assert (model.rows_without_prediction, model.rows.counts.tolist()) == (5, [2, 1])


def test_weights_come_only_from_their_option_or_their_own_name() -> None:
    assert rows_of("y_true,y_score,weight | 1,.9,2 | 0,.1,3").weights is None
    assert rows_of("y_true,y_score,sample_weight | 1,.9,2 | 0,.1,3").weights.tolist() == [2, 3]
    assert rows_of("y_true,y_score,w | 1,.9,2 | 0,.1,2 | 0,.5,0", weight="w").weights is None


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("y_true,score | Good,.9 | Poor,.1", {}, "--positive"),
        ("y_true,score | 1,.9 | 2,.1", {}, "--positive"),
        ("y_true,y_pred | Good,Good | Poor,Good", {"positive": "Por"}, "Did you mean 'Poor'"),
        ("y_true,y_pred | 0,cat | 1,dog", {}, "'cat', 'dog'"),
        ("y_true,y_pred | M,1 | B,0", {}, "same labels"),
        ("y_true,y_pred | 0,-1 | 1,1", {}, "same labels"),
        ("y_true,y_pred | 0,1 | 1,2 | 2,3", {}, "same labels"),
        ("y_true,y_pred | 0,0 | 1,1 | 1,timeout", {}, "row 4: column 'y_pred' holds 'timeout'"),
        ("y_true,y_score | 1,.9 | 0,oops | 0,.1", {}, "row 3: column 'y_score' holds 'oops'"),
        ("y_true,y_score | 1,.9 | 0,inf", {}, "infinite"),
        ("y_true,y_score | 1,.9 | 0,NA", {}, "--drop-missing"),
        ("y_true,y_pred | yes,NA | no,no | NA,yes", {}, "--drop-missing"),
        ("y_true,y_score | 1,9 | 0,2", {"score_kind": "probability"}, "--score-kind"),
        ("y_true,y_score,w | 1,.9,-1 | 0,.1,1", {"weight": "w"}, "--weight"),
        ("y_true,y_score,n | 1,.9,1.5 | 0,.1,1", {"count": "n"}, "whole number"),
        ("y_true,y_pred | cat,cat | cat,cat", {}, "--positive"),
    ],
)
def test_refusals(text: str, options: dict[str, object], said: str) -> None:
    assert said in refusal(text, **options)


def test_a_word_is_one_label_in_any_ordinary_case_but_a_letter_is_not() -> None:
    words = load_text("y_true,y_pred | cat,CAT | Cat,dog | dog,Dog | DOG,cat")
    assert (words.task, sorted(words.classes)) == ("binary", ["cat", "dog"])
    assert load_text("y_true,y_pred | Class1,class1 | Class2,CLASS1").classes == ("Class1", "Class2")
    assert len(load_text("y_true,y_pred | a,A | A,A | b,b").classes) == 3
