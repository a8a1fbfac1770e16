"""The two forms that every format's values are brought to: a NumPy array of numbers, or Arrow text."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.predictions import Array
from reportgen.reading import limits
from reportgen.reading.numerals import spell
from reportgen.reading.sources.arrow import Arrow, chunks_of, from_numpy, from_texts, to_numpy

type Values = Array | Arrow
"""Numbers or Booleans with NaN for missing, as (n,) or (n, k); or text, plain or dictionary-encoded."""
_FLOAT_DIGITS = 15


def is_spark_vector(fields: Iterable[str]) -> bool:
    return {"type", "values"} <= set(fields := list(fields)) <= {"type", "size", "indices", "values"}


def _dense(vector: dict[str, Any]) -> list[float]:
    """Spark's type 1 is dense, and its type 0 lists only the entries that are not zero."""
    if vector.get("indices") is None or vector["type"] == 1:
        return vector["values"]
    if not 0 < vector["size"] <= limits.CLASSES:
        return []
    given = dict(zip(vector["indices"], vector["values"], strict=False))
    return [given.get(index, 0.0) for index in range(vector["size"])]


def is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def values_of_arrow(values: Arrow) -> Values:
    kind = values.type
    if pa.types.is_dictionary(kind):
        decoded = (
            pa.dictionary(kind.index_type, pa.large_string()) if pa.types.is_string_view(kind.value_type) else kind
        )
        return values_of_arrow(values.cast(decoded).cast(decoded.value_type))
    if is_text(kind):
        return values
    if pa.types.is_string_view(kind) or pa.types.is_null(kind):
        return values.cast(pa.large_string())
    if pa.types.is_decimal(kind) and kind.precision > _FLOAT_DIGITS:
        # As floats, long ids would be rounded into each other.
        return values.cast(pa.large_string())
    if pa.types.is_struct(kind) and is_spark_vector(field.name for field in kind):
        dense = pc.min(pc.struct_field(values, "type")).as_py() == 1
        return values_of_arrow(pc.struct_field(values, "values")) if dense else values_of_objects(values.to_pylist())
    if pa.types.is_date(kind):
        return values.cast(pa.string())
    if pa.types.is_timestamp(kind):
        # Without the zone, whose rules would need a database, and to the second where that loses nothing.
        plain = values.cast(pa.timestamp(kind.unit))
        seconds = plain.cast(pa.timestamp("s"), safe=False)
        return (seconds if seconds.cast(plain.type).equals(plain) else plain).cast(pa.string())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return to_numpy(values if kind == pa.float32() else values.cast(pa.float64()))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        # As floats, long ids would lose their last digits.
        return values.cast(pa.string()) if values.null_count else to_numpy(values)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        widths, flat = to_numpy(pc.list_value_length(values)), values_of_arrow(pc.list_flatten(values))
        if isinstance(flat, np.ndarray) and flat.size and (widths == widths[0]).all():
            return values_of_numpy(flat.reshape(len(values), -1))
    return values_of_objects(values.to_pylist())


def values_of_numpy(values: Array) -> Values:
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.dtype.kind == "M" and values.ndim == 1:
        return values_of_arrow(pa.array(values if values.dtype == "M8[D]" else values.astype("M8[us]")))
    if values.dtype.kind not in "biuf":
        return values_of_objects(values.tolist())
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        return values.astype(np.float64)
    return values


def values_of_objects(values: Sequence[Any]) -> Values:
    """From Python's values, as JSON, a workbook or a caller gives them."""
    kinds = set(map(type, values))
    if kinds - {type(None)} == {dict} and all(value is None or is_spark_vector(value) for value in values):
        return values_of_objects([value and _dense(value) for value in values])
    if kinds == {str}:
        return from_texts(values)
    exact = int not in kinds or float not in kinds or all(abs(v) < 2**53 for v in values if type(v) is int)
    if kinds <= {float, int, type(None)} and float in kinds and exact:
        return np.array(values, dtype=np.float64)
    if kinds in ({int}, {bool}) or (kinds <= {list, tuple, np.ndarray} and len(set(map(len, values))) == 1):
        try:
            array = np.array(values)
        except ValueError:
            array = np.array(None)
        if array.dtype.kind in ("biu" if kinds == {int} else "biuf") and array.ndim <= 2 and array.size:
            return values_of_numpy(array)
    return from_texts([text_of(value) for value in values])


def text_of(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps(list(value), ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float):
        return "" if np.isnan(value) else spell(value)
    return "" if value is None else str(value)


def as_text(cells: Values) -> Arrow:
    if not isinstance(cells, np.ndarray):
        return cells.cast(pa.large_string())
    if cells.dtype.kind in "iu" and cells.ndim == 1:
        return from_numpy(cells).cast(pa.large_string())
    return from_texts([text_of(value) for value in cells.tolist()])


def named_codes(codes: Array, names: Sequence[str]) -> Values:
    return from_texts(names).take(from_numpy(codes))


def concatenate(parts: Sequence[Values]) -> Values:
    if all(isinstance(part, np.ndarray) for part in parts) and len({part.shape[1:] for part in parts}) == 1:
        return np.concatenate(parts)
    return pa.chunked_array([chunk for part in parts for chunk in chunks_of(as_text(part))], pa.large_string())


def take(cells: Values, rows: Array) -> Values:
    """The given rows; -1 gives a missing value."""
    found = rows >= 0
    if isinstance(cells, np.ndarray) and (found.all() or cells.dtype.kind == "f" or cells.ndim == 2):
        taken = cells[rows]
        return taken if found.all() else np.where(found.reshape(-1, *[1] * (cells.ndim - 1)), taken, np.nan)
    indices = from_numpy(np.maximum(rows, 0), found)
    few = not isinstance(cells, np.ndarray) and pa.types.is_dictionary(cells.type)
    return as_text(cells.take(indices)) if few else as_text(cells).take(indices)
