"""The answer to every metric of every task, from another tool or from its definition by brute force.

Each entry takes truth `y`, predictions `p`, scores `s`, each row's mass `w` and the sample itself.
"""

import itertools
from collections import Counter

import numpy as np
import statsmodels.api as sm
from scipy.special import logit
from sklearn import metrics as sk
from statsmodels.stats.weightstats import DescrStatsW

from reportgen.tasks import TASKS


def _sklearn(function, of="p", **options):
    return lambda y, w, **given: function(y, given[of], sample_weight=w, **options)


def _complement(reference):
    return lambda **given: 1 - reference(**given)


def _odds_ratio(y, p, w, **_):
    return sm.stats.Table2x2(sk.confusion_matrix(y, p, sample_weight=w), shift_zeros=False).oddsratio


def _roc(y, s, w):
    return sk.roc_curve(y, s, sample_weight=w, drop_intermediate=False)[:2]


def _cost(y, p, w, sample, **_):
    return np.average((p & ~y) * sample.context.cost_fp + (y & ~p) * sample.context.cost_fn, weights=w)


def _cost_curve_area(y, s, w, **_):
    (fpr, tpr), x = _roc(y, s, w), np.linspace(0, 1, 20_001)
    return np.trapezoid((np.outer(1 - tpr, x) + np.outer(fpr, 1 - x)).min(axis=0), x)


def _break_even(y, s, w, **_):
    (fpr, tpr), positives = _roc(y, s, w), w[y].sum()
    return np.interp(positives, tpr * positives + fpr * w[~y].sum(), tpr)


def _ece(y, s, w, **_):
    bins = np.digitize(s, np.arange(1, 10) / 10)
    return sum(abs(np.sum((w * (y - s))[bins == b])) for b in range(10)) / w.sum()


def recalibration(y, s, w, *, slope):
    terms, offset = (sm.add_constant(logit(s)), None) if slope else (np.ones(len(y)), logit(s))
    return sm.GLM(y.astype(float), terms, sm.families.Binomial(), offset=offset, freq_weights=w)


def _by_case(sample, of_case):
    rows, mass = sample.rows, sample.weighting.mass
    cases = [rows.cases == case for case in np.unique(rows.cases)]
    values = [of_case(rows.truth[case][0], rows.predicted[case]) for case in cases]
    return np.average(values, weights=[mass[case].sum() for case in cases])


def _vote(predictions):
    return Counter(sorted(predictions)).most_common(1)[0][0]


def _resampling(loss, centre):
    def out_of_bag(sample, **_):
        return _by_case(sample, lambda y, p: loss(y, p).mean())

    def blend(sample, plus):
        fit, error = sample.on(sample.context.apparent), out_of_bag(sample)
        w = np.ones(len(fit.rows)) if fit.weighting.mass is None else fit.weighting.mass
        apparent = np.average(loss(fit.truth, fit.predicted), weights=w)
        by_lot = np.average(loss(fit.truth[:, None], fit.predicted), weights=np.outer(w, w))
        assert apparent < error < by_lot
        share = 0.632 / (1 - 0.368 * (error - apparent) / (by_lot - apparent)) if plus else 0.632
        return (1 - share) * apparent + share * error

    return {
        "bias": lambda sample, **_: _by_case(sample, lambda y, p: loss(y, centre(p))),
        "variance": lambda sample, **_: _by_case(sample, lambda _, p: loss(centre(p), p).mean()),
        "error_oob": out_of_bag,
        "error_632": lambda sample, **_: blend(sample, plus=False),
        "error_632_plus": lambda sample, **_: blend(sample, plus=True),
    }


def _hand_till(y, s, w, **_):
    pairs = [(i, (y == i) | (y == j)) for i, j in itertools.permutations(np.unique(y), 2)]
    return np.mean([sk.roc_auc_score(y[rows] == i, s[rows, i], sample_weight=w[rows]) for i, rows in pairs])


def _top_5(y, s, w, **_):
    """scikit-learn breaks ties by the order of the classes, so the mean is taken over all ways to break them."""

    def chance(row, own):
        return np.mean(np.flatnonzero(np.sort(row)[::-1] == row[own]) < 5)

    return np.average([chance(row, own) for row, own in zip(s, y, strict=True)], weights=w)


def _over_labels(function):
    return lambda y, s, w, **_: np.mean([function(y[:, k], s[:, k], sample_weight=w) for k in range(y.shape[1])])


def _correlation(transform):
    return lambda y, p, w, **_: DescrStatsW(np.c_[transform(y, w), transform(p, w)], w).corrcoef[0, 1]


def _midranks(values, w):
    return (values[:, None] > values) @ w + (values[:, None] == values) @ w / 2


_ZERO_ONE = _resampling(lambda y, p: np.not_equal(y, p) * 1.0, _vote)
_AGREEMENT = {
    "accuracy": _sklearn(sk.accuracy_score),
    "error_rate": _sklearn(sk.zero_one_loss),
    "balanced_accuracy": _sklearn(sk.balanced_accuracy_score),
    "mcc": _sklearn(sk.matthews_corrcoef),
    "kappa": _sklearn(sk.cohen_kappa_score),
    "log_loss": _sklearn(sk.log_loss, "s"),
    "brier": _sklearn(sk.brier_score_loss, "s"),
}
_AVERAGES = {
    f"{average}_{name}": _sklearn(getattr(sk, f"{name}_score"), average=average, zero_division=0)
    for average in ("macro", "micro", "weighted")
    for name in ("precision", "recall", "f1")
}

