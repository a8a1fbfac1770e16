"""The judged models with their metrics and tests: the core of an evaluation, which each section adds to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from reportgen.analysis import benchmark, datasets
from reportgen.analysis.comparison import cochran, other_tests, pairs_of, tests_of, with_holm
from reportgen.analysis.folds import fold_results
from reportgen.analysis.judged import Judged, held_out_points, over_models
from reportgen.analysis.labelling import judge_all
from reportgen.analysis.persistence import allowing_for_time
from reportgen.analysis.plain_rows import keeping_only_for_pairs
from reportgen.analysis.provenance import created, versions
from reportgen.analysis.rules import parse_rules
from reportgen.analysis.settings import context_of, key_metrics, settings_of
from reportgen.analysis.skill import skill
from reportgen.analysis.verdict import Compared, in_order, verdict
from reportgen.metrics.record import Metric
from reportgen.metrics.samples import Sample
from reportgen.options import Options
from reportgen.predictions import Predictions
from reportgen.results import SCHEMA_VERSION, Estimate, Evaluation, Model, Presentation, Settings, replace
from reportgen.results.evaluation import by_merit
from reportgen.tasks import task_of
from reportgen.tasks.record import Task


@dataclass(frozen=True)
class Study:
    """What a section computes from. A table of finished scores has no `models` and no `key` metrics."""

    task: Task
    predictions: Predictions
    options: Options
    settings: Settings
    models: Sequence[Judged] = ()
    key: Sequence[Metric] = ()
    """The primary metric, then the other headlines."""

    @classmethod
    def of(cls, predictions: Predictions, options: Options) -> Study:
        task, settings = task_of(predictions), settings_of(predictions, options)
        if not task.has_rows:
            return cls(task, predictions, options, settings)
        models = judge_all(predictions, options, context_of(predictions, settings))
        key = key_metrics(models, predictions, options)
        return cls(task, predictions, options, settings, allowing_for_time(models, key[0]), key)

    @property
    def compared(self) -> list[Metric]:
        """The key metrics, those that gates set against the baseline, and accuracy, which has tests of its own."""
        gated = [rule.metric for rule in parse_rules(self.options) if rule.reference == "baseline"]
        others = [self.task.metrics[id] for id in (*gated, "accuracy") if id in self.task.metrics]
        return list(dict.fromkeys([*self.key, *others]))

    @property
    def sliced(self) -> list[Metric]:
        """The key metrics, and those that gates ask of slices."""
        gated = [rule.metric for rule in parse_rules(self.options) if rule.column and rule.metric in self.task.metrics]
        return list(dict.fromkeys([*self.key, *(self.task.metrics[id] for id in gated)]))

    def each[S: Sample](
        self, evaluation: Evaluation, kind: type[S], add: Callable[[Judged, S, Model], Model]
    ) -> Evaluation:
        """The evaluation with `add` applied to each model, in any order, if their samples are of this kind."""
        if not self.models or not isinstance(self.models[0].sample, kind):
            return evaluation
        added = over_models(lambda own: add(own, cast(S, own.sample), evaluation.model(own.name)), self.models)
        return replace(evaluation, models=added)


type OfModel = Callable[[Study, Judged, Model], Model]


def core_evaluation(study: Study, additions: Sequence[OfModel]) -> Evaluation:
    predictions, table = study.predictions, study.predictions.table
    compared = benchmark.benchmark(table, study.options) if table else _compared(study, additions)
    tuned = {model.name for model in study.models if model.threshold_rule == "validation"}
    return Evaluation(
        schema_version=SCHEMA_VERSION,
        created=created(),
        task=predictions.task,
        classes=list(predictions.classes),
        positive_label=predictions.classes[1] if study.task.positive_class else None,
        positive_reason=predictions.positive_reason,
        measures=list(predictions.measures),
        primary_metric=compared.metric,
        headline_metrics=[metric.id for metric in study.key] or [compared.metric],
        design=predictions.design,
        paired_by=predictions.paired_by,
        inputs=list(predictions.inputs),
        notes=[
            note
            for note in predictions.notes
            if note.code != "validation_rows_unused" or note.values["model"] not in tuned
        ],
        settings=study.settings,
        presentation=Presentation(),
        versions=versions(),
        verdict=verdict(compared, study.settings, study.task.metrics.get(compared.metric), study.task.of_items),
        models=compared.models,
        tests=compared.tests,
        ranking=compared.ranking,
    )


def _compared(study: Study, additions: Sequence[OfModel]) -> Compared:
    primary, metrics, options = study.key[0], study.compared, study.options
    assert primary.direction is not None
    models = over_models(lambda model: _by_itself(study, model, additions), study.models)
    if study.predictions.design == "leave_one_out":
        metrics = [metric for metric in metrics if metric.needs != "scores"]
    pairs = pairs_of(study.models)
    tests, gaps = tests_of(primary, pairs if primary in metrics else [], primary=True)
    tests = with_holm(datasets.with_range_on_new_data(tests, pairs, gaps, primary), options.baseline)
    ranking, of_ranks, by_ranks = datasets.ranked(study.models, primary, options, paired=bool(gaps))
    tests, gaps = tests + of_ranks, gaps or by_ranks
    by_value = by_merit(models, primary.id, primary.direction, ranking if by_ranks is gaps else None)
    order = in_order(by_value, tests, primary.sign, 1 - options.confidence)
    tests += other_tests(pairs, [metric for metric in metrics if metric is not primary], options.baseline, order[0])
    for test_set in dict.fromkeys(model.source.test_set for model in study.models):
        tests += cochran([model for model in study.models if model.source.test_set == test_set])
    judged = {model.name: model for model in study.models}

    def estimate(name: str, level: float) -> Estimate:
        return judged[name].estimate(primary, level)

    return Compared(primary.id, primary.direction, models, tests, ranking, gaps, order, estimate)


def _by_itself(study: Study, judged: Judged, additions: Sequence[OfModel]) -> Model:
    """All of one model's work in one go, so that the next model can have its memory."""
    with keeping_only_for_pairs(judged.sample, study.compared, len(study.models)):
        model = _measured(study, judged)
        for add in additions:
            model = add(study, judged, model)
    return model


