"""Page one's claims beyond `crossed_claims.py`, on test sets where each is false and on others where it is true."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, logit

import reportgen
from reportgen.predictions import Array
from reportgen.results import Evaluation

SKILL = 1.2
"""How many standard deviations the truth moves the score: an AUC of 0.80."""


@dataclass(frozen=True)
class World:
    """One test set's worth of chance. `real` says whether the claim is true in it."""

    rows: int
    prevalence: float
    real: bool
    rng: np.random.Generator

    def truth(self, prevalence: Array | None = None) -> Array:
        truth = (self.rng.random(self.rows) < (self.prevalence if prevalence is None else prevalence)).astype(np.int8)
        truth[:2] = 0, 1
        return truth

    def noise(self) -> Array:
        return self.rng.standard_normal(self.rows)

    def levels(self, count: int = 4) -> Array:
        return self.rng.integers(count, size=self.rows)

    def chances(self, truth: Array, skill: Any = SKILL, noise: Array | None = None, prior: Any = None) -> Array:
        """Calibrated probabilities."""
        evidence = skill * (skill * (truth - 0.5) + (self.noise() if noise is None else noise))
        return np.asarray(expit(evidence + logit(self.prevalence if prior is None else prior)))

    def rivals(self, *skills: Any) -> dict[str, Array]:
        """Models that share most of their errors, as those of one team do."""
        truth, shared = self.truth(), self.noise()
        scores = [self.chances(truth, skill, 0.9 * shared + 0.19**0.5 * self.noise()) for skill in skills]
        return {"y_true": truth} | {f"prob_m{index}": own for index, own in enumerate(scores)}

    def classes(self, right: Any, count: int = 5, shares: Array | None = None) -> tuple[Array, Array]:
        truth = self.rng.choice(count, self.rows, p=shares)
        return truth, self.guesses(truth, right, count)

    def guesses(self, truth: Array, right: Any, count: int = 5) -> Array:
        return np.where(self.rng.random(self.rows) < right, truth, self.levels(count))


Trial = Callable[[World], bool]
CLAIMS: dict[tuple[str, str, str], Trial] = {}
"""By the claim, the case where it is false, and the case where it is true."""


def claim(says: str, false_in: str, true_in: str) -> Callable[[Trial], Trial]:
    return lambda trial: CLAIMS.setdefault((says, false_in, true_in), trial)


def judge(columns: dict[str, Array], **options: Any) -> Evaluation:
    return reportgen.evaluate(columns, **options).evaluation


def finds(code: str, columns: dict[str, Array], **options: Any) -> bool:
    return any(finding.code == code for finding in judge(columns, **options).findings)


def has_winner(evaluation: Evaluation) -> bool:
    return any(own.outcome in ("better", "worse") and not own.slight for own in evaluation.verdict.standings)


@claim("Beats a trivial model, with `--metric f1`", "a coin", "AUC 0.80")
def _skill(w: World) -> bool:
    truth = w.truth()
    scores = w.chances(truth) if w.real else w.rng.random(w.rows)
    return judge({"y_true": truth, "y_score": scores}, metric="f1").verdict.recommended is not None


@claim("The same, from labels", "a coin", "75% right in each class")
def _skill_of_labels(w: World) -> bool:
    truth = w.truth()
    return judge({"y_true": truth, "y_pred": w.guesses(truth, 0.5 * w.real, 2)}).verdict.recommended is not None


@claim("The same, five classes", "a die", "44% right")
def _skill_of_classes(w: World) -> bool:
    truth, guesses = w.classes(0.3 * w.real)
    return judge({"y_true": truth, "y_pred": guesses}).verdict.recommended is not None


@claim("The same, regression", "R² 0", "R² 0.1")
def _skill_in_regression(w: World) -> bool:
    signal, stray = 0.1**0.5 * w.noise(), 0 if w.real else 0.1**0.5 * w.noise()
    return judge({"y_true": signal + 0.9**0.5 * w.noise(), "y_pred": signal + stray}).verdict.recommended is not None


