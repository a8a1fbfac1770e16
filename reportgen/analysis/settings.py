"""Hold the options against the task, before the heavy work."""

import math
from collections.abc import Sequence

from reportgen.analysis.judged import Judged
from reportgen.errors import InputError, did_you_mean
from reportgen.metrics import HEADLINES, METRICS, metric_named
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Context
from reportgen.options import DECLARATIONS, Options, Task, flag
from reportgen.predictions import Predictions
from reportgen.results import Settings

_MOST_HEADLINES = 6
_MOST_FOLDS = 20_000
_TASKS_OF_OPTION: dict[str, tuple[Task, ...]] = {
    "threshold": ("binary", "multilabel"),
    "beta": ("binary",),
    "cost_fp": ("binary",),
    "cost_fn": ("binary",),
    "costs": ("binary", "multiclass"),
    "prevalence": ("binary",),
    "target_error": ("binary", "multiclass", "multilabel", "benchmark"),
    "direction": ("benchmark",),
    **dict.fromkeys(
        ("by", "examples", "group", "weight", "count"), ("binary", "multiclass", "multilabel", "regression")
    ),
}


def model_names(predictions: Predictions) -> list[str]:
    return list(predictions.table.models) if predictions.table else [model.name for model in predictions.models]


def settings_of(predictions: Predictions, options: Options) -> Settings:
    task, names = predictions.task, model_names(predictions)
    for name, tasks in _TASKS_OF_OPTION.items():
        if task not in tasks and getattr(options, name) != DECLARATIONS[name].default:
            raise InputError(f"{flag(name)} is for {' or '.join(tasks)} tasks, and this input was read as {task}.")
    if options.baseline is not None and options.baseline not in names:
        hint = did_you_mean(options.baseline, names) or f" The models are: {', '.join(map(repr, names))}."
        raise InputError(f"--baseline {options.baseline!r} is not a model.{hint}")
    _check_threshold(predictions, options.threshold)
    _check_folds(predictions)
    costs, cost_fp, cost_fn = predictions.costs, options.cost_fp, options.cost_fn
    if costs is not None and task == "binary":
        if costs.diagonal().any() or not (costs[0, 1] and costs[1, 0]) or (cost_fp, cost_fn) != (1, 1):
            raise InputError(
                "For two classes, --costs needs zeros on its diagonal only, and replaces --cost-fp and --cost-fn."
            )
        cost_fp, cost_fn, costs = float(costs[0, 1]), float(costs[1, 0]), None
    return Settings(
        confidence=options.confidence,
        seed=options.seed,
        threshold=options.threshold,
        beta=options.beta,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        costs=None if costs is None else costs.tolist(),
        prevalence=options.prevalence,
        target_error=options.target_error,
        baseline=options.baseline,
        weighted=any(model.rows.weights is not None for model in predictions.models),
    )


def _check_threshold(predictions: Predictions, threshold: float | None) -> None:
    if threshold is None:
        return
    kinds = {model.score_kind for model in predictions.models if model.rows.scores is not None}
    if not kinds:
        raise InputError("--threshold needs scores, and the input has only predicted labels. Name them with --score.")
    if kinds == {"probability"} and not 0 <= threshold <= 1:
        raise InputError(f"--threshold {threshold:g} is outside 0 to 1, and the scores are probabilities.")


def _check_folds(predictions: Predictions) -> None:
    for model in predictions.models if predictions.design != "leave_one_out" else ():
        count = math.prod(len(factor.levels) for factor in (model.rows.repeats, model.rows.folds) if factor)
        if count > _MOST_FOLDS:
            raise InputError(
                f"{model.name!r} has {count:,} folds over all its repeats; the limit is {_MOST_FOLDS:,}. Check --fold "
                "and --repeat. For patients or users, give --group."
            )


def context_of(predictions: Predictions, settings: Settings) -> Context:
    return Context(
        confidence=settings.confidence,
        seed=settings.seed,
        beta=settings.beta,
        cost_fp=settings.cost_fp,
        cost_fn=settings.cost_fn,
        costs=None if settings.costs is None else predictions.costs,
        classes=len(predictions.classes),
    )


def key_metrics(models: Sequence[Judged], predictions: Predictions, options: Options) -> list[Metric]:
    """The primary metric, then the other headlines."""
    task, suite = predictions.task, METRICS[predictions.task]
    usable = [suite[id] for id in HEADLINES[task] if any(model.sample.has(suite[id].needs) for model in models)]
    if options.metric is not None:
        primary = metric_named(task, options.metric, "--metric")
        if primary.direction is None:
            raise InputError(f"--metric {primary.id} cannot rank models: neither higher nor lower is better.")
        for model in models:
            if not model.sample.has(primary.needs):
                raise InputError(
                    f"--metric {primary.id} needs {primary.needs.replace('_', ' ')}, which {model.name!r} lacks."
                )
    elif task == "binary":
        ranked = predictions.design != "leave_one_out" and all(suite["roc_auc"].defined(m.sample) for m in models)
        primary = suite["roc_auc" if ranked else "accuracy"]
    else:
        primary = usable[0]
    return [primary, *(metric for metric in usable if metric is not primary)][:_MOST_HEADLINES]
