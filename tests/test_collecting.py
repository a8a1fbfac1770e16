import numpy as np
import pytest
from sklearn import datasets, model_selection
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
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
