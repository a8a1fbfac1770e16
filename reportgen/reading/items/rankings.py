"""The columns of ranked results: queries, documents, relevance and each model's order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.items.grades import grade_values, is_gradable
from reportgen.reading.items.plan import model_column
from reportgen.reading.labels import label_key
from reportgen.reading.roles.design import id_candidates
from reportgen.reading.roles.truth import truth_candidates
from reportgen.reading.table.column import Column
from reportgen.reading.table.table import Table, unclaimed
from reportgen.reading.vocabulary import DOCUMENTS, QUERIES, RANKED, RELEVANCE, names_a_query, parse_name, squash
from reportgen.stats.arrays import sample
from reportgen.stats.codes import first_rows

_RANKS = frozenset({"rank", "position", "排名"})


@dataclass(frozen=True)
class Ranked:
    """One table. With `lists`, a row is a query and its cells hold documents. Otherwise a row is one document."""

    table: Table
    query: Column | None
    document: Column | None
    relevance: Column | None
    orders: Sequence[Column]
    model: Column | None
    lists: bool

    @property
    def roles(self) -> dict[str, list[str]]:
        single = {"query": self.query, "id": self.document, "truth": self.relevance, "model_column": self.model}
        roles = {role: [column.name] for role, column in single.items() if column is not None}
        return roles | ({"pred" if self.lists else "score": [c.name for c in self.orders]} if self.orders else {})


def is_retrieval(table: Table, truths: Table | None, options: Options) -> bool:
    if options.task is not None or options.query is not None:
        return options.task in ("retrieval", None)
    free = unclaimed(table, options)
    asked = any(map(names_a_query, free))
    if options.grade or not (asked or any(parse_name(name).has(RANKED) for name in table.names)):
        return False
    if lists := _lists(table, options):
        named = any(parse_name(column.name).has(RANKED) for column in lists)
        return named and _relevance(truths or table, options, lists) is not None
    query = _query(table, options)
    if not asked or query is None or query.distinct == len(query):
        return False
    relevance = None if truths else _relevance(table, options, ())
    if not any(len(np.unique(sample(c.loose_numbers))) > 2 for c in _orders(table, options, relevance, named=True)):
        return False
    if truths:
        return _document(truths, options) is not None
    if relevance is None and _document(table, options) is not None:
        return True
    # Where a question comes again with the same truth, it was only predicted again.
    if relevance is None or not is_gradable(relevance) or relevance.fractional:
        return False
    codes = query.factor.codes + 1
    return bool((relevance.factor.codes != relevance.factor.codes[first_rows(codes, codes.max() + 1)][codes]).any())


def ranked_columns(table: Table, options: Options, judged_apart: bool) -> Ranked:
    lists, query = _lists(table, options), _query(table, options)
    relevance = None if judged_apart else _relevance(table, options, lists)
    if relevance is None and not judged_apart:
        raise InputError(
            f"{table.file} does not say what is relevant. Give the judgements with --truth-file, or name their column "
            f"with --truth. {table.contents}"
        )
    if lists:
        ids = table.columns([name for name in id_candidates(table.names) if not table[name].bracketed][:1])
        return Ranked(table, query or next(iter(ids), None), None, relevance, lists, model_column(table, options), True)
    if query is None:
        raise InputError(f"{table.file}: name the column of queries with --query. {table.contents}")
    if not (orders := _orders(table, options, relevance, named=False)):
        raise InputError(f"{table.file}: name each model's scores or ranks with --score. {table.contents}")
    document = _document(table, options, required=judged_apart)
    return Ranked(table, query, document, relevance, orders, model_column(table, options), False)


def judgement_columns(table: Table, options: Options) -> Ranked:
    """Of a truth file. Without a column of relevance, each of its documents is relevant."""
    query, relevance = _query(table, options, required=False), _relevance(table, options, ())
    if query is None and (ids := id_candidates(table.names)):
        query = table[ids[0]]
    if query is None:
        raise InputError(f"{table.file}: name the column of queries with --query. {table.contents}")
    if relevance is not None and not is_gradable(relevance):
        return Ranked(table, query, None, relevance, (), None, True)
    document = _document(table, options, required=True)
    assert document is not None
    if relevance is None:
        rest = [
            c for c in table.columns(table.names[:50]) if c not in (query, document) and c.numeric and c.distinct < 200
        ]
        scores = [column for column in rest if parse_name(column.name).role == "score"]
        relevance = scores[0] if scores else rest[0] if len(table.names) == 3 and rest else None
    return Ranked(table, query, document, relevance, (), None, False)


def _query(table: Table, options: Options, required: bool = True) -> Column | None:
    if options.query is not None and (required or table.find(options.query)):
        return table[table.require(options.query, "--query")]
    names = sorted((name for name in table.names if squash(name) in QUERIES), key=lambda name: not names_a_query(name))
    return table[names[0]] if names else None


def _document(table: Table, options: Options, required: bool = False) -> Column | None:
    if options.id is not None and (table.find(options.id) or not any(squash(n) in DOCUMENTS for n in table.names)):
        return table[table.require(options.id, "--id")]
    names = [name for name in unclaimed(table, options) if squash(name) in DOCUMENTS]
    if required and not names:
        raise InputError(f"{table.file}: name the column of documents with --id. {table.contents}")
    return table[min(names, key=lambda name: name in table.wordy)] if names else None


def _lists(table: Table, options: Options) -> list[Column]:
    given = [table.require(name, "--pred") for name in options.pred]
    named = [name for name in table.names if parse_name(name).has(RANKED) and parse_name(name).role != "score"]
    predicted = [name for name in table.names if parse_name(name).role == "pred"]
    # Of `retrieved_ids` and `retrieved_contexts`, the ids.
    named = [name for name in named if parse_name(name).has(frozenset({"id", "ids"}))] or named
    columns = [] if options.score else table.columns(given or named or predicted)
    return [column for column in columns if not column.empty and (column.bracketed or not is_gradable(column))]


def _relevance(table: Table, options: Options, lists: Sequence[Column]) -> Column | None:
    if options.truth is not None:
        return table[table.require(options.truth, "--truth")]
    free = [name for name in unclaimed(table, options) if name not in [column.name for column in lists]]
    named = [name for name in free if parse_name(name).has(RELEVANCE) and not parse_name(name).predictive]
    names = named + [name for name in truth_candidates(table, options) if name in free]
    ids = [name for name in names if parse_name(name).has(frozenset({"id", "ids"}))]
    if not ids and len(names) > 1:
        names.sort(
            key=lambda name: (not parse_name(name).has(frozenset({"relevance", "relevant", "rel"})), name in named)
        )
    return table[(ids or names)[0]] if names else None


def _orders(table: Table, options: Options, relevance: Column | None, named: bool) -> list[Column]:
    """Scores before ranks. Unless they must be `named`, any columns of fractions will do."""
    if options.score or options.pred:
        return table.columns([table.require(name, "--score") for name in (*options.score, *options.pred)])
    free = [n for n in unclaimed(table, options) if not (relevance and n == relevance.name) and n not in table.wordy]
    scores = [c for c in table.columns([n for n in free if parse_name(n).predictive]) if c.numeric and not c.empty]
    scores = [column for column in scores if len(np.unique(sample(column.loose_numbers))) > 2] or scores
    # Beside a prediction, `bm25_score` is a feature. Of one model's probability and logit, one will do.
    sure = [column for column in scores if not parse_name(column.name).vague] or scores
    if sure:
        return list({parse_name(column.name).qualifier: column for column in reversed(sure)}.values())[::-1]
    ranks = [column for column in table.columns([name for name in free if is_rank(name)]) if column.numeric]
    unnamed = [] if ranks or named else table.columns([name for name in free if parse_name(name).role is None])
    return ranks or [column for column in unnamed if column.fractional]


def is_rank(name: str) -> bool:
    return parse_name(name).has(_RANKS) and not parse_name(name).has(frozenset({"score", "scores"}))


def gains_of(relevance: Column, options: Options) -> Array:
    """What is unjudged, or judged below zero, is not relevant."""
    if options.positive is None:
        return np.nan_to_num(grade_values(relevance)).clip(0)
    wanted = [label_key(level) == label_key(options.positive) for level in relevance.factor.levels]
    return np.array([*wanted, False], float)[relevance.factor.codes]
