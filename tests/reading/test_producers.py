"""The same four rows, as each tool writes them."""

import pytest

from tests.reading.support import assert_close, load_text, names_of, refusal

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
