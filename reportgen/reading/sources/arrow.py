"""Arrow to NumPy and back, by way of their buffers: Arrow's own conversions import pandas, which takes 0.4 s."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.predictions import Array

Arrow = Any
"""An Arrow array, chunked or not."""

_FLOATS = {"double": "float64", "float": "float32", "halffloat": "float16"}


def chunks_of(values: Arrow) -> list[Arrow]:
    return list(values.chunks) if isinstance(values, pa.ChunkedArray) else [values]


def to_numpy(values: Arrow, null: float = np.nan) -> Array:
    """Numbers or Booleans, with `null` in the place of nulls."""
    array = _buffers(values.cast(pa.uint8())).view(bool) if pa.types.is_boolean(values.type) else _buffers(values)
    return np.where(to_numpy(values.is_null()), null, array) if values.null_count else array


def _buffers(values: Arrow) -> Array:
    dtype = np.dtype(_FLOATS.get(str(values.type), str(values.type)))
    parts = [
        np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in chunks_of(values)
        if len(chunk)
    ]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])


def from_numpy(values: Array, valid: Array | None = None) -> Arrow:
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if values.dtype == bool:
        return from_numpy(values.view(np.uint8), valid).cast(pa.bool_())
    validity = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(values)])


def from_texts(texts: Sequence[str]) -> Arrow:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def encode(values: Arrow) -> tuple[Array, Arrow]:
    """Each value's code, -1 for null, and the distinct values that the codes index."""
    chunked = pa.chunked_array(chunks_of(values), values.type)
    chunked = chunked.unify_dictionaries() if pa.types.is_dictionary(values.type) else chunked.dictionary_encode()
    if not chunked.num_chunks:
        return np.empty(0, np.int32), from_texts([])
    indices = pa.chunked_array([chunk.indices for chunk in chunked.chunks])
    return to_numpy(indices, null=-1), chunked.chunks[-1].dictionary
