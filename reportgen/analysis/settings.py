"""Hold the options against the task, before the heavy work."""

import math
from collections.abc import Sequence

from reportgen.analysis.judged import Judged
from reportgen.errors import InputError, did_you_mean
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Context
from reportgen.options import DECLARATIONS, Options, flag
from reportgen.predictions import Predictions
from reportgen.results import Settings
from reportgen.stats.parallel import THREADS
from reportgen.tasks import TASKS, task_of
from reportgen.tasks.record import Task
from reportgen.threshold_rules import Aim

_MOST_HEADLINES = 6
_MOST_FOLDS = 20_000


def model_names(predictions: Predictions) -> list[str]:
    return list(predictions.table.models) if predictions.table else [model.name for model in predictions.models]


def settings_of(predictions: Predictions, options: Options) -> Settings:
    task, names = task_of(predictions), model_names(predictions)
    _check_options(task, options)
    if options.baseline is not None and options.baseline not in names:
        hint = did_you_mean(options.baseline, names) or f" The models are: {', '.join(map(repr, names))}."
        raise InputError(f"--baseline {options.baseline!r} is not a model.{hint}")
    _check_thresholds(predictions, task, options)
    _check_folds(predictions)
    costs, cost_fp, cost_fn = predictions.costs, options.cost_fp, options.cost_fn
    if costs is not None and task.positive_class:
        if costs.diagonal().any() or not (costs[0, 1] and costs[1, 0]) or (cost_fp, cost_fn) != (1, 1):
            raise InputError(
                "For two classes, --costs needs zeros on its diagonal only, and replaces --cost-fp and --cost-fn."
            )
        cost_fp, cost_fn, costs = float(costs[0, 1]), float(costs[1, 0]), None
    return Settings(
        confidence=options.confidence,
        seed=options.seed,
        threshold=next(iter(options.threshold_numbers), None) if len(options.threshold) == 1 else None,
        thresholds=[]
        if len(options.threshold) == len(options.threshold_numbers) == 1
        else list(map(str, options.thresholds)),
        find_slices=options.find_slices,
        beta=options.beta,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        costs=None if costs is None else costs.tolist(),
        prevalence=options.prevalence,
        target_error=options.target_error,
        baseline=options.baseline,
        margin=options.margin,
        k=predictions.cutoffs.k if predictions.cutoffs else None,
        weighted=any(model.rows.weights is not None for model in predictions.models),
    )


def _check_options(task: Task, options: Options) -> None:
    for name, declared in DECLARATIONS.items():
        takers = [other.name for other in TASKS.values() if name in other.options]
        if takers and task.name not in takers and getattr(options, name) != declared.default:
            raise InputError(
                f"{flag(name)} is for {' or '.join(takers)} tasks, and this input was read as {task.name}."
            )


def _check_thresholds(predictions: Predictions, task: Task, options: Options) -> None:
    given, scored = options.thresholds, [model for model in predictions.models if model.rows.scores is not None]
    if given and not scored:
        raise InputError("--threshold needs scores, and the input has only predicted labels. Name them with --score.")
    if len(given) not in (0, 1, len(scored)):
        names = ", ".join(repr(model.name) for model in scored[:8])
        raise InputError(
            f"Give --threshold once, or once for each of the {len(scored)} models that have scores: {names}."
        )
    for at, threshold in enumerate(given):
        kinds = {model.score_kind for model in (scored if len(given) == 1 else [scored[at]])}
        if isinstance(threshold, Aim) and not task.positive_class:
            raise InputError(f"--threshold {threshold} is for two classes. For a {task.name} task, give a number.")
        if isinstance(threshold, float) and kinds == {"probability"} and not 0 <= threshold <= 1:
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
        no_answer=predictions.no_answer,
        # Fewer models than this are quicker with a thread for each class.
        ranks_compared=task_of(predictions).positive_class and len(predictions.models) > THREADS,
    )


def key_metrics(models: Sequence[Judged], predictions: Predictions, options: Options) -> list[Metric]:
    """The primary metric, then the other headlines."""
    task = task_of(predictions)
    headlines = [task.metrics[id] for id in task.headlines]
    usable = [metric for metric in headlines if any(model.sample.has(metric.needs) for model in models)]
    if options.metric is not None:
        primary = task.metric(options.metric, "--metric")
        if primary.direction is None:
            raise InputError(f"--metric {primary.id} cannot rank models: neither higher nor lower is better.")
        for model in models:
            if not model.sample.has(primary.needs):
                raise InputError(
                    f"--metric {primary.id} needs {primary.needs.replace('_', ' ')}, which {model.name!r} lacks."
                )
    else:
        primary = next(metric for metric in usable if _can_be_primary(metric, models, predictions))
    return [primary, *(metric for metric in usable if metric is not primary)][:_MOST_HEADLINES]


def _can_be_primary(metric: Metric, models: Sequence[Judged], predictions: Predictions) -> bool:
    if metric.needs == "labels":
        return True
    # It depends on the truth alone, and asking the trivial model spares a sort.
    return predictions.design != "leave_one_out" and all(
        model.sample.has(metric.needs) and metric.defined(metric.trivial_sample(model.sample)) for model in models
    )
