"""Predictions straight from scikit-learn estimators. scikit-learn does the splitting and the fitting."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.predictions import Array
from reportgen.reading import FRAME_OPTIONS, check_distinct_labels, conventional_positive

try:
    from sklearn import base, model_selection, utils
except ImportError as error:
    raise ImportError("reportgen.collect needs scikit-learn: install reportgen with its [sklearn] extra.") from error

_HELD_OUT = 0.3
_BOOTSTRAP_ROUNDS = 50

type Round = tuple[Array, list[tuple[dict[str, object], Array]]]
"""The rows to fit on, then each set of rows to predict with the columns that mark it."""


def collect(estimators: Any, X: Any, y: Any, *, cv: Any = 5, groups: Any = None, seed: int = 0) -> pd.DataFrame:
    """Fit copies of the estimators and return their predictions, ready for `evaluate`.

    `estimators` is one, a list, or a dict by name. `cv` is a scikit-learn splitter, a number of folds, "holdout",
    "5x2" or "bootstrap"; all but a splitter of your own are shuffled, and stratified for classifiers. `groups` keep
    a patient's rows on one side of each split, and come back as the column `group`.
    """
    named, truth = _named(estimators), np.asarray(y)
    if truth.shape[1:] not in ((), (1,)):
        raise InputError("collect takes one target per row. For several labels, pass your own arrays to evaluate.")
    X, truth, groups = utils.indexable(X, truth.ravel(), None if groups is None else np.asarray(groups))
    kinds = {base.is_classifier(estimator) for estimator in named.values()}
    if len(kinds) != 1:
        raise InputError("collect takes one or more classifiers, or one or more regressors, but not both.")
    classes = _Classes(truth) if True in kinds else None
    rounds, tables = list(_rounds(cv, X, truth, groups, classes is not None, seed)), []
    for name, estimator in named.items():
        # A precomputed kernel has a column for each training row.
        pairwise = utils.get_tags(estimator).input_tags.pairwise
        for train, parts in rounds:
            known = train if pairwise else None
            fitted = base.clone(estimator).fit(_part(X, train, known), truth[train])
            for marks, rows in parts:
                features = _part(X, rows, known)
                columns = {"model": name, **marks, "id": rows, "y_true": truth[rows]}
                columns |= {} if groups is None else {"group": groups[rows]}
                columns["y_pred"] = np.ravel(fitted.predict(features))
                tables.append(pd.DataFrame(columns | (classes.scores(fitted, features) if classes else {})))
    table = pd.concat(tables, ignore_index=True)
    table = classes.with_one_kind_of_score(table) if classes else table
    table.attrs[FRAME_OPTIONS] = {"task": classes.task if classes else "regression"}
    table.attrs[FRAME_OPTIONS] |= {} if groups is None else {"group": "group"}
    return table


def _part(X: Any, rows: Array, columns: Array | None) -> Any:
    if columns is not None:
        square = X if hasattr(X, "tocsr") else np.asarray(X)
        return square[rows][:, columns]
    if isinstance(X, list | tuple):
        return [X[row] for row in rows.tolist()]
    # pandas and Arrow take rows; NumPy, SciPy and Polars index them.
    return X.take(rows) if hasattr(X, "take") and not isinstance(X, np.ndarray) else X[rows]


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


class _Classes:
    """Names each column of scores after its class, so that no reader has to guess which way it points."""

    def __init__(self, truth: Array) -> None:
        self._values, sizes = np.unique(truth, return_counts=True)
        self._names = names = [str(value) for value in self._values]
        check_distinct_labels(names)
        self.task = "multiclass" if len(names) > 2 else "binary"
        conventional = conventional_positive(names)
        self._positive = int(sizes[-1] <= sizes[0]) if conventional is None else conventional

    def scores(self, fitted: Any, X: Any) -> dict[str, Array]:
        if hasattr(fitted, "predict_proba"):
            own = fitted.predict_proba(X)
            # A class that a training set lacked gets probability 0.
            chances = np.zeros((len(own), len(self._names)))
            chances[:, np.searchsorted(self._values, fitted.classes_)] = own
            return {f"prob_{name}": chances[:, code] for code, name in enumerate(self._names)}
        if len(self._names) > 2 or not hasattr(fitted, "decision_function"):
            return {}
        towards = 1 if fitted.classes_[-1] == self._values[self._positive] else -1
        return {self._lone("rawPrediction"): towards * np.ravel(fitted.decision_function(X))}

    def with_one_kind_of_score(self, table: pd.DataFrame) -> pd.DataFrame:
        """The models of a long table share its columns, so probabilities beside margins go into one."""
        margins, chances = self._lone("rawPrediction"), [f"prob_{name}" for name in self._names]
        if margins not in table or chances[0] not in table:
            return table
        scores = table[margins].fillna(table[chances[self._positive]])
        return table.drop(columns=[margins, *chances]).assign(**{self._lone("score"): scores})

    def _lone(self, kind: str) -> str:
        return f"{kind}[{self._names[min(self._positive, len(self._names) - 1)]}]"


def _rounds(cv: Any, X: Any, y: Array, groups: Any, classify: bool, seed: int) -> Iterator[Round]:
    if isinstance(cv, str) and cv == "bootstrap":
        yield from _bootstrap(y, groups, classify, seed)
        return
    if cv is None or isinstance(cv, str | numbers.Integral):
        splitters = _splitters(cv if isinstance(cv, str) else int(5 if cv is None else cv), classify, groups, seed)
    else:
        splitters = [model_selection.check_cv(cv)]
    # A splitter of the user's own may give lists or masks.
    rows = np.arange(len(y))
    splits = [(rows[train], rows[test]) for splitter in splitters for train, test in splitter.split(X, y, groups)]
    if len(splits) == 1:
        train, test = splits[0]
        yield train, [({"split": "train"}, train), ({"split": "test"}, test)]
        return
    for (train, test), marks in zip(splits, _marks([test for _, test in splits], len(y)), strict=True):
        yield train, [(marks, test)]


def _splitters(cv: str | int, classify: bool, groups: Any, seed: int) -> list[Any]:
    grouped = groups is not None
    if cv == "holdout":
        kind = "GroupShuffleSplit" if grouped else "StratifiedShuffleSplit" if classify else "ShuffleSplit"
        return [getattr(model_selection, kind)(1, test_size=_HELD_OUT, random_state=seed)]
    if isinstance(cv, str) and cv != "5x2":
        raise InputError(f"cv is a splitter, a number of folds, 'holdout', '5x2' or 'bootstrap', not {cv!r}.")
    plain, by_group = ("StratifiedKFold", "StratifiedGroupKFold") if classify else ("KFold", "GroupKFold")
    k_fold = getattr(model_selection, by_group if grouped else plain)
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
