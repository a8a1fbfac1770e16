"""The same four rows, as each tool writes them."""

import pytest

from tests.reading.support import assert_close, load_text, names_of, refusal, rows_of

TRUTH, PREDICTED, SCORES = [1, 0, 1, 0], [1, 1, 0, 0], [0.9, 0.6, 0.4, 0.2]


def table(header: str, row: str, labels: tuple[str, str] = ("0", "1")) -> str:
    lines = [header]
    for i, (true, predicted, p) in enumerate(zip(TRUTH, PREDICTED, SCORES, strict=True)):
        q = round(1 - p, 2)
        lines.append(
            row.format(i=i + 1, t=labels[true], y=labels[predicted], p=p, q=q, c=max(p, q), k=true, j=predicted)
        )
    return "\n".join(lines)


WORDS = ("no", "yes")
PRODUCERS = {
    "pandas": table(",y_true,y_pred,y_prob", "{i},{t},{y},{p}"),
    "pandas read back": table("Unnamed: 0,y_test,y_pred,y_pred_proba", "{i},{t},{y},{p}"),
    "tidymodels": table(
        "id,.pred_no,.pred_yes,.row,.pred_class,truth,.config",
        "train/test split,{q},{p},{i},{y},{t},Preprocessor1_Model1",
        WORDS,
    ),
    "tidymodels logical": table("truth,.pred_class,.pred_FALSE,.pred_TRUE", "{t},{y},{q},{p}", ("FALSE", "TRUE")),
    "caret": table("pred,obs,no,yes,rowIndex,mtry", "{y},{t},{q},{p},{i},2", WORDS),
    "caret numbers": table("pred,obs,X0,X1", "{y},{t},{q},{p}"),
    "mlr3": table("row_ids,truth,response,prob.yes,prob.no", "{i},{t},{y},{p},{q}", WORDS),
    "h2o": table("predict,p0,p1,label", "{y},{q},{p},{t}"),
    "h2o with words": table("predict,p0,p1,actual", "{y},{q},{p},{t}", WORDS),
    "pycaret": table("age,target,prediction_label,prediction_score", "4{i},{t},{y},{c}"),
    "pycaret raw": table("target,prediction_label,prediction_score_0,prediction_score_1", "{t},{y},{q},{p}"),
    "pycaret 2": table("actual,Label,Score", "{t},{y},{c}"),
    "weka": table("inst#,actual,predicted,error,prediction", "{i},{t},{y},,{c}", ("1:no", "2:yes")),
    "spark": table("label,rawPrediction,probability,prediction", '{t}.0,"[-{i}.5,{i}.5]","[{q},{p}]",{y}.0'),
    "spark repr": table("label,probability,prediction", '{t}.0,"DenseVector([{q}, {p}])",{y}.0'),
    "numpy repr": table("label,probs,pred", "{t},[{q} {p} ],{y}"),
    "tensors": table("label,pred,prob", "tensor({t}),tensor({y}),[{p}]"),
    "ludwig": table(
        "churn,churn_predictions,churn_probabilities_False,churn_probabilities_True,churn_probability",
        "{t},{y},{q},{p},{c}",
        ("False", "True"),
    ),
    "autogluon": table("class,class_pred,<=50K,>50K", "{t},{y},{q},{p}", ("<=50K", ">50K")),
    "openml": table(
        "repeat,fold,row_id,confidence.bad,confidence.good,prediction,correct",
        "0,0,{i},{q},{p},{y},{t}",
        ("bad", "good"),
    ),
    "arff": "% run\n@relation r\n@attribute row_id numeric\n@attribute 'prediction' {no,yes}\n"
    "@attribute truth {no,yes}\n@attribute confidence.yes numeric\n" + table("@data", "{i},'{y}',{t},{p}", WORDS),
    "chinese": table("编号,真实标签,预测标签,预测概率", "{i},{t},{y},{p}", ("阴性", "阳性")),
    "signed": table("y,pred,prob_-1,prob_1", "{t},{y},{q},{p}", ("-1", "1")),
    "negative class's score": table("y_true,y_pred,prob_0", "{t},{y},{q}"),
    "sides": table("y_true,y_pred,prob_pos,prob_neg", "{t},{y},{p},{q}"),
    "named by other words": table("y_true,y_pred,prob_sick,prob_well", "{t},{y},{p},{q}"),
    "score that the labels show to be reversed": table("y_true,y_pred,y_prob", "{t},{y},{q}"),
    "brackets": table("Actual,Predicted,P(yes)", "{t},{y},{p}", WORDS),
    "first class's score beside words": table("y_true,y_pred,prob_0", "{t},{y},{q}", WORDS),
    "negated subject": table("churn,churn_pred,prob_no_churn", "{t},{y},{q}"),
    "negation in a model's name": table("y_true,y_pred,prob_no_dropout", "{t},{y},{p}"),
    "glued": table("actualclass,ypred,predprob", "{t},{y},{p}"),
    "top one": table("label,top1_label,top1_prob,top2_label", "{t},{y},{c},{t}"),
    "percent": table("y_true,y_pred,Probability", "{t},{y},{p}e2"),
    "azure": table("Label,Scored Labels,Scored Probabilities", "{t},{y},{p}"),
    "named after the subject": table("is_fraud,predicted_fraud,fraud_probability", "{t},{y},{p}"),
    "bookkeeping": table("prediction_id,predicted_at,y_true,y_pred,y_prob", "{i},May {i},{t},{y},{p}"),
    "the true class's probability": table("y_true,y_pred,true_class_prob,y_score", "{t},{y},{q},{p}"),
    "features": table("credit_score,weight,y_true,y_pred,y_prob,is_correct", "70{i},8{i},{t},{y},{p},1"),
    "codes beside names": table("true_id,true_name,pred_id,pred_name,prob_yes", "{k},{t},{j},{y},{p}", WORDS),
    "words against numbers": table("y_true,y_pred,y_prob", "{t},{j},{p}", WORDS),
    "starred vector": table("inst#,actual,predicted,error,distribution,", "{i},{t},{y},,{q},*{p}", ("1:no", "2:yes")),
    "starred vector under a short header": table(
        "inst#,actual,predicted,error,distribution", "{i},{t},{y},,*{p},{q}", ("2:no", "1:yes")
    ),
    "traditional chinese": table("真實標籤,預測標籤,預測機率", "{t},{y},{p}"),
    "measured": table("实测值,预测值,概率", "{t},{y},{p}"),
    "default label names": table("label,pred_label,score", "{t},LABEL_{y},{c}"),
    "score for each": table("actual,pred,score_for_no,score_for_yes", "{t},{y},{q},{p}", WORDS),
    "ticks": table("label,prediction,prob,is_true_positive,prediction_ok", "{t},{y},{p},{j},{k}"),
    "probability of the target": table("target,pred,target_prob", "{t},{y},{p}"),
    "next guess": table("y_true,y_pred,y_prob,second_pred", "{t},{y},{p},{t}"),
    "probability of True": table("y_true,y_pred,prob_true", "{t},{y},{p}"),
    "one-hot truth beside it": table("y_true,0,1,y_pred,y_prob", "{t},{k},{k},{y},{p}"),
}


