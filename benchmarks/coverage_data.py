"""Made-up populations for the coverage simulation, from which test sets of each shape are drawn."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, softmax

from reportgen.analysis.comparison import cochran, pairs_of, tests_of, with_holm
from reportgen.analysis.judged import Judged
from reportgen.analysis.labelling import judge_all
from reportgen.analysis.settings import context_of, settings_of
from reportgen.metrics.record import Metric
from reportgen.options import Options, TaskName
from reportgen.predictions import Array, Factor, ModelPredictions, Predictions, Rows
from reportgen.results import Test

REPEATS = 3
_SHARED_BY_MODELS = 0.6


@dataclass(frozen=True)
class Setting:
    name: str
    task: TaskName
    rows: int
    skill: float = 1.5
    """How many standard deviations the truth moves the score."""
    prevalence: float = 0.4
    classes: int = 2
    rarest: float = 1.0
    """The share of the rarest class over that of the commonest."""
    overconfidence: float = 1.0
    heavy_tails: bool = False
    weighted: bool = False
    grouped: bool = False
    group_size: int = 5
    shared_in_group: float = 0.5
    repeated: bool = False

    def population(self) -> Setting:
        return replace(self, rows=max(200_000 // self.classes, 60 * self.rows), grouped=False)

    def normal(self, rng: np.random.Generator, *width: int) -> Array:
        own = rng.standard_normal((self.rows, *width))
        if not self.grouped:
            return own
        shared = np.repeat(rng.standard_normal((self.rows // self.group_size, *width)), self.group_size, axis=0)
        return _mixed(shared, own, self.shared_in_group)


Predictor = Callable[[Array, float], dict[str, Array]]


def _mixed(shared: Array, own: Array, share: float) -> Array:
    return np.sqrt(share) * shared + np.sqrt(1 - share) * own


def _yes_or_no(setting: Setting, latent: Array, prevalence: Array | float) -> tuple[Array, Predictor]:
    truth = ndtr(latent) < prevalence

    def predict(noise: Array, skill: float) -> dict[str, Array]:
        log_odds = skill * (skill * (truth - 0.5) + noise) + logit(prevalence)
        return {"scores": expit(setting.overconfidence * log_odds)}

    return truth, predict


def _truth_and_predictor(setting: Setting, rng: np.random.Generator) -> tuple[Array, Predictor]:
    shares = np.geomspace(1, setting.rarest, setting.classes)
    if setting.task == "binary":
        return _yes_or_no(setting, setting.normal(rng), setting.prevalence)
    if setting.task == "multilabel":
        return _yes_or_no(setting, setting.normal(rng, setting.classes), setting.prevalence * shares)
    if setting.task == "multiclass":
        codes = np.searchsorted(ndtri(np.cumsum(shares)[:-1] / shares.sum()), setting.normal(rng))
        marks = codes[:, None] == np.arange(setting.classes)
        return codes, lambda noise, skill: {"scores": softmax(skill * (skill * marks + noise) + np.log(shares), axis=1)}
    values = 10 + setting.normal(rng)
    # Student's t on five degrees of freedom.
    spread = np.sqrt(5 / rng.chisquare(5, setting.rows)) if setting.heavy_tails else 1
    return values, lambda noise, skill: {"predicted": values + 0.1 + spread * noise / skill}


def draw(setting: Setting, rng: np.random.Generator, skills: tuple[float, ...] = (1.0, 0.8)) -> list[Judged]:
    """One test set, predicted by a model for each multiple of the setting's skill."""
    truth, predict = _truth_and_predictor(setting, rng)
    width = (setting.classes,) if setting.task in ("multiclass", "multilabel") else ()
    shared, cases = setting.normal(rng, *width), np.arange(setting.rows)
    rows = Rows(
        truth,
        weights=rng.lognormal(0, 0.8, setting.rows) if setting.weighted else None,
        groups=cases // setting.group_size if setting.grouped else None,
    )
    repeats = REPEATS if setting.repeated else 1
    if setting.repeated:
        rounds = Factor(np.repeat(np.arange(repeats), setting.rows), tuple(map(str, range(repeats))))
        rows = replace(replace(rows, cases=cases)[np.tile(cases, repeats)], repeats=rounds)

    def model(skill: float) -> Rows:
        noises = [_mixed(shared, setting.normal(rng, *width), _SHARED_BY_MODELS) for _ in range(repeats)]
        outputs = [predict(noise, skill * setting.skill) for noise in noises]
        return replace(rows, **{name: np.concatenate([output[name] for output in outputs]) for name in outputs[0]})

    # A fit to all rows, which does better on them, makes the repeats a bootstrap.
    fitted = replace(model(1.3)[: setting.rows], repeats=None) if setting.repeated else None
    return judged(setting.task, [model(skill) for skill in skills], setting.classes, fitted)


def judged(task: TaskName, models: list[Rows], classes: int = 2, training: Rows | None = None) -> list[Judged]:
    kind = None if task == "regression" else "probability"
    predictions = Predictions(
        task,
        (),
        tuple(ModelPredictions(str(index), rows, kind, training=training) for index, rows in enumerate(models)),
        classes=tuple(map(str, range(classes))),
        costs=np.abs(np.subtract.outer(range(classes), range(classes))) * 1.0 if task == "multiclass" else None,
        design="single" if training is None else "bootstrap",
    )
    options = Options(cost_fn=4.0) if task == "binary" else Options()
    return judge_all(predictions, options, context_of(predictions, settings_of(predictions, options)))


def comparisons(models: list[Judged], metrics: list[Metric]) -> list[Test]:
    tests = [test for own in metrics for test in tests_of(own, pairs_of(models), primary=own is metrics[0])[0]]
    return with_holm(tests, None) + cochran(models)
