"""Tables of grades as a plan: each item once, with the mean of its tries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Cutoffs, Rows
from reportgen.reading.items import grades as grading
from reportgen.reading.items.harness import joined_benchmarks
from reportgen.reading.items.plan import measure, output, sliced_by_benchmark, table_plan
from reportgen.reading.items.tries import Tries, find_tries
from reportgen.reading.roles.classes import Classes
from reportgen.reading.roles.plan import Plan, TablePlan, grouped_alike
from reportgen.reading.sources.logs import GRADE
from reportgen.reading.table.column import Column
from reportgen.reading.table.inputs import Input
from reportgen.reading.vocabulary import LOWER_IS_BETTER, parse_name
from reportgen.reading.wording import some
from reportgen.results import Measure, Note
from reportgen.stats.retrieval import USUAL_K, at_least_one

_MOST_GRADES = 12


@dataclass(frozen=True)
class _Graded:
    """The grades of one model, or of all that a model column names. The primary one is first."""

    source: Input
    tries: Tries
    name: str
    columns: dict[str, Column]
    values: dict[str, Array]
    """For each row, with NaN for missing."""

    @property
    def primary(self) -> Array:
        return next(iter(self.values.values()))

    def by_item(self, values: Array) -> Array:
        """The sum over the tries that have a grade."""
        return np.bincount(self.tries.items, np.where(np.isnan(self.primary), 0, values), len(self.tries.firsts))

    def by_run(self, values: Array) -> Array:
        """(items, runs): the mean of the tries in each, or NaN."""
        assert self.tries.runs is not None
        shape, known = (len(self.tries.firsts), int(self.tries.runs.max()) + 1), ~np.isnan(self.primary)
        cells, size = (self.tries.items * shape[1] + self.tries.runs)[known], shape[0] * shape[1]
        return (np.bincount(cells, values[known], size) / np.bincount(cells, minlength=size)).reshape(shape)


def graded_plan(inputs: Sequence[Input], options: Options, notes: list[Note]) -> Plan:
    if options.truth or options.truth_file or options.pred or options.score:
        raise InputError("Graded items need no truth or predictions. Leave those options out, and give only --grade.")
    inputs = joined_benchmarks(inputs, options)
    models = [own for source in inputs for own in _models(source, options, several_files=len(inputs) > 1)]
    primary = next(iter(models[0].values))
    scale = measure("mean_grade", [own.primary for own in models], primary, _lower_is_better(primary, options))
    models = [_without_gaps(own, scale, options, notes) for own in models]
    others = _other_grades(models, options, notes)
    tried = [own.by_item(np.ones(len(own.primary))).astype(np.intp) for own in models]
    cutoffs = _cutoffs(tried, scale, options, notes)
    with np.errstate(invalid="ignore"):
        means = [
            [own.by_item(values) / count for values in (own.primary, *(own.values[name] for name in others))]
            for own, count in zip(models, tried, strict=True)
        ]
    exact = all((n <= 1).all() for n in tried)
    measures = [msgspec.structs.replace(scale, right_or_wrong=scale.right_or_wrong and exact)]
    measures += [_other_measure(name, [own[at + 1] for own in means], measures) for at, name in enumerate(others)]
    curves: list[Array | None] = [None] * len(models)
    if cutoffs:
        passed = [own.by_item(own.primary).astype(np.intp) for own in models]
        curves = [_pass_curve(*pair, cutoffs.others) for pair in zip(tried, passed, strict=True)]
        for own, curve in zip(means, curves, strict=True):
            own.insert(1, np.asarray(curve)[:, 0, cutoffs.others.index(cutoffs.k)])
        measures.insert(1, measure("pass_at_k", [own[1] for own in means]))
    order = sorted(range(len(measures)), key=lambda at: measures[at].id != options.metric)
    rows = [
        Rows(own[0], values=np.column_stack([own[at] for at in order]), by_cutoff=c, by_run=_runs(m, others, c, order))
        for own, c, m in zip(means, curves, models, strict=True)
    ]
    tables = [
        _plan(
            [(own, measured) for own, measured in zip(models, rows, strict=True) if own.source is source],
            others,
            options,
            notes,
        )
        for source in inputs
    ]
    return Plan(
        "graded",
        Classes((), {}),
        sliced_by_benchmark(grouped_alike(tables)),
        tuple(measures[at] for at in order),
        cutoffs,
    )


def _runs(own: _Graded, others: list[str], passes: Array | None, order: list[int]) -> Array | None:
    if own.tries.runs is None:
        return None
    grades = [own.by_run(values) for values in (own.primary, *(own.values[name] for name in others))]
    # No single run has a pass_at_k.
    grades[1:1] = [np.full_like(grades[0], np.nan)] * (passes is not None)
    return np.stack([grades[at] for at in order], axis=2)


def _models(source: Input, options: Options, several_files: bool) -> list[_Graded]:
    """Several columns are the grades of one model where something else names the models, or their names say so."""
    table = source.table
    columns, tries = grading.grade_columns(table, options), find_tries(table, options)
    columns = [column for column in columns if column.name not in {key.name for key in tries.keys.values()}] or columns
    ordered = grading.with_primary_first(columns, options)
    asked = len(options.name) == 1 or _title(ordered[0]).casefold() == (options.metric or "").casefold()
    if len(columns) == 1 or "model" in tries.keys or several_files or asked or grading.are_of_one_model(columns):
        sets = {source.name: {_title(column): column for column in ordered[:_MOST_GRADES]}}
    else:
        sets = {name: {"": column} for name, column in zip(grading.model_names(columns), columns, strict=True)}
    return [
        _Graded(source, tries, name, own, {title: grading.grade_values(column) for title, column in own.items()})
        for name, own in sets.items()
    ]


def _title(column: Column) -> str:
    return column.name.removeprefix(GRADE)


def _lower_is_better(grade: str, options: Options | None = None) -> bool:
    words = parse_name(grade)
    by_name = words.has(LOWER_IS_BETTER) and not words.has(frozenset({"no", "non", "not", "free"}))
    return options.direction == "lower" if options and options.direction else by_name


def _without_gaps(own: _Graded, scale: Measure, options: Options, notes: list[Note]) -> _Graded:
    column, missing = next(iter(own.columns.values())), np.isnan(own.primary)
    if not missing.any():
        return own
    if options.missing_is_wrong:
        notes.append(column.note("missing_is_wrong", rows=int(missing.sum())))
        others = list(own.values.items())[1:]
        scales = [scale, *(measure("", [values], name, _lower_is_better(name)) for name, values in others)]
        filled = {
            name: np.where(missing & np.isnan(values), span.low if span.direction == "higher" else span.high, values)
            for (name, values), span in zip(own.values.items(), scales, strict=True)
        }
        return replace(own, values=filled)
    if not options.drop_missing:
        column.refuse(
            int(missing.argmax()),
            f"so the grade is missing. To count such rows ({missing.sum():,}) as wrong, give --missing-is-wrong. To "
            "leave them out, give --drop-missing.",
        )
    if len(own.tries.firsts) < len(missing):
        notes.append(column.note("tries_dropped", rows=int(missing.sum())))
    return own


def _other_grades(models: Sequence[_Graded], options: Options, notes: list[Note]) -> list[str]:
    """Those that every model has wherever it has the primary one."""

    def complete(own: _Graded, name: str) -> bool:
        return name in list(own.values)[1:] and not (np.isnan(own.values[name]) & ~np.isnan(own.primary)).any()

    named = list(dict.fromkeys(name for own in models for name in list(own.values)[1:]))
    kept = [name for name in named if all(complete(own, name) for own in models)]
    if len(kept) < len(named):
        notes.append(Note("grades_unused", {"columns": some(name for name in named if name not in kept)}))
    return kept


def _other_measure(name: str, values: Sequence[Array], before: Sequence[Measure]) -> Measure:
    id = "mean_" + re.sub(r"\W+", "_", name).strip("_").lower()
    id += "_" * sum(own.id.rstrip("_") == id for own in before)
    return measure(id, values, name, _lower_is_better(name))


def _cutoffs(tried: Sequence[Array], scale: Measure, options: Options, notes: list[Note]) -> Cutoffs | None:
    counts = np.concatenate(tried)
    fewest, most = int(counts[counts > 0].min(initial=counts.max())), int(counts.max())
    if most > 1:
        notes.append(Note("tries", {"tries": str(most) if fewest == most else f"{fewest}–{most}"}))
    passes = scale.right_or_wrong and scale.direction == "higher"
    if options.k is not None and not passes:
        raise InputError("--k is for pass_at_k, which needs grades that are right or wrong. Leave it out.")
    if (options.k or 0) > fewest:
        raise InputError(
            f"--k {options.k} needs that many tries of every item, and one has {fewest}. Give at most that."
        )
    if not passes or (options.k is None and fewest < 2):
        return None
    k = options.k or fewest
    return Cutoffs(k, tuple(sorted({k, fewest, *(own for own in USUAL_K if own < fewest)})), ("pass_at_k",))


def _pass_curve(tried: Array, passed: Array, ks: Sequence[int]) -> Array:
    curve = np.column_stack([at_least_one(tried, passed, np.minimum(tried, k)) for k in ks]).round(14)
    return np.where(tried[:, None] > 0, curve, np.nan)[:, None, :]


def _plan(models: Sequence[tuple[_Graded, Rows]], others: list[str], options: Options, notes: list[Note]) -> TablePlan:
    source, tries = models[0][0].source, models[0][0].tries
    merged = len(tries.firsts) < len(tries.items)
    if merged and options.count not in (None, "none"):
        raise InputError(f"{source.table.file} has several tries of an item, so --count cannot apply. Give each a row.")
    table = source.table.keeping(tries.firsts) if merged else source.table

    def once(column: Column) -> Column:
        return column.take(tries.firsts) if merged else column

    outputs = []
    for own, measured in models:
        used = [column for at, (name, column) in enumerate(own.columns.items()) if not at or name in others]
        outputs.append(output(own.name, replace(once(used[0]), parts=tuple(c.name for c in used)), "grade", measured))
    inferred = (
        [] if grading.is_log(table) else [n for n in table.names if not (merged and parse_name(n).role == "fold")]
    )
    if tries.cluster and options.group is None:
        options = msgspec.structs.replace(options, group=tries.cluster.name)
    keys = {role: once(column) for role, column in tries.keys.items()}
    return table_plan(replace(source, table=table), outputs, keys, inferred, options, notes)
