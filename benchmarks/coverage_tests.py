"""How often each test finds a difference where there is none."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from coverage_data import Setting, comparisons, draw, judged
from scipy.special import expit, ndtr

from reportgen.analysis.association import association_tests
from reportgen.analysis.datasets import over_datasets
from reportgen.analysis.estimates import excludes
from reportgen.options import Options
from reportgen.predictions import Array, Factor, Rows
from reportgen.results import Test
from reportgen.sections.comparison.compute import against_target, target_by_fold
from reportgen.sections.slices.compute import Parts, adjusted, of_column
from reportgen.sections.slices.factors import factor_effects
from reportgen.tasks import TASKS

ALPHA = 0.05
_SHIFT = np.full(6, 0.6)
_FEATURES_OF_MODELS = (slice(0, 3), slice(3, 6))

Alarms = Iterator[tuple[str, bool]]
Trial = Callable[[np.random.Generator], Alarms]


def _alarms(tests: list[Test], *, by_metric: bool = False) -> Alarms:
    for test in tests:
        if test.p is not None:
            yield f"`{test.test}`" + (f" on `{test.metric}`" if by_metric else ""), test.p < ALPHA


def _factor(codes: Array) -> Factor:
    return Factor(codes, tuple(map(str, range(codes.max() + 1))))


def _equal_models(shape: Setting, rng: np.random.Generator) -> Alarms:
    for task, classes in (("binary", 2), ("multiclass", 4), ("regression", 2)):
        models = draw(replace(shape, task=task, classes=classes), rng, (1, 1, 1) if task == "binary" else (1, 1))
        metrics = [TASKS[task].metrics[id] for id in TASKS[task].headlines]
        for test in comparisons(models, metrics):
            if test.p is not None:
                on = f" on {task} `{test.metric}`" if test.test == "influence" else ""
                yield f"`{test.test}`{on}", test.p < ALPHA


def _one_test_set(shape: Setting, rng: np.random.Generator) -> Alarms:
    yield from _equal_models(shape, rng)
    # Scores that are symmetric about one half err at a known rate; those of no skill are unrelated to the truth.
    (model,) = draw(replace(shape, prevalence=0.5), rng, (1,))
    test, _ = against_target(model, float(ndtr(-shape.skill / 2)))
    yield "error against a target", test.p < ALPHA
    (model,) = draw(shape, rng, (1,))
    unrelated = replace(model.rows, predicted=draw(replace(shape, prevalence=0.5), rng, (1,))[0].rows.predicted)
    yield from _alarms(list(association_tests(judged("binary", [unrelated])[0].sample, []).values()))


def _equal_slices(shape: Setting, levels: int, rng: np.random.Generator) -> Alarms:
    codes = np.arange(shape.rows) // shape.group_size % levels
    for task in ("binary", "regression"):
        (model,) = draw(replace(shape, task=task), rng, (1,))
        (model,) = judged(task, [replace(model.rows, by={"level": _factor(codes)})])
        pieces, gaps = of_column(Parts(model, "level"), [TASKS[task].metrics[TASKS[task].headlines[0]]])
        contrasts = [piece.against_others for piece in adjusted(pieces) if piece.against_others]
        yield f"any slice after Holm, {task}", any(c.p_adjusted is not None and c.p_adjusted < ALPHA for c in contrasts)
        for contrast in contrasts:
            yield f"one slice, {task}", contrast.p is not None and contrast.p < ALPHA
        for gap in gaps:
            yield "widest gap excludes 0", excludes(gap.difference, 0)
        for effect in factor_effects(model.sample) if task == "binary" else ():
            yield "crude odds ratio excludes 1", excludes(effect.odds_ratio, 1)
            yield "adjusted odds ratio excludes 1", excludes(effect.adjusted_odds_ratio, 1)


def _nearest_mean(features: Array, truth: Array, tested: Array) -> Array:
    """The learner: probabilities from the nearer of the two classes' training means."""
    positive, negative = (features[~tested & side].mean(axis=0) for side in (truth, ~truth))
    return expit((features[tested] - (positive + negative) / 2) @ (positive - negative))


