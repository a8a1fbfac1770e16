"""Each quick way for long arrays gives what the plain way gives."""

import json
import weakref
from functools import partial

import numpy as np
import pytest
from scipy import special, stats

import reportgen
from reportgen.analysis import plain_rows
from reportgen.metrics import probabilities, samples
from reportgen.predictions import Rows
from reportgen.stats.arrays import distances
from reportgen.stats.cells import Cells
from reportgen.stats.hull import Hull, cost_curve_areas
from reportgen.stats.intervals import dirichlet_cells, dirichlet_interval
from reportgen.stats.ranking import SortedScores
from reportgen.stats.weighting import Influence, Weighting
from reportgen.tasks.binary import BINARY
from tests.support import SCENARIOS, binary

ROWS = 70_000
KINDS = {
    "normal": lambda rng: rng.normal(size=ROWS),
    "tied": lambda rng: rng.integers(-3, 4, ROWS) * rng.choice([-0.5, 0.5], ROWS),
    "apart in the last bits": lambda rng: 1 + rng.integers(999, size=ROWS) * 2.0**-52,
    "of any size": lambda rng: rng.choice([-1, 1], ROWS) * 10 ** rng.uniform(-320, 308, ROWS),
    "infinite": lambda rng: np.where(rng.random(ROWS) < 0.1, np.inf, rng.random(ROWS)) * rng.choice([-1, 1], ROWS),
    "single precision": lambda rng: rng.random(ROWS, np.float32),
    "whole": lambda rng: rng.integers(-5000, 5000, ROWS),
}


@pytest.mark.parametrize("kind", ["normal", "tied", "apart in the last bits", "infinite", "single precision"])
def test_one_sort_of_both_classes_gives_the_steps_of_two(kind):
    rng = np.random.default_rng(2)
    scores, truth = KINDS[kind](rng), rng.random(ROWS) < 0.3
    apart, together = SortedScores(truth, scores), SortedScores(truth, scores, by_row=True)
    for name in ("tp", "gained", "fp_above", "fp", "places"):
        assert np.array_equal(getattr(apart, name), getattr(together, name))
    steps = np.unique(-scores[truth])
    assert np.array_equal(together.places, np.searchsorted(steps, -scores) + np.searchsorted(steps, -scores, "right"))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_moments_of_sorted_scores_are_those_of_the_rows(share, weighted):
    rng = np.random.default_rng(3)
    scores, truth, edges = rng.beta(2, 9, 500).round(2), rng.random(500) < share, np.arange(-1, 12) / 10
    mass = rng.gamma(1, size=500) if weighted else np.ones(500)
    codes = 2 * np.digitize(scores, edges) + truth
    wanted = [np.bincount(codes, mass * scores**power, 28).reshape(14, 2) for power in range(3)]
    assert SortedScores(truth, scores, mass if weighted else None).moments(edges) == pytest.approx(np.array(wanted))