def _measured(study: Study, model: Judged) -> Model:
    sample, source, weighting, suite = model.sample, model.source, model.sample.weighting, study.task.suite
    return Model(
        name=model.name,
        n=round(weighting.n),
        metrics={metric.id: model.estimate(metric) for metric in suite},
        trivial={metric.id: model.trivial_value(metric) for metric in suite},
        terms={metric.id: model.working(metric) for metric in suite if metric.defined(sample)},
        columns=source.columns,
        rows_without_truth=source.rows_without_truth,
        rows_without_prediction=source.rows_without_prediction,
        groups=_groups(model.as_given),
        time_blocks=int(weighting.units) if model.also else None,
        interval_level=_interval_level(source.quantiles) if sample.has("quantiles") else None,
        effective_n=None if weighting.weights is None else weighting.total**2 / weighting.sum(weighting.weights),
        score_kind=source.score_kind,
        threshold=model.threshold,
        threshold_rule=model.threshold_rule,
        threshold_aim=None if model.aim is None else str(model.aim),
        folds=fold_results(model, study.compared),
        skill=skill(model, study.key[0], study.predictions.design, len(study.models)),
        held_out=held_out_points(model, suite),
    )


def _interval_level(quantiles: Sequence[float | None]) -> float:
    return round((quantiles[-1] or 0) - (quantiles[0] or 0), 10)


def _groups(model: Judged) -> int | None:
    summary, weighting = model.rows.summary, model.sample.weighting
    counted = summary.buckets.groups if summary and summary.buckets else None
    return int(counted or weighting.units) if weighting.grouped else None
