"""How often each interval holds the population's value."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from coverage_data import Setting, comparisons, draw

from reportgen.analysis.judged import Judged
from reportgen.metrics.samples import BinarySample
from reportgen.results import Estimate
from reportgen.sections.costs.compute import operating_points, restated, top_shares
from reportgen.stats.cells import Cells, quietly
from reportgen.tasks import TASKS

SETTINGS = {
    "Binary": [
        Setting("40 rows", "binary", 40),
        Setting("100 rows", "binary", 100),
        Setting("300, 5% positive", "binary", 300, prevalence=0.05),
        Setting("100, AUC 0.98", "binary", 100, skill=3),
        Setting("100, AUC 0.58", "binary", 100, skill=0.3),
        Setting("1,000, overconfident", "binary", 1000, overconfidence=2.5),
        Setting("200 weighted", "binary", 200, weighted=True),
        Setting("40 groups of 5", "binary", 200, grouped=True),
        Setting("30 tight groups", "binary", 300, prevalence=0.2, grouped=True, group_size=10, shared_in_group=0.95),
        Setting("100, 3 repeats", "binary", 100, repeated=True),
    ],
    "Multiclass": [
        Setting("40 rows, 3 classes", "multiclass", 40, classes=3),
        Setting("100, 3 classes, 96% right", "multiclass", 100, classes=3, skill=2.9),
        Setting("200, 6 classes, 20:1", "multiclass", 200, classes=6, rarest=0.05, skill=2.5),
        Setting("150, 30 classes, 5:1", "multiclass", 150, classes=30, rarest=0.2, skill=2.5),
        Setting("200 weighted", "multiclass", 200, classes=6, rarest=0.3, weighted=True),
        Setting("40 groups of 5, near chance", "multiclass", 200, classes=4, skill=0.05, grouped=True),
        Setting("100, 3 repeats", "multiclass", 100, classes=4, repeated=True),
    ],
    "Multilabel": [
        Setting("40 rows, 3 labels", "multilabel", 40, classes=3),
        Setting("100, 20 rare labels", "multilabel", 100, classes=20, prevalence=0.15, rarest=0.3, skill=2),
        Setting("200 weighted", "multilabel", 200, classes=4, rarest=0.2, weighted=True),
        Setting("40 groups of 5", "multilabel", 200, classes=4, rarest=0.5, grouped=True),
    ],
    "Regression": [
        Setting("30 rows", "regression", 30),
        Setting("100 rows", "regression", 100),
        Setting("100, heavy tails", "regression", 100, heavy_tails=True),
        Setting("200 weighted", "regression", 200, weighted=True),
        Setting("40 groups of 5", "regression", 200, grouped=True),
        Setting("100, 3 repeats", "regression", 100, repeated=True),
    ],
}
_DEPLOYED = 0.02

Key = tuple[str, object]
"""A row of the table, and which of its several intervals this is."""


def _estimates(models: list[Judged]) -> Iterator[tuple[Key, Estimate]]:
    model, suite = models[0], models[0].task.metrics
    for metric in suite.values():
        yield (f"`{metric.id}`", None), model.estimate(metric)
    compared = [suite[id] for id in model.task.headlines]
    for test in comparisons(models, compared):
        if test.difference:
            yield (f"difference in `{test.metric}`", None), test.difference
    if isinstance(model.sample, BinarySample):
        for id, estimate in restated(model.sample, _DEPLOYED).items():
            yield ("at another prevalence", id), estimate
        for top in top_shares(model.sample):
            yield ("top share: precision", top.share), top.precision
            yield ("top share: recall and lift", top.share), top.recall


def _tuned(
    model: Judged, found: dict[Key, Estimate], population: BinarySample
) -> Iterator[tuple[Key, Estimate, float]]:
    """An operating point's true value is what its threshold achieves in the population."""
    in_use = {name.strip("`"): estimate for (name, _), estimate in found.items()}
    for point in operating_points(model, model.sample, in_use, None)[1:]:
        cells = Cells(*(cell[0] for cell in population.ranking.cells_at(np.array([point.threshold]))))
        for id, estimate in point.metrics.items():
            truth = quietly(lambda c, id=id: TASKS["binary"].metrics[id].on_cells(c, population.context), cells)
            yield (f"operating point: `{id}`", point.rule), estimate, truth


def coverage(setting: Setting, runs: int, rng: np.random.Generator) -> dict[str, float]:
    """By row of the table. Where a row stands for several intervals, the one that covers least."""
    population = draw(setting.population(), rng)
    truths = {key: estimate.value for key, estimate in _estimates(population)}
    hits = defaultdict(list)
    for _ in range(runs):
        models = draw(setting, rng)
        found = dict(_estimates(models))
        trials = [(key, estimate, truths.get(key)) for key, estimate in found.items()]
        if setting.task == "binary":
            trials += _tuned(models[0], found, population[0].sample)
        for key, estimate, truth in trials:
            if estimate.low is not None and truth is not None and not np.isnan(truth):
                hits[key].append(estimate.low - 1e-12 <= truth <= estimate.high + 1e-12)
    least: dict[str, float] = {}
    for (name, _), held in hits.items():
        if len(held) >= runs / 2:
            least[name] = min(least.get(name, 1.0), float(np.mean(held)))
    return least