@claim("Take one of six", "six coins", "one has AUC 0.80")
def _skill_among_many(w: World) -> bool:
    truth = w.truth()
    scores = [w.chances(truth) if w.real and not index else w.rng.random(w.rows) for index in range(6)]
    return (
        judge({"y_true": truth} | {f"prob_m{k}": own for k, own in enumerate(scores)}).verdict.recommended is not None
    )


@claim("Worse than trivial", "R² 0", "R² −0.3")
def _worse(w: World) -> bool:
    signal = 0.1**0.5 * w.noise()
    stray = (0.4 if w.real else 0.1) ** 0.5 * w.noise()
    return finds("worse_than_trivial", {"y_true": signal + 0.9**0.5 * w.noise(), "y_pred": signal + stray})


@claim("Inverted", "a coin", "AUC 0.20")
def _inverted(w: World) -> bool:
    truth = w.truth()
    return finds("inverted", {"y_true": truth, "y_score": 1 - w.chances(truth) if w.real else w.rng.random(w.rows)})


@claim("Suspiciously perfect", "AUC 0.98", "a leak")
def _perfect(w: World) -> bool:
    return finds("suspiciously_perfect", w.rivals(8.0 if w.real else 2.9))


@claim("One of four beats the baseline", "equal", "one has AUC 0.85")
def _over_baseline(w: World) -> bool:
    verdict = judge(w.rivals(*[SKILL] * 4, 1.47 if w.real else SKILL), baseline="prob_m0").verdict
    return verdict.recommended is not None


@claim("The best of 20 has an accuracy over 0.80", "all have 0.80", "one has 0.90")
def _leaders_interval(w: World) -> bool:
    truth = w.truth()
    guesses = {f"pred_m{k}": w.guesses(truth, 0.8 if w.real and not k else 0.6, 2) for k in range(20)}
    estimate = judge({"y_true": truth} | guesses).verdict.leader_estimate
    return estimate is not None and (estimate.low or 0) > 0.8


def _grouped_rivals(w: World, groups: Array) -> dict[str, Array]:
    """Each model errs in its own way on each group."""

    def errors() -> Array:
        return np.asarray(0.7 * w.rng.standard_normal(groups.max() + 1)[groups] + 0.7 * w.noise())

    truth = w.noise()
    return {"y_true": truth, "pred_a": truth + errors(), "pred_b": truth + errors() / (1 + w.real), "patient": groups}


