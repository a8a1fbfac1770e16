"""Predictions and options to an Evaluation: a module per section of the report, and no prose."""

from typing import Any

from reportgen.analysis import benchmark as benchmarks
from reportgen.analysis.factors import factor_effects
from reportgen.analysis.findings import findings
from reportgen.analysis.judged import judge_all
from reportgen.analysis.model import describe
from reportgen.analysis.provenance import created, versions
from reportgen.analysis.settings import context_of, key_metrics, settings_of
from reportgen.analysis.significance import comparisons
from reportgen.analysis.slices import slices
from reportgen.analysis.thresholds import cheapest_ranges
from reportgen.analysis.verdict import verdict
from reportgen.metrics import METRICS
from reportgen.metrics.samples import BinarySample
from reportgen.options import Options
from reportgen.predictions import Predictions, ScoreTable
from reportgen.results import SCHEMA_VERSION, Evaluation, Presentation, Settings


def analyse(predictions: Predictions, options: Options) -> Evaluation:
    settings = settings_of(predictions, options)
    table = predictions.table
    return Evaluation(
        schema_version=SCHEMA_VERSION,
        created=created(),
        task=predictions.task,
        classes=list(predictions.classes),
        positive_label=predictions.classes[1] if predictions.task == "binary" else None,
        positive_reason=predictions.positive_reason,
        design=predictions.design,
        paired_by=predictions.paired_by,
        inputs=list(predictions.inputs),
        notes=list(predictions.notes),
        settings=settings,
        presentation=Presentation(),
        versions=versions(),
        **(_of_scores(table, options) if table else _of_predictions(predictions, options, settings)),
    )


def _of_scores(table: ScoreTable, options: Options) -> dict[str, Any]:
    found = benchmarks.benchmark(table, options)
    return {
        "primary_metric": found.metric,
        "headline_metrics": [found.metric],
        "models": found.models,
        "tests": found.tests,
        "ranking": found.ranking,
        "verdict": verdict(found.models, found.tests, found.ranking, found.metric, found.direction, options),
    }


def _of_predictions(predictions: Predictions, options: Options, settings: Settings) -> dict[str, Any]:
    judged = judge_all(predictions, options, context_of(predictions, settings))
    key = key_metrics(judged, predictions, options)
    primary, first = key[0], judged[0].sample
    # Accuracy is always compared, since McNemar's test and the tests against a target rest on it.
    accuracy = METRICS[predictions.task].get("accuracy")
    compared = key if accuracy is None or accuracy in key else [*key, accuracy]
    described = [describe(model, predictions, options, compared) for model in judged]
    models = [model for model, _ in described]
    ranking, tests = benchmarks.from_predictions(judged, primary, options.confidence)
    if ranking is None:
        if predictions.design == "leave_one_out":
            compared = [metric for metric in compared if metric.needs != "scores"]
        tests = comparisons(judged, {model.name: model.folds for model in models}, compared)
    sliced = [slices(model, key) for model in judged]
    pieces = [piece for own, _ in sliced for piece in own]
    assert primary.direction is not None
    return {
        "primary_metric": primary.id,
        "headline_metrics": [metric.id for metric in key],
        "models": models,
        "tests": tests + [test for _, own in described for test in own],
        "ranking": ranking,
        "verdict": verdict(models, tests, ranking, primary.id, primary.direction, options),
        "findings": findings(predictions, judged, models, pieces, primary),
        "cheapest": cheapest_ranges(judged, options.prevalence),
        "slices": pieces,
        "gaps": [gap for _, own in sliced for gap in own],
        "factors": factor_effects(first) if isinstance(first, BinarySample) else [],
    }
