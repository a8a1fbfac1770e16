"""The numbers of a report's tables, unrounded and for every model, by lasting names."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from msgspec.structs import asdict

from reportgen.language.printable import printable, unmarked
from reportgen.language.voice import Voice
from reportgen.results import Estimate, Evaluation, LastValue, Model, Record, Slice, Tally, Test

type Row = dict[str, Any]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[\d.]+")
_OF_MODEL = (
    *("n", "groups", "effective_n", "rows_without_truth", "rows_without_prediction"),
    *("score_kind", "threshold", "threshold_rule"),
)


def _cells(value: object, name: str = "") -> Row:
    """A value as columns. An estimate has three, and a record or a dict one for each part. Curves have none."""
    if isinstance(value, Estimate):
        prefix = "" if name in ("value", "estimate") else f"{name}_"
        return {name if prefix else "value": value.value, f"{prefix}low": value.low, f"{prefix}high": value.high}
    if isinstance(value, Record | dict):
        parts = asdict(value) if isinstance(value, Record) else value
        prefix = f"{name}_" if name else ""
        return {key: cell for part, own in parts.items() for key, cell in _cells(own, prefix + part).items()}
    if isinstance(value, list):
        return {name: ", ".join(value)} if value and isinstance(value[0], str) else {}
    return {} if value is None else {name: value}


def _rows(records: Iterable[Record | Row | None], without: Iterable[str] = (), **keys: object) -> Iterator[Row]:
    """A row for each record or, where it has `metrics`, for each of those."""
    for record in filter(None, records):
        fields = {**keys, **(asdict(record) if isinstance(record, Record) else record)}
        fields = {name: value for name, value in fields.items() if name not in without}
        metrics, held_out = fields.pop("metrics", None), fields.pop("held_out", {})
        for id, estimate in metrics.items() if metrics else ():
            yield _cells(fields | {"metric": id, "value": estimate, "held_out": held_out.get(id)})
        if metrics is None:
            yield _cells(fields)


def _columns(record: Record | None, model: str) -> Iterator[Row]:
    """Of a record whose fields are lists of one length."""
    fields = asdict(record) if record else {}
    return ({"model": model, **dict(zip(fields, row, strict=True))} for row in zip(*fields.values(), strict=True))


def metric_rows(model: Model) -> Iterator[Row]:
    """Without the metrics that this kind of input cannot have."""
    for id, e in model.metrics.items():
        if not (e.reason or "").startswith("needs_"):
            told = {"trivial": model.trivial.get(id), "method": e.method, "reason": e.reason}
            yield {"model": model.name, "metric": id, **_cells(e, "value"), **told}


def _of_model(e: Evaluation, m: Model) -> dict[str, Iterable[Row]]:
    def rows(records: Iterable[Record | Row | None], *without: str) -> Iterator[Row]:
        return _rows(records, without, model=m.name)

    cells = m.confusion_cells or [(t, p, n) for t, row in enumerate(m.confusion or ()) for p, n in enumerate(row)]
    forecast, cutoffs, odds = m.forecast, m.by_cutoff, m.odds
    return {
        "metrics": metric_rows(m),
        "models": rows([{name: getattr(m, name) for name in _OF_MODEL}]),
        "confusion": rows({"truth": e.classes[t], "predicted": e.classes[p], "count": n} for t, p, n in cells),
        "classes": rows({"class": label, "n": m.support[label], "metrics": own} for label, own in m.per_class.items()),
        "most_confused": rows(m.most_confused),
        "thresholds": _columns(m.curves and m.curves.thresholds, m.name),
        "operating_points": rows(m.operating_points),
        "at_prevalence": rows([{"metrics": m.at_prevalence}]),
        "net_benefit": rows(m.net_benefit),
        "top_shares": rows(m.top_shares),
        "calibration": rows(m.calibration.bins if m.calibration else ()),
        "odds": rows({"rows": kind, **asdict(getattr(odds, kind))} for kind in ("flagged", "cleared") if odds),
        "posterior": rows([m.posterior]),
        "changes": rows([m.changes]),
        "relabellings": rows(m.changes.commonest if m.changes else ()),
        "class_changes": rows({"class": label, **asdict(own)} for label, own in m.class_changes.items()),
        "matched": rows(m.matched),
        "by_target": rows(
            {"from": own.low, "to": own.high, "n": own.n, "metrics": own.metrics}
            for own in (m.residuals.by_target if m.residuals else ())
        ),
        "folds": rows(m.folds),
        "training": rows([m.training and {"metrics": m.training.metrics}]),
        "training_gaps": rows([m.training], "metrics"),
        "horizons": rows(forecast.horizons if forecast else ()),
        "series": rows(forecast.weakest_series if forecast else ()),
        "last_value": rows([forecast and forecast.last_value and _beside_last_value(forecast.last_value)]),
        "cutoffs": rows(
            {"k": k, "metrics": {id: own[at] for id, own in cutoffs.metrics.items()}}
            for at, k in enumerate(cutoffs.k if cutoffs else ())
            if cutoffs
        ),
        "examples": rows(m.examples),
        "broken_examples": rows(m.broken_examples),
    }


def _beside_last_value(last: LastValue) -> Row:
    return asdict(last) | {"value": last.value + (last.difference.value or 0), "last_value": last.value}


def _history(e: Evaluation) -> Iterator[Row]:
    for trend in e.history.trends if e.history else ():
        for id, values in trend.metrics.items():
            for at, value in enumerate(values):
                run = {"model": trend.model, "created": trend.created[at], "passed": trend.passed[at], "metric": id}
                yield _cells(run | {"value": value, "level": trend.levels[id][at] if id in trend.levels else None})


def _of_all(e: Evaluation) -> dict[str, Iterable[Row]]:
    ranking = e.ranking
    return {
        "tests": _rows(_with_pair(test) for test in e.tests),
        "slices": _rows(_of_slice(own, {"metrics": own.metrics}) for own in e.slices),
        "slice_tests": _rows(_of_slice(own, asdict(own.against_others)) for own in e.slices if own.against_others),
        "slice_changes": _rows(_of_slice(own, asdict(change)) for own in e.slices for change in own.changes),
        "found_slices": _rows(
            {**asdict(own), "metrics": None, "value": own.metrics[e.primary_metric]} for own in e.found_slices
        ),
        "gaps": _rows(e.gaps),
        "factors": _rows(e.factors),
        "timeline": _rows(e.timeline),
        "datasets": (
            {"model": model, "dataset": dataset, "metric": e.primary_metric, "value": score}
            for model, scores in (ranking.scores.items() if ranking else ())
            for dataset, score in zip(ranking.datasets if ranking else (), scores, strict=True)
        ),
        "mean_ranks": (
            {"model": own, "mean_rank": rank} for own, rank in (ranking.mean_ranks if ranking else {}).items()
        ),
        "wins": _rows(_with_pair(tally) for tally in (ranking.tallies if ranking else ())),
        "costs": (
            {"truth": e.classes[truth], "predicted": e.classes[predicted], "cost": cost}
            for truth, row in enumerate(e.settings.costs or ())
            for predicted, cost in enumerate(row)
        ),
        "gates": _rows(e.gates),
        "history": _history(e),
        "inputs": _rows(e.inputs, ["unused"]),
    }


def _with_pair(record: Test | Tally) -> Row:
    """A pair's difference is the model minus the rival. A test of all models names neither."""
    fields = asdict(record)
    models = fields.pop("models")
    fields.pop("terms", None)
    return dict(zip(("model", "rival"), models if len(models) < 3 else (), strict=False)) | fields


