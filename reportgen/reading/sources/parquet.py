"""Parquet."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading.limits import check_rows
from reportgen.reading.sources.content import Content, refusing_damage
from reportgen.reading.sources.raw import Columnar
from reportgen.reading.sources.values import Values, values_of_arrow


def read_parquet(content: Content) -> Columnar:
    from pyarrow.parquet import ParquetFile

    with content.open_arrow() as stream:
        parquet = ParquetFile(stream)
        paths = dict(_leaves(parquet.schema_arrow, ()))
        check_rows(content.file, parquet.metadata.num_rows)

    def read_one(name: str) -> Values:
        top, *inner = paths[name]
        with refusing_damage(content.file), content.open_arrow() as stream:
            values = ParquetFile(stream).read([top]).column(0)
            cells = values_of_arrow(pc.struct_field(values, inner) if inner else values)
        del values
        pa.default_memory_pool().release_unused()
        return cells

    return Columnar(content.file, list(paths), lambda names: {n: read_one(n) for n in names})


def _leaves(fields: Any, above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for field in fields:
        path = (*above, field.name)
        if not pa.types.is_struct(field.type):
            yield ".".join(path), path
        elif {inner.name for inner in field.type} == {"type", "size", "indices", "values"}:
            yield ".".join(path), (*path, "values")  # A vector, as Spark stores it.
        else:
            yield from _leaves(field.type, path)
