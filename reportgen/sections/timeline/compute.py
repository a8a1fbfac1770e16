"""Each model's headline metrics by period, beside the rows, the prevalence and the shift of the predictions."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.estimates import stretched
from reportgen.analysis.judged import Judged
from reportgen.analysis.spread import distance, spread_of
from reportgen.analysis.study import Study
from reportgen.predictions import TIME_VIEW
from reportgen.results import Evaluation, Stretch, replace
from reportgen.sections.timeline.drift import drift, periods_of
from reportgen.stats.codes import rows_by_code
from reportgen.stats.parallel import spread


def compute(study: Study, evaluation: Evaluation) -> Evaluation:
    dated = [own for model in study.models if (own := model.view(TIME_VIEW)).rows.times is not None]
    timeline = [stretch for model in dated for stretch in _stretches(study, evaluation, model, dated[0])]
    return replace(evaluation, timeline=timeline)


def _stretches(study: Study, e: Evaluation, blocked: Judged, first: Judged) -> Iterator[Stretch]:
    model = blocked.as_given
    by_period, whole = periods_of(model, first, study.options.period), spread_of(model, e.classes)
    # A period holds too few blocks to show its own variance, so that of its rows is scaled up.
    found = drift(model, study.key[0], by_period) if blocked.also else None
    stretch, usual = math.sqrt(found.design_effect) if found else 1.0, np.array(list(whole.shares.values()))
    members = {code - 1: rows for code, rows in rows_by_code(by_period.codes + 1).items() if code}

    def of_period(code: int) -> Stretch:
        part = model.on(members[code])
        weighting, shares = part.sample.weighting, spread_of(part, e.classes, whole.edges).shares
        metrics = {
            m.id: stretched(m.estimate(part.sample), stretch, 0, m.range) for m in study.key if not m.across_repeats
        }
        own = weighting.n * np.array([shares.get(name, 0.0) for name in whole.shares])
        prevalence = weighting.mean(part.sample.truth) if study.task.positive_class else None
        psi = distance(own, model.sample.weighting.n * usual).psi
        return Stretch(model.name, by_period.levels[code], round(weighting.n), metrics, prevalence, psi)

    yield from spread(of_period, list(members), len(model.rows))
