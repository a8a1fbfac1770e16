"""Predictions straight from scikit-learn estimators. scikit-learn does the splitting and the fitting."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.predictions import Array

try:
    from sklearn import base, model_selection, utils
except ImportError as error:
    raise ImportError("reportgen.collect needs scikit-learn: install reportgen with its [sklearn] extra.") from error

_HELD_OUT = 0.3
_BOOTSTRAP_ROUNDS = 50

Round = tuple[Array, list[tuple[dict[str, object], Array]]]
"""The rows to fit on, then each set of rows to predict with the columns that mark it."""


def collect(estimators: Any, X: Any, y: Any, *, cv: Any = 5, groups: Any = None, seed: int = 0) -> pd.DataFrame:
    """Fit copies of the estimators and return their predictions, ready for `evaluate`.

    `estimators` is one, a list, or a dict by name. `cv` is a scikit-learn splitter, a number of folds, "holdout",
    "5x2" or "bootstrap"; all but a splitter of your own are shuffled, and stratified for classifiers. `groups` keep
    a patient's rows on one side of each split, and come back as a column to pass as `group="group"`.
    """
    named, truth = _named(estimators), np.asarray(y)
    if truth.ndim != 1:
        raise InputError("collect takes one target per row. For several labels, pass your own arrays to evaluate.")
    classify = all(base.is_classifier(estimator) for estimator in named.values())
    rounds = list(_rounds(cv, X, truth, groups, classify, seed))
    classes, tables = np.unique(truth) if classify else None, []
    for name, estimator in named.items():
        for train, parts in rounds:
            fitted = base.clone(estimator).fit(utils._safe_indexing(X, train), truth[train])
            for marks, rows in parts:
                columns = {"model": name, **marks, "id": rows, "y_true": truth[rows]}
                columns |= {} if groups is None else {"group": np.asarray(groups)[rows]}
                tables.append(pd.DataFrame(columns | _predictions(fitted, utils._safe_indexing(X, rows), classes)))
    return pd.concat(tables, ignore_index=True)


def _named(estimators: Any) -> dict[str, Any]:
    if isinstance(estimators, Mapping):
        return {str(name): estimator for name, estimator in estimators.items()}
    listed = estimators if isinstance(estimators, Sequence) else [estimators]
    names = [
        type(estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator).__name__ for estimator in listed
    ]
    return {
        name if names.count(name) == 1 else f"{name} {index}": estimator
        for index, (name, estimator) in enumerate(zip(names, listed, strict=True), 1)
    }


def _predictions(fitted: Any, X: Any, classes: Array | None) -> dict[str, Any]:
    columns = {"y_pred": fitted.predict(X)}
    if classes is None:
        return columns
    if hasattr(fitted, "predict_proba"):
        # A class that a training set lacked gets probability 0.
        chances = np.zeros((len(columns["y_pred"]), len(classes)))
        chances[:, np.searchsorted(classes, fitted.classes_)] = fitted.predict_proba(X)
        if len(classes) > 2:
            return columns | {f"prob_{label}": chances[:, index] for index, label in enumerate(classes)}
        return columns | {"y_score": chances[:, -1]}
    if len(classes) == 2 and hasattr(fitted, "decision_function"):
        return columns | {"y_score": fitted.decision_function(X)}
    return columns


def _rounds(cv: Any, X: Any, y: Array, groups: Any, classify: bool, seed: int) -> Iterator[Round]:
    if isinstance(cv, str) and cv == "bootstrap":
        yield from _bootstrap(y, groups, classify, seed)
        return
    if isinstance(cv, str | int):
        splitters = _splitters(cv, classify, groups is not None, seed)
    else:
        splitters = [model_selection.check_cv(cv)]
    splits = [split for splitter in splitters for split in splitter.split(X, y, groups)]
    if len(splits) == 1:
        train, test = splits[0]
        yield train, [({"split": "train"}, train), ({"split": "test"}, test)]
        return
    for (train, test), marks in zip(splits, _marks([test for _, test in splits], len(y)), strict=True):
        yield train, [(marks, test)]


def _splitters(cv: str | int, classify: bool, grouped: bool, seed: int) -> list[Any]:
    if cv == "holdout":
        kind = "GroupShuffleSplit" if grouped else "StratifiedShuffleSplit" if classify else "ShuffleSplit"
        return [getattr(model_selection, kind)(1, test_size=_HELD_OUT, random_state=seed)]
    if isinstance(cv, str) and cv != "5x2":
        raise InputError(f"cv is a splitter, a number of folds, 'holdout', '5x2' or 'bootstrap', not {cv!r}.")
    k_fold = getattr(model_selection, "Stratified" * classify + "Group" * grouped + "KFold")
    folds, repeats = (2, 5) if cv == "5x2" else (cv, 1)
    return [k_fold(folds, shuffle=True, random_state=seed + repeat) for repeat in range(repeats)]


def _marks(tests: Sequence[Array], size: int) -> list[dict[str, object]]:
    """Repeat and fold numbers. A repeat ends where a row would be tested a second time."""
    tested, numbers = np.zeros(size, bool), [(1, 0)]
    for test in tests:
        repeat, fold = numbers[-1]
        numbers.append((repeat + 1, 1) if tested[test].any() else (repeat, fold + 1))
        if numbers[-1][1] == 1:
            tested[:] = False
        tested[test] = True
    if numbers[-1][0] == 1:
        return [{"fold": fold} for _, fold in numbers[1:]]
    if len(tests) != numbers[-1][0] * numbers[-1][1] or not tested.all():
        return [{"repeat": repeat} for repeat in range(1, len(tests) + 1)]
    return [{"repeat": repeat, "fold": fold} for repeat, fold in numbers[1:]]


def _bootstrap(y: Array, groups: Any, classify: bool, seed: int) -> Iterator[Round]:
    rows, state = np.arange(len(y)), np.random.RandomState(seed)
    units = rows if groups is None else np.unique(groups, return_inverse=True)[1]
    yield rows, [({"repeat": "Apparent"}, rows)]
    for number in range(1, _BOOTSTRAP_ROUNDS + 1):
        drawn = utils.resample(
            np.unique(units), stratify=y if classify and groups is None else None, random_state=state
        )
        copies = np.bincount(drawn, minlength=units.max() + 1)[units]
        if not copies.all():
            yield np.repeat(rows, copies), [({"repeat": f"Bootstrap{number:02}"}, rows[copies == 0])]