def _resampled(repeats: int, folds: int, tested_folds: int, rng: np.random.Generator, rows: int = 200) -> Alarms:
    """Two learners that see different but equally useful features."""
    truth = rng.random(rows) < 0.5
    features = rng.standard_normal((rows, len(_SHIFT))) + np.outer(truth, _SHIFT)
    splits = [
        dealt == fold
        for dealt in (rng.permutation(rows) % folds for _ in range(repeats))
        for fold in range(tested_folds)
    ]
    block, cases = np.nonzero(splits)
    layout = Rows(
        truth[cases],
        cases=cases,
        folds=_factor(block % tested_folds) if tested_folds > 1 else None,
        repeats=_factor(block // tested_folds) if repeats > 1 else None,
    )
    scores = [
        np.concatenate([_nearest_mean(features[:, own], truth, s) for s in splits]) for own in _FEATURES_OF_MODELS
    ]
    models, metrics = (
        judged("binary", [replace(layout, scores=own) for own in scores]),
        [TASKS["binary"].metrics["accuracy"]],
    )
    tests = comparisons(models, metrics)
    # The nearest mean's expected error, to first order in one over its training rows.
    distance, trained = np.linalg.norm(_SHIFT[:3]), rows * (1 - 1 / folds)
    error = (
        ndtr(-distance / 2) + np.exp(-(distance**2) / 8) / np.sqrt(2 * np.pi) * (2 / distance + distance / 4) / trained
    )
    yield from _alarms(tests + target_by_fold(models[0], error))


def _benchmark(models: int, datasets: int, rng: np.random.Generator) -> Alarms:
    scores = rng.standard_normal((datasets, models)).round(1)
    _, tests, _ = over_datasets(list("abcdefgh"[:models]), [""] * datasets, scores, "score", "higher", Options())
    for id in dict.fromkeys(test.test for test in tests):
        yield (
            f"`{id}`",
            any(test.test == id and test.p_adjusted is not None and test.p_adjusted < ALPHA for test in tests),
        )


_ROWS = Setting("", "binary", 200)
TRIALS: dict[str, dict[str, Trial]] = {
    "One test set": {
        "40 rows": partial(_one_test_set, replace(_ROWS, rows=40)),
        "200 rows": partial(_one_test_set, _ROWS),
        "300, imbalanced": partial(_one_test_set, replace(_ROWS, rows=300, prevalence=0.05, rarest=0.1)),
        "200 weighted": partial(_one_test_set, replace(_ROWS, weighted=True)),
        "40 groups of 5": partial(_one_test_set, replace(_ROWS, grouped=True)),
        "100, 3 repeats": partial(_one_test_set, replace(_ROWS, rows=100, repeated=True)),
    },
    "Twenty equal slices": {
        "600 rows": partial(_equal_slices, replace(_ROWS, rows=600, heavy_tails=True), 20),
        "600 weighted": partial(_equal_slices, replace(_ROWS, rows=600, weighted=True), 20),
        "120 groups of 5": partial(_equal_slices, replace(_ROWS, rows=600, grouped=True), 20),
    },
    "Resampling 200 rows": {
        "10-fold": partial(_resampled, 1, 10, 10),
        "5 x 5-fold": partial(_resampled, 5, 5, 5),
        "5 x 2-fold": partial(_resampled, 5, 2, 2),
        "15 hold-outs of a quarter": partial(_resampled, 15, 4, 1),
    },
    "Benchmarks": {
        "3 models, 5 data sets": partial(_benchmark, 3, 5),
        "5 models, 15 data sets": partial(_benchmark, 5, 15),
    },
}


def false_positives(trial: Trial, runs: int, rng: np.random.Generator) -> dict[str, float]:
    alarms = defaultdict(list)
    for _ in range(runs):
        for name, alarm in trial(rng):
            alarms[name].append(alarm)
    return {name: float(np.mean(raised)) for name, raised in alarms.items() if len(raised) >= runs / 2}
