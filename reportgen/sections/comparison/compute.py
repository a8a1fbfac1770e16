"""Is one model's error rate below a target, or below the trivial model's?"""

import math

import numpy as np
import scipy

from reportgen.analysis.folds import against_target_by_fold
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.class_losses import ERROR_RATE
from reportgen.metrics.means import effective_rows
from reportgen.metrics.samples import BinarySample, Sample
from reportgen.results import Estimate, Evaluation, Model, Posterior, Test, TestId, replace
from reportgen.stats.paired import binomial_cdf
from reportgen.stats.weighting import two_sided_p


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    tests, target = list(evaluation.tests), study.options.target_error

    def add(judged: Judged, _: Sample, model: Model) -> Model:
        test, posterior = against_target(judged, target)
        tests.extend([*target_by_fold(judged, target), test])
        return replace(model, posterior=posterior)

    if "target_error" not in study.task.options:
        return evaluation
    return replace(study.each(evaluation, Sample, add), tests=tests)


def error_rate_of(sample: Sample) -> float:
    if isinstance(sample, BinarySample):
        return float((sample.cells.fp + sample.cells.fn) / sample.cells.n)
    return ERROR_RATE.value(sample)


def against_target(model: Judged, target: float | None) -> tuple[Test, Posterior | None]:
    sample, weighting = model.sample, model.sample.weighting
    error = error_rate_of(sample)
    target = error_rate_of(sample.once(type(sample).trivial)) if target is None else target
    terms = {"target": target, "error_rate": error}
    if not 0 < target < 1 or weighting.df < 1:
        reason = "one_class" if target == 0 else "one_unit" if weighting.df < 1 else "no_variation"
        return Test("binomial", [model.name], "error_rate", reason=reason, terms=terms), None
    rows = weighting.n if weighting.independent else effective_rows(ERROR_RATE, sample)
    errors = round(error * rows) if weighting.exact else error * rows
    terms |= {"errors": errors, "n": rows}
    test: TestId
    if weighting.exact:
        test, statistic, p = "binomial", errors, binomial_cdf(errors, rows, target)
    else:
        statistic = (error - target) / math.sqrt(target * (1 - target) / rows)
        test, p = "influence", two_sided_p(statistic, weighting.df)
    alpha, beta = errors + 1, rows - errors + 1
    posterior = Posterior(alpha, beta, error, target, float(scipy.special.betainc(alpha, beta, target)))
    return Test(test, [model.name], "error_rate", statistic, p, p, Estimate(error - target), terms=terms), posterior


def target_by_fold(model: Judged, target: float | None) -> list[Test]:
    if target is None or model.test_to_train is None:
        return []
    errors = 1 - np.array(list(model.as_given.fold_values(model.task.metrics["accuracy"]).values()))
    return [against_target_by_fold(model.name, errors, target, model.test_to_train, model.sample.context.confidence)]
