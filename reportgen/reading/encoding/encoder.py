"""From the plan to each model's rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.encoding.by_task import ENCODINGS, Encoded, Quantities
from reportgen.reading.encoding.cohorts import Cohort, find_cohorts
from reportgen.reading.encoding.models import Predicted, model_of
from reportgen.reading.encoding.places import lacks
from reportgen.reading.roles.outputs import Output
from reportgen.reading.roles.plan import Plan, TablePlan
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import identify
from reportgen.reading.wording import listed
from reportgen.results import Note
from reportgen.stats.codes import densify


def encode_models(plan: Plan, options: Options, earlier_positive: str | None, notes: list[Note]) -> Encoded:
    encoding = ENCODINGS[plan.task](plan.classes, options, earlier_positive, notes)
    found: list[tuple[Cohort, Predicted]] = []
    groups, ids = _groups(plan.tables, options), _ids(plan.tables)
    for table in plan.tables:
        truth = encoding.labels(table.truth)
        outputs = [_predicted(encoding, table.truth, output) for output in table.outputs]
        if options.missing_is_wrong:
            outputs = [_wrong_where_missing(encoding, truth, predicted, notes) for predicted in outputs]
        cohorts = list(find_cohorts(table, truth, groups.get(table), ids.get(table), options, notes))
        found += [(cohort, predicted) for predicted in outputs for cohort in cohorts]
        if len(found) > limits.MODELS:
            raise InputError(f"The input holds more models than the limit of {limits.MODELS}.")
    own_names = [_name(cohort, predicted.output) for cohort, predicted in found]
    names = distinct_names(own_names, [cohort.table.input.name for cohort, _ in found], options)
    models = []
    for name, (cohort, predicted) in zip(names, found, strict=True):
        if cohort.only_training_rows:
            notes.append(Note("only_training_rows", {"model": name}))
        if cohort.validation:
            notes.append(Note("validation_rows_unused", {"model": name, "rows": len(cohort.validation.rows)}))
        models.append(model_of(name, cohort, predicted, bool(plan.classes.names), options, notes))
    return encoding.settled(models)


def _predicted(encoding: Quantities, truth: Column, output: Output) -> Predicted:
    scores = None if output.score is None else encoding.scores(output.score, truth, output.pred)
    return Predicted(output, None if output.pred is None else encoding.labels(output.pred), scores)


def _wrong_where_missing(encoding: Quantities, truth: Array, predicted: Predicted, notes: list[Note]) -> Predicted:
    output, labels, scores = predicted
    if output.pred is None or labels is None:
        raise InputError(
            "--missing-is-wrong needs predicted labels, since no score is the wrong one. Name them with --pred."
        )
    if not (missing := lacks(labels) & ~lacks(truth)).any():
        return predicted
    notes.append(output.pred.note("missing_is_wrong", rows=int(missing.sum())))
    labels = labels.copy()
    labels[missing] = encoding.wrong_labels(truth[missing])
    if output.score is not None and scores is not None and (lacks(scores) & missing).any():
        # The labels alone can be judged on all rows.
        notes.append(Note("columns_unused", {"file": output.score.file, "columns": output.score.name}))
        return Predicted(replace(output, score=None), labels, None)
    return Predicted(output, labels, scores)


def _ids(tables: Sequence[TablePlan]) -> dict[TablePlan, Array]:
    columns = {table: table.design.id for table in tables if table.design.id is not None}
    return dict(zip(columns, identify(list(columns.values())), strict=True))


def _groups(tables: Sequence[TablePlan], options: Options) -> dict[TablePlan, Array]:
    """Small codes that agree across the tables."""
    columns = {table: table.design.group for table in tables if table.design.group is not None}
    if not columns:
        return {}
    codes = identify(list(columns.values()))
    if options.group is None:
        # Nobody asked for these groups, so a row without one is not refused: it is a group of its own.
        first = max(int(own.max()) for own in codes) + 1
        codes = [np.where(own < 0, first + np.arange(len(own)), own) for own in codes]
    dense, used = densify(np.concatenate(codes) + 1)
    ends = np.cumsum([len(column) for column in columns.values()])
    return dict(zip(columns, np.split(dense - int(used[0] == 0), ends[:-1]), strict=True))


def _name(cohort: Cohort, output: Output) -> str:
    table = cohort.table
    if len(table.outputs) == 1 and not table.input.models:
        return cohort.level or table.input.name
    return output.name if cohort.level is None else f"{cohort.level} {output.name}"


def distinct_names(found: Sequence[str], files: Sequence[str], options: Options) -> list[str]:
    if options.name:
        if len(options.name) != len(found) or len(set(options.name)) < len(found):
            raise InputError(f"--name needs one distinct name for each of these {len(found)} models: {listed(found)}.")
        return list(options.name)
    uses = Counter(found)
    names: list[str] = []
    for name, file in zip(found, files, strict=True):
        name = f"{file} {name}" if uses[name] > 1 and file != name else name
        names.append(name if name not in names else f"{name} ({len(names) + 1})")
    return names
