"""The reliability diagram and the parts of the Brier score."""

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.analysis.risk_curve import risk_curve
from reportgen.analysis.study import Study
from reportgen.metrics.class_scores import top_label
from reportgen.metrics.labels import PRECISION
from reportgen.metrics.probabilities import BINS, BRIER, bin_of, bins
from reportgen.metrics.samples import BinarySample, MulticlassSample
from reportgen.results import Calibration, CalibrationBin, Estimate, Model, replace
from reportgen.stats.intervals import wilson


def of_model(study: Study, judged: Judged, model: Model) -> Model:
    sample = judged.sample
    if isinstance(sample, BinarySample) and sample.has("probabilities"):
        return replace(model, calibration=calibration(sample, top_label=False))
    if isinstance(sample, MulticlassSample) and sample.has("confidence"):
        return replace(model, calibration=calibration(sample.once(top_label), top_label=True))
    return model


def calibration(sample: BinarySample, *, top_label: bool) -> Calibration:
    binned, total = sample.once(bins), sample.weighting.total
    filled = np.flatnonzero(binned.mass)
    shares = binned.mass[filled] / total
    predicted, observed = (sums[filled] / binned.mass[filled] for sums in (binned.predicted, binned.positives))
    prevalence = binned.positives.sum() / total
    of_rows = None if sample.weighting.independent else bin_of(sample.scores).astype(np.uint8)

    def rate(index: int, value: float) -> Estimate:
        if of_rows is None:
            return Estimate(value, *wilson(value, binned.mass[index], sample.z), "wilson")
        return PRECISION.estimate(sample.binary(sample.truth, of_rows == index))

    brier, reliability = BRIER.value(sample), float(shares @ (predicted - observed) ** 2)
    resolution, uncertainty = float(shares @ (observed - prevalence) ** 2), float(prevalence * (1 - prevalence))
    rows = zip(filled.tolist(), shares, predicted, observed, strict=True)
    return Calibration(
        top_label=top_label,
        bins=[CalibrationBin(i / BINS, (i + 1) / BINS, share, mean, rate(i, seen)) for i, share, mean, seen in rows],
        brier=brier,
        reliability=reliability,
        resolution=resolution,
        uncertainty=uncertainty,
        within_bins=brier - reliability + resolution - uncertainty,
        curve=risk_curve(sample),
    )
