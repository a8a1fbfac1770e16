"""Odds and expected counts."""

import math

from reportgen.analysis.association import association_tests
from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.samples import BinarySample
from reportgen.results import Evaluation, Model, Odds, OddsTable, replace
from reportgen.stats.odds import expected_cells


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    tests = list(evaluation.tests)

    def add(_: Judged, sample: BinarySample, model: Model) -> Model:
        tests.extend(association_tests(sample, [model.name]).values())
        return replace(model, odds=odds_table(sample))

    return replace(study.each(evaluation, BinarySample, add), tests=tests)


def odds_table(sample: BinarySample) -> OddsTable | None:
    cells = sample.cells
    if cells.empty_margin():
        return None
    tn, fp, fn, tp = expected_cells(cells)
    return OddsTable([[tn, fp], [fn, tp]], _odds(cells.tp, cells.fp), _odds(cells.fn, cells.tn))


def _odds(positives: float, negatives: float) -> Odds:
    odds = positives / negatives if negatives else math.inf
    return Odds(positives / (positives + negatives), odds, math.log(odds) if odds else -math.inf)
