"""Rows that are few, lopsided, left out or not shared."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.analysis.pairs import aligned, on_shared
from reportgen.analysis.study import Study
from reportgen.results import Evaluation, Finding, Model

_FEW = 30
_RARE_SHARE = 0.1


def findings(study: Study, evaluation: Evaluation) -> Iterator[Finding]:
    if not study.models:
        return
    yield from _pairing(study.models)
    of_data: list[Finding] = []
    for judged, model in zip(study.models, evaluation.models, strict=True):
        yield from _left_out(model)
        of_data += [finding for finding in _data(model, judged) if finding not in of_data]
    yield from of_data
    if (datasets := study.models[0].rows.datasets) and len(datasets.levels) > 1:
        yield Finding("pooled_datasets", metric=evaluation.primary_metric, count=len(datasets.levels))


def _pairing(models: Sequence[Judged]) -> Iterator[Finding]:
    pairs = {both: on_shared(*both) for both in itertools.combinations(models, 2) if not aligned(*both)}
    if None in pairs.values() and not models[0].rows.datasets:
        yield Finding("different_test_sets")
    if shared := [pair[0].sample.weighting.n for both, pair in pairs.items() if pair and pair != both]:
        yield Finding("partial_overlap", count=min(shared), total=max(model.sample.weighting.n for model in models))


def _left_out(model: Model) -> Iterator[Finding]:
    if model.rows_without_truth:
        yield Finding("missing_truth", model.name, count=model.rows_without_truth)
    if model.rows_without_prediction:
        yield Finding("missing_predictions", model.name, count=model.rows_without_prediction)


def _data(model: Model, judged: Judged) -> Iterator[Finding]:
    task, sample = judged.task, judged.sample
    if model.groups is not None and model.groups < _FEW:
        yield Finding("few_groups", count=model.groups)
    if not task.positive_class and model.n < _FEW:
        yield Finding("few_rows", count=model.n)
    seen = {label: mass for label, mass in model.support.items() if mass}
    if not seen or not task.one_label:
        return
    rarest = min(seen, key=seen.__getitem__)
    share = seen[rarest] / sum(seen.values())
    if len(seen) == 1:
        yield Finding("one_class", level=rarest)
    elif seen[rarest] < _RARE_SHARE * max(seen.values()):
        yield Finding("imbalance", level=rarest, value=share, reference=max(seen.values()) / sum(seen.values()))
    if len(seen) > 1 and task.positive_class:
        # Rows, not mass: weights that balance the classes add no examples of the rare one.
        weighted = sample.weighting.weights is not None
        rows = np.bincount(sample.truth, sample.weighting.counts) if weighted else np.array(list(seen.values()))
        if rows.min() < _FEW - 0.5:
            yield Finding("few_of_class", level=list(seen)[rows.argmin()], count=round(rows.min()))
