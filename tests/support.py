"""What the tests of whole reports share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
CANCER = [SAMPLES / "breast-cancer" / f"{name}.csv" for name in ("logistic", "tree")]
COMMAND = [sys.executable, "-m", "reportgen"]
HOSTILE = ["<script>alert(1)</script>", "{{7*7}}", "$50-$100", "_hidden", "[/bold]", "a|b"]


def run(*arguments, cwd, env=None, **more):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"REPORTGEN_DEBUG": "1"} | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
        **more,
    )


def binary(n=300, skill=1.5, seed=0, prevalence=0.35):
    truth = (np.random.default_rng(0).random(n) < prevalence).astype(int)
    evidence = np.random.default_rng([seed, 1]).normal(size=n) + skill * truth
    return truth, 1 / (1 + np.exp(0.6 + skill * (skill / 2 - evidence)))


def binary_file(path, **how):
    truth, scores = binary(**how)
    pd.DataFrame({"y_true": truth, "y_score": scores}).to_csv(path, index=False)
    return path


def long_name(index):
    return f"{index:02}_gradient_boosted_trees_with_monotone_constraints_v2027_final"[:60]


def _classes(count, names=None):
    rng, n = np.random.default_rng(0), max(12 * count, 120)
    truth, logits = np.arange(n) % count, rng.normal(size=(n, count))
    logits[np.arange(n), truth] += 2.5
    names = names or [f"class {k}" for k in range(count)]
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    return pd.DataFrame(chances, columns=names).assign(truth=np.array(names)[truth])


def _twelve_models(**options):
    truth, _ = binary(600)
    scores = {long_name(k): binary(600, 0.8 + k / 10, k)[1] for k in range(12)}
    return reportgen.evaluate(truth, scores, require=["roc_auc >= 0.8"], title=long_name(0), **options)


def _forty_slices(**options):
    truth, scores = binary(2400)
    by = {"hospital_of_first_admission": [long_name(row % 40) for row in range(2400)]}
    return reportgen.evaluate(truth, scores, by=by, prevalence=0.01, cost_fn=5, examples=5, target_error=0.3, **options)


def _multilabel(**options):
    rng = np.random.default_rng(0)
    truth = rng.random((200, 4)) < 0.3
    scores = {name: np.clip(0.3 * truth + 0.7 * rng.random(truth.shape), 0, 1) for name in ("old", "new")}
    return reportgen.evaluate(truth.astype(int), scores, examples=3, **options)


def _large_regression(**options):
    rng = np.random.default_rng(0)
    predicted = rng.lognormal(13, 0.5, 20_000)
    return reportgen.evaluate(predicted * rng.lognormal(0, 0.2, 20_000), predicted, **options)


def _hold_out(**options):
    truth, scores = binary(400)
    split = ["train", "test"] * 200
    return reportgen.evaluate(truth=truth, score=np.where(np.arange(400) % 2, scores, truth), split=split, **options)


def _hostile(**options):
    truth, _ = binary()
    frame = pd.DataFrame({name: binary(seed=k)[1] for k, name in enumerate(HOSTILE)})
    frame = frame.assign(y=np.array(["$x$ <no>", "{{yes}} | &amp;"])[truth], id=[f"<b>{row}" for row in range(300)])
    frame["<i>"] = HOSTILE * 50
    given = {"truth": "y", "score": HOSTILE, "positive": "{{yes}} | &amp;", "by": "<i>", "examples": 2}
    return reportgen.evaluate(frame, title=HOSTILE[0], meta={"<u>": "a|b"}, require="f1 > 0.99", **given, **options)


def _of(*inputs, **given):
    return lambda **options: reportgen.evaluate(*inputs, **given, **options)


SCENARIOS = {
    "one model": _of(CANCER[0]),
    "two models": _of(*CANCER, baseline="tree"),
    "twelve models": _twelve_models,
    "forty slices": _forty_slices,
    "three classes": _of(_classes(3, [long_name(k) for k in range(3)])),
    "a hundred classes": _of(_classes(100)),
    "digits": _of(str(SAMPLES / "digits" / "*.csv"), examples=2),
    "multilabel": _multilabel,
    "regression": _of(str(SAMPLES / "diabetes" / "*.csv"), by=["sex", "age"], examples=3),
    "large regression": _large_regression,
    "cross-validation": _of(SAMPLES / "cross-validation" / "predictions.csv", target_error=0.1),
    "hold-out": _hold_out,
    "benchmark": _of(SAMPLES / "benchmark" / "accuracy.csv"),
    "graded": _of(SAMPLES / "quiz" / "answers.csv", by="topic", examples=2),
    "retrieval": _of(str(SAMPLES / "digit-search" / "*.run"), truth_file=SAMPLES / "digit-search" / "digits.qrels"),
    "hostile text": _hostile,
}
