"""What graded items and queries share: their tables go through the usual roles of design."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from reportgen.options import Options
from reportgen.predictions import Array, Rows
from reportgen.reading.roles.design import find_design_columns
from reportgen.reading.roles.outputs import Output
from reportgen.reading.roles.plan import TablePlan
from reportgen.reading.roles.time import find_timing
from reportgen.reading.roles.unused import reason_by_name
from reportgen.reading.table.column import Column
from reportgen.reading.table.inputs import Input
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import BENCHMARKS, EVERYDAY, SPLITS, names_a_grade, parse_name, squash
from reportgen.results import Measure, Note, UnusedReason

_SPLIT_WORDS = frozenset().union(*SPLITS.values())
_MOST_BENCHMARKS = 1000


def model_column(table: Table, options: Options) -> Column | None:
    if options.model_column is not None:
        return table[table.require(options.model_column, "--model-column")]
    named = [n for n in unclaimed(table, options) if parse_name(n).role == "model" or squash(n) in ("system", "llm")]
    named = [name for name in named if name not in options.by]
    return table[min(named, key=lambda name: squash(name) in EVERYDAY)] if named else None


def dataset_column(table: Table, options: Options) -> Column | None:
    """A `task` with a few rows is an item, and one with many a benchmark."""
    names = [n for n in unclaimed(table, options) if parse_name(n).role == "dataset" or squash(n) in BENCHMARKS]
    for column in table.columns([name for name in names if name not in table.wordy]):
        few = column.distinct <= min(_MOST_BENCHMARKS, len(table) / 25) and not column.numeric
        if (few or parse_name(column.name).role == "dataset") and not _are_splits(column):
            return column
    return None


def split_column(table: Table, options: Options) -> Column | None:
    if options.split is not None:
        return table[table.require(options.split, "--split")]
    names = [name for name in unclaimed(table, options) if parse_name(name).role in ("split", "dataset")]
    return next(filter(_are_splits, table.columns([name for name in names if name not in table.wordy])), None)


def _are_splits(column: Column) -> bool:
    return column.distinct < 10 and _SPLIT_WORDS.issuperset(map(squash, column.factor.levels))


def measure(id: str, values: Sequence[Array], column: str = "", lower_is_better: bool = False) -> Measure:
    """On a scale that takes in 0 to 1 and every model's values."""
    known = np.concatenate([own[~np.isnan(own)] for own in values])
    low, high = float(known.min(initial=1)), float(known.max(initial=0))
    low, high = (0.0, 1.0) if low >= 0 and high <= 1 else (low, high) if low < high else (min(low, 0), max(high, 1))
    right_or_wrong = (low, high) == (0, 1) and bool(((known == 0) | (known == 1)).all())
    return Measure(id, column, low, high, "lower" if lower_is_better else "higher", right_or_wrong)


def output(name: str, source: Column, role: str, measured: Rows) -> Output:
    assert measured.values is not None
    return Output(
        name, replace(source, cells=np.ascontiguousarray(measured.values[:, 0])), measured=measured, role=role
    )


def table_plan(
    source: Input,
    outputs: Sequence[Output],
    keys: dict[str, Column],
    inferred: Sequence[str],
    options: Options,
    notes: list[Note],
    judged: Array | None = None,
) -> TablePlan:
    """`keys` are the id, model and dataset, where there are any. Other roles are looked for among the `inferred`."""
    table, predictions = source.table, [own.pred for own in outputs if own.pred is not None]
    zeros = np.zeros(len(table)) if judged is None else np.where(judged, 0.0, np.nan)
    truth, model, dataset = replace(predictions[0], cells=zeros), keys.get("model"), keys.get("dataset")
    options = msgspec.structs.replace(options, model_column=model and model.name, repeat=None)
    spoken_for = {name for column in (*predictions, *keys.values()) for name in column.sources}
    free = [name for name in inferred if name not in spoken_for and name not in table.wordy]
    free = [name for name in free if parse_name(name).role not in ("model", "repeat", "round", "dataset")]
    claimed = [
        name for name in table.names if name not in unclaimed(table, msgspec.structs.replace(options, by=(), show=()))
    ]
    named = [table.require(name, "--by or --show") for name in (*options.by, *options.show)]
    narrow = table.only(list(dict.fromkeys([*free, *claimed, *named])) or table.names[:1])
    timing = find_timing(narrow, [name for name in free if name not in claimed], options, notes)
    beside = list(timing.columns.values()) if timing else []
    design = find_design_columns(narrow, options, truth, [*predictions, *beside], keys.get("id"), timing, notes)
    if dataset is not None:
        design = replace(
            design,
            factors={**design.factors, "dataset": dataset.categories},
            columns={**design.columns, "dataset": dataset},
        )
    notes += [design.group.note("grouped")] if design.group and options.group is None else []
    plan = TablePlan(source, truth, outputs, design, None)
    used = {name for names in plan.roles.values() for name in names}
    return replace(plan, unused={name: _reason(name) for name in table.names if name not in used})


def _reason(name: str) -> UnusedReason:
    return "derived" if names_a_grade(name) or parse_name(name).predictive else reason_by_name(name)


def sliced_by_benchmark(tables: Sequence[TablePlan]) -> Sequence[TablePlan]:
    """Several benchmarks are each shown, as the levels of a slice are."""
    columns = [column for table in tables if (column := table.design.columns.get("dataset"))]
    if len(columns) < len(tables) or all(column.distinct < 2 for column in columns):
        return tables
    return [
        replace(table, design=replace(table.design, by={columns[0].name: column, **table.design.by}))
        for table, column in zip(tables, columns, strict=True)
    ]
