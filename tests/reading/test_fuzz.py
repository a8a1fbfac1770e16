"""Damaged and senseless input gives valid predictions or an InputError, and nothing else."""

import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from reportgen.predictions import Predictions
from tests.reading.support import load, save
from tests.reading.test_formats import WRITERS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
NAMES = [
    "y_true", "label", "y_pred", "prediction", "y_score", "p0", "p1", "p2", "a", "b", "probs", "logits", "confidence",
    "id", "", "fold", "repeat", "split", "model", "dataset", "sample_weight", "true_a", "true_b", "pred_a", "pred_b",
    "accuracy", "run", "inst#", "metric",
]  # fmt: skip
POOLS = [
    ["0", "1"], ["0", "1"], ["0", "1", "2"], ["a", "b"], ["a", "b", "c"], ["0.25", "0.5", "0.75"], ["0.5"],
    ["-3.5", "2", "40"], ['"[0.2,0.8]"', '"[0.5,0.5]"'], ['"[1,0]"', '"[1,1]"'], ["['a']", "[]"], ["train", "test"],
    ["Apparent", "Boot1", "Boot2"], list("123456789"),
]  # fmt: skip
ODDITIES = ["", "NA", "None", "inf", "-1", "1e400", "1e308", "Total", '"', "[", " ", "1,5", "\x00", "²", "9" * 40]
OPTIONS = {
    "task": ["binary", "multiclass", "multilabel", "regression", "benchmark"],
    "positive": ["0", "a"],
    "drop_missing": [True],
    "score_kind": ["probability", "margin", "confidence", "other"],
    "examples": [2],
}


def check(*inputs: object, **options: object) -> None:
    try:
        predictions = load(*inputs, **options)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert_valid(predictions)


def assert_valid(predictions: Predictions) -> None:
    if predictions.table is not None:
        assert np.isfinite(predictions.table.scores).all()
        return
    width = len(predictions.classes)
    for rows in (rows for model in predictions.models for rows in (model.rows, model.training) if rows is not None):
        assert len(rows) and (rows.predicted is not None or rows.scores is not None)
        for values in (rows.truth, rows.predicted, rows.scores, rows.weights, rows.counts, rows.groups, rows.cases):
            assert values is None or (len(values) == len(rows) and np.isfinite(values).all())
        assert rows.predicted is None or rows.predicted.shape == rows.truth.shape
        assert (rows.truth.dtype == bool) == (predictions.task in ("binary", "multilabel"))
        if rows.scores is not None:
            assert rows.scores.shape[1:] == (() if predictions.task == "binary" else (width,))
        if predictions.task == "multiclass":
            assert 0 <= rows.truth.min() <= rows.truth.max() < width
            assert rows.scores is None or np.allclose(rows.scores.sum(axis=1), 1, atol=0.021)


def random_table(chance: random.Random, names: list[str], pools: list[list[str]]) -> str:
    def cell(pool: list[str]) -> str:
        return chance.choice(ODDITIES if chance.random() < 0.02 else pool)

    return "\n".join([",".join(names), *(",".join(map(cell, pools)) for _ in range(chance.randint(1, 9)))])


@pytest.mark.parametrize("seed", range(4))
def test_random_tables(seed: int) -> None:
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        names = chance.sample(["y_true", "y_pred"], chance.choice([0, 1, 2, 2])) + chance.sample(
            NAMES, chance.randint(1, 3)
        )
        pools = [chance.choice(POOLS) for _ in names]
        pools[:2] = pools[:1] * len(pools[:2]) if chance.random() < 0.5 else pools[:2]
        files = [save(f"{name}.csv", random_table(chance, names, pools)) for name in "abc"]
        choices = OPTIONS | dict.fromkeys(["by", "group", "count", "score", "pred", "truth", "id", "fold"], names)
        choices |= {"truth_file": files[2:], "costs": files[2:]}
        options = {name: chance.choice(values) for name, values in choices.items() if chance.random() < 0.08}
        check(*files[: chance.randint(1, 2)], **options)


@pytest.mark.parametrize("file", [file for file in WRITERS if file != "parts"])
def test_damaged_files(file: str) -> None:
    chance = random.Random(file)
    WRITERS[file](
        pd.DataFrame({"id": list("abcd"), "y_true": [1, 0, 1, 0], "y_score": [0.9, 0.6, 0.4, 0.2]}), Path(file)
    )
    whole = Path(file).read_bytes()
    for _ in range(ROUNDS // 5):
        start = chance.randrange(len(whole))
        patch = chance.choice([chance.randbytes(2), b"", b"\n", b",", b'"', b"[", b"null"])
        Path(file).write_bytes(whole[:start] + patch + whole[start + chance.choice([0, 1, 2, 9, len(whole)]) :])
        check(file)