@pytest.mark.parametrize("producer", PRODUCERS)
def test_every_producer_gives_the_same_rows(producer: str) -> None:
    predictions = load_text(PRODUCERS[producer])
    rows = predictions.models[0].rows
    assert (predictions.task, names_of(predictions), predictions.design) == ("binary", ["a"], "single")
    assert (rows.truth.tolist(), rows.predicted.tolist()) == (TRUTH, PREDICTED)
    assert_close(rows.scores, SCORES)
    assert predictions.models[0].score_kind == "probability"


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("y_true,lr_pred,lr_prob,rf_pred,rf_prob", "{t},{y},{p},{y},{p}", ["lr", "rf"]),
        ("y_true,score_1,score_2,score_3", "{t},{p},{p},{p}", ["score_1", "score_2", "score_3"]),
        ("y_true,prob_0,prob_1,prob_2", "{t},{p},{p},{p}", ["prob_0", "prob_1", "prob_2"]),
        ("y_true,model_0_prob,model_1_prob", "{t},{p},{p}", ["model_0_prob", "model_1_prob"]),
        ("y_true,pred_fold0,pred_fold1", "{t},{p},{p}", ["pred_fold0", "pred_fold1"]),
        ("y_true,lr_prob_0,lr_prob_1,rf_prob_0,rf_prob_1", "{t},{q},{p},{q},{p}", ["lr_prob", "rf_prob"]),
        ("id,y_true,lr,rf", "{i},{t},{p},{p}", ["lr", "rf"]),
        ("id,target,oof_lgb,oof_xgb", "{i},{t},{p},{p}", ["oof_lgb", "oof_xgb"]),
    ],
)
@pytest.mark.parametrize("labels", [("0", "1"), WORDS, ("False", "True")])
def test_a_column_for_each_model(header: str, row: str, names: list[str], labels: tuple[str, str]) -> None:
    predictions = load_text(table(header, row, labels))
    assert names_of(predictions) == names
    for model in predictions.models:
        assert_close(model.rows.scores, SCORES)


@pytest.mark.parametrize(
    "header", ["y_true,y_pred,true_prob,pred_prob", "y,pred,p_true,p_pred", "label,pred,label_prob,pred_prob"]
)
def test_the_true_class_probability_is_neither_score_nor_truth(header: str) -> None:
    rows = rows_of(header + " | 1,1,.9,.9 | 0,1,.4,.6 | 1,0,.4,.6 | 0,0,.8,.8")
    assert rows.truth.tolist() == TRUTH
    assert_close(rows.scores, SCORES)


@pytest.mark.parametrize(
    "others", ["pred_low,pred_high", "pred_q10,pred_q90", "pred_resid,pred_uncertainty", "y_true_log,y_pred_log"]
)
def test_what_stands_beside_a_predicted_value_is_no_model(others: str) -> None:
    assert_close(rows_of(f"y_true,y_pred,{others} | 1.5,1.4,1.1,1.9 | 2.5,2.7,2.1,3.2").predicted, [1.4, 2.7])


