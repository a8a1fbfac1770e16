"""Performance that changed, and errors that last."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.size import FOR_A_FINDING
from reportgen.analysis.study import Study
from reportgen.predictions import TIME_VIEW
from reportgen.results import Evaluation, Finding
from reportgen.sections.timeline.drift import drift, periods_of


def findings(study: Study, e: Evaluation) -> Iterator[Finding]:
    dated = [view.as_given for model in study.models if (view := model.view(TIME_VIEW)).rows.times is not None]
    for model in dated:
        metric, by_period = study.key[0], periods_of(model, dated[0], study.options.period)
        found = drift(model, metric, by_period)
        if found is None or found.p * len(dated) >= 1 - study.settings.confidence:
            continue
        inside = (found.first <= by_period.codes) & (by_period.codes <= found.last)
        own, rest = (
            metric.point(model.on(np.flatnonzero(rows)).sample).value
            for rows in (inside, ~inside & (by_period.codes >= 0))
        )
        if (
            own is not None
            and rest is not None
            and abs(own - rest) > FOR_A_FINDING.least(metric, e.model(model.name), study.settings.margin)
        ):
            # `count` is 1 for a lone period, and absent for a change that lasts to the end.
            lone = None if found.last == len(by_period.levels) - 1 else 1
            yield Finding(
                "changed_over_time",
                model.name,
                metric.id,
                level=by_period.levels[found.first],
                count=lone,
                value=own,
                reference=rest,
                p=found.p * len(dated),
            )
    if blocks := next((model.time_blocks for model in e.models if model.time_blocks), None):
        yield Finding("errors_persist", count=blocks)
