"""Association in a 2x2 table: odds, expected counts and the four tests."""

import math
from typing import Any

from reportgen.metrics.labels import LOG_ODDS_RATIO, effective_cells
from reportgen.metrics.samples import BinarySample
from reportgen.results import Odds, OddsTable, Test
from reportgen.stats.odds import chi_square, expected_cells, fisher_p, log_odds_ratio_error
from reportgen.stats.weighting import two_sided_p

_TESTS = ("fisher", "chi_square", "chi_square_yates", "wald")


def odds_table(sample: BinarySample) -> OddsTable | None:
    cells = sample.cells
    if cells.empty_margin():
        return None
    tn, fp, fn, tp = expected_cells(cells)
    return OddsTable([[tn, fp], [fn, tp]], _odds(cells.tp, cells.fp), _odds(cells.fn, cells.tn))


def _odds(positives: float, negatives: float) -> Odds:
    odds = positives / negatives if negatives else math.inf
    return Odds(positives / (positives + negatives), odds, math.log(odds) if odds else -math.inf)


def association_tests(sample: BinarySample, models: list[str]) -> dict[str, Test]:
    def result(test: str, **numbers: Any) -> Test:
        return Test(test, models, "odds_ratio", **numbers)

    cells, weighting = sample.cells, sample.weighting
    if reason := cells.empty_margin() or ("one_unit" if weighting.df < 1 else None):
        return {test: result(test, reason=reason) for test in _TESTS}
    tests = {test: result(test, reason="dependent_rows") for test in _TESTS}
    if weighting.exact:
        tests["fisher"] = result("fisher", p=fisher_p(cells))
        for test in ("chi_square", "chi_square_yates"):
            statistic, p = chi_square(cells, yates=test != "chi_square")
            tests[test] = result(test, statistic=statistic, p=p, df=1)
    if min(cells) == 0:
        return tests | {"wald": result("wald", reason="empty_cell")}
    error = log_odds_ratio_error(effective_cells(LOG_ODDS_RATIO, sample))
    z = LOG_ODDS_RATIO.value(sample) / error
    return tests | {"wald": result("wald", statistic=z, p=two_sided_p(z, weighting.df), terms={"error": error})}


def association_p(sample: BinarySample) -> float | None:
    """Fisher's p where it is valid, else that of chi-square on the effective table (after Rao and Scott)."""
    if sample.cells.empty_margin() or sample.weighting.df < 1:
        return None
    if sample.weighting.exact:
        return fisher_p(sample.cells)
    statistic, _ = chi_square(effective_cells(LOG_ODDS_RATIO, sample), yates=True)
    return two_sided_p(math.sqrt(statistic), sample.weighting.df)
