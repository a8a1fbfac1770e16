"""What page one warns of, and that a sound model raises nothing."""

from dataclasses import replace

import numpy as np
import pytest

from reportgen.predictions import ModelPredictions, Rows
from tests.analysis.support import binary, codes, regression, run

(SOUND,), (FITTED,) = binary(1000), regression()
CLASSES = np.arange(90) % 3

CASES = {
    "inverted": replace(SOUND, scores=1 - SOUND.scores),
    "not_above_trivial": binary(200, (0.01,))[0],
    "worse_than_trivial": regression(spreads=(3,))[0],
    "suspiciously_perfect": replace(SOUND, scores=0.1 + 0.8 * SOUND.truth),
    "miscalibrated": replace(SOUND, scores=SOUND.scores**3),
    "better_threshold": replace(SOUND, scores=SOUND.scores**6),
    "certain_and_wrong": replace(SOUND, scores=SOUND.scores.round()),
    "biased": replace(FITTED, predicted=FITTED.predicted + 0.4),
    "imbalance": binary(1000, prevalence=0.05)[0],
    "few_of_class": SOUND[:40],
    "few_rows": FITTED[:20],
    "few_groups": replace(SOUND, groups=np.arange(1000) % 10),
    "one_class": SOUND[SOUND.truth],
    "never_predicted": Rows(CLASSES, CLASSES % 2),
    "only_predicted": Rows(CLASSES % 2, CLASSES),
    "missing_truth": ModelPredictions("", SOUND, rows_without_truth=3),
    "missing_predictions": ModelPredictions("", SOUND, rows_without_prediction=3),
}


@pytest.mark.parametrize("rows", [SOUND, FITTED])
def test_a_sound_model_raises_nothing(rows):
    assert codes(run([rows])) == []


@pytest.mark.parametrize("code", CASES)
def test_finding(code):
    assert code in codes(run([CASES[code]]))


def test_a_score_on_another_scale_says_that_its_threshold_was_tuned():
    assert codes(run([replace(SOUND, scores=100 * SOUND.scores)], kind="other")) == ["tuned_threshold"]


def test_weights_do_not_hide_that_a_class_has_few_rows():
    (rows,) = binary(200, prevalence=0.05)
    findings = run([replace(rows, weights=np.where(rows.truth, 19.0, 1))] * 2).findings
    assert [(f.level, f.count) for f in findings if f.code == "few_of_class"] == [("1", rows.truth.sum())]