@claim("A winner, ten rows a patient across folds", "equal", "half the error")
def _winner_across_folds(w: World) -> bool:
    columns = _grouped_rivals(w, np.arange(w.rows) // 10) | {"fold": w.levels(5)}
    return has_winner(judge(columns, group="patient", fold="fold"))


@claim("A winner, one group of 60% and 39 small", "equal", "half the error")
def _winner_with_a_large_group(w: World) -> bool:
    groups = np.where(w.rng.random(w.rows) < 0.6, 39, np.arange(w.rows) % 39)
    return has_winner(judge(_grouped_rivals(w, groups), group="patient"))


@claim("Metrics disagree", "equal", "ahead on accuracy, recall 0.2 against 0.9")
def _disagree(w: World) -> bool:
    truth = w.truth()
    rare = truth == (w.prevalence < 0.5)
    rates = [(0.2, 1.0), (0.9, 0.5)] if w.real else [(0.8, 0.8)] * 2
    guesses = [np.where(w.rng.random(w.rows) < np.where(rare, *rate), truth, 1 - truth) for rate in rates]
    return finds("metrics_disagree", {"y_true": truth, "pred_a": guesses[0], "pred_b": guesses[1]})


@claim("Weak slice, one of four", "equal AUC, odds four times higher", "its scores are shuffled")
def _weak_slice(w: World) -> bool:
    site = w.levels()
    prior = expit(logit(w.prevalence) + np.log(4) * (site == 0) * (not w.real))
    truth = w.truth(prior)
    scores = w.chances(truth, prior=prior)
    if w.real:
        scores[site == 0] = w.rng.permutation(scores[site == 0])
    return finds("weak_slice", {"y_true": truth, "y_score": scores, "site": site}, by="site")


@claim("The same, five classes", "more of the hard class", "right 52% against 84%")
def _weak_slice_of_classes(w: World) -> bool:
    site, truth = w.levels(), w.levels(5)
    truth[(site == 0) & (w.rng.random(w.rows) < 0.5 * (not w.real))] = 0
    right = np.where(site == 0, 0.4, 0.8) if w.real else np.where(truth == 0, 0.3, 0.8)
    return finds("weak_slice", {"y_true": truth, "y_pred": w.guesses(truth, right), "site": site}, by="site")


@claim("The same, regression", "equal", "twice the error")
def _weak_slice_in_regression(w: World) -> bool:
    site, truth = w.levels(), w.noise()
    errors = 0.5 * w.noise() * (1 + w.real * (site == 0))
    return finds("weak_slice_loss", {"y_true": truth, "y_pred": truth + errors, "site": site}, by="site")


@claim("Miscalibrated", "calibrated", "odds four times too high")
def _miscalibrated(w: World) -> bool:
    truth = w.truth()
    return finds("miscalibrated", {"y_true": truth, "y_score": expit(logit(w.chances(truth)) + np.log(4) * w.real)})


@claim("The same, in one slice of four", "calibrated", "odds four times too high there")
def _miscalibrated_slice(w: World) -> bool:
    truth, site = w.truth(), w.levels()
    scores = expit(logit(w.chances(truth)) + np.log(4) * w.real * (site == 0))
    found = judge({"y_true": truth, "y_score": scores, "site": site}, by="site").findings
    return any(finding.code == "miscalibrated" and finding.column for finding in found)


@claim("Better threshold", "the best is in use", "0.5, where the classes should cost alike")
def _better_threshold(w: World) -> bool:
    truth = w.truth()
    scores = w.chances(truth) if w.real else w.chances(truth, prior=0.5)
    return finds("better_threshold", {"y_true": truth, "y_score": scores}, cost_fn=1 / w.prevalence - 1)


def _split(w: World, on_training: float, on_test: float) -> dict[str, Array]:
    truth, training = w.truth(), np.arange(w.rows) >= w.rows // 2
    truth[-2:] = 0, 1
    scores = w.chances(truth, np.where(training, on_training, on_test))
    return {"y_true": truth, "y_score": scores, "split": np.where(training, "train", "test")}


@claim("Overfitting", "equal", "AUC 0.95 in training, 0.80 in test")
def _overfitting(w: World) -> bool:
    return finds("overfitting", _split(w, 2.33 if w.real else SKILL, SKILL))


@claim("Underfitting", "AUC 0.65", "AUC 0.52")
def _underfitting(w: World) -> bool:
    return finds("underfitting", _split(w, *[0.07 if w.real else 0.55] * 2))


@claim("Biased", "unbiased", "off by half the error's spread")
def _biased(w: World) -> bool:
    truth = 3 * w.noise()
    return finds("biased", {"y_true": truth, "y_pred": truth + w.noise() + 0.5 * w.real})


@claim("Heavy tails", "normal errors", "Student's t on 2 degrees of freedom")
def _heavy_tails(w: World) -> bool:
    truth = 3 * w.noise()
    errors = w.rng.standard_t(2, w.rows) if w.real else w.noise()
    return finds("heavy_tails", {"y_true": truth, "y_pred": truth + errors})


@claim("The error is below the target", "at the target", "0.15 against 0.2")
def _below_target(w: World) -> bool:
    truth = w.truth()
    guesses = w.guesses(truth, 0.7 if w.real else 0.6, 2)
    tests = judge({"y_true": truth, "y_pred": guesses}, target_error=0.2).tests
    return any(test.test == "binomial" and test.p is not None and test.p < 0.05 for test in tests)


@claim("A slice of four regressed", "equal", "AUC falls to 0.60 there")
def _slice_regressed(w: World) -> bool:
    site = w.levels()
    columns = w.rivals(SKILL, np.where((site == 0) & w.real, 0.36, SKILL)) | {"site": site}
    return finds("slice_regressed", columns, baseline="prob_m0", by="site")


@claim("A class of five regressed", "equal", "its recall falls from 0.84 to 0.52")
def _class_regressed(w: World) -> bool:
    truth, old = w.classes(0.8)
    new = w.guesses(truth, np.where((truth == 0) & w.real, 0.4, 0.8))
    return finds("class_regressed", {"y_true": truth, "pred_old": old, "pred_new": new}, baseline="old")


@claim("A gap at equal recall or false positive rate", "equal, odds twice as high", "AUC 0.80 and 0.85")
def _matched(w: World) -> bool:
    columns = w.rivals(SKILL, 1.47 if w.real else SKILL)
    columns["prob_m1"] = expit(logit(columns["prob_m1"]) + np.log(2))
    points = judge(columns, baseline="prob_m0", threshold=w.prevalence).models[1].matched
    return bool(points) and (points[w.rng.integers(len(points))].p or 0) < 0.05


@claim("`--find-slices`, eight columns", "one moves the prevalence", "scores shuffled in a pair of conditions, 6%")
def _found_slice(w: World) -> bool:
    columns = {name: w.levels() for name in "abcd"} | {name: w.noise() for name in "efgh"}
    prior, planted = expit(logit(w.prevalence) + 0.5 * columns["e"]), (columns["a"] == 1) & (columns["b"] == 2)
    truth = w.truth(prior)
    scores = w.chances(truth, prior=prior)
    if w.real:
        scores[planted] = w.rng.permutation(scores[planted])
    found = judge({"y_true": truth, "y_score": scores} | columns, find_slices=True).found_slices
    return bool(found) and (not w.real or found[0].where == {"a": "1", "b": "2"})


DAYS = 365


def _dated(w: World, series: int = 1) -> tuple[dict[str, Array], Callable[[], Array]]:
    """Up to a year of days, and a maker of errors that persist from day to day at 0.8."""
    days = min(w.rows // series, DAYS)
    day, which = np.arange(w.rows) // series % days, np.arange(w.rows) % series

    def errors() -> Array:
        lasting = lfilter([0.6], [1, -0.8], w.rng.standard_normal((series, days + 50)))[which, day + 50]
        own = w.rng.standard_normal(series)[which] * (series > 1)
        return np.asarray(lasting + 0.7 * own + 0.2 * w.noise())

    columns = {"date": np.datetime64("2026-01-01") + day, "y_true": 10 + 3 * w.noise()}
    return columns | ({"series": which} if series > 1 else {}), errors


def _winner_in_time(w: World, series: int) -> bool:
    columns, errors = _dated(w, series)
    truth = columns["y_true"]
    return has_winner(judge(columns | {"pred_a": truth + errors(), "pred_b": truth + errors() / (1 + w.real)}))


claim("A winner, errors that persist at 0.8 a day", "equal", "half the error")(lambda w: _winner_in_time(w, 1))
claim("The same, ten series that each keep an error too", "equal", "half the error")(lambda w: _winner_in_time(w, 10))


@claim("Changed over time, errors that persist", "no change", "thrice the error in the last quarter")
def _changed(w: World) -> bool:
    columns, errors = _dated(w)
    days = columns["date"].astype(np.int64)
    late = days > np.quantile(days, 0.75)
    return finds("changed_over_time", columns | {"y_pred": columns["y_true"] + errors() * (1 + 2 * late * w.real)})


@claim("The same, two classes and independent rows", "no change", "AUC 0.60 in the last quarter")
def _changed_classes(w: World) -> bool:
    truth, day = w.truth(), np.arange(w.rows) * DAYS // w.rows
    scores = w.chances(truth, np.where((day > 0.75 * DAYS) & w.real, 0.36, SKILL))
    return finds("changed_over_time", {"date": np.datetime64("2026-01-01") + day, "y_true": truth, "y_score": scores})


@claim("Intervals too narrow, errors that persist", "80% as stated", "50% for 80%")
def _too_narrow(w: World) -> bool:
    columns, errors = _dated(w)
    centre, reach = columns["y_true"] + errors(), (0.6745 if w.real else 1.2816) * 1.04**0.5
    return finds(
        "intervals_too_narrow", columns | {"yhat": centre, "yhat_lower": centre - reach, "yhat_upper": centre + reach}
    )


@claim("Beats the last value, in a random walk", "the same error", "half its error")
def _beats_last_value(w: World) -> bool:
    steps = w.noise()
    truth, hours = np.cumsum(steps), np.datetime64("1970-01-01T00") + np.arange(w.rows)
    errors = 0.5 * w.noise() if w.real else 0.5**0.5 * (w.noise() - steps)
    return not finds("not_above_last_value", {"date": hours, "y_true": truth, "y_pred": truth + errors})


def _answers(w: World, *abilities: Any, tries: int = 1) -> dict[str, Array]:
    """Items differ in difficulty, and each suits each model more or less, whatever the try."""
    items = w.rows // tries
    hard = w.rng.normal(0, 1.2, items) - logit(w.prevalence)
    chances = [np.repeat(expit(ability - hard + w.rng.normal(0, 0.8, items)), tries) for ability in abilities]
    grades = {f"m{index}": w.rng.random(len(own)) < own for index, own in enumerate(chances)}
    return {"question_id": np.repeat(np.arange(items), tries), **grades}


@claim("A winner on pass@k, five tries each", "two equal models", "log odds 0.5 higher")
def _winner_with_tries(w: World) -> bool:
    return has_winner(judge(_answers(w, 0, 0.5 * w.real, tries=5), metric="pass_at_k"))


@claim("A graded model's range of ranks leaves out 1", "six equal models", "log odds 1 lower")
def _rank_range(w: World) -> bool:
    ranks = judge(_answers(w, -1.0 * w.real, *[0] * 5)).verdict.ranks
    return ranks["m0"][0] > 1 if w.real else any(best > 1 for best, _ in ranks.values())


@claim("Weak slice of graded items", "four equal levels", "log odds 1 lower in one")
def _weak_topic(w: World) -> bool:
    topics = w.levels()
    return finds("weak_slice", _answers(w, -1.0 * w.real * (topics == 0)) | {"topic": topics}, by="topic")


def _queries(w: World, *skills: float) -> dict[str, Array]:
    """Ten documents a query, of which the first is relevant at least."""
    columns = w.rivals(*skills)
    truth = columns.pop("y_true")
    first = np.arange(w.rows) % 10 == 0
    lifted = {
        name: logit(own) + skill**2 * (first & (truth == 0))
        for (name, own), skill in zip(columns.items(), skills, strict=True)
    }
    return {"qid": np.arange(w.rows) // 10, "label": truth | first} | {
        f"score_{name[5:]}": own for name, own in lifted.items()
    }


@claim("A winner in retrieval", "two equal models", "AUC 0.80 against 0.86")
def _retrieval_winner(w: World) -> bool:
    return has_winner(judge(_queries(w, SKILL, 1.5 if w.real else SKILL)))


@claim("Beats random order in retrieval", "random scores", "AUC 0.80")
def _retrieval_skill(w: World) -> bool:
    return judge(_queries(w, SKILL if w.real else 1e-6)).verdict.recommended is not None
