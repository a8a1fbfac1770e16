"""Metrics that need several predictions of each case: bias, variance and the bootstrap's error estimates."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.metrics.means import bootstrap_t, bounded_mean, mean_loss, mean_of
from reportgen.metrics.record import NON_NEGATIVE, SHARE, Interval, Metric, Terms
from reportgen.metrics.regression import squared_error
from reportgen.metrics.samples import RegressionSample, Sample
from reportgen.predictions import Array, Rows
from reportgen.stats import decomposition
from reportgen.stats.decomposition import Cases
from reportgen.stats.intervals import Bounds, covering
from reportgen.stats.undefined import Undefined


def _cases(sample: Sample) -> Cases:
    assert sample.rows.cases is not None
    return Cases.of(sample.rows.cases)


def _loss(rows: Rows) -> Array:
    return squared_error(rows) if rows.truth.dtype.kind == "f" else np.asarray(rows.truth != rows.predicted, float)


def _bias_and_variance(sample: Sample) -> tuple[Array, Array]:
    cases = sample.once(_cases)
    if cases.sizes.mean() < 2:
        raise Undefined("needs_repeats")
    squared = isinstance(sample, RegressionSample)
    terms = decomposition.squared_loss_terms if squared else decomposition.zero_one_terms
    return terms(cases, sample.truth, sample.predicted)


def _case_sample(sample: Sample, per_case: Callable[[Sample], Array]) -> Sample:
    """One row per case, whose truth is the value to average."""
    first = sample.rows[sample.once(_cases).first_rows]
    # A case's count was shared out among its rows.
    counts = None if first.counts is None else np.round(first.counts * sample.weighting.n / first.counts.sum(), 6)
    return Sample(Rows(per_case(sample), weights=first.weights, counts=counts, groups=first.groups), sample.context)


def _mean_over_cases(id: str, symbol: str, per_case: Callable[[Sample], Array], squared: bool, **traits: Any) -> Metric:
    way = bootstrap_t if squared else bounded_mean
    inner = mean_loss(id, symbol, lambda rows: rows.truth, interval=way, range=NON_NEGATIVE if squared else SHARE)
    return replace(
        inner,
        function=lambda sample: inner.value(sample.once(_case_sample, per_case)),
        terms=lambda sample, value: inner.terms(sample.once(_case_sample, per_case), value),
        interval=Interval(way.methods, lambda _, sample, v: way.compute(inner, sample.once(_case_sample, per_case), v)),
        influence=None,
        section="resampling",
        pooled=True,
        **traits,
    )


def _apparent(sample: Sample) -> Terms:
    """The full fit's error on its own rows, and what it would be if predictions were paired with truths by lot."""
    assert sample.context.apparent is not None
    fit = sample.on(sample.context.apparent)
    mean = fit.weighting.mean
    if isinstance(fit, RegressionSample):
        centre = mean(fit.predicted)
        by_lot = mean((fit.truth - centre) ** 2) + mean((fit.predicted - centre) ** 2)
    else:
        truth, called = (fit.weighting.tally(codes, fit.context.classes) for codes in (fit.truth, fit.predicted))
        by_lot = 1 - float(truth @ called) / fit.weighting.total**2
    return {"e_fit": mean_of(fit, _loss), "γ": by_lot}


def _blend(out_of_bag: Metric, id: str, formula: str, blend: Callable[[float, float, float], float]) -> Metric:
    def of_error(sample: Sample, error: float) -> float:
        apparent = sample.once(_apparent)
        return blend(apparent["e_fit"], error, apparent["γ"])

    def terms(sample: Sample, value: float) -> Terms:
        fit, error = sample.once(_apparent)["e_fit"], out_of_bag.value(sample)
        return {
            "e_fit": fit,
            "e_oob": error,
            "w": (value - fit) / (error - fit) if error != fit else decomposition.IN_BAG,
        }

    def bounds(metric: Metric, sample: Sample, value: float) -> tuple[Bounds, str]:
        assert out_of_bag.interval is not None
        error = out_of_bag.value(sample)
        (low, high), method = out_of_bag.interval.compute(out_of_bag, sample, error)
        # The fit's own error comes from the same rows and moves with this one, so blending does not narrow it.
        moved = (value + low - error, value + high - error)
        return covering(moved, (of_error(sample, low), of_error(sample, high))), method

    assert out_of_bag.interval is not None
    return replace(
        out_of_bag,
        id=id,
        formula=formula,
        function=lambda sample: of_error(sample, out_of_bag.value(sample)),
        terms=terms,
        interval=Interval(out_of_bag.interval.methods, bounds),
    )


def repeated_metrics(*, squared: bool) -> tuple[Metric, ...]:
    loss = "squared" if squared else "zero_one"
    symbols = ("Σ (m_i − y_i)²", "Σ s_i²") if squared else ("Σ b_i", "Σ v_i")
    out_of_bag = _mean_over_cases(
        "error_oob", "Σ e_i", lambda sample: sample.once(_cases).means(_loss(sample.rows)), squared, needs="out_of_bag"
    )
    blended = replace(out_of_bag, needs="bootstrap")
    return (
        _mean_over_cases(
            "bias", symbols[0], lambda s: s.once(_bias_and_variance)[0], squared, needs="repeats", text=f"bias_{loss}"
        ),
        _mean_over_cases(
            "variance",
            symbols[1],
            lambda s: s.once(_bias_and_variance)[1],
            squared,
            needs="repeats",
            text=f"variance_{loss}",
        ),
        out_of_bag,
        _blend(
            blended, "error_632", "0.368 × {e_fit} + 0.632 × {e_oob}", lambda a, e, _: decomposition.error_632(a, e)
        ),
        _blend(blended, "error_632_plus", "(1 − {w}) × {e_fit} + {w} × {e_oob}", decomposition.error_632_plus),
    )
