"""Ranked results as a plan: one table, with a row for each query and each model's metrics on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array, Cutoffs, Rows
from reportgen.reading import limits
from reportgen.reading.items.id_lists import members
from reportgen.reading.items.plan import measure, output, sliced_by_benchmark, table_plan
from reportgen.reading.items.queries import Queries
from reportgen.reading.items.rankings import Ranked, gains_of, is_rank, judgement_columns, ranked_columns
from reportgen.reading.roles.classes import Classes
from reportgen.reading.roles.plan import Plan
from reportgen.reading.sources.arrow import Arrow, encode, to_numpy
from reportgen.reading.sources.values import as_text, concatenate, is_text, take
from reportgen.reading.table.column import Column
from reportgen.reading.table.ids import spelled
from reportgen.reading.table.inputs import Input
from reportgen.reading.wording import quoted
from reportgen.results import Note
from reportgen.stats.codes import first_repeated, rows_by_code
from reportgen.stats.parallel import spread
from reportgen.stats.retrieval import AT_K, METRICS, USUAL_K, Judgements, Results, Ties

DEFAULT_K = 10


@dataclass(frozen=True)
class _Run:
    """One model's results."""

    name: str
    file: str
    column: Column
    """For messages, with a cell for each result."""
    queries: Array
    scores: Array
    gains: Array


class _Relevant:
    """The judged documents of all tables, so that no model is judged against its own finds alone."""

    def __init__(self, tables: Sequence[tuple[Ranked, Array]], options: Options) -> None:
        queries, documents, gains = zip(*(_judged(*table, options) for table in tables), strict=True)
        codes, self._documents = encode(concatenate(documents))
        pairs, first, again = np.unique(
            self._pair(np.concatenate(queries), codes), return_index=True, return_inverse=True
        )
        all_gains = np.concatenate(gains)
        self._pairs, self.queries, self.gains = pairs, np.concatenate(queries)[first], all_gains[first]
        if (differ := all_gains != self.gains[again]).any():
            document = quoted(self._documents[int(codes[differ.argmax()])].as_py())
            raise InputError(f"{tables[-1][0].table.file} judges {document} in two ways for one query. Keep one.")

    def _pair(self, queries: Array, documents: Array) -> Array:
        return queries.astype(np.int64) * len(self._documents) + documents

    def find(self, queries: Array, documents: Arrow) -> Array:
        """Each result's place among the judgements, or -1."""
        known, half = self._documents.cast(documents.type), len(documents) // 2 + 1
        parts = spread(lambda at: pc.index_in(documents[at : at + half], known), (0, half), len(documents))
        met = np.flatnonzero(np.concatenate([to_numpy(part.is_valid()) for part in parts]))
        pairs = self._pair(queries[met], np.concatenate([to_numpy(part.drop_null()) for part in parts]))
        places, found = np.searchsorted(self._pairs, pairs), np.full(len(queries), -1, np.int32)
        found[met] = np.where(self._pairs.take(places, mode="clip") == pairs, places, -1)
        return found


def _texts(documents: Column) -> Arrow:
    plain = not isinstance(documents.cells, np.ndarray) and is_text(documents.cells.type)
    return documents.cells if plain and documents.text(0) == documents.cells[0].as_py() else spelled(documents)


def _judged(ranked: Ranked, queries: Array, options: Options) -> tuple[Array, Arrow, Array]:
    if ranked.document is None:
        assert ranked.relevance is not None
        rows, documents = members(ranked.relevance)
        return queries[rows], documents, np.ones(len(rows))
    gains = np.ones(len(queries)) if ranked.relevance is None else gains_of(ranked.relevance, options)
    rows = np.flatnonzero(gains)
    return queries[rows], as_text(take(_texts(ranked.document), rows)), gains[rows]


