"""What a report holds grows with the job, also with very many classes or models, or very long labels."""

import io
import json

import numpy as np
import pandas as pd
import pypdf
import pytest
from sklearn.metrics import confusion_matrix, f1_score

import reportgen
from reportgen.errors import InputError
from reportgen.figures.labels import shortened
from tests.support import binary


def guesses(classes, rows):
    rng = np.random.default_rng(0)
    truth = np.arange(rows) % classes
    return (
        np.char.add("c", own.astype(str))
        for own in (truth, np.where(rng.random(rows) < 0.7, truth, rng.permutation(truth)))
    )


def test_a_large_confusion_matrix_keeps_only_its_cells_in_use():
    truth, guess = guesses(1200, 4000)
    report = reportgen.evaluate(truth, guess)
    model, matrix = report.models[0], confusion_matrix(truth, guess, labels=report.evaluation.classes)
    assert model.confusion is None
    assert model.confusion_cells == [(row, column, matrix[row, column]) for row, column in np.argwhere(matrix)]
    assert model.confusion_row(7) == matrix[7].tolist()
    assert model.metrics["macro_f1"].value == pytest.approx(f1_score(truth, guess, average="macro"))
    assert 'id="figure-class_confusion"' in report.formats.render(".html").decode()


def test_one_class_or_label_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("reportgen.reading.limits.CLASSES", 30)
    assert len(reportgen.evaluate(*guesses(30, 200)).evaluation.classes) == 30
    with pytest.raises(InputError, match="31 classes; the limit is 30"):
        reportgen.evaluate(*guesses(31, 200))
    flags = np.random.default_rng(0).integers(2, size=(62, 40))
    names = [f"{role}_l{at}" for role in ("true", "pred") for at in range(31)]
    with pytest.raises(InputError, match="31 labels; the limit is 30"):
        reportgen.evaluate(pd.DataFrame(flags.T, columns=names))


@pytest.mark.parametrize("baseline", [None, "m3"])
def test_many_models_keep_the_used_pairs_and_reach_the_same_decision(monkeypatch, baseline):
    truth, rng = binary(400)[0], np.random.default_rng(1)
    scores = {f"m{at}": 1 / (1 + np.exp(1 - (1 + at / 10) * truth - rng.normal(size=400))) for at in range(16)}
    lean = reportgen.evaluate(truth, scores, baseline=baseline)
    for module in ("comparison", "decision"):
        monkeypatch.setattr(f"reportgen.analysis.{module}.ALL_PAIRS_UP_TO", 99)
    every = reportgen.evaluate(truth, scores, baseline=baseline)
    whole = {(test.test, test.metric, *test.models): test for test in every.tests}
    assert lean.evaluation.verdict == every.evaluation.verdict
    assert len(lean.tests) < len(whole) / 3
    for test in (test for test in lean.tests if test.p_adjusted is not None):
        other = whole[test.test, test.metric, *test.models]
        assert (test.p, test.difference) == (other.p, other.difference)
        assert test.p_adjusted == other.p_adjusted if test.metric == "roc_auc" else test.p_adjusted >= other.p_adjusted
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(lean.formats.render(".pdf"))).pages[:2])
    assert "the foremost 12 models" in " ".join(text.split())


def test_long_labels_are_short_and_distinct_on_the_page_and_whole_in_the_json():
    labels = np.array([f"{'start ' * 150}{at}{' end' * 250}" for at in range(4)])
    truth = labels[np.arange(80) % 4]
    report = reportgen.evaluate(truth, np.roll(truth, 40), by={"site": truth[::-1]})
    shown = report.formats.voice.evaluation.classes
    assert len(set(shown)) == 4
    assert max(map(len, shown)) < 100
    assert "start " * 30 not in report.formats.render(".html").decode()
    assert json.loads(report.formats.json)["classes"] == labels.tolist()


def test_labels_that_no_cut_tells_apart_are_numbered():
    labels = ["a" * 200 + first + "b" * 200 + second + "c" * 200 for first in "xy" for second in "xy"]
    assert len(set(shortened([*labels, labels[0]], 100))) == 4


def test_models_that_take_a_thread_each_give_the_same_bytes(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    truth, scores = binary(600)[0], {f"m{at}": binary(600, seed=at)[1] for at in range(6)}
    alone = reportgen.evaluate(truth, scores, by={"site": np.arange(600) % 3}).formats.json
    monkeypatch.setattr("reportgen.stats.parallel._WORTH_THREADS", 1)
    assert reportgen.evaluate(truth, scores, by={"site": np.arange(600) % 3}).formats.json == alone
