import numpy as np
import pytest
from scipy.special import softmax

from reportgen.reading import limits
from tests.reading.support import assert_close, codes_of, load, load_text, names_of, refusal, rows_of, save


def pairs(truth: object, predicted: object) -> str:
    return "y_true,y_pred" + "".join(f" | {t},{p}" for t, p in zip(truth, predicted, strict=True))


AGES = np.arange(20, 80)


@pytest.mark.parametrize(
    ("text", "task"),
    [
        (pairs([1.5, 2.25, 3], [1.4, 2, 3]), "regression"),
        (pairs([1, 2, 3], [1.4, 2.2, 2.9]), "regression"),
        (pairs(AGES, AGES + np.resize([2, -3, 1], 60)), "regression"),
        (pairs(AGES - 20, (AGES - 20) * 37 % 60), "multiclass"),
        (pairs([1, 2, 3], [1, 2, 2]), "multiclass"),
        (pairs([0.5, 1, 1.5] * 3, [0.5, 1, 1] * 3), "multiclass"),
        (pairs([0, 1, 1], [0.2, 0.7, 0.9]), "binary"),
        ("price,predicted_price,class | 1.5,1.4,a | 2.5,2.7,b", "regression"),
        ("score,predicted_score | 1.5,1.4 | 2.5,2.7", "regression"),
        ("y_true,y_pred,y_pred_lower,y_pred_upper | 1.5,1.4,1,2 | 2.5,2.7,2,3", "regression"),
    ],
)
def test_the_task_is_recognised(text: str, task: str) -> None:
    predictions = load_text(text)
    assert (predictions.task, len(predictions.models)) == (task, 1)


def test_the_task_option_wins() -> None:
    assert rows_of(pairs([0, 1, 1], [0.2, 0.7, 0.9]), task="regression").predicted.tolist() == [0.2, 0.7, 0.9]
    assert rows_of("y_true,p0,p1 | 0,.6,.4 | 1,.2,.8", task="multiclass").scores.shape == (2, 2)


def test_one_target_of_several() -> None:
    text = "true_price,true_size,pred_price,pred_size | 1.5,10.5,1.4,11 | 2.5,20.5,2.7,19"
    assert "--truth" in refusal(text)
    assert rows_of(text, truth="true_size").predicted.tolist() == [11, 19]


def test_columns_map_to_classes_by_name_and_classes_sort_naturally() -> None:
    predictions = load_text("truth,c10,c2,c1 | c10,.8,.1,.1 | c1,.2,.1,.7 | c2,.3,.5,.2")
    assert predictions.classes == ("c1", "c2", "c10")
    assert_close(predictions.models[0].rows.scores, [[0.1, 0.1, 0.8], [0.7, 0.1, 0.2], [0.2, 0.5, 0.3]])


@pytest.mark.parametrize("header", ["truth,a,b,c", "truth,prob_a,prob_b,prob_c"])
def test_a_class_with_a_column_but_no_rows_is_kept(header: str) -> None:
    assert load_text(f"{header} | a,.6,.2,.2 | b,.1,.7,.2").classes == ("a", "b", "c")


def test_a_class_with_rows_but_no_column_gets_no_chance() -> None:
    predictions = load_text("truth,p_a,p_b | a,.6,.4 | b,.3,.7 | c,.5,.5")
    assert predictions.models[0].rows.scores[:, 2].tolist() == [0, 0, 0]
    assert codes_of(predictions) == ["classes_without_scores"]


def test_logits_percentages_and_other_sums() -> None:
    logits = rows_of('label,logits | 0,"[2,-1,0]" | 2,"[0,1,3]" | 1,"[0,1,0]"').scores
    assert_close(logits, softmax([[2, -1, 0], [0, 1, 3], [0, 1, 0]], axis=1))
    assert_close(rows_of("truth,a,b,c | a,80,10,10 | b,20,50,30 | c,5,5,90").scores[0], [0.8, 0.1, 0.1])
    loose = load_text("truth,p_a,p_b,p_c | a,.8,.4,.4 | b,.1,.2,.1 | c,.1,.1,.8")
    assert_close(loose.models[0].rows.scores[:2], [[0.5, 0.25, 0.25], [0.25, 0.5, 0.25]])
    assert codes_of(loose) == ["rescaled"]


def test_predicted_labels_give_the_order_of_a_vector() -> None:
    text = 'label,pred,probs | a,c,"[.8,.1,.1]" | b,a,"[.1,.7,.2]" | c,b,"[.1,.3,.6]"'
    assert_close(rows_of(text).scores[0], [0.1, 0.1, 0.8])


