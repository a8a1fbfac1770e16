"""From predictions to models that are ready for analysis: thresholds, labels, and one count for each case."""

import itertools
from dataclasses import replace

import numpy as np

from reportgen.analysis.judged import Judged
from reportgen.analysis.tuning import tuner
from reportgen.metrics.samples import Context
from reportgen.options import Options
from reportgen.predictions import ModelPredictions, Predictions, Rows
from reportgen.results import ThresholdRule
from reportgen.tasks import task_of
from reportgen.tasks.record import Task
from reportgen.threshold_rules import Aim

_MOST_ROWS_TO_EXPAND = 1_000_000
_CROSS_FITTED = ("youden", "tuned")
type Choice = float | Aim | None
_USUAL_THRESHOLDS = {"probability": 0.5, "margin": 0.0}


def judge_all(predictions: Predictions, options: Options, context: Context) -> list[Judged]:
    task, models = task_of(predictions), predictions.models
    given = itertools.cycle(options.thresholds or [None])
    rules = [_rule(model, task, None if model.rows.scores is None else next(given)) for model in models]
    if any(rule in _CROSS_FITTED for rule, _ in rules):
        models = tuple(replace(model, rows=_expanded(model.rows)) for model in models)
    return [_judge(model, predictions, *rule, options, context) for model, rule in zip(models, rules, strict=True)]


def _rule(model: ModelPredictions, task: Task, given: Choice) -> tuple[ThresholdRule | None, Choice]:
    if not task.labels or isinstance(given, float):
        return "option" if task.labels else None, given
    if given is None and model.rows.predicted is not None:
        return "labels", None
    if "threshold" not in task.options:
        return "largest", None
    if given is None and (model.score_kind == "probability" or model.score_kind == "margin"):
        return model.score_kind, _USUAL_THRESHOLDS[model.score_kind]
    return "validation" if model.validation else "tuned" if given else "youden", given or Aim("youden")


def _judge(
    model: ModelPredictions,
    predictions: Predictions,
    rule: ThresholdRule | None,
    choice: Choice,
    options: Options,
    context: Context,
) -> Judged:
    task = task_of(predictions)
    task.check(model)
    kind = task.sample
    assert kind is not None
    context, held_out = (
        replace(context, probabilities=model.score_kind == "probability", quantiles=model.quantiles),
        None,
    )
    threshold, aim = (None, choice) if isinstance(choice, Aim) else (choice, None)
    if aim is not None:
        fit, merit = tuner(
            model.name, kind(_each_case_once(model.validation or model.rows), context), aim, options.prevalence
        )
        threshold = fit.threshold(merit) if model.threshold is None else model.threshold
        held_out = fit.held_out_labels(merit) if rule in _CROSS_FITTED and model.rows.summary is None else None
    training = None if model.training is None else _labelled(model.training, threshold)
    if predictions.design == "bootstrap":
        context = replace(context, out_of_bag=True, apparent=training)
    fitted = None if training is None else kind(_each_case_once(training), context)

    def judged(rows: Rows, twin: Judged | None = None) -> Judged:
        sample = kind(_each_case_once(rows), context)
        return Judged(task, model, rows, sample, fitted, threshold, rule, aim, twin, design=predictions.design)

    twin = None if held_out is None else judged(replace(model.rows, predicted=held_out))
    views = {name: judged(_labelled(rows, threshold)) for name, rows in model.views.items()}
    return replace(judged(_labelled(model.rows, threshold), twin), views=views)


def _labelled(rows: Rows, threshold: float | None) -> Rows:
    if rows.scores is None or (threshold is None and rows.predicted is not None):
        return rows
    return replace(rows, predicted=rows.scores.argmax(axis=1) if threshold is None else rows.scores >= threshold)


def _expanded(rows: Rows) -> Rows:
    """Counted rows written out, since cross-fitting sends the copies of one row to different folds."""
    if rows.counts is None or rows.summary or rows.counts.sum() > _MOST_ROWS_TO_EXPAND:
        return rows
    counts = rows.counts.astype(np.intp)
    copies = replace(rows, counts=None)[np.repeat(np.arange(len(rows)), counts)]
    if copies.cases is None:
        return copies
    copy_number = np.arange(len(copies)) - np.repeat(np.cumsum(counts) - counts, counts)
    return replace(copies, cases=copies.cases.astype(np.int64) * _MOST_ROWS_TO_EXPAND + copy_number)


def _each_case_once(rows: Rows) -> Rows:
    """Predicting a case again adds no test data, so its rows share one row's count."""
    if rows.repeats is None and (rows.cases is None or rows.folds is None):
        return rows
    counts = np.ones(len(rows)) if rows.counts is None else rows.counts
    if rows.cases is not None:
        share = counts[np.unique(rows.cases, return_index=True)[1]].sum() / counts.sum()
    else:
        assert rows.repeats is not None
        share = 1 / len(np.unique(rows.repeats.codes))
    return rows if share == 1 else replace(rows, counts=counts * share)
