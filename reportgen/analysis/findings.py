"""What a reviewer should be told on page one, most serious first."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.comparison import aligned, shared_samples
from reportgen.analysis.estimates import excludes
from reportgen.analysis.judged import Judged
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.predictions import Predictions
from reportgen.results import Estimate, Finding, Model, Slice

_ORDER = (
    *("different_test_sets", "partial_overlap", "missing_predictions", "missing_truth", "one_class"),
    *("inverted", "worse_than_trivial", "not_above_trivial", "suspiciously_perfect", "overfitting", "underfitting"),
    *("weak_slice", "weak_slice_loss", "better_threshold", "miscalibrated", "certain_and_wrong", "biased"),
    *("never_predicted", "only_predicted", "leave_one_out_ranking", "pooled_datasets", "tuned_threshold"),
    *("imbalance", "few_of_class", "few_rows", "few_groups"),
)
_FEW = 30
_RARE_SHARE = 0.1
_NOTABLE_ECE = 0.02
_NOTABLE_BIAS = 0.2
_NOTABLE_SAVING = 0.1


def findings(
    predictions: Predictions,
    judged: Sequence[Judged],
    models: Sequence[Model],
    slices: Sequence[Slice],
    primary: Metric,
) -> list[Finding]:
    found = [*_pairing(judged), *_weak_slices(slices, 1 - judged[0].sample.context.confidence)]
    for model in models:
        found += [*_left_out(model), *_skill(model, primary, predictions), *_probabilities(model), *_choices(model)]
    for model, source in zip(models, judged, strict=True):
        found += [finding for finding in _data(model, source.sample) if finding not in found]
    if predictions.task == "multiclass":
        found += [finding for model in models for finding in _class_sets(model)]
    if predictions.design == "leave_one_out" and any(model.score_kind for model in models):
        found.append(Finding("leave_one_out_ranking"))
    if (datasets := judged[0].rows.datasets) and len(datasets.levels) > 1:
        found.append(Finding("pooled_datasets", count=len(datasets.levels)))
    return sorted(found, key=lambda finding: _ORDER.index(finding.code))


def _about(code: str, model: Model, metric: str, estimate: Estimate, reference: float | None = None) -> Finding:
    return Finding(
        code, model.name, metric, value=estimate.value, low=estimate.low, high=estimate.high, reference=reference
    )


def _pairing(models: Sequence[Judged]) -> Iterator[Finding]:
    unaligned = [shared_samples(*pair) for pair in itertools.combinations(models, 2) if not aligned(*pair)]
    if None in unaligned and not models[0].rows.datasets:
        yield Finding("different_test_sets")
    if shared := [samples[0].weighting.n for samples in unaligned if samples]:
        yield Finding("partial_overlap", count=min(shared), total=max(model.sample.weighting.n for model in models))


def _left_out(model: Model) -> Iterator[Finding]:
    for code, count in (
        ("missing_truth", model.rows_without_truth),
        ("missing_predictions", model.rows_without_prediction),
    ):
        if count:
            yield Finding(code, model.name, count=count)


def _skill(model: Model, primary: Metric, predictions: Predictions) -> Iterator[Finding]:
    estimate, trivial, auc = model.metrics[primary.id], model.trivial[primary.id], model.metrics.get("roc_auc")
    # Leave-one-out ranks backwards by itself where a model has learnt little.
    ranked = predictions.design != "leave_one_out"
    if ranked and auc and auc.value is not None and auc.value < 0.5 and (excludes(auc, 0.5) or auc.value <= 0.2):
        yield _about("inverted", model, "roc_auc", auc)
    elif estimate.value is not None and trivial is not None and trivial != primary.best:
        ahead = primary.sign * (estimate.value - trivial) > 0
        if not ahead and excludes(estimate, trivial):
            yield _about("worse_than_trivial", model, primary.id, estimate, trivial)
        elif not ahead or (estimate.low is not None and not excludes(estimate, trivial)):
            yield _about("not_above_trivial", model, primary.id, estimate, trivial)
    for id in ("roc_auc", "accuracy", "r2"):
        if (
            id in model.metrics
            and (model.metrics[id].value or 0) > 0.99995
            and model.trivial[id] != 1
            and model.n >= 20
        ):
            yield _about("suspiciously_perfect", model, id, model.metrics[id])
            break


def _probabilities(model: Model) -> Iterator[Finding]:
    metrics = model.metrics
    if "ece" in metrics and (metrics["ece"].low or 0) > _NOTABLE_ECE:
        yield _about("miscalibrated", model, "ece", metrics["ece"])
    if "calibration_slope" in metrics and metrics["calibration_slope"].reason == "certain_and_wrong":
        yield Finding("certain_and_wrong", model.name)
    shift = metrics.get("mean_error")
    if shift and excludes(shift, 0) and abs(shift.value or 0) > _NOTABLE_BIAS * (metrics["rmse"].value or 0):
        yield _about("biased", model, "mean_error", shift)


def _choices(model: Model) -> Iterator[Finding]:
    if model.threshold_rule == "youden":
        yield Finding("tuned_threshold", model.name, threshold=model.threshold)
    if (fit := model.training) and fit.diagnosis in ("overfitting", "underfitting"):
        trained, tested = fit.metrics[fit.metric].value, model.metrics[fit.metric].value
        yield Finding(fit.diagnosis, model.name, fit.metric, value=tested, reference=trained)
    for point in model.operating_points:
        if point.rule == "least_cost" and point.threshold != float("inf"):
            now, tuned = (metrics["cost_sensitive_error"] for metrics in (model.metrics, point.metrics))
            if tuned.high is not None and tuned.high < (1 - _NOTABLE_SAVING) * (now.value or 0):
                yield Finding(
                    "better_threshold", model.name, value=tuned.value, reference=now.value, threshold=point.threshold
                )


def _data(model: Model, sample: Sample) -> Iterator[Finding]:
    if model.groups is not None and model.groups < _FEW:
        yield Finding("few_groups", count=model.groups)
    if sample.task != "binary" and model.n < _FEW:
        yield Finding("few_rows", count=model.n)
    seen = {label: mass for label, mass in model.support.items() if mass}
    if not seen or sample.task == "multilabel":
        return
    rarest = min(seen, key=seen.__getitem__)
    share = seen[rarest] / sum(seen.values())
    if len(seen) == 1:
        yield Finding("one_class", level=rarest)
    elif seen[rarest] < _RARE_SHARE * max(seen.values()):
        yield Finding("imbalance", level=rarest, value=share, reference=max(seen.values()) / sum(seen.values()))
    if len(seen) > 1 and sample.task == "binary":
        # Rows, not mass: weights that balance the classes add no examples of the rare one.
        weighted = sample.weighting.weights is not None
        rows = np.bincount(sample.truth, sample.weighting.counts) if weighted else np.array(list(seen.values()))
        if rows.min() < _FEW - 0.5:
            yield Finding("few_of_class", level=list(seen)[rows.argmin()], count=round(rows.min()))


def _class_sets(model: Model) -> Iterator[Finding]:
    for code, missing, present in (
        ("never_predicted", "precision", "recall"),
        ("only_predicted", "recall", "precision"),
    ):
        labels = [
            label for label, m in model.per_class.items() if m[missing].value is None and m[present].value is not None
        ]
        if labels:
            yield Finding(code, model.name, level=labels[0], count=len(labels))


def _weak_slices(slices: Sequence[Slice], alpha: float) -> Iterator[Finding]:
    significant = [piece for piece in slices if piece.p_adjusted is not None and piece.p_adjusted < alpha]
    weak = []
    for piece in significant:
        effect = piece.error_odds_ratio or piece.loss_difference
        if effect and effect.value is not None and effect.value > (1 if piece.error_odds_ratio else 0):
            weak.append(
                Finding(
                    "weak_slice" if piece.error_odds_ratio else "weak_slice_loss",
                    piece.model,
                    column=piece.column,
                    level=piece.level,
                    count=piece.n,
                    value=effect.value,
                    low=effect.low,
                    high=effect.high,
                    p=piece.p_adjusted,
                )
            )
    yield from sorted(weak, key=lambda finding: -(finding.low or 0))
