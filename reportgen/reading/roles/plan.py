"""The role of each column of each table, and the task that they add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from reportgen.errors import InputError
from reportgen.options import Options, TaskName
from reportgen.predictions import Cutoffs
from reportgen.reading import limits
from reportgen.reading.roles.bounds import find_families, lone_medians, with_bounds
from reportgen.reading.roles.candidates import Inspector
from reportgen.reading.roles.classes import Classes
from reportgen.reading.roles.design import DesignColumns, find_design_columns
from reportgen.reading.roles.join import Joined, join
from reportgen.reading.roles.outputs import Output, columns_of, find_outputs
from reportgen.reading.roles.producers import check_not_a_pipelines_label
from reportgen.reading.roles.task import find_task
from reportgen.reading.roles.time import find_timing
from reportgen.reading.roles.truth import find_truth, ignored_rows
from reportgen.reading.roles.unused import check_no_better_truth, check_one_target, reasons
from reportgen.reading.table.column import Column
from reportgen.reading.table.inputs import Input
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import parse_name
from reportgen.results import Measure, Note, UnusedReason


@dataclass(frozen=True, eq=False)
class TablePlan:
    input: Input
    truth: Column
    outputs: Sequence[Output]
    design: DesignColumns
    joined: Joined | None
    unused: Mapping[str, UnusedReason] = field(default_factory=dict)
    """Why each other column has no role."""

    @property
    def roles(self) -> dict[str, list[str]]:
        roles = {} if self.joined or self.outputs[0].measured else {"truth": self.truth.sources}
        for output in self.outputs:
            for role, names in output.columns.items():
                roles[role] = roles.get(role, []) + names
        return roles | self.design.roles


@dataclass(frozen=True)
class Plan:
    """All that is decided about the columns. Later steps only follow it."""

    task: TaskName
    classes: Classes
    tables: Sequence[TablePlan]
    measures: tuple[Measure, ...] = ()
    cutoffs: Cutoffs | None = None
    files: Sequence[tuple[Input, dict[str, list[str]]]] = ()
    """Each input with its roles, where the tables were made from them."""


def make_plan(inputs: Sequence[Input], truths: Table | None, options: Options, notes: list[Note]) -> Plan:
    tables = [_table_plan(source, truths, options, notes) for source in inputs]
    task, classes = find_task([(table.truth, output) for table in tables for output in table.outputs], options, notes)
    if not classes.names:
        # Without classes there are no scores: whatever the column is called, it predicts the number.
        tables = [
            replace(t, outputs=[Output(o.name, o.pred or o.score, bounds=o.bounds) for o in t.outputs]) for t in tables
        ]
    tables = [_with_reasons(table, options, notes) for table in grouped_alike(tables)]
    if not classes.names:
        for table in tables:
            check_one_target(table.input.table, table.truth, table.unused, table.design.by, notes)
    notes += [c.note("grouped") for table in tables if options.group is None and (c := table.design.group)]
    return Plan(task, classes, tables)


def _with_reasons(plan: TablePlan, options: Options, notes: list[Note]) -> TablePlan:
    table, used = plan.input.table, {name for names in plan.roles.values() for name in names}
    names = [name for name in table.names if name not in used]
    if options.truth is None and plan.joined is None:
        check_no_better_truth(table, names, plan.truth, plan.outputs)
    return replace(plan, unused=reasons(Inspector(table, plan.truth, options), names, plan.outputs, options, notes))


def grouped_alike(tables: Sequence[TablePlan]) -> Sequence[TablePlan]:
    """Where one file shows that patients have several rows, the others must say whose their rows are."""
    shown = next((table.design.group for table in tables if table.design.group), None)
    if shown is None:
        return tables

    def grouped(plan: TablePlan) -> TablePlan:
        if (name := plan.input.table.find(shown.name)) is None:
            raise InputError(
                f"{shown.title} shows that some rows belong together, but {plan.input.table.file} has no such column. "
                "Add it there or, if the rows are independent, give --group none."
            )
        return replace(plan, design=replace(plan.design, group=plan.input.table[name]))

    return [table if table.design.group else grouped(table) for table in tables]


def _table_plan(source: Input, truths: Table | None, options: Options, notes: list[Note]) -> TablePlan:
    joined = None if truths is None else join(source.table, truths, options, notes)
    table = joined.table if joined else source.table
    truth = joined.truth if joined else find_truth(table, options)
    if (ignored := ignored_rows(truth, options, notes)) is not None:
        truth = truth.without(ignored)
    # With a truth file, `--truth` names a column there, and a submission's column of that name is its prediction.
    key = joined.id if joined else None
    spoken_for = [name for column in (None if joined else truth, key) if column for name in column.sources]
    free = [name for name in unclaimed(table, msgspec.structs.replace(options, truth=None)) if name not in spoken_for]
    timing = find_timing(table, free, options, notes)
    families = find_families(table, free, truth, options)
    beside = [*(timing.columns.values() if timing else ()), *(bound.column for own in families for bound in own.bounds)]
    free = [name for name in free if name not in {column.name for column in beside}]
    medians = [] if options.pred or options.score or source.models else lone_medians(table, families)
    outputs, forecasts = [], bool(families or (timing and (timing.cutoff or timing.time.column.name == "ds")))
    if not medians or any(parse_name(name).role == "pred" for name in free):
        outputs = find_outputs(
            Inspector(table, truth, options),
            free,
            options,
            source.models,
            truth_apart=joined is not None,
            forecasts=forecasts,
        )
    outputs = with_bounds(table, outputs, families, options) if outputs else []
    outputs += [own for own in medians if not any(own.bounds[0] in other.bounds for other in outputs)]
    if len(outputs) > limits.MODELS:
        raise InputError(f"{table.file} holds {len(outputs):,} models; the limit is {limits.MODELS}. Name fewer.")
    if not joined and options.truth is None:
        check_not_a_pipelines_label(truth, outputs[0].pred, outputs[0].score)
    if ignored is not None:
        # What is predicted there is no class either.
        outputs = [o if o.pred is None else replace(o, pred=o.pred.without(ignored)) for o in outputs]
    design = find_design_columns(table, options, truth, [*columns_of(outputs), *beside], key, timing, notes)
    return TablePlan(source, truth, outputs, design, joined)
