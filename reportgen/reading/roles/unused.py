"""Why a column has no role, and what the columns left over say against the roles that were given."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.roles.candidates import Inspector, alike, is_code_of
from reportgen.reading.roles.likeness import agreement, is_derived, is_same_score
from reportgen.reading.roles.outputs import Output, columns_of
from reportgen.reading.table.column import Column
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import MEASURES, PREDICTIVE, VARIABLES, parse_name, squash
from reportgen.reading.wording import listed, quoted, some
from reportgen.results import Note, UnusedReason
from reportgen.stats.codes import densify

_MOST_VALUES_TO_LOOK_AT = 20_000_000
_MOST_COLUMNS_TO_LOOK_AT = 50
_MANY_ROWS = 100_000
_MOST_TARGETS = 100
_BY_ROLE: dict[str | None, UnusedReason] = {
    "aside": "derived",
    **dict.fromkeys(("truth", "target"), "other_truth"),
    **dict.fromkeys(("id", "key", "file", "counter"), "other_id"),
    **dict.fromkeys(("model", "repeat", "fold", "split", "dataset", "count"), "not_borne_out"),
}


def reasons(
    inspector: Inspector, names: Sequence[str], outputs: Sequence[Output], options: Options, notes: list[Note]
) -> dict[str, UnusedReason]:
    table, used = inspector.table, columns_of(outputs)
    found = {name: reason_by_name(name) for name in [*names, *table.passed_over]}
    named = [name for name in names if parse_name(name).predictive or parse_name(name).doubtful]
    if options.pred or options.score:
        return found | dict.fromkeys(named, "declined")
    rivals = [column.name for column in table.columns(named) if _is_rival(inspector, column, used)]
    rivals += _rivals_by_value(inspector, [name for name in names if parse_name(name).role is None], used)
    for name in named:
        found[name] = "derived" if _follows(inspector, table[name], used) else "not_borne_out"
    lesser = [name for name in named if name not in rivals and not _is_code(table[name], used)]
    for code, columns in (("predictions_unused", rivals), ("columns_unused", lesser)):
        notes += [Note(code, {"file": table.file, "columns": some(columns, 12)})] if columns else []
    return found | dict.fromkeys(rivals, "like_prediction")


def reason_by_name(column: str) -> UnusedReason:
    name = parse_name(column)
    if name.role == "aside" and not name.has(PREDICTIVE) and name.has(MEASURES | {"date"}):
        return "no_role"
    return _BY_ROLE.get(name.role, "no_role")


def _is_code(column: Column, used: Sequence[Column]) -> bool:
    return any(is_code_of(other, column) for other in used)


def _follows(inspector: Inspector, column: Column, used: Sequence[Column]) -> bool:
    """Whether it is only another view of a prediction in use."""
    if _is_code(column, used) or inspector.multilabel:
        return not inspector.multilabel
    for other in used:
        scores = column.numeric and other.numeric and column.fractional and other.fractional
        if (column.bracketed and other.bracketed) or (scores and inspector.labels and is_same_score(column, other)):
            return True
        if (not column.bracketed and not other.bracketed and alike(column, other)) or is_derived(
            column, other, inspector.truth
        ):
            return True
    return False


def _is_rival(inspector: Inspector, column: Column, used: Sequence[Column]) -> bool:
    return not column.empty and inspector.could_be_a_model(column, ()) and not _follows(inspector, column, used)


def _rivals_by_value(inspector: Inspector, names: Sequence[str], used: Sequence[Column]) -> list[str]:
    """Columns whose names say nothing, and that come as near to the truth as a model in the report does."""
    table, lone = inspector.table, [column for column in used if not column.bracketed]
    if (
        not names
        or not lone
        or len(names) > _MOST_COLUMNS_TO_LOOK_AT
        or len(names) * len(table) > _MOST_VALUES_TO_LOOK_AT
    ):
        return []
    names = _without_the_hopeless(inspector, names, lone) if len(table) > _MANY_ROWS else names
    bar = max(min(agreement(column, inspector.truth) for column in lone), 4 / math.sqrt(len(table)))
    near = [column for column in table.columns(names) if inspector.looks_predicted(column) and not column.bracketed]
    near = [column for column in near if bar <= agreement(column, inspector.truth) < 0.9999]
    return [column.name for column in near if _is_rival(inspector, column, used)]


def _without_the_hopeless(inspector: Inspector, names: Sequence[str], used: Sequence[Column]) -> list[str]:
    """Those whose first rows already fall far short of every model's need no pass over the file."""
    if not (heads := inspector.table.first_rows(names)) or not 0 < len(heads[0]) <= len(inspector.table):
        return list(names)
    rows = np.arange(len(heads[0]))
    truth = inspector.truth.take(rows)
    bar = min(agreement(column.take(rows), truth) for column in used) - 4 / math.sqrt(len(rows))
    hopeless = {column.name for column in heads if agreement(column, truth) < bar}
    return [name for name in names if name not in hopeless]


def check_no_better_truth(table: Table, names: Sequence[str], truth: Column, outputs: Sequence[Output]) -> None:
    """The truth was chosen by its name, and a feature may be called `actual` or `reference` too."""
    others = [name for name in names if parse_name(name).role in ("truth", "target")]
    lone, chance = [column for column in columns_of(outputs) if not column.bracketed], 1 / math.sqrt(len(table))
    if not others or not lone or (fit := max(agreement(column, truth) for column in lone)) > 3 * chance:
        return
    for other in table.columns(others):
        if not other.bracketed and max(agreement(column, other) for column in lone) > max(2 * fit, 4 * chance):
            raise InputError(
                f"{table.file}: the predictions go with {quoted(other.name)}, and not with {quoted(truth.name)}. Say "
                "which is the truth with --truth."
            )


def check_one_target(
    table: Table, truth: Column, unused: Collection[str], by: Collection[str], notes: list[Note]
) -> None:
    """Heights and weights in one column would be "explained" by a model that only knows which is which."""
    for column in table.columns([name for name in [*unused, *by] if squash(name) in VARIABLES and name in table.names]):
        if (
            column.numeric
            or column.bracketed
            or not 1 < len(column.factor.levels) <= min(_MOST_TARGETS, len(table) // 2)
        ):
            continue
        known = ~np.isnan(truth.loose_numbers)
        codes, values = densify(column.factor.codes[known] + 1)[0], truth.loose_numbers[known]
        means = (np.bincount(codes, values) / np.bincount(codes))[codes]
        # What chance alone puts between so many levels.
        if np.var(means) <= (0.1 + 3 * codes.max() / len(values)) * np.var(values):
            continue
        if column.name not in by:
            raise InputError(
                f"{column.title} says that the rows are of several targets, {listed(column.factor.levels, 4)}, whose "
                f"errors cannot be pooled. Give each its own file or, to see each as a slice, give "
                f"--by {quoted(column.name)}."
            )
        notes.append(column.note("targets_pooled"))
