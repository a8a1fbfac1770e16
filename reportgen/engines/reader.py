"""From sources in an engine to `Predictions`: few rows are fetched, and many are sampled, checked and reduced."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow.parquet

from reportgen.engines import sampling
from reportgen.engines.dialects import DIALECTS, ROW, optional
from reportgen.engines.layout import Layout, lay_out
from reportgen.engines.opening import Opener, files_of, is_parquet
from reportgen.engines.sampling import Sample, as_data, needed_columns
from reportgen.engines.tables import EngineTable, refuse
from reportgen.engines.views import reduced_models
from reportgen.options import NONE, Options, flag
from reportgen.predictions import Predictions
from reportgen.reading import Data, limits, read
from reportgen.reading.items.plan import measure
from reportgen.reading.sources.content import refusing_damage
from reportgen.reading.sources.files import unchanged
from reportgen.reading.sources.folders import FILE_NUMBERS
from reportgen.reading.sources.raw import Lazy
from reportgen.reading.table.inputs import shortest_names, without_numbers
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import parse_name
from reportgen.reading.wording import quoted
from reportgen.results import InputFile, Note
from reportgen.tasks import task_of

_BYTES_OF_A_ROW = 60
_MOST_FETCHED_CELLS = 50_000_000
_REFUSED_OPTIONS = (
    "truth_file",
    "examples",
    "find_slices",
    "missing_is_wrong",
    "fold",
    "repeat",
    "split",
    "lower",
    "query",
    "k",
)
_REFUSED_ROLES = {
    "fold": "folds",
    "repeat": "repeats",
    "split": "a split",
    "dataset": "data sets",
    "query": "ranked results",
    "lower": "prediction intervals",
    "cutoff": "forecasts' cutoffs",
    "series": "several series",
}
_CHECKED_ROLES = ("truth", "pred", "score", "grade", "weight", "model_column")
_COUNTED_NOTES = ("labels_ignored", "zero_weights", "grouped")


def read_in_engine(sources: Sequence[Data], options: Options, *, earlier_positive: str | None = None) -> Predictions:
    paths = [data.origin for data in sources if isinstance(data.origin, Path)]
    lazy = any(isinstance(data.origin, Lazy) for data in sources)
    if not lazy and options.table is None and (len(paths) < len(sources) or _are_small(files_of(paths))):
        return read(sources, options, earlier_positive=earlier_positive)
    with ExitStack() as stack, np.errstate(all="ignore"):
        stack.enter_context(unchanged(sources, options))
        kinds = {
            own.origin.library
            if isinstance(own.origin, Lazy)
            else options.engine or "duckdb"
            if options.engine or options.table
            else ""
            for own in sources
        }
        dialects = [DIALECTS[{"address": "pyspark", "spark": "pyspark"}.get(kind, kind)] for kind in kinds if kind]
        opener = Opener(options, stack)
        for dialect in dialects:
            optional(*dialect.needs)
            stack.enter_context(refusing_damage(f"The input in {dialect.name}", *dialect().failures()))
        opened = _open(sources, opener, options)
        tables = [table for table, _ in opened if table is not None]
        if max(table.rows for table in tables) <= limits.FETCHED_ROWS:
            fetched = [data if table is None else _fetched(table, data, options) for table, data in opened]
            return read(fetched, options, earlier_positive=earlier_positive)
        if len(tables) < len(opened) or len(dialects) > 1 or any(data.added for data in sources):
            refuse("arrays, or tables of another kind, beside them")
        return _reduced(tables, options, earlier_positive)


def _are_small(files: Sequence[Path]) -> bool:
    def rows(file: Path) -> float:
        with refusing_damage(file.name):
            packed = file.suffix in (".gz", ".zst")
            return (
                pyarrow.parquet.read_metadata(file).num_rows
                if is_parquet(file)
                else file.stat().st_size / _BYTES_OF_A_ROW * (4 if packed else 1)
            )

    return sum(map(rows, files)) <= limits.FETCHED_ROWS


def _open(sources: Sequence[Data], opener: Opener, options: Options) -> list[tuple[EngineTable | None, Data]]:
    """Shards of one table are opened together. What no engine is asked to read stays as it is."""
    sets: dict[str, list[Data]] = {}
    for at, data in enumerate(sources):
        place = (
            data.origin.absolute().as_posix()
            if isinstance(data.origin, Path)
            else f"data {at + 1}"
            if len(sources) > 1
            else "data"
        )
        sets.setdefault(without_numbers(place, "*"), []).append(data)
    opened: list[tuple[EngineTable | None, Data]] = []
    for name, (first, *others) in zip(shortest_names(list(sets)), sets.values(), strict=True):
        origin, table = first.origin, None
        if isinstance(origin, Lazy):
            table = (
                opener.address(origin.frame)
                if origin.library == "address"
                else EngineTable(name, DIALECTS[origin.library](), origin.frame)
            )
        elif isinstance(origin, Path) and options.table is not None:
            table = opener.database(origin, options.table)
            table.model_name = None if len(sets) > 1 else table.model_name
        elif isinstance(origin, Path) and options.engine:
            if others and FILE_NUMBERS["fold"].search(origin.name):
                refuse("folds")
            table = opener.files(
                name if others else name.replace("*", "") or origin.name,
                [Path(str(own.origin)) for own in (first, *others)],
            )
        if table is not None:
            table.model_name = first.name or table.model_name
        opened += [(table, first), *((None, other) for other in others if table is None)]
    return opened


def _fetched(table: EngineTable, data: Data, options: Options) -> Data:
    narrow = table.rows * len(table.aliases) > _MOST_FETCHED_CELLS and not options.find_slices
    names = needed_columns(table, options) if narrow else list(table.aliases)
    cells = table.fetched(table.frame, names, f"Fetching the rows of {table.file}")
    own = as_data(table, cells.sort_by(ROW), names, whole=True)
    return replace(data, origin=own.origin, name=own.name)


def _reduced(tables: Sequence[EngineTable], options: Options, earlier_positive: str | None) -> Predictions:
    for name in (name for name in _REFUSED_OPTIONS if getattr(options, name)):
        refuse(flag(name))
    if options.count not in (None, NONE):
        refuse("--count")
    samples = [Sample(table, options, max(max(own.rows for own in tables) // sampling.ROWS, 1)) for table in tables]

    def read_samples(drop_missing: bool) -> Predictions:
        # Asking for examples keeps each row's position.
        plain = msgspec.structs.replace(options, examples=1, count=NONE, drop_missing=drop_missing)
        return read([sample.data for sample in samples], plain, earlier_positive=earlier_positive)

    for sample in samples:
        seen = Table.of(sample.data.origin)  # type: ignore[arg-type]
        named = [seen.find(name) or "" for name in (options.truth or "", *options.pred, *options.score, *options.grade)]
        sample.check([*named, *(n for n in sample.names if parse_name(n).role in ("truth", "target", "pred", "score"))])
    found = _supported(read_samples(drop_missing=True))
    used = [[name for role in _CHECKED_ROLES for name in file.roles.get(role, ())] for file in found.inputs]
    if sum(sample.check(names) for sample, names in zip(samples, used, strict=True)):
        found = _supported(read_samples(drop_missing=True))
    _check_readable(samples, found)
    layout = lay_out(samples, found, options, lambda: read_samples(drop_missing=False))
    models = reduced_models(found, layout, options)
    mark = hashlib.sha256(repr([layout.rows, found.models[0].rows.truth[: samples[0].drawn // 2].tolist()]).encode())
    models = [replace(model, ids_sha256=model.ids_sha256 or mark.hexdigest()) for model in models]
    ends = [end for model in models if (own := model.rows.summary) for end in (own.low, own.high)]
    grades = [measure(own.id, ends, own.column, own.direction == "lower") for own in found.measures[:1]]
    inputs = [_provenance(file, table, layout) for file, table in zip(found.inputs, tables, strict=True)]
    return replace(
        found,
        models=tuple(models),
        inputs=tuple(inputs),
        measures=tuple(grades),
        notes=_notes(found, layout, tables[0], options),
    )


def _provenance(file: InputFile, table: EngineTable, layout: Layout) -> InputFile:
    roles = file.roles | ({"group": [layout.group]} if layout.group else {})
    used = {name for names in roles.values() for name in names}
    unused = {name: file.unused.get(name, "no_role") for name in table.aliases if name not in used}
    return InputFile(file.name, None, table.rows, roles, unused)


def _supported(found: Predictions) -> Predictions:
    task, roles = task_of(found), {role for file in found.inputs for role in file.roles}
    if not task.has_rows or (task.labels and not task.one_label):
        refuse(f"a {task.name} task")
    for role in (role for role in _REFUSED_ROLES if role in roles):
        refuse(
            f"{_REFUSED_ROLES[role]}, as in {quoted(next(f.roles[role][0] for f in found.inputs if role in f.roles))}"
        )
    if found.cutoffs or any(note.code == "tries" for note in found.notes):
        refuse("several tries of an item")
    if len(found.models) > limits.REDUCED_MODELS:
        refuse(f"more than {limits.REDUCED_MODELS} models")
    if task.labels and not task.positive_class and any("score" in model.columns for model in found.models):
        refuse("scores for more than two classes. Name the predicted labels with --pred")
    return found


def _check_readable(samples: Sequence[Sample], found: Predictions) -> None:
    """A cell that the engine takes for no number must be none to the reader either, or its row would be lost."""
    for sample, file in zip(samples, found.inputs, strict=True):
        numbers = sample.cells.column(ROW).to_pylist() if sample.unreadable else []
        for row, name in sample.unreadable.items():
            column, position = sample.column(name), numbers.index(row)
            if any(name in names for names in file.roles.values()) and not np.isnan(column.loose_numbers[position]):
                column.refuse(position, "which the engine cannot read as a number. Write all numbers like 1234.5.")


def _notes(found: Predictions, layout: Layout, table: EngineTable, options: Options) -> tuple[Note, ...]:
    """Without those whose counts are the sample's."""
    notes = [note for note in found.notes if note.code not in _COUNTED_NOTES]
    notes += [Note("zero_weights", {"rows": layout.weightless})] * bool(layout.weightless)
    if layout.group and options.group is None:
        notes.append(Note("grouped", {"file": table.file, "column": layout.group}))
    if len(found.measures) > 1:
        notes.append(Note("grades_not_reduced", {}))
    task = task_of(found)
    binned = "errors" if not (task.labels or task.of_items) else "scores" if found.models[0].score_kind else "labels"
    notes.append(Note(f"reduced_{binned}", {"engine": table.dialect.name, "rows": layout.rows}))
    return (*notes, *[Note("reduced_groups", {})] * bool(layout.group))
