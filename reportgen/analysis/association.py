"""The tests of association in a 2x2 table."""

import math

from reportgen.metrics.labels import LOG_ODDS_RATIO, effective_cells
from reportgen.metrics.samples import BinarySample
from reportgen.results import Test, TestId
from reportgen.stats.odds import chi_square, fisher_p, log_odds_ratio_error
from reportgen.stats.weighting import two_sided_p

ASSOCIATION_TESTS: tuple[TestId, ...] = ("fisher", "chi_square", "chi_square_yates", "wald")


def association_tests(sample: BinarySample, models: list[str]) -> dict[TestId, Test]:
    cells, weighting = sample.cells, sample.weighting
    barred = cells.empty_margin() or ("one_unit" if weighting.df < 1 else None)
    tests = {test: Test(test, models, "odds_ratio", reason=barred or "dependent_rows") for test in ASSOCIATION_TESTS}
    if barred:
        return tests
    if weighting.exact:
        tests["fisher"] = Test("fisher", models, "odds_ratio", p=fisher_p(cells))
        tests["chi_square"] = Test("chi_square", models, "odds_ratio", *chi_square(cells, yates=False), df=1)
        tests["chi_square_yates"] = Test("chi_square_yates", models, "odds_ratio", *chi_square(cells, yates=True), df=1)
    if min(cells) == 0:
        return tests | {"wald": Test("wald", models, "odds_ratio", reason="empty_cell")}
    error = log_odds_ratio_error(effective_cells(LOG_ODDS_RATIO, sample))
    z = LOG_ODDS_RATIO.value(sample) / error
    return tests | {"wald": Test("wald", models, "odds_ratio", z, two_sided_p(z, weighting.df), terms={"error": error})}


def association_p(sample: BinarySample) -> float | None:
    """Fisher's p where it is valid, else that of chi-square on the effective table (after Rao and Scott)."""
    if sample.cells.empty_margin() or sample.weighting.df < 1:
        return None
    if sample.weighting.exact:
        return fisher_p(sample.cells)
    statistic, _ = chi_square(effective_cells(LOG_ODDS_RATIO, sample), yates=True)
    return two_sided_p(math.sqrt(statistic), sample.weighting.df)
