"""The files and options of each case in breadth.py."""

import json
import shutil

import numpy as np
from inputs import WORK, binary, binary_csv, cached, class_logits, huge_parquet, scores_for, table_file
from inputs import multiclass as multiclass_columns
from inputs import regression as regression_columns

import reportgen


def prepared(kind: str, detail: object, rows: int) -> str:
    return json.dumps(globals()[kind](rows, detail))


def _binary_with(name, rows, more):
    return [table_file(f"{name}-{rows}.csv", lambda: binary(rows) | more(np.random.default_rng(1)))]


def plain(rows, suffix):
    return [table_file(f"binary-{rows}{suffix}", lambda: binary(rows))], {}


def huge(rows, _):
    return [huge_parquet(rows)], {}


def wide(rows, _):
    return _binary_with(
        "wide", rows, lambda rng: {f"feature{k}": rng.normal(size=rows).round(3) for k in range(497)}
    ), {}


def models(rows, count):
    def columns():
        truth = binary(rows)["y_true"]
        return {"y_true": truth} | {f"score_m{k}": scores_for(truth, k, 1 + k / 40).round(6) for k in range(count)}

    return [table_file(f"models-{count}-{rows}.csv", columns)], {}


def files(rows, count):
    def columns(k):
        table = binary(rows)
        return table | {"y_score": scores_for(table["y_true"], k, 1 + k / 40)}

    return [table_file(f"model-{chr(97 + k)}-{rows}.csv", lambda k=k: columns(k)) for k in range(count)], {}


def shuffled(rows, _):
    def columns(seed):
        truth, order = binary(rows)["y_true"], np.random.default_rng(seed).permutation(rows)
        ids = [f"case-{row * 2654435761 % 2**32:08x}" for row in order.tolist()]
        return {"id": ids, "y_true": truth[order], "y_score": scores_for(truth, seed)[order]}

    return [
        table_file(f"shuffled-{name}-{rows}.csv", lambda seed=seed: columns(seed)) for seed, name in enumerate("ab")
    ], {}


def weights(rows, _):
    return _binary_with("weights", rows, lambda rng: {"w": rng.gamma(2, size=rows).round(4) + 0.01}), {"weight": "w"}


