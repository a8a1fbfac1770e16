import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import datasets, metrics, model_selection
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import reportgen

X, Y = datasets.load_wine(return_X_y=True)
MODELS = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(random_state=0)}


@pytest.mark.parametrize(
    ("cv", "design", "test"),
    [
        (5, "k_fold", "fold_t"),
        ("holdout", "holdout", "mcnemar"),
        ("5x2", "repeated_k_fold", "f_5x2"),
        ("bootstrap", "bootstrap", "fold_t"),
        (model_selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), "repeated_k_fold", "fold_t"),
        (model_selection.ShuffleSplit(8, test_size=3, random_state=0), "repeated_holdout", "fold_t"),
        (model_selection.LeaveOneOut(), "leave_one_out", "mcnemar"),
    ],
)
@pytest.mark.parametrize("y", [Y, np.where(Y == 1, "b", "other")], ids=["three classes", "two classes"])
def test_each_design_is_recognised(cv, design, test, y):
    evaluation = reportgen.evaluate(reportgen.collect(MODELS, X, y, cv=cv)).evaluation
    assert evaluation.design == design
    assert test in {found.test for found in evaluation.tests}
    assert all(model.metrics["roc_auc"].reason != "needs_scores" for model in evaluation.models)


def test_fold_scores_are_those_of_cross_val_score():
    x, y = datasets.load_diabetes(return_X_y=True, as_frame=True)
    splitter = model_selection.KFold(4, shuffle=True, random_state=0)
    model = reportgen.evaluate(reportgen.collect(Ridge(), x, y, cv=splitter))["Ridge"]
    expected = model_selection.cross_val_score(Ridge(), x, y, cv=splitter)
    assert [fold.metrics["r2"].value for fold in model.folds] == pytest.approx(expected)


@pytest.mark.parametrize("y", [Y, Y == 0], ids=["three classes", "two classes"])
def test_an_estimator_without_probabilities_can_stand_beside_one_with(y):
    report = reportgen.evaluate(reportgen.collect([GaussianNB(), RidgeClassifier()], X, y))
    assert [model.metrics["log_loss"].value is None for model in report.models] == [False, True]


@pytest.mark.parametrize("cv", [3, "holdout", "bootstrap"])
def test_a_group_stays_on_one_side(cv):
    groups = np.arange(len(Y)) % 30
    table = reportgen.collect(GaussianNB(), X, Y, cv=cv, groups=groups)
    part = next(name for name in ("fold", "split", "repeat") if name in table)
    sizes = table.groupby([part, "group"]).size()
    assert sizes.tolist() == np.bincount(groups)[sizes.index.get_level_values("group")].tolist()
    assert reportgen.evaluate(table, group="group").models[0].groups in (9, 30)


RARE_X, RARE_Y = datasets.make_classification(400, weights=[0.95], flip_y=0, class_sep=1.5, random_state=0)
FOLDS = model_selection.StratifiedKFold(3, shuffle=True, random_state=0)
SPELLINGS = [
    *[("ok", "fraud"), ("fraud", "ok"), ("not fraud", "fraud"), ("no", "yes"), ("yes", "no"), ("A", "a")],
    *[(0, 1), (1, 0), (-1, 1), (10, 1), (2, 1), (0.0, 1.0), (False, True), (True, False), ("良性", "恶性")],
    *[("None", "Some"), ("EU", "NA"), ("<=50K", ">50K"), ("correct", "error"), ("true class", "score [2]")],
]


def independent_auc(estimator, x, y, positive, cv=FOLDS):
    column = np.unique(y).tolist().index(positive)
    if hasattr(estimator, "predict_proba"):
        scores = model_selection.cross_val_predict(estimator, x, y, cv=cv, method="predict_proba")[:, column]
    else:
        scores = model_selection.cross_val_predict(estimator, x, y, cv=cv, method="decision_function")
        scores = scores if column else -scores
    return metrics.roc_auc_score(y == positive, scores)