def _of_slice(piece: Slice, more: Row) -> Row:
    return {"model": piece.model, "column": piece.column, "level": piece.level, "n": piece.n, **more}


def data_tables(e: Evaluation, voice: Voice) -> dict[str, list[Row]]:
    """Those that have rows, each with the same columns in every row. A metric also has its name in the language."""
    tables: dict[str, list[Row]] = {}
    for part in (*(_of_model(e, model) for model in e.models), _of_all(e)):
        for name, rows in part.items():
            tables.setdefault(name, []).extend(rows)
    names = cache(lambda id: unmarked(voice.name(id)) if id else None)
    for rows in tables.values():
        columns = list(dict.fromkeys(column for row in rows for column in row))
        for at, row in enumerate(rows):
            rows[at] = {column: row.get(column) for column in columns}
            rows[at] |= {"metric_name": names(row.get("metric"))} if "metric" in columns else {}
    return {name: rows for name, rows in tables.items() if rows}


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, quoted or not."""
    if not isinstance(cell, str):
        return cell
    return "'" * bool(_FORMULA.match(cell) and not _NUMBER.fullmatch(cell)) + printable(cell)


def as_csv(rows: list[Row]) -> bytes:
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_STRINGS).writerows(
        map(_as_text, row) for row in (rows[0], *map(dict.values, rows))
    )
    # Without a byte order mark, Excel does not take it for UTF-8.
    return file.getvalue().encode("utf-8" if file.getvalue().isascii() else "utf-8-sig")
