"""The steps from sources to `Predictions`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, ModelPredictions, Predictions, RowNames, Rows
from reportgen.reading import limits
from reportgen.reading.arrays import densify
from reportgen.reading.benchmark import is_benchmark, read_finished_scores, score_table
from reportgen.reading.cases import design_of, find_design
from reportgen.reading.costs import read_costs
from reportgen.reading.drafts import Draft, drop_unusable, split_models, study_rows
from reportgen.reading.ids import identify
from reportgen.reading.layout import Layout, find_layout
from reportgen.reading.pairing import align, link
from reportgen.reading.scores import (
    choose_positive,
    find_meaning,
    orient,
    read_percentages,
    score_kind,
    settle_multiclass,
)
from reportgen.reading.sources import Input, Source, open_inputs, unchanged
from reportgen.reading.values import Problem, find_problem
from reportgen.reading.wording import listed
from reportgen.results import InputFile, Note, ScoreKind


def read(sources: Sequence[Source], options: Options, *, earlier_positive: str | None = None) -> Predictions:
    """Read and check every source. `earlier_positive` is the positive class of earlier runs in a history."""
    hasher = ThreadPoolExecutor(1)
    try:
        with np.errstate(all="ignore"), unchanged(sources, options):
            return _read(sources, options, earlier_positive, hasher)
    finally:
        hasher.shutdown(wait=False, cancel_futures=True)
        pa.default_memory_pool().release_unused()


def _read(sources: Iterable[Source], options: Options, earlier_positive: str | None, hasher: Executor) -> Predictions:
    inputs = open_inputs(sources, options, hasher)
    if not inputs:
        raise InputError("Give at least one file of predictions.")
    if all(is_benchmark(source.table, options) for source in inputs):
        return _read_benchmark(inputs, options)
    truths = _open_beside(options.truth_file, "--truth-file", options, hasher)
    layouts = [find_layout(source, truths.table if truths else None, options) for source in inputs]
    notes = [note for source in [*inputs, truths] if source is not None for note in source.table.notes]
    problem = find_problem(layouts, options, notes)
    drafts = _drafts(layouts, problem, options, notes)
    paired_by = link(drafts, notes)
    for draft in drafts:
        drop_unusable(draft, options, notes)
    align(drafts)
    read = _settle(drafts, problem, options, earlier_positive, notes)
    files = [file for layout in layouts for file in _files(layout.input, layout.roles)]
    if truths is not None and (joined := layouts[0].joined):
        key = {"id": [joined.truth_id.name]} if joined.truth_id else {}
        files += _files(truths, {"truth": joined.whole_truth.sources} | key)
    if costs := _open_beside(options.costs, "--costs", options, hasher):
        if problem.task not in ("binary", "multiclass"):
            raise InputError(f"--costs needs one class a row, but this is a {problem.task} task.")
        read = replace(read, costs=read_costs(costs.table, read.classes))
        files += _files(costs, {"costs": costs.table.names})
    return replace(read, inputs=tuple(files), design=find_design(drafts), paired_by=paired_by, notes=_distinct(notes))


def _read_benchmark(inputs: Sequence[Input], options: Options) -> Predictions:
    parts = [read_finished_scores(source, options) for source in inputs]
    notes = [note for source in inputs for note in source.table.notes]
    table = score_table(", ".join(source.table.file for source in inputs), parts, options, notes)
    files = [file for source, part in zip(inputs, parts, strict=True) for file in _files(source, part.roles)]
    return Predictions(
        "benchmark",
        tuple(files),
        table=replace(table, models=tuple(_names(table.models, [""] * len(table.models), options))),
        design=design_of(table.folds is not None, table.repeats is not None),
        notes=_distinct(notes),
    )


def _open_beside(path: str | None, option: str, options: Options, hasher: Executor) -> Input | None:
    if path is None:
        return None
    found = open_inputs([path], msgspec.structs.replace(options, name=()), hasher)
    if len(found) > 1:
        raise InputError(f"{option} takes one file, but {path!r} matches {len(found)}.")
    return found[0]


def _drafts(layouts: Sequence[Layout], problem: Problem, options: Options, notes: list[Note]) -> list[Draft]:
    drafts: list[Draft] = []
    for layout, groups in zip(layouts, _groups(layouts), strict=True):
        shared = study_rows(layout, problem.encode(layout.truth), groups, options)
        for output in layout.outputs:
            drafts += split_models(
                layout, output, problem.fill(shared, layout.truth, output, options, notes), options, notes
            )
            if len(drafts) > limits.MODELS:
                raise InputError(f"The input holds more models than the limit of {limits.MODELS}.")
    names = _names([draft.name for draft in drafts], [draft.layout.input.name for draft in drafts], options)
    for draft, name in zip(drafts, names, strict=True):
        draft.name = name
    return drafts


def _groups(layouts: Sequence[Layout]) -> Sequence[Array | None]:
    columns = [layout.study.group for layout in layouts if layout.study.group is not None]
    if not columns:
        return [None] * len(layouts)
    dense, used = densify(np.concatenate(identify(columns)) + 1)
    return np.split(dense - int(used[0] == 0), np.cumsum([len(column) for column in columns])[:-1])


def _names(found: Sequence[str], files: Sequence[str], options: Options) -> list[str]:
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


def _settle(
    drafts: Sequence[Draft], problem: Problem, options: Options, earlier_positive: str | None, notes: list[Note]
) -> Predictions:
    """Decide what the scores mean, and hand the rows over."""
    classes, reason = problem.classes.names, None
    if problem.task == "binary":
        for draft in drafts:
            read_percentages(draft, options, notes)
        meanings = [find_meaning(draft, problem.classes, options, notes) for draft in drafts]
        positive, reason = choose_positive(drafts, meanings, problem.classes, options, earlier_positive)
        for draft, meaning in zip(drafts, meanings, strict=True):
            orient(draft, meaning, problem.classes, positive, notes)
        classes, kinds = (classes[1 - positive], classes[positive]), [meaning.kind for meaning in meanings]
    else:
        for draft in drafts if problem.task == "multiclass" else ():
            settle_multiclass(draft, problem.classes, notes)
        kinds = [_matrix_kind(draft, problem, options) for draft in drafts]
    models = [_model(draft, kind, problem, options) for draft, kind in zip(drafts, kinds, strict=True)]
    return Predictions(problem.task, (), tuple(models), classes=classes, positive_reason=reason)


def _matrix_kind(draft: Draft, problem: Problem, options: Options) -> ScoreKind | None:
    if draft.rows.scores is None or draft.output.score is None:
        return None
    return "probability" if problem.task == "multiclass" else score_kind(draft.rows.scores, draft.output.score, options)


def _model(draft: Draft, kind: ScoreKind | None, problem: Problem, options: Options) -> ModelPredictions:
    def finished(rows: Rows) -> Rows:
        if rows.weights is not None and rows.weights.min() == rows.weights.max():
            rows = replace(rows, weights=None)
        if problem.task == "multilabel":
            return replace(rows, truth=rows.truth > 0, predicted=None if rows.predicted is None else rows.predicted > 0)
        return rows

    draft.change(finished)
    return ModelPredictions(
        draft.name,
        draft.rows,
        kind,
        draft.test_set,
        draft.training,
        draft.without_truth,
        draft.without_prediction,
        _row_names(draft.layout) if options.examples else None,
        draft.output.columns,
    )


def _row_names(layout: Layout) -> RowNames:
    if layout.study.id is not None:
        return layout.study.id.texts
    locate, several = layout.input.table.locate, len(layout.input.files) > 1

    def numbers(positions: Array, /) -> list[str]:
        places = (locate(position).rpartition(", row ") for position in positions.tolist())
        return [f"{file}:{row}" if several else row for file, _, row in places]

    return numbers


def _files(source: Input, roles: dict[str, list[str]]) -> list[InputFile]:
    return [
        InputFile(file.name, file.sha256.result() if file.sha256 else None, file.rows, roles) for file in source.files
    ]


def _distinct(notes: Sequence[Note]) -> tuple[Note, ...]:
    return tuple({repr(note): note for note in notes}.values())