def retrieval_plan(inputs: Sequence[Input], truths: Input | None, options: Options, notes: list[Note]) -> Plan:
    tables = [ranked_columns(source.table, options, truths is not None) for source in inputs]
    everything = tables + ([judgement_columns(truths.table, options)] if truths else [])
    queries = Queries(everything, options)
    judging = list(zip(everything, queries.codes, strict=True))[-1 if truths else 0 :]
    by_document = all(ranked.lists or ranked.document for ranked in everything)
    relevant = _Relevant(judging, options) if by_document else None
    runs = [run for own in zip(inputs, tables, queries.codes, strict=False) for run in _runs(*own, relevant, options)]
    scored = [_Scored(run, relevant, queries.count) for run in runs]
    same_candidates = all(own.has_candidates_of(scored[0]) for own in scored)
    _check(runs, scored, relevant, same_candidates)
    judged = np.logical_or.reduce([own.judgements.relevant > 0 for own in scored])
    notes += [
        Note("queries_unanswered", {"model": run.name, "rows": count})
        for run, own in zip(runs, scored, strict=True)
        if (count := int(np.count_nonzero(judged & (own.results.sizes == 0))))
    ]
    k, deepest = options.k or DEFAULT_K, max(int(own.results.sizes.max()) for own in scored)
    cutoffs = Cutoffs(k, tuple(sorted({k, *(own for own in USUAL_K if own <= deepest)})), AT_K)
    ids = sorted(METRICS, key=lambda id: id != options.metric)
    # The order of a search engine's own results says little of its skill, which lies in having found them.
    by_chance = same_candidates and truths is None and not any(ranked.lists for ranked in tables)
    rows = [own.rows(ids, cutoffs, by_chance) for own in scored]
    source = Input(runs[0].name, queries.table, (), tuple((run.name, None, None) for run in runs))
    names = [run.name if [own.name for own in runs].count(run.name) == 1 else f"{run.file} {run.name}" for run in runs]
    outputs = [
        output(name, replace(run.column, locate=queries.table.locate), "score", own)
        for name, run, own in zip(names, runs, rows, strict=True)
    ]
    plain = msgspec.structs.replace(options, id=None, truth=None, pred=(), score=(), query=None)
    plan = table_plan(source, outputs, queries.keys, queries.table.names, plain, notes, judged)
    (plan,) = sliced_by_benchmark([plan])
    measures = tuple(measure(id, [np.asarray(own.values)[judged, at] for own in rows]) for at, id in enumerate(ids))
    files = [
        (
            own,
            {
                r: found
                for r, names in plan.design.roles.items()
                if r != "id" and (found := [n for n in names if n in own.table.names])
            }
            | ranked.roles,
        )
        for own, ranked in zip([*inputs, *filter(None, [truths])], everything, strict=True)
    ]
    return Plan("retrieval", Classes((), {}), [plan], measures, cutoffs, files)


def _runs(
    source: Input, ranked: Ranked, queries: Array, relevant: _Relevant | None, options: Options
) -> Iterator[_Run]:
    models = ranked.model.factor if ranked.model and ranked.model.distinct > 1 else None
    if models and len(models.levels) * len(ranked.orders) > limits.MODELS:
        raise InputError(f"{ranked.table.file} holds more models than the limit of {limits.MODELS}.")
    if models and ranked.model and (models.codes < 0).any():
        ranked.model.refuse(int(models.codes.argmin()), "where a model's name belongs.")
    found = None if relevant is None or ranked.document is None else relevant.find(queries, _texts(ranked.document))
    for column in ranked.orders:
        rows, scores, places = _results(column, ranked, queries, relevant, found)
        if places is None or relevant is None:
            assert ranked.relevance is not None
            gains = gains_of(ranked.relevance, options)
        else:
            gains = np.r_[relevant.gains, 0][places]
        declared = {own: name for name, *columns in source.models for own in columns}
        title = declared.get(column.name) or (column.name if len(ranked.orders) > 1 else "")
        parts = rows_by_code(models.codes[rows]) if models else {0: slice(None)}
        for code, own in parts.items():
            name = " ".join(filter(None, [models.levels[code] if models else "", title])) or source.name
            own_gains = (
                gains[own]
                if places is None
                else _each_once(ranked, gains[own], places[own], np.arange(len(places))[own] if models else None)
            )
            yield _Run(name, source.name, column, queries[rows][own], scores[own], own_gains)


