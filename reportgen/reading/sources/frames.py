"""The caller's DataFrames, Series, arrays and lists as cells. pandas is never imported: its objects bring it."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.reading.sources.arrow_files import columns_of_arrow
from reportgen.reading.sources.raw import Columnar, Lazy, is_wordy, unique_names
from reportgen.reading.sources.values import Values, text_of, values_of_arrow, values_of_numpy, values_of_objects

_LAZY_FRAMES = {"duckdb": "DuckDBPyRelation", "polars": "LazyFrame", "pyspark": "DataFrame", "ibis": "Table"}


def is_pandas(value: object, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, kind) for kind in kinds))


def is_frame(value: object) -> bool:
    return is_pandas(value, "DataFrame") or isinstance(value, pa.Table | Records | Lazy)


@dataclass(frozen=True)
class Records:
    """Rows as dicts."""

    rows: Sequence[Mapping[Any, Any]]


def as_frame(value: Any) -> Any:
    """Any library's table as one that `is_frame`, and its column as an Arrow array. All else stays as it is."""
    if is_frame(value) or is_pandas(value, "Series") or isinstance(value, str | bytes | np.ndarray | Mapping):
        return value
    library = type(value).__module__.partition(".")[0].lstrip("_")
    if any(kind.__name__ == _LAZY_FRAMES.get(library) for kind in type(value).__mro__):
        return Lazy(value, library)
    if hasattr(type(value), "__arrow_c_stream__"):
        streamed = pa.chunked_array(value)
        return pa.Table.from_struct_array(streamed) if pa.types.is_struct(streamed.type) else streamed
    if not isinstance(value, Iterable):
        return value
    # An iterator can be gone through only once.
    items = list(value) if isinstance(value, Iterator) else value
    first = next(iter(items), None)
    if isinstance(first, pa.RecordBatch):
        return pa.Table.from_batches(items)
    return Records(list(items)) if isinstance(first, Mapping) else items


def columns_of_frame(file: str, frame: Any) -> Columnar:
    if isinstance(frame, pa.Table):
        frame = frame.rename_columns(unique_names(frame.column_names))
        return columns_of_arrow(file, frame.schema, frame.column, frame[:100])
    if isinstance(frame, Records):
        if not all(isinstance(row, Mapping) for row in frame.rows):
            raise InputError("The rows are dicts at first, and then something else.")
        keys = {str(key): key for row in frame.rows for key in row}
        return Columnar(
            file, list(keys), lambda names: {n: values_of(n, [row.get(keys[n]) for row in frame.rows]) for n in names}
        )
    index = frame.index
    levels = [index.get_level_values(at) for at, name in enumerate(index.names) if name is not None]
    levels = [level for level in levels if level.name not in frame.columns]
    names = [*(level.name for level in levels), *frame.columns]
    spelled = (" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names)
    values = [*levels, *(frame.iloc[:, at] for at in range(frame.shape[1]))]
    columns = dict(zip(unique_names(spelled), values, strict=True))
    wordy = frozenset(n for n, own in columns.items() if own.dtype.kind == "O" and is_wordy(list(own.array[:100])))
    return Columnar(file, list(columns), lambda names: {n: values_of(n, columns[n]) for n in names}, wordy=wordy)


def headers_of(value: Any) -> tuple[str, ...] | None:
    """The names of a matrix's columns, unless they only count them."""
    if isinstance(value, pa.Table) and value.num_columns > 1:
        return tuple(value.column_names)
    if not is_pandas(value, "DataFrame") or is_pandas(value.columns, "RangeIndex") or value.shape[1] < 2:
        return None
    return tuple(map(text_of, value.columns))


def values_of(name: str, value: Any) -> Values:
    if is_pandas(value, "Series", "Index", "Categorical"):
        return _cells_of_series(value)
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return values_of_arrow(value)
    if isinstance(value, pa.Table):
        return values_of(name, np.column_stack([column.to_numpy() for column in value.columns]))
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return values_of_objects([item.tolist() if hasattr(item, "tolist") else item for item in value])
    if is_pandas(value, "DataFrame") and value.shape[1] > 1 and all(kind.kind in "biuf" for kind in value.dtypes):
        return values_of_numpy(value.to_numpy(dtype=float, na_value=np.nan))
    if isinstance(value, np.ma.MaskedArray):
        return values_of_objects(value.tolist())
    array = None if isinstance(value, Mapping) else np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if array is None or array.ndim not in (1, 2):
        raise InputError(
            f"{name} should hold a value or a list of values for each row, but is a {type(value).__name__}."
        )
    # A view that cannot be written to, so that nothing downstream can change the caller's array.
    array = array.view()
    array.flags.writeable = False
    return values_of_numpy(array)


def _cells_of_series(series: Any) -> Values:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return values_of(str(series.name), series.to_numpy())
    try:
        return values_of_arrow(pa.array(series, from_pandas=True))
    except pa.ArrowException, OverflowError, UnicodeError:
        absent = np.asarray(series.isna())
        return values_of_objects([None if gone else item for item, gone in zip(series.tolist(), absent, strict=True)])


def check_same_order(values: Mapping[str, Any]) -> None:
    """Arrays are paired by position, which would be wrong for pandas objects that hold the same rows in two orders."""
    indexed = [(name, value.index) for name, value in values.items() if is_pandas(value, "Series", "DataFrame")]
    for name, index in indexed[1:]:
        first, expected = indexed[0]
        if len(index) == len(expected) and not index.equals(expected) and index.isin(expected).all():
            raise InputError(
                f"{first} and {name} have the same index in different orders. Reindex one of them or, to pair them "
                "by position, pass .to_numpy()."
            )