@pytest.mark.parametrize("labels", SPELLINGS, ids=str)
@pytest.mark.parametrize("kinds", ["margins", "probabilities", "both"])
def test_the_auc_is_that_of_cross_val_predict_whichever_class_is_positive(labels, kinds):
    estimators = {"margins": SVC(C=0.1), "probabilities": GaussianNB()}
    estimators = {name: estimator for name, estimator in estimators.items() if kinds in (name, "both")}
    y = np.array(labels)[RARE_Y]
    table = reportgen.collect(estimators, RARE_X, y, cv=FOLDS)
    for positive in labels:
        report = reportgen.evaluate(table, positive=positive)
        for name, estimator in estimators.items():
            expected = independent_auc(estimator, RARE_X, y, positive)
            assert (report[name].n, report[name].metrics["roc_auc"].value) == (400, pytest.approx(expected, abs=1e-3))


def test_the_table_keeps_its_meaning_in_a_file(tmp_path):
    y = np.array(["ok", "fraud"])[RARE_Y]
    reportgen.collect(SVC(C=0.1), RARE_X, y, cv=FOLDS).to_csv(tmp_path / "p.csv")
    evaluation = reportgen.evaluate(tmp_path / "p.csv").evaluation
    assert evaluation.positive_label == "fraud"
    assert evaluation.models[0].metrics["roc_auc"].value == pytest.approx(
        independent_auc(SVC(C=0.1), RARE_X, y, "fraud")
    )


@pytest.mark.parametrize("cv", [3, np.int64(3), None])
def test_any_number_of_folds_is_shuffled_and_stratified(cv):
    x, y = datasets.load_iris(return_X_y=True)
    splitter = model_selection.StratifiedKFold(int(cv or 5), shuffle=True, random_state=0)
    table = reportgen.collect(GaussianNB(), x, y, cv=cv).sort_values("id")
    assert table["y_pred"].tolist() == model_selection.cross_val_predict(GaussianNB(), x, y, cv=splitter).tolist()


THIRDS = np.arange(400) % 3
WORDS = [f"word{int(row[0] > 0)} other{int(3 * row[1]) + 20}" for row in RARE_X]


@pytest.mark.parametrize(
    ("estimator", "x", "cv"),
    [
        (SVC(), sparse.coo_matrix(RARE_X), FOLDS),
        (SVC(), sparse.csc_array(RARE_X), FOLDS),
        (SVC(), pd.DataFrame(RARE_X, index=np.arange(400)[::-1]), FOLDS),
        (SVC(), RARE_X.tolist(), FOLDS),
        (SVC(kernel="precomputed"), RARE_X @ RARE_X.T, FOLDS),
        (make_pipeline(SVC(kernel="precomputed")), RARE_X @ RARE_X.T, FOLDS),
        (make_pipeline(CountVectorizer(), SVC()), WORDS, FOLDS),
        (SVC(), RARE_X, model_selection.PredefinedSplit(THIRDS)),
        (SVC(), RARE_X, [(np.flatnonzero(k != THIRDS), np.flatnonzero(k == THIRDS)) for k in range(3)]),
    ],
)
def test_any_input_and_splitter_that_scikit_learn_takes(estimator, x, cv):
    (model,) = reportgen.evaluate(reportgen.collect(estimator, x, RARE_Y, cv=cv)).models
    assert model.metrics["roc_auc"].value == pytest.approx(independent_auc(estimator, x, RARE_Y, 1, cv))


def test_masks_serve_as_splits_and_an_arrow_table_as_features():
    by_mask = reportgen.collect(GaussianNB(), RARE_X, RARE_Y, cv=[(k != THIRDS, k == THIRDS) for k in range(3)])
    arrow = pa.table({f"x{at}": column for at, column in enumerate(RARE_X.T)})
    by_fold = reportgen.collect(GaussianNB(), arrow, RARE_Y, cv=model_selection.PredefinedSplit(THIRDS))
    pd.testing.assert_frame_equal(by_mask, by_fold)


def test_a_regressor_of_whole_numbers_stays_one():
    table = reportgen.collect(KNeighborsRegressor(1), X, Y, groups=np.arange(len(Y)) // 6)
    assert reportgen.evaluate(table).evaluation.task == "regression"


@pytest.mark.parametrize(
    ("estimators", "labels", "says"),
    [
        (GaussianNB(), ["cat", "Cat", "dog"], "read as one"),
        (GaussianNB(), ["cat", "?", "dog"], "missing value"),
        ([GaussianNB(), Ridge()], [0, 1, 2], "not both"),
    ],
)
def test_what_a_table_could_not_tell_is_refused(estimators, labels, says):
    with pytest.raises(reportgen.InputError, match=says):
        reportgen.collect(estimators, X, np.array(labels)[Y])