REFERENCES = {
    "binary": {
        **_AGREEMENT,
        **_ZERO_ONE,
        "precision": _sklearn(sk.precision_score),
        "recall": _sklearn(sk.recall_score),
        "specificity": _sklearn(sk.recall_score, pos_label=False),
        "npv": _sklearn(sk.precision_score, pos_label=False),
        "fpr": _complement(_sklearn(sk.recall_score, pos_label=False)),
        "fnr": _complement(_sklearn(sk.recall_score)),
        "f1": _sklearn(sk.f1_score),
        "f_beta": _sklearn(sk.fbeta_score, beta=1.5),
        "youden_j": _sklearn(sk.balanced_accuracy_score, adjusted=True),
        "cost_sensitive_error": _cost,
        "odds_ratio": _odds_ratio,
        "log_odds_ratio": lambda **given: np.log(_odds_ratio(**given)),
        "lr_positive": lambda **given: _sklearn(sk.class_likelihood_ratios)(**given)[0],
        "lr_negative": lambda **given: _sklearn(sk.class_likelihood_ratios)(**given)[1],
        "roc_auc": _sklearn(sk.roc_auc_score, "s"),
        "partial_auc": _sklearn(sk.roc_auc_score, "s", max_fpr=0.1),
        "average_precision": _sklearn(sk.average_precision_score, "s"),
        "break_even": _break_even,
        "ks": lambda y, s, w, **_: np.abs(np.subtract(*_roc(y, s, w))).max(),
        "min_cost": lambda y, s, w, sample, **_: min(_cost(y, s >= t, w, sample) for t in [*s, np.inf]),
        "cost_curve_area": _cost_curve_area,
        "ece": _ece,
        "observed_over_expected": lambda y, s, w, **_: np.average(y, weights=w) / np.average(s, weights=w),
        "calibration_slope": lambda y, s, w, **_: recalibration(y, s, w, slope=True).fit().params[1],
        "calibration_intercept": lambda y, s, w, **_: recalibration(y, s, w, slope=False).fit().params[0],
    },
    "multiclass": {
        **_AGREEMENT,
        **_AVERAGES,
        **_ZERO_ONE,
        "top_5_accuracy": _top_5,
        "roc_auc": _sklearn(sk.roc_auc_score, "s", multi_class="ovr"),
        "roc_auc_ovo": _hand_till,
        "cost_sensitive_error": lambda y, p, w, sample, **_: np.average(sample.context.costs[y, p], weights=w),
        "ece": lambda y, p, s, w, **_: _ece(y == p, s.max(axis=1), w),
    },
    "multilabel": {
        **_AVERAGES,
        "accuracy": _sklearn(sk.accuracy_score),
        "hamming_loss": _sklearn(sk.hamming_loss),
        "jaccard": _sklearn(sk.jaccard_score, average="samples", zero_division=1),
        "roc_auc": _sklearn(sk.roc_auc_score, "s"),
        "average_precision": _sklearn(sk.average_precision_score, "s"),
        "log_loss": _over_labels(sk.log_loss),
        "brier": _over_labels(sk.brier_score_loss),
    },
    "regression": {
        **_resampling(lambda y, p: np.square(y - p), np.mean),
        "mse": _sklearn(sk.mean_squared_error),
        "rmse": _sklearn(sk.root_mean_squared_error),
        "mae": _sklearn(sk.mean_absolute_error),
        "median_ae": _sklearn(sk.median_absolute_error),
        "max_error": lambda y, p, **_: sk.max_error(y, p),
        "mape": _sklearn(sk.mean_absolute_percentage_error),
        "wape": lambda y, p, w, **_: sk.mean_absolute_error(y, p, sample_weight=w) / np.average(abs(y), weights=w),
        "interval_coverage": lambda y, w, sample, **_: np.average(y == y.clip(*sample.rows.bounds.T[::2]), weights=w),
        "interval_width": lambda w, sample, **_: np.average(np.ptp(sample.rows.bounds, axis=1), weights=w),
        "pinball": lambda y, w, sample, **_: np.mean(
            [
                sk.mean_pinball_loss(y, own, alpha=q, sample_weight=w)
                for q, own in zip((0.1, 0.5, 0.9), sample.rows.bounds.T, strict=True)
            ]
        ),
        "mean_error": lambda y, p, w, **_: np.average(p - y, weights=w),
        "r2": _sklearn(sk.r2_score),
        "explained_variance": _sklearn(sk.explained_variance_score),
        "pearson": _correlation(lambda values, _: values),
        "spearman": _correlation(_midranks),
    },
}


def _mean_of_column(position):
    return lambda sample, w, **_: DescrStatsW(sample.rows.values[:, position], w).mean


# tests/stats/test_retrieval.py holds the values of single queries and items against trec_eval and enumeration.
REFERENCES |= {
    task: {id: _mean_of_column(position) for position, id in enumerate(TASKS[task].metrics)}
    for task in ("graded", "retrieval")
}


def reference(task, sample, id):
    rows, mass = sample.rows, sample.weighting.mass
    w = np.ones(len(rows)) if mass is None else mass
    return REFERENCES[task][id](y=rows.truth, p=rows.predicted, s=rows.scores, w=w, sample=sample)
