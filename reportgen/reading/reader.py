"""The steps from sources to `Predictions`: tables, a plan of roles, each model's arrays, and their pairing."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Factor, ModelPredictions, Predictions, RowNames, Rows
from reportgen.reading.encoding.costs import read_costs
from reportgen.reading.encoding.encoder import distinct_names, encode_models
from reportgen.reading.encoding.models import EncodedModel
from reportgen.reading.encoding.score_table import score_table
from reportgen.reading.encoding.slicing import features
from reportgen.reading.items.graded import graded_plan
from reportgen.reading.items.grades import is_graded
from reportgen.reading.items.harness import as_logs
from reportgen.reading.items.rankings import is_retrieval
from reportgen.reading.items.retrieval import retrieval_plan
from reportgen.reading.pairing.design import design_of, find_design
from reportgen.reading.pairing.fingerprint import fingerprint
from reportgen.reading.pairing.links import link
from reportgen.reading.pairing.order import aligned_rows
from reportgen.reading.roles.benchmark import is_benchmark, read_finished_scores
from reportgen.reading.roles.plan import Plan, TablePlan, make_plan
from reportgen.reading.sources.files import Source, unchanged
from reportgen.reading.table.inputs import Input, open_inputs
from reportgen.results import InputFile, Note, UnusedReason

_OWN_MAPPING_FROM = 2**22
"""Rows of floats. glibc always maps so long an array afresh; shorter ones can have what Arrow has freed to it."""


def read(sources: Sequence[Source], options: Options, *, earlier_positive: str | None = None) -> Predictions:
    """Read and check every source. `earlier_positive` is the positive class of earlier runs in a history."""
    hasher = ThreadPoolExecutor(1)
    try:
        with np.errstate(all="ignore"), unchanged(sources, options):
            predictions = _read(sources, options, earlier_positive, hasher)
    finally:
        hasher.shutdown(wait=False, cancel_futures=True)
    pool = pa.default_memory_pool()
    if pool.backend_name != "system" or any(len(model.rows) >= _OWN_MAPPING_FROM for model in predictions.models):
        pool.release_unused()
    return predictions


def _read(sources: Sequence[Source], options: Options, earlier_positive: str | None, hasher: Executor) -> Predictions:
    notes: list[Note] = []
    inputs = open_inputs(sources, options, hasher, notes)
    if not inputs:
        raise InputError("Give at least one file of predictions.")
    truths = _open_beside(options.truth_file, "--truth-file", options, hasher, notes)
    plan = _plan_of_items(inputs, truths, options, notes)
    if plan is None and all(is_benchmark(source.table, options) for source in inputs):
        return _read_benchmark(inputs, options, notes)
    costs = _open_beside(options.costs, "--costs", options, hasher, [])
    if plan is None:
        plan = make_plan(inputs, truths.table if truths else None, options, notes)
    else:
        options = msgspec.structs.replace(options, missing_is_wrong=False, drop_missing=True)
    encoded = encode_models(plan, options, earlier_positive, notes)
    links, paired_by = link(encoded.models)
    rows = aligned_rows(encoded.models, links)
    searched = {table: features(table) for table in plan.tables if options.find_slices}

    return Predictions(
        plan.task,
        tuple(_provenance(plan, truths, costs)),
        tuple(_model(model, rows[model], links[model.cohort].test_set, searched, options) for model in encoded.models),
        classes=encoded.classes,
        no_answer=encoded.no_answer,
        positive_reason=encoded.positive_reason,
        design=find_design(encoded.models),
        paired_by=paired_by,
        costs=read_costs(costs.table, encoded.classes) if costs and plan.classes.codes else None,
        notes=_distinct(notes),
        measures=plan.measures,
        cutoffs=plan.cutoffs,
    )


def _plan_of_items(inputs: Sequence[Input], truths: Input | None, options: Options, notes: list[Note]) -> Plan | None:
    """Graded items and queries settle their own missing values, and leave only the items that have none to drop."""
    if any(is_retrieval(source.table, truths.table if truths else None, options) for source in inputs):
        return retrieval_plan(inputs, truths, options, notes)
    if options.task in (None, "graded") and not (options.truth or options.pred or options.score):
        inputs = as_logs(inputs)
    graded = all(is_graded(source.table, options) and not source.models for source in inputs)
    return graded_plan(inputs, options, notes) if graded else None


def _provenance(plan: Plan, truths: Input | None, costs: Input | None) -> Iterator[InputFile]:
    for source, roles in plan.files:
        yield from _files(source, roles)
    for table in plan.tables:
        yield from _files(table.input, table.roles, table.unused)
    if truths is not None and (joined := plan.tables[0].joined):
        key = {"id": [joined.truth_id.name]} if joined.truth_id else {}
        own, columns = plan.tables[0].input.table.names, plan.tables[0].design.roles
        lent = {role: found for role, names in columns.items() if (found := [n for n in names if n not in own])}
        yield from _files(truths, lent | {"truth": joined.whole_truth.sources} | key)
    if costs is not None:
        yield from _files(costs, {"costs": costs.table.names})


def _read_benchmark(inputs: Sequence[Input], options: Options, notes: list[Note]) -> Predictions:
    parts = [read_finished_scores(source, options) for source in inputs]
    table = score_table(", ".join(source.table.file for source in inputs), parts, options, notes)
    files = [file for source, part in zip(inputs, parts, strict=True) for file in _files(source, part.roles)]
    return Predictions(
        "benchmark",
        tuple(files),
        table=replace(table, models=tuple(distinct_names(table.models, [""] * len(table.models), options))),
        design=design_of(table.folds is not None, table.repeats is not None),
        notes=_distinct(notes),
    )


def _open_beside(path: str | None, option: str, options: Options, hasher: Executor, notes: list[Note]) -> Input | None:
    if path is None:
        return None
    found = open_inputs([path], msgspec.structs.replace(options, name=()), hasher, notes)
    if len(found) > 1:
        raise InputError(f"{option} takes one file, but {path!r} matches {len(found)}.")
    return found[0]


def _model(
    model: EncodedModel,
    rows: Rows,
    test_set: int,
    searched: Mapping[TablePlan, dict[str, Factor | Array]],
    options: Options,
) -> ModelPredictions:
    table = model.cohort.table
    return ModelPredictions(
        model.name,
        _without_equal_weights(rows),
        model.score_kind,
        test_set,
        model.training and _without_equal_weights(model.training),
        model.cohort.without_truth,
        model.without_prediction,
        _row_names(table) if options.examples else None,
        model.output.columns,
        model.validation and _without_equal_weights(model.validation),
        fingerprint(model) if options.history else None,
        tuple(bound.share for bound in model.output.bounds),
        {name: column.texts for name, column in table.design.shown.items()},
        searched.get(table, {}),
        file=table.input.table.file,
    )


def _without_equal_weights(rows: Rows) -> Rows:
    return replace(rows, weights=None) if rows.weights is not None and np.ptp(rows.weights) == 0 else rows


def _row_names(table: TablePlan) -> RowNames:
    if table.design.id is not None:
        return table.design.id.texts
    locate, several = table.input.table.locate, len(table.input.files) > 1

    def numbers(positions: Array, /) -> list[str]:
        places = (locate(position).rpartition(", row ") for position in positions.tolist())
        return [f"{file}:{row}" if several else row for file, _, row in places]

    return numbers


def _files(
    source: Input, roles: dict[str, list[str]], reasons: Mapping[str, UnusedReason] | None = None
) -> list[InputFile]:
    used = {name for names in roles.values() for name in names}
    unused: dict[str, UnusedReason] = {name: "no_role" for name in source.table.names if name not in used}
    unused |= reasons or {}
    return [InputFile(f.name, f.sha256.result() if f.sha256 else None, f.rows, roles, unused) for f in source.files]


def _distinct(notes: Sequence[Note]) -> tuple[Note, ...]:
    return tuple({repr(note): note for note in notes}.values())
