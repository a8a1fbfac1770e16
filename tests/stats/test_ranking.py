"""The sorted scores, their hull, and thresholds that survive printing."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from sklearn.metrics import roc_curve

from reportgen.stats.hull import upper_hull
from reportgen.stats.ranking import SortedScores
from reportgen.stats.rounding import roundest_in


def test_cells_across_several_chunks():
    rng = np.random.default_rng(0)
    truth = rng.random(300_000) < 0.5
    scores = (truth + rng.normal(size=len(truth))).round(5)
    fpr, tpr, thresholds = roc_curve(truth, scores, drop_intermediate=False)
    ranking, steps = SortedScores(truth, scores), np.diff(tpr, prepend=0) > 0
    np.testing.assert_allclose(ranking.fp / ranking.negatives, fpr[steps])
    np.testing.assert_allclose(ranking.cells_at(thresholds).tp / ranking.positives, tpr)


@pytest.mark.parametrize("n", [20, 5000])
def test_upper_hull(n):
    rng = np.random.default_rng(n)
    x = np.sort(rng.random(n))
    y = np.sqrt(x) + rng.normal(0, 0.02, n)
    closed = np.r_[np.c_[x, y], [[x[0], -9], [x[-1], -9]]]
    assert upper_hull(x, y).tolist() == sorted(set(ConvexHull(closed).vertices) - {n, n + 1})


@pytest.mark.parametrize(
    ("above", "up_to", "roundest"),
    [
        (0.41237, 0.58, 0.5),
        (0.5, 0.58, 0.54),
        (0.29, 0.3, 0.3),
        (0.123441, 0.123459, 0.12345),
        (-0.3, 0.2, 0.0),
        (-17.5, -3.2, -10.0),
        (1234.0, 1391.0, 1300.0),
        (1e-12, 3.3e-12, 2e-12),
        (0.1, np.nextafter(0.1, 1), np.nextafter(0.1, 1)),
        (0.9, np.inf, np.inf),
    ],
)
def test_roundest_number_in_a_gap(above, up_to, roundest):
    assert roundest_in(np.array([above]), np.array([up_to])).tolist() == [roundest]


def test_a_rounded_threshold_flags_the_same_rows():
    rng = np.random.default_rng(0)
    scores = np.r_[rng.normal(size=100), 0, -0.0, 1e-300, 1e300]
    for shifted in (scores, np.abs(scores)):
        ranking = SortedScores(rng.random(len(scores)) < 0.5, shifted)
        for threshold in [*shifted.tolist(), np.inf]:
            assert np.array_equal(shifted >= ranking.roundest(np.array([threshold])), shifted >= threshold)


def test_the_top_ends_inside_a_run_of_negatives():
    ranking = SortedScores(np.array([1, 0, 0, 0, 0, 1], bool), np.array([6.0, 5, 4, 3, 3, 1]))
    assert ranking.positives_in_top(4) == 1
    assert ranking.top_influence(4, np.array([0.0, 1, 0, 1])).per_row().tolist() == [1, 1, 1, 0.5, 0.5, 0]


@pytest.mark.parametrize("rows", [200, 20_000], ids=["sorted", "by buckets"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_places_count_the_steps_above_and_at_each_row(rows, dtype):
    rng = np.random.default_rng(0)
    scores = np.r_[rng.normal(size=rows).round(2) * 10.0 ** rng.integers(-9, 9, rows), 0.0, -0.0, -0.0].astype(dtype)
    truth = np.r_[np.arange(rows) < 100, True, False, True]
    steps = np.unique(scores[truth])[:, None]
    assert SortedScores(truth, scores).places.tolist() == ((steps > scores).sum(0) + (steps >= scores).sum(0)).tolist()