def test_distances_are_right_or_left_to_be_worked_out():
    first, second = np.random.default_rng(4).normal(size=(2, ROWS))
    vectors = [first, second, first + second / 50, first + second / 1e7, first]
    found, wanted = distances(vectors), np.array([[np.linalg.norm(a - b) for a in vectors] for b in vectors])
    assert np.array_equal(np.isnan(found), wanted < 1)
    assert found[wanted > 1] == pytest.approx(wanted[wanted > 1], rel=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_areas_of_many_curves_are_those_of_each_hull(seed):
    rng = np.random.default_rng(seed)
    steps = rng.gamma(0.3, size=(2, 30, 60)) * (rng.random((2, 30, 60)) < (0.2, 1)[seed % 2])
    steps[..., 0], steps[0, :, 1], steps[1, :, -1] = 0, steps[0, :, 1] + 0.1, steps[1, :, -1] + 0.1
    fp, tp = steps.cumsum(axis=2)
    wanted = [Hull.of(np.arange(60), Cells(x[-1] - x, x, y[-1] - y, y)).area() for x, y in zip(fp, tp, strict=True)]
    assert cost_curve_areas(fp / fp[:, -1:], tp / tp[:, -1:]) == pytest.approx(wanted, abs=1e-12)


LOG_ODDS = {
    "calibrated": lambda z: z,
    "overconfident": lambda z: 9 * z,
    "timid": lambda z: z / 2.9,
    "all near a half": lambda z: z / 2000,
    "few values": lambda z: z.round(),
    "skewed within each bin": lambda z: z.round(2) + 0.0099 * (z % 0.01 < 0.002),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", LOG_ODDS)
def test_calibration_fitted_to_bins_is_that_of_the_rows(monkeypatch, kind, weighted):
    rng = np.random.default_rng(7)
    z = rng.normal(-1, 1.1, ROWS)
    scores, truth = special.expit(LOG_ODDS[kind](z)), rng.random(ROWS) < special.expit(z)
    rows = Rows(truth, scores > 0.5, scores, counts=rng.integers(3, size=ROWS).astype(float) if weighted else None)

    def found():
        sample = samples.BinarySample(rows, samples.Context(probabilities=True))
        estimates = [metric.estimate(sample) for metric in probabilities.PROBABILITY_METRICS[-2:]]
        return [number for own in estimates for number in (own.value, own.low, own.high)]

    by_row = found()
    monkeypatch.setattr(probabilities, "_BINNED_FROM", 0)
    assert found()[::3] == pytest.approx(by_row[::3], abs=1e-7, rel=1e-7)
    assert found() == pytest.approx(by_row, abs=1e-6, rel=1e-4)


def test_draws_of_large_and_small_cells_are_independent_gammas():
    cells = Cells(0.0, 29.0, 30.0, 1e6)
    draws = dirichlet_cells(cells, 0)
    for count, own in zip(cells, draws, strict=True):
        assert stats.kstest(own, stats.gamma(count + 0.5).cdf).pvalue > 0.01
    assert np.abs(np.corrcoef(draws) - np.eye(4)).max() < 0.04


@pytest.mark.parametrize("counts", [(1000, 1000, 1000, 1000), (1e6, 1000, 1000, 1000), (1000, 1e5, 2000, 1e7)])
def test_ends_from_two_points_are_the_quantiles_of_many_draws(counts):
    draws = Cells(*stats.dirichlet(np.add(counts, 0.5)).rvs(400_000, random_state=0).T)
    metrics = [own for own in BINARY.suite if own.of_cells and own.interval.methods == ("dirichlet",)]
    assert len(metrics) > 5
    for metric in metrics:
        function = partial(metric.on_cells, context=samples.Context())
        values, found = function(draws), dirichlet_interval(function, Cells(*counts), stats.norm.ppf(0.975), 0)
        assert found == pytest.approx(np.quantile(values, [0.025, 0.975]), abs=0.025 * values.std()), metric.id


@pytest.mark.parametrize("given", [("weights",), ("groups",), ("weights", "counts"), ("weights", "counts", "groups")])
@pytest.mark.parametrize("seed", range(5))
def test_rows_merged_by_code_are_worth_the_same(given, seed):
    rng = np.random.default_rng(seed)
    columns = {"weights": rng.gamma(1, size=300), "counts": rng.integers(1, 4, 300) * 1.0}
    columns["groups"] = (rng.integers(6, size=300) ** 2 * 7).astype(np.uint8)
    rows, codes = Weighting(300, **{name: columns[name] for name in given}), rng.choice([0, 1, 3], 300)
    merged, own = rows.by_code(codes, rows.tally(codes, 4))
    for slopes in (rng.normal(size=4), np.zeros(4)):
        for relevant in (np.ones(4, bool), np.arange(4) < 2):
            worth = merged.inverse_design_effect(Influence(slopes[own].copy), relevant[own])
            assert worth == pytest.approx(
                rows.inverse_design_effect(Influence(slopes[codes].copy), relevant[codes]), rel=1e-10
            )


def leaves(value):
    if isinstance(value, dict):
        return [leaf for key, own in value.items() for leaf in (key, *leaves(own))]
    return [leaf for own in value for leaf in leaves(own)] if isinstance(value, list) else [value]


@pytest.mark.parametrize("metric", ["mcc", "brier", "roc_auc", "ks", "odds_ratio"])
@pytest.mark.parametrize("rows", [40, 12_000])
def test_the_ways_for_many_rows_give_the_same_tests_and_changes(monkeypatch, rows, metric):
    truth, scores = binary(rows)
    noise = np.random.default_rng(1).normal(0, 0.2, (2, rows))
    models = {"a": scores, "b": (scores + noise[0]).clip(0, 1), "c": (scores * noise[1]).clip(0, 1), "twin": scores}
    models |= {"near": scores + 1e-9 * noise[0] * scores * (1 - scores), "d": scores**2, "e": 1 - scores}

    def found():
        report = json.loads(reportgen.evaluate(truth, models, metric=metric).formats.json)
        changes = [[own[key] for key in ("changes", "class_changes", "matched")] for own in report["models"]]
        return leaves([report["tests"], changes])

    by_row = [pytest.approx(leaf, rel=1e-7, abs=1e-14) if isinstance(leaf, float) else leaf for leaf in found()]
    monkeypatch.setattr(plain_rows, "_MANY_ROWS", 0)
    assert found() == by_row


@pytest.mark.parametrize("metric", ["roc_auc", "ks"])
def test_each_of_many_models_is_sorted_once_and_not_kept(monkeypatch, metric):
    rng, (truth, scores) = np.random.default_rng(2), binary(25_000)
    made, alive = [], []

    def noted(truth, *rest):
        ranking = SortedScores(truth, *rest)
        if len(truth) == 25_000:
            made.append(weakref.ref(ranking))
            alive.append(sum(own() is not None for own in made))
        return ranking

    monkeypatch.setattr(samples, "SortedScores", noted)
    reportgen.evaluate(truth, {f"m{k}": scores ** rng.gamma(9, 0.1, 25_000) for k in range(8)}, metric=metric)
    assert len(made) == 8
    assert max(alive) == 1


def dated_and_weighted():
    rng, (truth, scores) = np.random.default_rng(5), binary(900)
    days = (np.datetime64("2026-01-01") + (np.arange(900) // 3).astype("m8[D]")).astype(str)
    design = {"time": days, "weight": rng.gamma(2, size=900), "by": np.repeat(list("abc"), 300)}
    return reportgen.evaluate(truth, {"a": scores, "b": scores**2 * rng.random(900)}, **design)


def sorted_slices_of_classes():
    rng = np.random.default_rng(6)
    truth = rng.integers(4, size=900)
    return reportgen.evaluate(truth, np.where(rng.random(900) < 0.7, truth, 0), by=np.repeat(list("abc"), 300))


@pytest.mark.parametrize(
    "evaluate",
    [dated_and_weighted, sorted_slices_of_classes]
    + [SCENARIOS[name] for name in ("two models", "digits", "multilabel", "regression", "cross-validation", "graded")],
)
def test_the_size_of_chunks_changes_no_number(monkeypatch, evaluate):
    def found():
        report = json.loads(evaluate().formats.json)
        return leaves([report[key] for key in ("models", "tests", "findings")])

    whole = [pytest.approx(leaf, rel=1e-6, abs=1e-9) if isinstance(leaf, float) else leaf for leaf in found()]
    monkeypatch.setattr("reportgen.stats.parallel.CHUNK", 97)
    assert found() == whole
