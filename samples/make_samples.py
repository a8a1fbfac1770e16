"""Fit real models on the data sets that ship with scikit-learn and statsmodels, and save their predictions.

python samples/make_samples.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from statsmodels.datasets import elnino
from statsmodels.tsa.statespace.sarimax import SARIMAX

import reportgen

HERE = Path(__file__).parent
SEED = 0


def classifiers():
    return {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)),
        "tree": DecisionTreeClassifier(min_samples_leaf=5, random_state=SEED),
        "forest": RandomForestClassifier(100, random_state=SEED),
        "naive_bayes": GaussianNB(),
        "neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(7)),
    }


def save(table, path):
    (HERE / path).parent.mkdir(exist_ok=True)
    table.to_csv(HERE / path, index=False, float_format="%.6g", lineterminator="\n")


def hold_out(x, y, stratify=True):
    return train_test_split(np.arange(len(x)), test_size=0.3, random_state=SEED, stratify=y if stratify else None)


def cancer_data():
    data = datasets.load_breast_cancer()
    return data.data, data.target_names[data.target]


def breast_cancer():
    x, y = cancer_data()
    train, test = hold_out(x, y)
    for name in ("logistic", "tree"):
        model = classifiers()[name].fit(x[train], y[train])
        chance = model.predict_proba(x[test])[:, list(model.classes_).index("malignant")]
        table = pd.DataFrame({"id": test, "y_true": y[test], "p_malignant": chance, "radius": x[test, 0]})
        save(table.sort_values("id"), f"breast-cancer/{name}.csv")


def digits():
    x, y = datasets.load_digits(return_X_y=True)
    train, test = hold_out(x, y)
    for name in ("logistic", "forest"):
        chances = classifiers()[name].fit(x[train], y[train]).predict_proba(x[test])
        table = pd.DataFrame({"id": test, "y_true": y[test]} | {f"p_{k}": chances[:, k] for k in range(10)})
        save(table.sort_values("id"), f"digits/{name}.csv")


def diabetes():
    x, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    train, test = hold_out(x, y, stratify=False)
    models = {"ridge": make_pipeline(StandardScaler(), Ridge()), "forest": RandomForestRegressor(random_state=SEED)}
    for name, model in models.items():
        predicted = model.fit(x[train], y[train]).predict(x[test])
        table = pd.DataFrame({"id": test, "y_true": y[test], "y_pred": predicted, "age": x[test, 0], "sex": x[test, 1]})
        save(table.sort_values("id"), f"diabetes/{name}.csv")


def cross_validation():
    x, y = cancer_data()
    models = {name: classifiers()[name] for name in ("logistic", "tree")}
    splitter = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=SEED)
    save(reportgen.collect(models, x, y, cv=splitter), "cross-validation/predictions.csv")


def benchmark():
    tasks = {
        name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in ("iris", "wine", "breast_cancer", "digits")
    }
    x, y = tasks["digits"]
    for pair in ((1, 8), (3, 9), (4, 7), (5, 9)):
        tasks["digits_{}_or_{}".format(*pair)] = x[np.isin(y, pair)], y[np.isin(y, pair)]
    x, y = datasets.load_diabetes(return_X_y=True)
    tasks["diabetes_above_median"] = x, y > np.median(y)
    folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
    rows = [
        (name, task, cross_val_score(model, *data, cv=folds).mean())
        for name, model in classifiers().items()
        for task, data in tasks.items()
    ]
    save(pd.DataFrame(rows, columns=["model", "dataset", "accuracy"]), "benchmark/accuracy.csv")


def sea_temperature():
    """A year ahead from each December since 1989, each time from a fit to the twenty years before."""
    years = elnino.load_pandas().data.set_index("YEAR")
    months = pd.Series(years.to_numpy().ravel(), pd.date_range("1950-01-01", periods=years.size, freq="MS"))
    windows = []
    for cutoff in pd.date_range("1989-12-01", "2009-12-01", freq="12MS"):
        known, ahead = months[:cutoff][-240:], months[cutoff:][1:13]
        forecast = SARIMAX(known, order=(2, 0, 0), seasonal_order=(0, 1, 1, 12)).fit(disp=False).get_forecast(12)
        lower, upper = forecast.conf_int(alpha=0.2).to_numpy().T
        columns = {"SARIMA": forecast.predicted_mean, "SARIMA-lo-80": lower, "SARIMA-hi-80": upper}
        windows.append(pd.DataFrame({"cutoff": cutoff, "y": ahead, **columns, "LastYear": known[-12:].to_numpy()}))
    save(pd.concat(windows).rename_axis("ds").reset_index().round(3), "sea-temperature/forecasts.csv")


def quiz():
    """Generated: no model answered these. Each item has a difficulty, and each made-up model an ability."""
    rng, items = np.random.default_rng(SEED), 400
    topics, difficulty = rng.choice(["algebra", "geometry", "history", "logic"], items), rng.normal(0, 1.3, items)
    abilities = {"small": 0.0, "medium": 0.7, "large": 1.3, "large-tuned": 1.7 - 2.0 * (topics == "history")}
    parts = [
        pd.DataFrame({"model": name, "question_id": range(items), "topic": topics}).assign(
            correct=rng.logistic(size=items) < ability - difficulty
        )
        for name, ability in abilities.items()
    ]
    save(pd.concat(parts), "quiz/answers.csv")


def digit_search():
    """Find the images of the same digit as a query image, by distance in pixels or in eight principal components."""
    x, y = datasets.load_digits(return_X_y=True)
    order = np.random.default_rng(SEED).permutation(len(x))
    queries, corpus = order[:50], order[50:250]
    folder = HERE / "digit-search"
    folder.mkdir(exist_ok=True)
    (folder / "digits.qrels").write_text("".join(f"q{q} 0 d{d} 1\n" for q in queries for d in corpus if y[q] == y[d]))
    for name, points in {"pixels": x, "pca": PCA(8, random_state=SEED).fit(x[corpus]).transform(x)}.items():
        distances = np.linalg.norm(points[queries, None] - points[corpus], axis=2)
        lines = [
            f"q{query} Q0 d{corpus[at]} {rank} {-own[at]:.4f} {name}\n"
            for query, own in zip(queries, distances, strict=True)
            for rank, at in enumerate(np.argsort(own)[:30], 1)
        ]
        (folder / f"{name}.run").write_text("".join(lines))


if __name__ == "__main__":
    for make in (breast_cancer, digits, diabetes, benchmark, cross_validation, sea_temperature, quiz, digit_search):
        make()
