"""The queries of all tables, numbered alike, and what is known of each one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.items.plan import dataset_column, split_column
from reportgen.reading.items.rankings import Ranked
from reportgen.reading.sources.raw import columnar
from reportgen.reading.sources.values import Values, concatenate, take
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import identify_repeating, without_text
from reportgen.reading.table.table import Table
from reportgen.reading.vocabulary import TIME, names_a_person, parse_name
from reportgen.stats.codes import combine, densify, first_rows, occurrence

_NUMBER = "row"


class Queries:
    def __init__(self, tables: Sequence[Ranked], options: Options) -> None:
        ids = [_ids(ranked) for ranked in tables]
        if any(ranked.query is None for ranked in tables) and len({column.distinct for column in ids}) > 1:
            raise InputError(f"{ids[0].file}: the lists differ in number, so they need ids. Name those with --query.")
        codes = identify_repeating(ids)
        for column, own in zip(ids, codes, strict=True):
            if own.min() < 0:
                column.refuse(int(own.argmin()), "where the query belongs.")
        # Data sets and splits may each number their own queries.
        parts = [[find(ranked.table, options) for ranked in tables] for find in (dataset_column, _split)]
        shared = [identify_repeating([c for c in own if c]) for own in parts if all(own)]
        dense, used = densify(combine(np.concatenate(codes), *(np.concatenate(own) + 1 for own in shared)))
        self.count, self._tables = len(used), [ranked.table for ranked in tables]
        self.codes: list[Array] = np.split(dense, np.cumsum([len(own) for own in codes])[:-1])
        self._firsts = [first_rows(own, self.count) for own in self.codes]
        dataset, split = (next(filter(None, own), None) for own in parts)
        cells = {ids[0].name: self._merged(list(enumerate(ids))), **self._facts(tables, [dataset, split], options)}
        self.table = replace(Table.of(columnar(tables[0].table.file, cells)), locate=self._locate)
        self.keys = {"id": without_text(self.table[ids[0].name])} | (
            {"dataset": self.table[dataset.name]} if dataset else {}
        )

    def _locate(self, query: int) -> str:
        return next(
            t.locate(int(rows[query])) for t, rows in zip(self._tables, self._firsts, strict=True) if rows[query] >= 0
        )

    def _merged(self, columns: Sequence[tuple[int, Column]]) -> Values:
        """For each query, its first cell in the first of these tables that has it."""
        firsts = [self._firsts[at] for at, _ in columns]
        cells = concatenate(
            [take(column.cells, np.maximum(rows, 0)) for (_, column), rows in zip(columns, firsts, strict=True)]
        )
        present = np.array(firsts) >= 0
        return take(
            cells, np.where(present.any(axis=0), present.argmax(axis=0) * self.count + np.arange(self.count), -1)
        )

    def _facts(self, tables: Sequence[Ranked], parts: Sequence[Column | None], options: Options) -> dict[str, Values]:
        """The columns that options name, and those others that have one value for each query and may have a role."""
        given = [options.group, options.weight, options.time, options.fold, *options.by, *options.show]
        asked = [name for name in given if name not in (None, "none")] + [part.name for part in parts if part]
        taken = {name for ranked in tables for names in ranked.roles.values() for name in names}
        others = [n for t in self._tables for n in t.names if n not in taken and n not in t.wordy]
        hinted = [n for n in others if options.find_slices or _may_have_a_role(n)]
        facts = {}
        for name in dict.fromkeys(filter(None, [*asked, *hinted])):
            columns = [(at, table[own]) for at, table in enumerate(self._tables) if (own := table.find(name))]
            if not columns:
                self._tables[0].require(name, "an option")
            odd = next(
                ((column, row) for at, column in columns if (row := self._odd_row(at, column)) is not None), None
            )
            if odd is None:
                facts[columns[0][1].name] = self._merged(columns)
            elif name in asked:
                odd[0].refuse(
                    odd[1],
                    "unlike the query's first row. Name a column that has one value for each query.",
                )
        return facts

    def _odd_row(self, at: int, column: Column) -> int | None:
        codes = column.encoded[0]
        differs = codes != codes[self._firsts[at]][self.codes[at]]
        return int(differs.argmax()) if differs.any() else None


def _split(table: Table, options: Options) -> Column | None:
    return split_column(table, options) if options.split is None or table.find(options.split) else None


def _may_have_a_role(name: str) -> bool:
    return (
        names_a_person(name) or parse_name(name).has(TIME) or parse_name(name).role == "fold" or name == "sample_weight"
    )


def _ids(ranked: Ranked) -> Column:
    """Lists without ids are numbered, within each model."""
    if ranked.query is not None:
        return ranked.query
    models = ranked.model.factor.codes if ranked.model else np.zeros(len(ranked.table), np.intp)
    return Column(_NUMBER, occurrence(models) + 1, ranked.table.file, ranked.table.locate)
