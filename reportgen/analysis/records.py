"""A `Difference` as the records that a report stores."""

import math

from reportgen.analysis.estimates import as_estimate
from reportgen.predictions import Array
from reportgen.results import Test, TestId, replace
from reportgen.stats.difference import Difference
from reportgen.stats.paired import wilcoxon
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import critical_value

POWER = 0.8


def as_test(
    kind: TestId,
    names: list[str],
    metric: str,
    gap: Difference,
    confidence: float,
    terms: dict[str, float],
    method: str = "",
) -> Test:
    estimate = as_estimate(gap, confidence, method or ("corrected_t" if kind == "fold_t" else "paired_influence"))
    if not gap.tested:
        return Test(kind, names, metric, difference=estimate, reason=estimate.reason, terms=terms)
    sources: dict[str, float] = {}
    for own in gap.components:
        sources[own.source] = sources.get(own.source, 0) + own.variance / gap.variance
    critical = critical_value(confidence, gap.df)
    low, high = gap.interval(confidence) if gap.also or gap.skewness else (0, 0)
    reach = max(critical * gap.error, (high - low) / 2)
    return Test(
        kind,
        names,
        metric,
        gap.statistic,
        gap.p,
        difference=estimate,
        df=None if math.isinf(gap.df) else gap.df,
        terms=terms | {"error": gap.error} | ({"skewness": abs(gap.skewness)} if gap.skewness else {}),
        detectable=reach * (1 + critical_value(2 * POWER - 1, gap.df) / critical),
        sources=sources,
    )


def signed_rank_test(test: Test, differences: Array, counts: Array | None = None) -> Test:
    """The test, filled in."""
    try:
        statistic, p, balance = wilcoxon(differences, counts)
    except Undefined as undefined:
        return replace(test, reason=undefined.reason)
    return replace(test, statistic=statistic, p=p, terms=test.terms | {"rank_balance": balance})