def test_columns_numbered_from_zero_serve_classes_from_one_if_the_rows_agree() -> None:
    predictions = load_text("y_true,prob_0,prob_1,prob_2 | 1,.8,.1,.1 | 2,.1,.7,.2 | 3,.1,.3,.6")
    assert (predictions.classes, codes_of(predictions)) == (("1", "2", "3"), ["classes_by_position"])
    assert_close(predictions.models[0].rows.scores[0], [0.8, 0.1, 0.1])


def test_a_low_threshold_does_not_reverse_a_vector() -> None:
    assert_close(rows_of('label,pred,probs | 1,1,"[.6,.4]" | 0,1,"[.7,.3]"').scores, [0.4, 0.3])


def test_a_confidence_beside_many_classes() -> None:
    rows = rows_of("actual,predicted,confidence | a,a,.9 | b,c,.4 | c,c,.5")
    assert (rows.scores, rows.confidence.tolist()) == (None, [0.9, 0.4, 0.5])


@pytest.mark.parametrize(
    "text",
    [
        "true_cat,true_dog,pred_dog,pred_cat | 1,1,0,1 | 0,0,1,0 | 0,1,1,0",
        "y_true,y_pred | \"['cat', 'dog']\",['cat'] | [],['dog'] | ['dog'],['dog']",
        'y_true,y_pred | "[1,1]","[1,0]" | "[0,0]","[0,1]" | "[0,1]","[0,1]"',
    ],
)
def test_multilabel(text: str) -> None:
    predictions = load_text(text)
    rows = predictions.models[0].rows
    assert predictions.task == "multilabel"
    assert (rows.truth.tolist(), rows.predicted.tolist()) == ([[1, 1], [0, 0], [0, 1]], [[1, 0], [0, 1], [0, 1]])


def test_multilabel_lists_in_plain_cells_need_the_task() -> None:
    rows = rows_of("y_true,y_pred | cat;dog,cat | dog,dog;eel", task="multilabel")
    assert (rows.truth.tolist(), rows.predicted.tolist()) == ([[1, 1, 0], [0, 1, 0]], [[1, 0, 0], [0, 1, 1]])


def test_a_multilabel_submission() -> None:
    truth = save("t.csv", "id,rude,spam | a,1,1 | b,0,0")
    predictions = load_text("id,spam,rude | b,.1,.2 | a,.7,.9", truth_file=truth)
    assert (predictions.classes, names_of(predictions)) == (("rude", "spam"), ["a"])
    assert_close(predictions.models[0].rows.scores, [[0.2, 0.1], [0.9, 0.7]])


def test_one_hot_truth_is_one_class_a_row() -> None:
    predictions = load(np.eye(3)[[2, 0, 1]], np.full((3, 3), 1 / 3))
    assert (predictions.task, predictions.models[0].rows.truth.tolist()) == ("multiclass", [2, 0, 1])


@pytest.mark.parametrize(
    "costs", [",c,b,a | b,4,0,3 | a,2,1,0 | c,0,6,5", "a,b,c | 0,1,2 | 3,0,4 | 5,6,0", "0,1,2 | 3,0,4 | 5,6,0"]
)
def test_costs_follow_the_order_of_the_classes(costs: str) -> None:
    predictions = load_text(pairs("abc", "abb"), costs=save("costs.csv", costs))
    assert predictions.costs.tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 0]]


def test_costs_between_numbered_classes() -> None:
    costs = save("costs.csv", "truth,1,0 | 1,0,5 | 0,1,0")
    assert load_text(pairs([0, 1], [0, 0]), costs=costs).costs.tolist() == [[0, 1], [5, 0]]
    assert "no costs for 'a', 'b'" in refusal(pairs("ab", "aa"), costs=costs)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("y_true,y_score | a,.1 | b,.2 | c,.3", {}, "3 classes"),
        (pairs([0, 1, -1], [0.2, 0.7, 0.9]), {}, "--task regression"),
        (pairs(AGES * 100, AGES * 37 % 60 * 100), {}, "--task"),
        (pairs("abc", "abc"), {"positive": "a"}, "needs two classes"),
        (pairs([1.5, 2.5], [1, "-inf"]), {}, "infinite"),
        ('label,probs | a,"[.5,.5]" | b,"[.5,.5]" | c,"[.5,.5]"', {}, "2 classes"),
        ('label,probs | 0,"[.5,.5]" | 1,"[.5,.2,.3]"', {}, "equally long"),
        ("y_true,p1,p2,p3 | 0,.2,.3,.5 | 1,.2,.3,.5 | 2,.2,.3,.5", {}, "classes are '0', '1', '2'"),
        (pairs([f"x{n}" for n in range(limits.CLASSES + 9)], ["x1"] * (limits.CLASSES + 9)), {}, "the limit is"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(text: str, options: dict[str, object], said: str) -> None:
    assert said in refusal(text, **options)
