"""The Python API's arguments as sources and options."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.reading.sources.files import Data, Declared, Source
from reportgen.reading.sources.frames import (
    as_frame,
    check_same_order,
    columns_of_frame,
    headers_of,
    is_frame,
    is_pandas,
    values_of,
)
from reportgen.reading.sources.raw import Lazy, columnar

FRAME_OPTIONS = "reportgen"
"""The key, in a DataFrame's `attrs`, of options that its maker knows and its values may not show."""
_SINGLE_COLUMNS = (
    "truth",
    "id",
    "model_column",
    "fold",
    "repeat",
    "split",
    "group",
    "weight",
    "count",
    "time",
    "query",
)
_COLUMNS = (*_SINGLE_COLUMNS, "pred", "score", "grade", "by", "lower", "upper")
_IN_MEMORY = "data"
_ONLY_MODEL = "model"


def gather(inputs: Sequence[object], keywords: Mapping[str, object]) -> tuple[list[Source], dict[str, object]]:
    """Sources for `read`, and the keywords with a column's name in the place of each array."""
    inputs = [_framed(value) for value in inputs]
    options = {key: _framed(value) if key in _COLUMNS else value for key, value in keywords.items()}
    for frame in inputs:
        known = getattr(frame, "attrs", {}).get(FRAME_OPTIONS, {}) if is_pandas(frame, "DataFrame") else {}
        options = {key: value for key, value in known.items() if key not in _COLUMNS or value in frame} | options
    for value in inputs:
        if not (_holds_tables(value) or _is_array(value)):
            raise InputError(
                f"evaluate cannot read a {type(value).__name__}. It takes paths, arrays, lists of dicts, and frames "
                "of pandas, Spark, Polars or Ibis, or that have Arrow's stream interface."
            )
    if _are_arrays(inputs):
        if len(inputs) != 2 or options.get("truth") is not None or options.get("pred") is not None:
            raise InputError(
                f"evaluate cannot read {' and '.join(f'a {type(value).__name__}' for value in inputs)} as a table. For "
                "arrays, give the truth and then the predictions, as in evaluate(y_true, {'a': a, 'b': b})."
            )
        options["truth"], options["pred"], inputs = *inputs, ()
    tables = [data for value in inputs for data in _tables(value)]
    arrays = {key: options[key] for key in _SINGLE_COLUMNS if _is_array(options.get(key))}
    options |= {key: key for key in arrays}
    models = _take_models(options, arrays, named_only=bool(tables))
    _take_slices(options, arrays)
    _take_grades(options, arrays)
    if not arrays:
        return list(tables), options
    frames = {f"table {at + 1}": value for at, value in enumerate(inputs) if is_frame(value)}
    check_same_order(dict(list(frames.items())[:1]) | arrays)
    cells = {name: values_of(name, values) for name, values in arrays.items()}
    headers = {name: found for name, values in arrays.items() if (found := headers_of(values))}
    if tables:
        return [replace(data, added=cells, headers=headers, models=models) for data in tables], options
    return [Data(columnar(_IN_MEMORY, cells), _ONLY_MODEL, headers=headers, models=models)], options


def _framed(value: Any) -> Any:
    """Also in a dict by name, or in a list of frames."""
    if isinstance(value, dict):
        return {key: as_frame(item) for key, item in value.items()}
    value = as_frame(value)
    if isinstance(value, list | tuple) and value and hasattr(type(value[0]), "columns"):
        return [as_frame(item) for item in value]
    return value


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_array(value: object) -> bool:
    return value is not None and not _is_path(value) and hasattr(value, "__len__")


def _holds_tables(value: object) -> bool:
    items = (
        list(value.values()) if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [value]
    )
    return bool(items) and all(_is_path(item) or is_frame(item) for item in items)


def _are_arrays(inputs: Sequence[object]) -> bool:
    if len(inputs) == 1 and isinstance(inputs[0], Mapping):
        return False
    if not all(map(_holds_tables, inputs)):
        return True
    # Two lists of words are labels, and not lists of paths, unless the first word is a file.
    words = len(inputs) == 2 and isinstance(inputs[0], list | tuple) and isinstance(inputs[0][0], str)
    return words and not os.path.exists(inputs[0][0])  # type: ignore[index]


def _tables(value: Any, name: str | None = None) -> list[Data]:
    if _is_path(value):
        return [Data(value, name)]
    if isinstance(value, Lazy):
        return [Data(value, name or _ONLY_MODEL)]
    if is_frame(value):
        return [Data(columns_of_frame(name or _IN_MEMORY, value), name or _ONLY_MODEL)]
    if not isinstance(value, Mapping):
        return [data for item in value for data in _tables(item)]
    if _holds_tables(value):
        return [data for key, item in value.items() for data in _tables(item, str(key))]
    columns = {str(key): values_of(str(key), item) for key, item in value.items()}
    return [Data(columnar(_IN_MEMORY, columns), _ONLY_MODEL)]


def _are_names(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _take_models(options: dict[str, object], arrays: dict[str, object], named_only: bool) -> tuple[Declared, ...]:
    """`named_only`: there is a table, so a list of strings names its columns."""
    models: dict[str, dict[str, str]] = {}
    for role in ("pred", "score"):
        value = options.get(role)
        if not _is_array(value) or (_are_names(value) and (named_only or not value)):
            continue
        del options[role]
        for model, values in value.items() if isinstance(value, Mapping) else [(_ONLY_MODEL, value)]:
            column = f"{role}[{model}]" if isinstance(value, Mapping) else role
            arrays[column] = values
            models.setdefault(str(model), {})[role] = column
    if models and (options.get("pred") or options.get("score")):
        raise InputError("Give pred and score both as arrays or both as names of columns.")
    return tuple((model, columns.get("pred"), columns.get("score")) for model, columns in models.items())


def _take_slices(options: dict[str, object], arrays: dict[str, object]) -> None:
    value: Any = options.get("by")
    if not _is_array(value) or (_are_names(value) and len(set(value)) == len(value)):
        return
    if isinstance(value, pa.Table):
        value = dict(zip(value.column_names, value.columns, strict=True))
    named = value.items() if isinstance(value, Mapping) or is_frame(value) else [(getattr(value, "name", None), value)]
    slices = {"by" if name is None else str(name): values for name, values in named}
    # A slice may be called as a role is, such as `group`.
    slices = {f"{name} (by)" if name in arrays else name: values for name, values in slices.items()}
    arrays |= slices
    options["by"] = list(slices)


def _take_grades(options: dict[str, object], arrays: dict[str, object]) -> None:
    value: Any = options.get("grade")
    if _is_array(value) and not (_are_names(value) and len(set(value)) == len(value)):
        named = {str(name): own for name, own in value.items()} if isinstance(value, Mapping) else {"grade": value}
        arrays |= named
        options["grade"] = list(named)
