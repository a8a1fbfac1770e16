"""How the `--by` columns bear on the true outcome: crude odds ratios, and adjusted ones from one logistic fit."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.association import association_tests
from reportgen.metrics.labels import ODDS_RATIO
from reportgen.metrics.samples import BinarySample
from reportgen.results import Estimate, FactorEffect
from reportgen.sections.slices.levels import Levels, Outcomes, column_levels
from reportgen.stats.codes import combine, densify
from reportgen.stats.intervals import normal_interval
from reportgen.stats.logistic import Observations, fit_logistic
from reportgen.stats.odds import odds_of
from reportgen.stats.weighting import Influence, two_sided_p

type Term = tuple[int, int]
"""A column and one of its levels."""


def factor_effects(sample: BinarySample) -> list[FactorEffect]:
    names = list(sample.rows.by)
    columns = [sample.once(column_levels, name) for name in names]
    references = [_most_frequent(levels) for levels in columns]
    terms = [
        (c, level) for c, levels in enumerate(columns) for level in range(len(levels.names)) if level != references[c]
    ]
    if not terms or not (sample.cells.positives and sample.cells.negatives):
        return []
    outcomes, effects = [Outcomes(sample, levels, sample.truth) for levels in columns], []
    for (c, level), (adjusted, p_adjusted) in zip(terms, _adjusted(sample, columns, terms), strict=True):
        table, levels = outcomes[c].contrast(level, references[c]), columns[c]
        tests = association_tests(table, [])
        effects.append(
            FactorEffect(
                column=names[c],
                level=levels.names[level],
                reference=levels.names[references[c]],
                n=round(float(levels.sizes[level])),
                odds_ratio=ODDS_RATIO.estimate(table),
                adjusted_odds_ratio=adjusted,
                p=tests["fisher" if sample.weighting.exact else "wald"].p,
                p_chi_square=tests["chi_square"].p,
                p_wald=tests["wald"].p,
                p_adjusted_wald=p_adjusted,
            )
        )
    return effects


def _most_frequent(levels: Levels) -> int:
    """A real value, where there is one: "missing" and "other" make poor references."""
    return int(np.argmax(levels.sizes * [1 if kind == "value" else 1e-12 for kind in levels.kinds]))


def _adjusted(
    sample: BinarySample, columns: Sequence[Levels], terms: Sequence[Term]
) -> list[tuple[Estimate, float | None]]:
    # The fit needs no more than one row of each combination of levels.
    weighting, combination = sample.weighting, densify(combine(*(levels.codes for levels in columns)))[0]
    examples = np.empty(combination.max() + 1, np.intp)
    examples[combination] = np.arange(len(combination))
    mass = weighting.tally(combination, len(examples))
    outcome = weighting.tally(combination, len(examples), sample.truth) / mass
    design = np.array([np.ones(len(examples)), *(columns[c].codes[examples] == level for c, level in terms)])
    fit = fit_logistic(
        lambda part: Observations(design[:, part], outcome[part], mass[part]), len(examples), np.zeros(len(design))
    )
    residuals = sample.truth - Observations(design, outcome).fitted(fit.coefficients)[combination]
    collinear = np.abs(np.diag(np.linalg.pinv(design @ design.T, hermitian=True) @ (design @ design.T)) - 1) > 1e-6

    def effect(index: int) -> tuple[Estimate, float | None]:
        if not fit.estimable[index]:
            return Estimate(None, reason="collinear" if collinear[index] else "separation"), None
        coefficient = float(fit.coefficients[index])
        own = weighting if weighting.independent else weighting.contrasting(design[index][combination] > 0)
        if own.df < 1:
            return Estimate(odds_of(coefficient), reason="one_unit"), None
        influence = Influence(
            lambda: (fit.covariance[index] @ design)[combination] * residuals, lambda: fit.covariance[index, index]
        )
        if (variance := own.variance(influence)) < 1e-20:
            return Estimate(odds_of(coefficient), reason="no_variation"), None
        low, high = normal_interval(coefficient, variance, own.critical_value(sample.context.confidence))
        p = two_sided_p(coefficient / math.sqrt(variance), own.df)
        return Estimate(odds_of(coefficient), odds_of(low), odds_of(high), "wald"), p

    return [effect(index) for index in range(1, len(design))]
