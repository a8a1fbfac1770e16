"""A report's numbers do not depend on what else its file holds, on how it is cut or ordered, or on its names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import reportgen
from reportgen.reading import vocabulary
from tests.reading.support import load
from tests.support import binary

N = 240
RNG = np.random.default_rng(0)
(Y, P), Q = binary(N), binary(N, 1.0, 1)[1]
CLASS = RNG.integers(3, size=N)
CHANCES = softmax(RNG.normal(size=(N, 3)) + 2 * np.eye(3)[CLASS], axis=1)
ANIMALS = np.array(["cat", "dog", "eel"])
VALUE = RNG.normal(50, 10, N)
TABLES = {
    "scores": {"y_true": Y, "y_score": P},
    "labels": {"id": np.arange(N), "label": Y, "prediction": (P > 0.5) * 1},
    "two models": {"id": np.arange(N), "y_true": Y, "prob_old": P, "prob_new": Q},
    "classes": {"truth": ANIMALS[CLASS]} | {f"prob_{name}": CHANCES[:, k] for k, name in enumerate(ANIMALS)},
    "regression": {"actual": VALUE, "predicted": VALUE + RNG.normal(0, 5, N)},
}
FILLINGS = {
    "flags": lambda rng: rng.integers(2, size=N),
    "small numbers": lambda rng: rng.integers(1, 6, N),
    "amounts": lambda rng: rng.integers(300, 850, N),
    "shares": lambda rng: rng.random(N),
    "measurements": lambda rng: rng.normal(0, 3, N),
    "words": lambda rng: rng.choice(["card", "cash", "wire"], N),
    "words in turn": lambda _: np.resize(["wheat", "rye"], N),
}
SETS = [getattr(vocabulary, name) for name in ("KNOWN", "VETO", "SIDELINES", "VARIABLES", "METRICS")]
# Nothing in the rows could show that numbered folds, named data sets or marked training rows are not what they say.
TAKEN_AT_THEIR_WORD = (
    vocabulary.WHOLE_NAMES["fold"] | vocabulary.WHOLE_NAMES["dataset"] | {"split", "istrain", "intrain", "istest"}
)
WORDS = sorted(frozenset().union(*SETS, *vocabulary.WHOLE_NAMES.values()) - TAKEN_AT_THEIR_WORD)


def arrays(predictions):
    """All that analysis is given, so that equal arrays mean equal reports."""
    models = [
        {name: np.asarray(getattr(values, "codes", values)).tolist() for name, values in vars(model.rows).items()}
        for model in predictions.models
    ]
    return predictions.task, predictions.classes, predictions.design, models


@pytest.mark.parametrize("filling", FILLINGS)
@pytest.mark.parametrize("table", TABLES)
def test_an_unrelated_column_changes_nothing_or_is_named(table, filling):
    rng, expected, changed = np.random.default_rng(1), arrays(load(TABLES[table])), []
    for word in [word for word in WORDS if word not in TABLES[table]]:
        columns = list(TABLES[table].items())
        columns.insert(rng.integers(len(columns) + 1), (word, FILLINGS[filling](rng)))
        try:
            predictions = load(dict(columns))
        except reportgen.InputError as refusal:
            changed += [] if repr(word) in str(refusal) else [f"{word}: {refusal}"]
            continue
        (file,) = predictions.inputs
        assert {name for names in file.roles.values() for name in names} | set(file.unused) == set(dict(columns))
        if not vocabulary.parse_name(word).vague and table == "two models":
            # A column that is plainly called a prediction is one more model, however poor.
            predictions = replace(predictions, models=[model for model in predictions.models if model.name != word])
        changed += [] if arrays(predictions) == expected else [word]
    assert not changed, " ".join(changed)


def numbers(report):
    table = report.to_frame()[["value", "low", "high"]].to_numpy().ravel()
    return pytest.approx([*table, *(np.nan if test.p is None else test.p for test in report.tests)], nan_ok=True)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", ["part-{:05}.csv", "out-{:05}-of-00003.csv", "shard_{}.jsonl", "part.{}.parquet"])
def test_shards_and_shuffling_change_nothing(tmp_path, table, name):
    frame, folder = pd.DataFrame(TABLES[table]), tmp_path / "out"
    folder.mkdir()
    shuffled = frame.sample(frac=1, random_state=2)
    for at, (start, stop) in enumerate([(0, 70), (70, 200), (200, N)]):
        part, path = shuffled[start:stop].reset_index(drop=True), folder / name.format(at)
        writers = {".csv": part.to_csv, ".parquet": part.to_parquet}
        writers.get(
            path.suffix, lambda to, part=part: part.to_json(to, orient="records", lines=True, double_precision=15)
        )(path)
    expected = numbers(reportgen.evaluate(frame)).expected
    for given in ([folder], sorted(folder.iterdir())):
        assert numbers(reportgen.evaluate(*given)) == expected


@pytest.mark.parametrize(
    ("prefix", "truth", "first", "second"),
    [
        ("prob", Y, P, Q),
        ("pred", Y, (P > 0.5) * 1, (Q > 0.5) * 1),
        ("pred", VALUE, TABLES["regression"]["predicted"], VALUE + RNG.normal(0, 7, N)),
    ],
    ids=["probabilities", "labels", "values"],
)
def test_a_model_may_have_any_word_in_its_name(prefix, truth, first, second):
    expected, lost = arrays(load({"y_true": truth, f"{prefix}_net": first, f"{prefix}_tree": second})), []
    words = [word for word in WORDS if prefix == "prob" or word not in vocabulary.SCORE]
    for name in (f"{prefix}_{form.format(word)}" for word in words for form in ("{}", "{}_net", "focal_{}")):
        try:
            found = arrays(load({"y_true": truth, f"{prefix}_net": first, name: second}))
        except reportgen.InputError as refusal:
            lost += [] if repr(name) in str(refusal) else [f"{name}: {refusal}"]
            continue
        lost += [] if found == expected else [name]
    assert not lost, " ".join(lost)
