"""What a history keeps of this run."""

import hashlib
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.rules import Rule
from reportgen.analysis.study import Study
from reportgen.analysis.targets import targets
from reportgen.predictions import Array
from reportgen.results import SCHEMA_VERSION, Evaluation, Metrics, Model, Run, StoredModel

_MOST_CLASSES = 200


def entry(study: Study, e: Evaluation, rules: Sequence[Rule]) -> Run:
    """As yet under the models' own names, with no spread and no outcome."""
    sources = {model.name: model for model in study.predictions.models}

    def stored(model: Model) -> StoredModel:
        source = sources.get(model.name)
        return StoredModel(
            series=model.name,
            name=model.name,
            n=model.n,
            truth_sha256=_mark(source.rows.predicted if study.task.of_items else source.rows.truth) if source else None,
            passed=True,
            metrics={id: estimate for id, estimate in model.metrics.items() if estimate.value is not None},
            ids_sha256=source.ids_sha256 if source else None,
            rows_without_truth=model.rows_without_truth,
            class_shares=_class_shares(study, e, model),
            parts=_parts(e, model, rules),
        )

    watched = sorted({rule.watched for rule in rules if rule.watched})
    return Run(
        SCHEMA_VERSION,
        e.created,
        e.task,
        e.positive_label,
        e.settings,
        e.presentation.meta,
        list(map(stored, e.models)),
        watched,
    )


def _class_shares(study: Study, e: Evaluation, model: Model) -> dict[str, float]:
    total = next((judged.sample.weighting.total for judged in study.models if judged.name == model.name), 1)
    labels = (
        [e.positive_label] if e.positive_label else list(model.support) if len(model.support) <= _MOST_CLASSES else []
    )
    return {label: model.support[label] / total for label in labels}


def _parts(e: Evaluation, model: Model, rules: Sequence[Rule]) -> dict[str, Metrics]:
    """Each slice's primary metric, and whatever a rule asks of a slice or a class."""
    parts: dict[str, Metrics] = {
        f"{piece.column}={piece.level}": {e.primary_metric: piece.metrics[e.primary_metric]}
        for piece in e.slices
        if piece.model == model.name and e.primary_metric in piece.metrics
    }
    for target in (target for rule in rules if rule.column for target in targets(rule, model, e)):
        parts.setdefault(target.key.part or "", {})[target.metric] = target.estimate
    return parts


def _mark(values: Array | None) -> str:
    return hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()
