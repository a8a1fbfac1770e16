"""The table inside a JSON document."""

from collections.abc import Iterator
from typing import Any

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.sources.content import refusing_damage
from reportgen.reading.sources.json_lines import Lines
from reportgen.reading.sources.json_text import too_deep
from reportgen.reading.sources.raw import VALUES, Columnar, Document, columnar, is_wordy, lazy_columns
from reportgen.reading.sources.values import Values, concatenate, is_spark_vector, values_of_objects
from reportgen.reading.vocabulary import parse_name
from reportgen.reading.wording import listed


def table_in_document(document: Document) -> Columnar:
    try:
        flat = dict(_flatten(_columns(document.file, document.value), ""))
    except RecursionError:
        raise too_deep(document.file) from None
    if len(set(map(len, flat.values()))) > 1:
        return columnar(document.file, flat)
    return lazy_columns(document.file, flat)


def table_in_lines(lines: Lines) -> Columnar:
    """The first lines show which fields are nested, and those are named `a.b`."""
    file, first = lines.content.file, _of_records(lines.first_records())
    try:
        examples = {key: dict(_flatten({key: values}, "")) for key, values in first.items()}
    except RecursionError:
        raise too_deep(file) from None
    owners = {name: key for key in lines.keys(list(first)) for name in examples.get(key) or [key]}

    def read(names: list[str]) -> dict[str, Values]:
        parts: dict[str, list[Values]] = {name: [] for name in names}
        with refusing_damage(file):
            for block in lines.values(list(dict.fromkeys(owners[name] for name in names))):
                for name, key in ((name, owners[name]) for name in names if block[owners[name]]):
                    own = block[key] if name == key else [_inner(value, name[len(key) + 1 :]) for value in block[key]]
                    parts[name].append(values_of_objects(own))
        return {name: own[0] if len(own) == 1 else concatenate(own) for name, own in parts.items()}

    wordy = frozenset(name for own in examples.values() for name, values in own.items() if is_wordy(values))
    return Columnar(file, list(owners), read, wordy=wordy)


def _inner(value: Any, path: str) -> Any:
    if not isinstance(value, dict) or path in value:
        return value[path] if isinstance(value, dict) else None
    return next((_inner(own, path[len(key) + 1 :]) for key, own in value.items() if path.startswith(key + ".")), None)


def _columns(file: str, document: Any) -> dict[str, list[Any]]:
    """From a list of records, lists by name, either of them inside an object, or records by id."""
    if isinstance(document, list):
        return _of_records(document) if document and _all_objects(document) else {VALUES: document}
    if not isinstance(document, dict) or not document:
        raise InputError(f"{file} holds no table.")
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if {"columns", "data"} <= set(lists) and all(isinstance(row, list) for row in lists["data"]):
        return _of_records([dict(zip(map(str, lists["columns"]), row, strict=True)) for row in lists["data"]])
    tables = [key for key, value in lists.items() if _all_objects(value)]
    if len(tables) > 1:
        raise InputError(f"{file} holds several lists of records, {listed(tables)}. Save each in a file of its own.")
    if tables:
        return _of_records(lists[tables[0]])
    named = [key for key in list(document)[:1000] if parse_name(key).role not in (None, "aside", "key")]
    if longest := max((len(lists[key]) for key in named if key in lists), default=0):
        return {key: value for key, value in lists.items() if len(value) == longest or key in named}
    return _of_mappings(file, document, by_column=bool(named))


def _of_mappings(file: str, document: dict[str, Any], by_column: bool) -> dict[str, list[Any]]:
    values = list(document.values())
    if not _all_objects(values):
        return {"id": list(document), VALUES: values}
    if len(values) == 1 and not by_column:
        return _columns(file, values[0])
    if (not by_column and len(values) > len(values[0])) or any(parse_name(key).predictive for key in values[0]):
        return {"id": list(document), **_of_records(values)}
    index = list(dict.fromkeys(key for column in values for key in column))
    return {"index": index, **{name: [column.get(key) for key in index] for name, column in document.items()}}


def _all_objects(values: list[Any]) -> bool:
    return set(map(type, values)) - {type(None)} == {dict}


def _keys(records: list[Any]) -> list[str]:
    return list(dict.fromkeys(key for shape in dict.fromkeys(map(tuple, records)) for key in shape))


def _are_scattered(records: list[Any], keys: list[str]) -> bool:
    return len(keys) > limits.COLUMNS or len(keys) * len(records) > 100 * sum(map(len, records)) + 10**6


def _has_fields(values: list[Any]) -> bool:
    """Whether each value is a record of columns. A vector is one value, and so is a bag of words."""
    if not _all_objects(values):
        return False
    records = [value or {} for value in values]
    keys = _keys(records)
    return not is_spark_vector(keys) and not _are_scattered(records, keys)


def _of_records(records: list[Any]) -> dict[str, list[Any]]:
    records = [record or {} for record in records]
    keys = _keys(records)
    if _are_scattered(records, keys):
        raise ValueError("its records have hardly any keys in common")
    return {key: [record.get(key) for record in records] for key in keys}


def _flatten(columns: dict[str, list[Any]], prefix: str, depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    if depth > limits.JSON_NESTING:
        raise RecursionError
    for key, values in columns.items():
        if _has_fields(values):
            yield from _flatten(_of_records(values), f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, values
