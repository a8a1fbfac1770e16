"""Each metric that has a cut-off, at each of several."""

import dataclasses

from reportgen.analysis.judged import Judged
from reportgen.analysis.study import Study
from reportgen.metrics.items import mean_value
from reportgen.metrics.samples import ItemSample
from reportgen.predictions import Array
from reportgen.results import ByCutoff, Estimate, Measure, Model, replace


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    sample, cutoffs = judged.sample, study.predictions.cutoffs
    if not isinstance(sample, ItemSample) or cutoffs is None or len(cutoffs.others) < 2:
        return model

    def estimate(id: str, k: int, values: Array) -> Estimate:
        own = sample.on(dataclasses.replace(sample.rows, values=values[:, None]))
        return model.metrics[id] if k == cutoffs.k else mean_value(Measure(id), 0).estimate(own)

    assert sample.rows.by_cutoff is not None
    metrics = {
        id: [estimate(id, k, values) for k, values in zip(cutoffs.others, curve, strict=True)]
        for id, curve in zip(cutoffs.metrics, sample.rows.by_cutoff.transpose(1, 2, 0), strict=True)
    }
    return replace(model, by_cutoff=ByCutoff(list(cutoffs.others), metrics))