@pytest.mark.parametrize(
    "header", ["actual_weight,predicted_weight,error", "delivery_time,pred_delivery_time,prediction_time"]
)
def test_a_time_or_a_weight_may_be_the_thing_predicted(header: str) -> None:
    rows = rows_of(header + " | 1.5,1.4,.1 | 2.5,2.7,.2")
    assert_close([rows.truth, rows.predicted], [[1.5, 2.5], [1.4, 2.7]])


def test_a_long_starred_vector_follows_the_numbers_of_its_classes() -> None:
    lines = ["inst#,actual,predicted,error,distribution" + "," * 10]
    for row, top in enumerate((2, 10, 11)):
        vector = ",".join("*0.5" if at == top else "0.05" for at in range(1, 12))
        lines.append(f"{row + 1},{top}:c{top},{top}:c{top},,{vector}")
    predictions = load_text(" | ".join(lines))
    tops = predictions.models[0].rows.scores.argmax(axis=1)
    assert [predictions.classes[top] for top in tops] == ["2:c2", "10:c10", "11:c11"]


def test_each_setting_of_a_tuning_grid_is_a_model() -> None:
    grid = [(2, 0.1, "{y}"), (2, 0.5, "{t}"), (4, 0.1, "{y}")]
    parts = [table("", f"{pred},{{t}},{{i}},{depth},{rate},7,4{{i}},Fold{{j}}") for depth, rate, pred in grid]
    text = "pred,obs,rowIndex,depth,rate,trees,age,Resample" + "".join(parts)
    predictions = load_text(text)
    assert names_of(predictions) == ["depth=2, rate=0.1", "depth=2, rate=0.5", "depth=4, rate=0.1"]
    assert [model.rows.predicted.tolist() for model in predictions.models] == [PREDICTED, TRUTH, PREDICTED]
    assert "--group" in refusal(text.replace("rowIndex", "id"))


def test_a_correct_label_is_the_truth() -> None:
    assert load_text("correct_label,predicted_label | cat,cat | dog,cat").inputs[0].roles["truth"] == ["correct_label"]


@pytest.mark.parametrize(
    "text",
    [
        "id,last_year,Predicted | 1,cat,cat | 2,dog,cat | 3,dog,dog | 4,cat,cat",
        "age,smoker,Predicted | 31,1,1 | 42,0,0 | 53,1,0 | 64,0,0",
        "id,smoker,Predicted | 1,1,1 | 2,0,1 | 3,1,0 | 4,0,0",
        "id,Species,Predicted | 1,cat,cat | 2,dog,dog",
        "mother,father,Predicted | cat,cat,dog | dog,dog,cat",
        "id,area,Predicted | 1,50,104.5 | 2,90,190.5 | 3,120,310.5",
        "id,sales,Predicted | 1,104,104.2 | 2,191,190.6",
    ],
)
def test_the_truth_is_not_guessed_from_values(text: str) -> None:
    assert "--truth" in refusal(text)


def test_a_row_counter_is_not_among_unnamed_models() -> None:
    rows = "".join(f" | {i},{i * 7 % 12}.5,{i * 7 % 12}.4,{i * 7 % 12}.7" for i in range(1, 13))
    assert names_of(load_text("unit,true_life,ridge,forest" + rows)) == ["ridge", "forest"]


def test_names_in_a_benchmark_match_however_their_accents_are_composed() -> None:
    text = "model,dataset,accuracy | caf\u00e9,a,.9 | cafe\u0301,b,.8 | tree,a,.7 | tree,b,.6"
    assert load_text(text, encoding="utf-8").table.models == ("caf\u00e9", "tree")


def test_options_pair_labels_and_scores_and_leave_out_other_columns() -> None:
    (model,) = load_text(table("t,a,b,y_prob", "{t},{y},{p},{q}"), truth="T", pred="a", score="b").models
    assert model.columns == {"pred": ["a"], "score": ["b"]}
    assert_close(model.rows.scores, SCORES)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (table("outcome_a,guess", "{t},{y}"), {"truth": "outcome_b"}, "Did you mean 'outcome_a'"),
        (table("sick,y_prob", "{t},{p}"), {}, "--truth"),
        (table("y_true,age", "{t},4{i}"), {}, "--pred"),
        (table("target,label,y_prob", "{t},{y},{p}"), {}, "--truth"),
        (table("prediction,correct", "{y},{t}"), {}, "--truth"),
        (table("y_true,p0,p1", "{t},{p},{p}"), {}, "do not sum to one"),
        (table("y_true,prob_sick,prob_well", "{t},{p},{q}"), {}, "--score"),
        ("label,score" + " | 1,.9 | 0,.8" * 5, {}, "looks like a predicted label"),
    ],
)
def test_what_cannot_be_told_is_refused(text: str, options: dict[str, object], said: str) -> None:
    assert said in refusal(text, **options)


def test_a_spanish_prediction_and_its_probability_are_one_model() -> None:
    (model,) = load_text("real,prediccion,probabilidad | 1,1,.9 | 0,1,.6 | 1,0,.4 | 0,0,.1").models
    assert model.columns == {"pred": ["prediccion"], "score": ["probabilidad"]}
