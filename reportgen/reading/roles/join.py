"""A truth file's rows, matched to those of a file of predictions."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.roles.design import id_candidates
from reportgen.reading.roles.time import inferred_time
from reportgen.reading.roles.truth import find_truth
from reportgen.reading.sources.raw import NUMBERED
from reportgen.reading.sources.values import as_text, concatenate, take
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import identify, is_unique
from reportgen.reading.table.table import Table, named_columns, unclaimed
from reportgen.reading.vocabulary import names_a_group, parse_name
from reportgen.reading.wording import listed, quoted
from reportgen.results import Note
from reportgen.stats.codes import densify, first_repeated

_FEW_ROWS = 8
"""So few labels may well all differ, as ids do."""


@dataclass(frozen=True)
class Joined:
    table: Table
    """The predictions, with the truth file's columns that options ask for."""
    truth: Column
    """A value for each row of predictions."""
    whole_truth: Column
    truths: Table
    id: Column | None = None
    truth_id: Column | None = None
    matches: Array | None = None
    """For each row of predictions, its row in the truth file or -1. None when joined by order."""

    def other_columns(self) -> list[Column]:
        """Those of the truth file that have no role, with a value for each row of predictions."""
        taken = {*self.table.names, *self.whole_truth.sources, self.truth_id and self.truth_id.name}
        names = [name for name in self.truths.names if name not in taken and not parse_name(name).known]
        columns = self.truths.columns(names[: limits.SEARCHED_COLUMNS])
        return [column if self.matches is None else column.take(self.matches) for column in columns]


def join(table: Table, truths: Table, options: Options, notes: list[Note]) -> Joined:
    keys = _find_keys(table, truths, options)
    names = unclaimed(truths, options)
    names = [name for name in names if name not in id_candidates(names) and not (keys and name == keys[1].name)]
    others = [name for name in names if parse_name(name).role in (None, "aside", "pred", "score")] or names
    truth = find_truth(truths, options, [name for name in others if name in table.names] or others)
    people = filter(names_a_group, truths.names) if options.group is None else ()
    dated = None if options.time else inferred_time(truths, [name for name in names if name not in truth.sources], [])
    lent = [*named_columns(options), "sample_weight", *people, *([dated.column.name] if dated else [])]
    wanted = [truths.find(name) for name in lent if not table.find(name)]
    extra = truths.columns([name for name in wanted if name is not None and name not in truth.sources])
    if keys is None:
        if len(table) != len(truths):
            raise InputError(
                f"{table.file} has {len(table):,} rows and {truths.file} has {len(truths):,}, so they cannot be "
                "joined by order. Name a column that both have with --id."
            )
        _check_same_order(table, truths, truth)
        notes.append(Note("joined_by_order", {"file": table.file, "truth_file": truths.file}))
        return Joined(table.adding({column.name: column.cells for column in extra}), truth, truth, truths)
    matches = _match(*keys, named=options.id is not None)
    if options.missing_is_wrong and not any(parse_name(name).role == "model" for name in table.names):
        # An id that was not answered becomes a row with empty predictions.
        unmet = np.setdiff1d(np.arange(len(truths)), matches)
        rows, matches = np.r_[np.arange(len(table)), np.full(len(unmet), -1)], np.r_[matches, unmet]
        ids = concatenate([as_text(keys[0].cells), as_text(take(keys[1].cells, unmet))])
        table = table.keeping(rows).adding({keys[0].name: ids})
        keys = table[keys[0].name], keys[1]
    table = table.adding({column.name: take(column.cells, matches) for column in extra})
    return Joined(table, replace(truth.take(matches), file=truths.file), truth, truths, *keys, matches)


def _find_keys(table: Table, truths: Table, options: Options) -> tuple[Column, Column] | None:
    if options.id is not None:
        return table[table.require(options.id, "--id")], truths[truths.require(options.id, "--id")]
    # The column of groups is often the id as well.
    free = unclaimed(truths, msgspec.structs.replace(options, group=None))
    shared = {name: own for name in free if (own := table.find(name)) is not None}
    named = id_candidates(shared)
    # Any shared column may be the id, unless it is the only one and so the thing predicted.
    unnamed = [name for name in shared if not parse_name(name).known and min(len(truths.names), len(table.names)) > 1]
    unnamed = [name for name in unnamed if not truths[name].fractional and not name.startswith(NUMBERED.format(""))]
    # A later column of numbers is more likely the thing predicted.
    first = next(iter(shared), None)
    unnamed = [
        name for name in unnamed if name in (first, truths.find(options.group or "")) or not truths[name].numeric
    ]
    unnamed = [name for name in unnamed if name == first or len(truths) > _FEW_ROWS]
    counters = [name for name in named if parse_name(name).role == "counter"]
    for name in [name for name in named + unnamed if name not in counters]:
        if parse_name(name).role == "id" or is_unique(truths[name]):
            return table[shared[name]], truths[name]
    own_ids, their_ids = (
        [n for n in id_candidates(t.names) if parse_name(n).role != "counter"] for t in (table, truths)
    )
    if own_ids and their_ids and is_unique(truths[their_ids[0]]):
        return table[own_ids[0]], truths[their_ids[0]]
    # One index may have been reset, and then it says nothing; the same numbers in both can be trusted.
    for name in counters:
        codes = identify([table[shared[name]], truths[name]])
        if first_repeated(codes[1]) is None and np.array_equal(np.sort(codes[0]), np.sort(codes[1])):
            return table[shared[name]], truths[name]
    return None


def _check_same_order(table: Table, truths: Table, truth: Column) -> None:
    """Two files that hold the same values of a column in different orders cannot be joined line by line."""
    for name in [name for name in truths.names[:200] if name not in truth.sources and table.find(name)]:
        own, theirs = table[table.find(name) or name], truths[name]
        if own.bracketed or own.fractional or parse_name(name).role == "counter":
            continue
        first, second = identify([own, theirs])
        if not np.array_equal(first, second) and np.array_equal(np.sort(first), np.sort(second)):
            raise InputError(
                f"{table.file} and {truths.file} have the values of {quoted(name)} in different orders, and share no "
                "column that tells each row apart. Add one to both, or sort them alike."
            )


def _match(own: Column, theirs: Column, named: bool) -> Array:
    own_codes, their_codes = identify([own, theirs])
    if (repeated := first_repeated(their_codes)) is not None:
        theirs.refuse(repeated, "an id that has come before. A truth file has one row for each id.")
    dense, used = densify(np.concatenate([own_codes, their_codes]) + 1)
    rows = np.full(len(used), -1)
    rows[dense[len(own) :]] = np.arange(len(theirs))
    matches: Array = np.where(own_codes < 0, -1, rows[dense[: len(own)]])
    if (matches < 0).all():
        examples = [listed(column.texts(np.arange(min(2, len(column))))) for column in (own, theirs)]
        raise InputError(
            f"{own.title} ({examples[0]}) shares no id with {quoted(theirs.name)} in {theirs.file} ({examples[1]}). "
            "Check that the files belong together" + ("." if named else ", or name another column with --id.")
        )
    return matches
