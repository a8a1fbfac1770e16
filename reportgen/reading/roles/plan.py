"""The role of each column of each table, and the task that they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from reportgen.errors import InputError
from reportgen.options import Options, TaskName
from reportgen.reading import limits
from reportgen.reading.roles.candidates import Inspector
from reportgen.reading.roles.classes import Classes
from reportgen.reading.roles.design import DesignColumns, find_design_columns
from reportgen.reading.roles.join import Joined, join
from reportgen.reading.roles.outputs import Output, find_outputs
from reportgen.reading.roles.producers import check_not_a_pipelines_label
from reportgen.reading.roles.task import find_task
from reportgen.reading.roles.truth import find_truth
from reportgen.reading.table.column import Column
from reportgen.reading.table.inputs import Input
from reportgen.reading.table.table import Table, unclaimed
from reportgen.results import Note


@dataclass(frozen=True, eq=False)
class TablePlan:
    input: Input
    truth: Column
    outputs: Sequence[Output]
    design: DesignColumns
    joined: Joined | None

    @property
    def roles(self) -> dict[str, list[str]]:
        roles = {} if self.joined else {"truth": self.truth.sources}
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


def make_plan(inputs: Sequence[Input], truths: Table | None, options: Options, notes: list[Note]) -> Plan:
    tables = [_table_plan(source, truths, options, notes) for source in inputs]
    task, classes = find_task([(table.truth, output) for table in tables for output in table.outputs], options, notes)
    if not classes.names:
        # Without classes there are no scores: whatever the column is called, it predicts the number.
        tables = [replace(t, outputs=[Output(o.name, o.pred or o.score) for o in t.outputs]) for t in tables]
    return Plan(task, classes, tables)


def _table_plan(source: Input, truths: Table | None, options: Options, notes: list[Note]) -> TablePlan:
    joined = None if truths is None else join(source.table, truths, options, notes)
    table = joined.table if joined else source.table
    truth = joined.truth if joined else find_truth(table, options)
    # With a truth file, `--truth` names a column there, and a submission's column of that name is its prediction.
    key = joined.id if joined else None
    spoken_for = [name for column in (None if joined else truth, key) if column for name in column.sources]
    free = [name for name in unclaimed(table, msgspec.structs.replace(options, truth=None)) if name not in spoken_for]
    outputs = find_outputs(
        Inspector(table, truth, options, notes), free, options, source.models, truth_apart=joined is not None
    )
    if len(outputs) > limits.MODELS:
        raise InputError(f"{table.file} holds {len(outputs):,} models; the limit is {limits.MODELS}. Give --pred.")
    if not joined and options.truth is None:
        check_not_a_pipelines_label(truth, outputs[0].pred, outputs[0].score)
    taken = {*truth.sources, *(name for output in outputs for names in output.columns.values() for name in names)}
    return TablePlan(source, truth, outputs, find_design_columns(table, options, taken, truth, key, notes), joined)
