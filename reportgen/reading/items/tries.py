"""Which rows of a graded table are tries of one item."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.options import NONE, Options
from reportgen.predictions import Array
from reportgen.reading.items.grades import is_log
from reportgen.reading.items.plan import dataset_column, model_column, split_column
from reportgen.reading.roles.design import id_candidates
from reportgen.reading.sources.arrow import from_texts
from reportgen.reading.sources.values import as_text
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import identify, without_text
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import ITEMS, TRIES, names_a_grade, names_a_person, names_an_item, parse_name, squash
from reportgen.reading.wording import quoted
from reportgen.stats.codes import combine, densify, first_repeated, first_rows, rows_by_code

_ASKED = ("question", "prompt", "input", "instruction", "problem", "query", "问题", "题目")
_MOST_COLUMNS_TO_TRY = 30
_MOST_RUNS = 200


@dataclass(frozen=True)
class Tries:
    keys: dict[str, Column]
    """The id, model and dataset of each row, where there are any."""
    items: Array
    """Each row's item, numbered as they first come."""
    firsts: Array
    """Each item's first row."""
    cluster: Column | None = None
    """The id, where an item was also asked in several ways that `--by` names."""
    runs: Array | None = None
    """Each row's run, where a column says that the model was trained or run again."""


def find_tries(table: Table, options: Options) -> Tries:
    named = {"model": model_column(table, options), "dataset": dataset_column(table, options)}
    keys = {role: column for role, column in named.items() if column is not None}
    rows = np.arange(len(table))
    runs, id = _runs(table, options), _item_id(table, [column.name for column in keys.values()], options)
    if id is None and runs is not None:
        id = _place_in_run(runs, list(keys.values()))
    if id is None:
        if options.repeat is not None:
            raise InputError(f"{table.file}: --repeat needs an id that says which item was tried. Name it with --id.")
        return Tries(keys, rows, rows)
    if (ids := identify([id])[0]).min() < 0:
        id.refuse(int(ids.argmin()), "where the item's id belongs.")
    split = split_column(table, options)
    items = combine(ids, *(column.factor.codes + 1 for column in (*keys.values(), split) if column))
    if first_repeated(items) is None:
        return Tries(keys | {"id": id}, rows, rows)
    ways = [c for c in table.columns([table.require(n, "--by") for n in options.by]) if _varies_within(c, items)]
    items = combine(items, *(column.factor.codes + 1 for column in ways))
    if first_repeated(items) is not None and not is_log(table) and options.repeat is None:
        _check_nothing_tells_them_apart(table, id, items, options)
    dense, used = densify(items)
    firsts = np.sort(first_rows(dense, len(used)))
    cluster = id if ways and options.group != NONE else None
    codes = runs.factor.codes + 1 if runs is not None and runs.distinct <= _MOST_RUNS else None
    return Tries(keys | {"id": _joined(id, ways)}, np.argsort(dense[firsts])[dense], firsts, cluster, codes)


def _runs(table: Table, options: Options) -> Column | None:
    if options.repeat is not None:
        return table[table.require(options.repeat, "--repeat")]
    names = [name for name in unclaimed(table, options) if parse_name(name).role in ("repeat", "round")]
    return next((own for own in table.columns(names) if not own.fractional and own.distinct > 1), None)


def _place_in_run(runs: Column, keys: list[Column]) -> Column | None:
    """Without ids, runs that are stacked and equally long hold the same items in the same order."""
    members = list(rows_by_code(densify(combine(*(own.factor.codes + 1 for own in (runs, *keys))))[0]).values())
    if len(set(map(len, members))) > 1 or len(members[0]) < 2 or any(np.ptp(rows) >= len(rows) for rows in members):
        return None
    places = np.empty(len(runs), np.int64)
    places[np.concatenate(members)] = np.tile(np.arange(1, len(members[0]) + 1), len(members))
    return replace(runs, cells=places)


def _item_id(table: Table, taken: list[str], options: Options) -> Column | None:
    if options.id is not None:
        return without_text(table[table.require(options.id, "--id")])
    if is_log(table) and (own := table.find("doc_id") or table.find("id")):
        return table[own]
    names = [name for name in table.names if name not in taken and name not in options.grade]
    names = [name for name in names if squash(name) != squash(options.repeat or "") and not names_a_person(name)]
    # A `sample_id` beside a `task_id` numbers the tries.
    if named := [name for name in names if names_an_item(name) and "sample" not in parse_name(name).words]:
        return max(table.columns(named), key=lambda column: column.distinct)
    plain = [name for name in id_candidates(names) if parse_name(name).role != "counter"]
    asked = [name for word in (*_ASKED, *sorted(ITEMS - TRIES)) for name in names if squash(name) == word]
    columns = table.columns(plain[:1])
    # An id that never comes again only numbers the rows.
    if asked and (not columns or (taken and columns[0].distinct == len(table))):
        column = table[asked[0]]
        return without_text(column) if not columns or column.distinct < len(table) else columns[0]
    return columns[0] if columns else None


def _varies_within(column: Column, items: Array) -> bool:
    dense, used = densify(items)
    return bool((column.factor.codes != column.factor.codes[first_rows(dense, len(used))][dense]).any())


def _check_nothing_tells_them_apart(table: Table, id: Column, items: Array, options: Options) -> None:
    """Ids that start again in each subject, or come once for each prompt, are no tries."""
    names = [name for name in unclaimed(table, options) if name not in table.wordy and name != id.name]
    if any(parse_name(name).role in ("repeat", "round") or squash(name) in TRIES for name in names):
        return
    names = [name for name in names if parse_name(name).role in (None, "split") and not names_a_grade(name)]
    most = np.bincount(densify(items)[0]).max()
    for column in table.columns(names[:_MOST_COLUMNS_TO_TRY]):
        if column.distinct <= 2 * most and first_repeated(combine(items, column.factor.codes + 1)) is None:
            name = quoted(column.name)
            raise InputError(
                f"{id.title} has ids that come again, once for each {name}. If those are tries of one item, give "
                f"--repeat {name}. If they are models, give --model-column {name}. If they are parts of the test, "
                f"give --by {name}."
            )


def _joined(id: Column, ways: list[Column]) -> Column:
    if not ways:
        return id
    texts = [as_text(column.cells).cast(pa.large_string()) for column in (id, *ways)]
    cells = pc.binary_join_element_wise(*texts, from_texts([" "])[0], null_handling="replace")
    return replace(id, cells=cells, parts=tuple(column.name for column in (id, *ways)))