def groups(rows, _):
    return _binary_with("groups", rows, lambda rng: {"user": rng.integers(rows // 10, size=rows)}), {"group": "user"}


def slices(rows, _):
    def more(rng):
        sites = [f"site{k}" for k in range(12)]
        return {
            "sex": rng.choice(["f", "m"], rows),
            "site": rng.choice(sites, rows),
            "age": rng.normal(50, 15, rows).round(1),
        }

    return _binary_with("slices", rows, more), {"by": ["sex", "site", "age"]}


def marker(rows, _):
    return _binary_with("marker", rows, lambda _: {"y_score": 300 * binary(rows)["y_score"]}), {}


def repeats(rows, count):
    def columns():
        rng, truth = np.random.default_rng(1), np.tile(binary(rows)["y_true"], count)
        return {
            "repeat": np.repeat(np.arange(count), rows),
            "fold": np.concatenate([rng.permutation(rows) % 10 for _ in range(count)]),
            "id": np.tile(np.arange(rows), count),
            "y_true": truth,
        } | {f"score_{name}": scores_for(truth, seed).round(6) for seed, name in enumerate(("old", "new"))}

    return [table_file(f"repeats-{rows}.csv", columns)], {}


def chinese(rows, _):
    return [binary_csv(rows)], {"lang": "zh"}


def history(rows, runs):
    folder = WORK / "history"
    shutil.rmtree(folder, ignore_errors=True)
    reportgen.evaluate(binary_csv(1000), history=folder)
    (entry,) = folder.iterdir()
    for run in range(runs - 1):
        shutil.copy(entry, folder / f"run-0{run:05}.json")
    return [binary_csv(rows)], {"history": str(folder), "require": "roc_auc >= best - 0.1"}


def regression(rows, _):
    return [table_file(f"regression-{rows}.csv", lambda: regression_columns(rows))], {}


def multiclass(rows, classes):
    return [table_file(f"multiclass-{rows}.csv", lambda: multiclass_columns(rows, classes))], {}


def logits(rows, classes):
    def write(path):
        np.savez(path, **dict(zip(("labels", "logits"), class_logits(rows, classes), strict=True)))

    return [cached(f"logits-{rows}.npz", write)], {}


def multilabel(rows, labels):
    def write(path):
        truth = np.random.default_rng(0).random((rows, labels)) < 0.3
        np.savez(path, y_true=truth.astype(np.int8), y_score=scores_for(truth.ravel(), 0).reshape(truth.shape))

    return [cached(f"multilabel-{rows}.npz", write)], {}


def benchmark(rows, count):
    def columns():
        scores = np.random.default_rng(0).uniform(0.6, 0.9, (rows, count)) + np.arange(count) / 400
        names = [(f"set{row}", f"model{k}") for row in range(rows) for k in range(count)]
        return dict(zip(("dataset", "model"), zip(*names, strict=True), strict=True)) | {"accuracy": scores.ravel()}

    return [table_file(f"benchmark-{rows}.csv", columns)], {}


def brief(rows, _):
    return [binary_csv(rows)], {"brief": True}


def many_classes(rows, classes):
    def columns():
        rng = np.random.default_rng(0)
        truth = np.arange(rows) % classes
        guesses = {
            name: np.where(rng.random(rows) < 0.7, truth, rng.permutation(truth)) for name in ("pred_a", "pred_b")
        }
        named = {name: np.char.add("c", own.astype(str)) for name, own in ({"y_true": truth} | guesses).items()}
        return named | {"site": rng.integers(20, size=rows).astype(str)}

    return [table_file(f"classes-{rows}.csv", columns)], {"by": "site"}


def graded(rows, count):
    def columns():
        rng = np.random.default_rng(0)
        ease = rng.random(rows)
        return {"item_id": np.arange(rows)} | {f"m{k}": (rng.random(rows) < ease + k / 100) * 1 for k in range(count)}

    return [table_file(f"graded-{rows}.csv", columns)], {}


def retrieval(rows, documents):
    def columns():
        relevant = (np.random.default_rng(0).random(rows) < 0.05) * 1
        ids = {"query_id": np.arange(rows) // documents, "doc_id": np.arange(rows) % documents, "relevance": relevant}
        return ids | {f"score_m{k}": scores_for(relevant, k).round(6) for k in range(2)}

    return [table_file(f"retrieval-{rows}.csv", columns)], {}


def forecasts(rows, steps):
    def columns():
        rng, day = np.random.default_rng(0), np.arange(rows) % steps
        truth, start = rng.normal(50, size=rows), np.datetime64("2025-01-01")
        when = {"ds": (start + day).astype(str), "cutoff": (start + day // 10 * 10 - 1).astype(str)}
        guesses = {name: (truth + rng.normal(size=rows)).round(4) for name in ("ARIMA", "ETS")}
        return {
            "unique_id": np.char.add("s", (np.arange(rows) // steps).astype(str)),
            **when,
            "y": truth.round(4),
        } | guesses

    return [table_file(f"forecasts-{rows}.csv", columns)], {}


def review(rows, _):
    def columns():
        rng, truth = np.random.default_rng(1), binary(rows)["y_true"]
        scores = {f"score_m{k}": scores_for(truth, k).round(6) for k in range(3)}
        design = {"user_id": rng.integers(rows // 10, size=rows), "w": rng.gamma(2, size=rows).round(3) + 0.01}
        dates = (np.datetime64("2026-01-01") + rng.integers(365, size=rows)).astype(str)
        others = {f"feature{k}": rng.normal(size=rows).round(2) for k in range(5)}
        return {"y_true": truth, "date": dates, "site": rng.choice(list("abcde"), rows)} | scores | design | others

    options = {"baseline": "score_m0", "by": "site", "weight": "w", "find_slices": True}
    return [table_file(f"review-{rows}.csv", columns)], options | {"require": "roc_auc >= baseline - 0.2"}
