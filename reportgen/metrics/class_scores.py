"""Metrics of a score per class or label."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reportgen.metrics.areas import AVERAGE_PRECISION, ROC_AUC, average_precision_optimism, unbiasing
from reportgen.metrics.means import effective_rows, effective_wilson
from reportgen.metrics.probabilities import ECE
from reportgen.metrics.record import Interval, Metric, interval
from reportgen.metrics.samples import BinarySample, ManyClassSample, MulticlassSample
from reportgen.predictions import Array
from reportgen.stats.intervals import Bounds
from reportgen.stats.parallel import spread
from reportgen.stats.undefined import Undefined
from reportgen.stats.weighting import Influence


def _rankable(sample: ManyClassSample) -> list[int]:
    """The classes that have rows both in and out of them."""
    indices = [k for k, scored in enumerate(sample.scored_classes) if ROC_AUC.defined(scored)]
    if not indices:
        raise Undefined("one_class")
    return indices


def _mean_over(sample: ManyClassSample, of_class: Callable[[int], Array]) -> Array:
    """The mean of an array per class, with only a few of them in memory at a time."""
    classes = sample.once(_rankable)

    def total(some: Sequence[int]) -> Any:
        return sum(of_class(k) for k in some)

    totals = spread(total, [classes[start::4] for start in range(4)], sample.scores.size)
    return np.asarray(sum(totals) / len(classes))


def _smallest_side(sample: ManyClassSample) -> float:
    rankings = [sample.scored_classes[k].ranking for k in sample.once(_rankable)]
    return min(min(r.positives, r.negatives) for r in rankings)


@interval("effective_wilson")
def _interval(metric: Metric, sample: ManyClassSample, value: float) -> tuple[Bounds, str]:
    # The mistake to allow for is a row of the smallest class that ranks under a quarter of its rivals.
    row = sample.weighting.total / effective_rows(metric, sample)
    mistake = row / (4 * len(sample.once(_rankable)) * _smallest_side(sample))
    return effective_wilson(metric, sample, value, metric.range, mistake), "effective_wilson"


@interval(*_interval.methods)
def _allowing_for_optimism(metric: Metric, sample: ManyClassSample, value: float) -> tuple[Bounds, str]:
    """Averaging over labels shrinks the noise of average precision, but not its bias."""
    optimism = np.mean([average_precision_optimism(sample.scored_classes[k]) for k in sample.once(_rankable)])
    (low, high), method = _interval.compute(metric, sample, value)
    return (low - float(optimism), high), method


def _macro(base: Metric, symbol: str, text: str, **traits: Any) -> Metric:
    def values(sample: ManyClassSample) -> list[float]:
        return [base.value(sample.scored_classes[k]) for k in sample.once(_rankable)]

    def per_row(sample: ManyClassSample) -> Array:
        mean = float(np.mean(values(sample)))

        def of_class(k: int) -> Array:
            scored = sample.scored_classes[k]
            own, positives = base.influence_on(scored).per_row(), scored.ranking.positives
            if not sample.weighting.independent or positives >= 1.5:
                return own
            # A class of one row has no spread of its own, so its distance from the other classes stands in.
            return own + scored.truth * (base.value(scored) - mean) / positives

        return _mean_over(sample, of_class)

    return Metric(
        id=base.id,
        formula=f"{{Σ {symbol}_k}} / {{K}}",
        function=lambda sample: float(np.mean(values(sample))),
        terms=lambda sample, _: {f"Σ {symbol}_k": sum(values(sample)), "K": len(values(sample))},
        influence=lambda sample, _: Influence(lambda: sample.once(per_row)),
        section="curves",
        needs="scores",
        text=text,
        **traits,
    )


def _one_against_each(sample: MulticlassSample) -> Array:
    """Hand and Till's mean AUC over ordered pairs of classes, followed by its influence values."""
    support, weighting, truth = sample.cells.positives, sample.weighting, sample.truth.astype(np.intp)
    rivals = len(sample.once(_rankable)) - 1
    share_of_rival = 1 / (support[truth] * rivals)

    def of_class(k: int) -> Array:
        r = sample.scored_classes[k].ranking
        places, own = r.places.astype(np.intp), np.flatnonzero(r.truth)
        outranked = np.append(np.column_stack([r.tp - r.gained, r.tp - r.gained / 2]), r.positives) / r.positives
        placement = outranked[places]
        against = weighting.tally(truth, len(support), placement) / np.where(support > 0, support, 1)
        auc = (against.sum() - against[k]) / rivals
        rival_mass = weighting.tally(places, len(outranked), share_of_rival * ~r.truth)
        result = np.empty(len(truth) + 1)
        result[0] = auc
        np.multiply(placement - against[truth], share_of_rival, out=result[1:])
        own_placement = (1 - np.cumsum(rival_mass) + rival_mass / 2)[places[own]]
        result[1 + own] = (own_placement - auc) * unbiasing(sample, r.positives) / r.positives
        return result

    return _mean_over(sample, of_class)


def _pairs(sample: MulticlassSample) -> int:
    return len(sample.once(_rankable)) * (len(sample.once(_rankable)) - 1)


def top_label(sample: MulticlassSample) -> BinarySample:
    """The question "is the predicted class right?", with the model's confidence as its probability."""
    confidence = sample.rows.confidence
    if confidence is None:
        confidence = sample.scores[np.arange(len(sample.rows)), sample.predicted].astype(np.float64)
    right = ~sample.wrong
    return sample.binary(right, right, confidence, probabilities=True)


def _of_top_label(base: Metric, text: str) -> Metric:
    inner = base.interval
    assert inner is not None
    return Metric(
        id=base.id,
        formula=base.formula,
        function=lambda sample: base.value(sample.once(top_label)),
        terms=lambda sample, value: base.terms(sample.once(top_label), value),
        influence=lambda sample, _: base.influence_on(sample.once(top_label)),
        interval=Interval(inner.methods, lambda _, sample, value: inner.compute(base, sample.once(top_label), value)),
        section=base.section,
        direction=base.direction,
        needs="confidence",
        text=text,
    )


MACRO_AUC = _macro(ROC_AUC, "AUC", "roc_auc_many", interval=_interval, trivial=lambda _: 0.5, chance=0.5)
MACRO_AVERAGE_PRECISION = _macro(AVERAGE_PRECISION, "AP", "average_precision_many", interval=_allowing_for_optimism)
TOP_LABEL_ECE = _of_top_label(ECE, "ece_top_label")
HAND_TILL_AUC = Metric(
    id="roc_auc_ovo",
    formula="{Σ AUC_ij} / {(K × (K − 1))}",
    function=lambda sample: sample.once(_one_against_each)[0],
    terms=lambda sample, value: {"Σ AUC_ij": value * _pairs(sample), "(K × (K − 1))": _pairs(sample)},
    influence=lambda sample, _: Influence(lambda: sample.once(_one_against_each)[1:]),
    interval=_interval,
    section="curves",
    needs="scores",
    trivial=lambda _: 0.5,
)
