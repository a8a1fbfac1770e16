"""The formats that have typed columns: Parquet, ORC, Feather and Delta tables."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading.limits import check_rows
from reportgen.reading.sources.arrow import Arrow
from reportgen.reading.sources.content import Content, refusing_damage
from reportgen.reading.sources.folders import delta_table
from reportgen.reading.sources.raw import Columnar, is_wordy
from reportgen.reading.sources.values import Values, is_spark_vector, is_text, values_of_arrow


def columns_of_arrow(file: str, schema: Any, read_field: Callable[[str], Arrow], head: Any = None) -> Columnar:
    """`read_field` gives one of the schema's own fields. Nested ones are named `a.b`. `head` is the first rows."""
    paths = dict(_leaves(schema, ()))

    def read_one(name: str) -> Values:
        top, *inner = paths[name]
        with refusing_damage(file):
            field = read_field(top)
            values = values_of_arrow(pc.struct_field(field, inner) if inner else field)
        del field
        pa.default_memory_pool().release_unused()
        return values

    texts = [field.name for field in (() if head is None else head.schema) if is_text(field.type)]
    wordy = frozenset(name for name in texts if is_wordy(head.column(name).to_pylist()))
    return Columnar(file, list(paths), lambda names: {name: read_one(name) for name in names}, wordy=wordy)


def _leaves(fields: Any, above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for field in fields:
        path = (*above, field.name)
        if pa.types.is_struct(field.type) and not is_spark_vector(inner.name for inner in field.type):
            yield from _leaves(field.type, path)
        else:
            yield ".".join(path), path


def _by_column(content: Content, opened: Callable[[Any], Any]) -> Callable[[str], Arrow]:
    def read_field(name: str) -> Arrow:
        with content.open_arrow() as stream:
            return opened(stream).read([name]).column(0)

    return read_field


def read_parquet(content: Content) -> Columnar:
    from pyarrow.parquet import ParquetFile

    with content.open_arrow() as stream:
        parquet = ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        check_rows(content.file, parquet.metadata.num_rows)
        texts = [field.name for field in parquet.schema_arrow if is_text(field.type)]
        head = next(parquet.iter_batches(100, columns=texts), None) if texts else None
        return columns_of_arrow(content.file, parquet.schema_arrow, _by_column(content, ParquetFile), head)


def read_orc(content: Content) -> Columnar:
    from pyarrow.orc import ORCFile

    with content.open_arrow() as stream:
        orc = ORCFile(stream)
        check_rows(content.file, orc.nrows)
        return columns_of_arrow(content.file, orc.schema, _by_column(content, ORCFile))


def read_feather(content: Content) -> Columnar:
    """Arrow's own format, as a file or as the stream that Hugging Face's data sets keep."""
    opened = pa.ipc.open_file if content.head(6) == b"ARROW1" else pa.ipc.open_stream
    with content.open_arrow() as stream:
        schema = opened(stream).schema

    def read_field(name: str) -> Arrow:
        only = pa.ipc.IpcReadOptions(included_fields=[schema.names.index(name)])
        with content.open_arrow() as stream:
            return opened(stream, options=only).read_all().column(0)

    return columns_of_arrow(content.file, schema, read_field)


def read_delta(file: str, folder: Path) -> Columnar:
    dataset = delta_table(folder).to_pyarrow_dataset()
    return columns_of_arrow(file, dataset.schema, lambda name: dataset.to_table([name]).column(0))