def _results(
    column: Column, ranked: Ranked, queries: Array, relevant: _Relevant | None, found: Array | None
) -> tuple[Array | slice, Array, Array | None]:
    """The row, the score and the place among the judgements of each result."""
    if not ranked.lists:
        return slice(None), -column.numbers if is_rank(column.name) else column.numbers, found
    assert relevant is not None
    rows, documents = members(column)
    return rows, -np.arange(len(rows), dtype=float), relevant.find(queries[rows], documents)


def _each_once(ranked: Ranked, gains: Array, places: Array, rows: Array | None) -> Array:
    """In a list, a document that comes again only takes up room. In a table it is a sign of stacked runs."""
    met = np.flatnonzero(places >= 0)
    if not len(met) or (again := first_repeated(places[met])) is None:
        return gains
    if ranked.document is not None:
        ranked.document.refuse(
            int(met[again] if rows is None else rows[met[again]]),
            "which has come before for this query. If the file holds several runs, name the column that tells them "
            "apart with --model-column. Otherwise keep each document's best score.",
        )
    first = met[np.unique(places[met], return_index=True)[1]]
    return np.bincount(first, gains[first], len(gains))


class _Scored:
    """A run against its judgements. A result without a score was not returned."""

    def __init__(self, run: _Run, relevant: _Relevant | None, count: int) -> None:
        returned, own = ~np.isnan(run.scores), np.flatnonzero(run.gains)
        queries, gains = (relevant.queries, relevant.gains) if relevant else (run.queries[own], run.gains[own])
        self.judgements = Judgements(queries, gains, count)
        kept = slice(None) if returned.all() else returned
        self.results = Results(run.queries[kept], run.scores[kept], count)
        own = own[returned[own]]
        self._queries, self._gains = run.queries[own], run.gains[own]
        self.ties = Ties.among(self.results, self._queries, run.scores[own], self._gains)
        self.gain = np.bincount(queries, gains, count)

    def has_candidates_of(self, other: _Scored) -> bool:
        found = [np.bincount(own._queries, own._gains, len(self.gain)) for own in (self, other)]
        return np.array_equal(self.results.sizes, other.results.sizes) and np.allclose(found[0], found[1])

    def rows(self, ids: Sequence[str], cutoffs: Cutoffs, by_chance: bool) -> Rows:
        def values(ties: Ties) -> Array:
            return np.column_stack([self.judgements.score(ties, id, cutoffs.k) for id in ids])

        sizes, queries = self.results.sizes, self._queries
        shuffled = Ties.of(queries, 0 * queries, sizes[queries], self._gains, len(sizes)) if by_chance else None
        curves = [[self.judgements.score(self.ties, id, k) for k in cutoffs.others] for id in cutoffs.metrics]
        return Rows(
            sizes,
            values=values(self.ties),
            by_chance=values(shuffled) if shuffled else None,
            by_cutoff=np.transpose(curves, (2, 0, 1)),
        )


def _check(runs: Sequence[_Run], scored: Sequence[_Scored], relevant: _Relevant | None, same_candidates: bool) -> None:
    if not any(len(own.ties.queries) for own in scored):
        raise InputError(
            f"{runs[0].column.file}: no result is relevant to its query. Check that the ids of queries and documents "
            "are written alike in the results and the judgements."
        )
    for run, own in zip(runs, scored, strict=True) if relevant is None and not same_candidates else ():
        both = (own.results.sizes > 0) & (scored[0].results.sizes > 0)
        if not np.allclose(own.gain[both], scored[0].gain[both]):
            raise InputError(
                f"{run.column.file}: {quoted(run.name)} and {quoted(runs[0].name)} returned different documents. Name "
                "the column of documents with --id, so that each is judged against all that are relevant."
            )
