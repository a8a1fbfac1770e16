"""Files and databases as tables in an engine. Nothing is downloaded, and no connection is made but the user's own."""

import glob
import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from reportgen.engines.dialects import DuckDB, Spark, optional, quoted_name
from reportgen.engines.tables import EngineTable, refuse
from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.reading.sources.content import Content, refusing_damage
from reportgen.reading.sources.folders import parts_of
from reportgen.reading.sources.formats import read_raw
from reportgen.reading.sources.json_lines import Lines
from reportgen.reading.sources.raw import Columnar, Sheets
from reportgen.reading.table.header import table_below_header
from reportgen.reading.wording import listed, quoted

_HEAD_BYTES = 2**20
_BATCH = 200_000
_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def files_of(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in (parts_of(path) if path.is_dir() else [path])]


def is_parquet(file: Path) -> bool:
    return Content("", file).head(4) == b"PAR1"


class Opener:
    """Whatever it opens is closed with the `stack`."""

    def __init__(self, options: Options, stack: ExitStack) -> None:
        self._options, self._stack = options, stack

    @cached_property
    def _folder(self) -> str:
        return self._stack.enter_context(TemporaryDirectory(prefix="reportgen-"))

    def _connect(self, database: str = ":memory:") -> Any:
        settings = _OFFLINE | {"temp_directory": self._folder}
        connection = optional("duckdb", "duckdb").connect(database, read_only=database != ":memory:", config=settings)
        self._stack.callback(connection.close)
        connection.execute("set enable_progress_bar = false")
        return connection

    @cached_property
    def _duckdb(self) -> Any:
        return self._connect()

    @cached_property
    def _spark(self) -> Any:
        return optional("pyspark.sql", "spark").SparkSession.builder.getOrCreate()

    def address(self, address: str) -> EngineTable:
        name = address.rstrip("/").rpartition("/")[2].partition("?")[0]
        kind = next((kind for kind in ("csv", "json", "orc") if f".{kind}" in name), "parquet")
        return EngineTable(name, Spark(), self._spark.read.load(address, kind, header=True))

    def files(self, name: str, paths: Sequence[Path]) -> EngineTable:
        files = files_of(paths)
        text = None if is_parquet(files[0]) else self._text_layout(name, files[0])
        if self._options.engine == "spark":
            return self._in_spark(name, paths, files, text)
        # DuckDB takes a star or a bracket in a name for a pattern.
        names, hive = [glob.escape(str(file.absolute())) for file in files], any(path.is_dir() for path in paths)
        if text is None:
            return self._parquet(name, names, hive)
        if isinstance(text, Lines):
            return EngineTable(name, DuckDB(), self._duckdb.read_json(names, hive_partitioning=hive))
        assert text.dialect is not None
        separator, quote, escape = text.dialect
        layout = {"sep": separator, "quotechar": quote, "escapechar": escape or quote, "skiprows": text.first_row - 1}
        columns = dict.fromkeys(text.names, "VARCHAR")
        # Its sniffer is off: it takes the rows above a ragged one for a title, and says nothing.
        frame = self._duckdb.read_csv(
            names, header=False, auto_detect=False, columns=columns, hive_partitioning=hive, **layout
        )
        return EngineTable(name, DuckDB(), frame, mark=text.mark, rows_above=text.first_row - 1)

    def _parquet(self, name: str, files: Sequence[str], hive: bool) -> EngineTable:
        """A row's place in its file is known to every thread, where its number in the table takes one thread."""
        listing = ", ".join("'" + file.replace("'", "''") + "'" for file in files)
        row = "(file_index::bigint << 40) + file_row_number + 1"
        frame = self._duckdb.sql(
            f'select *, {row} as "\1row" from read_parquet([{listing}], hive_partitioning = {hive})'
        )
        return EngineTable(name, DuckDB('"\1row"', hidden=["\1row"]), frame)

    def _text_layout(self, name: str, file: Path) -> Columnar | Lines:
        """By the usual reader, from the first lines."""
        with refusing_damage(name), pa.input_stream(str(file), compression="detect") as stream:
            head = stream.read(_HEAD_BYTES)
            notes: list[Any] = []
            raw = (
                None if b"\0" in head else read_raw(Content(name, head[: head.rfind(b"\n") + 1]), self._options, notes)
            )
        if notes or not isinstance(raw, Sheets | Lines):
            refuse(f"the format of {name}: it must be Parquet, or CSV or JSON Lines in UTF-8")
        return raw if isinstance(raw, Lines) else table_below_header(raw, self._options)

    def _in_spark(
        self, name: str, paths: Sequence[Path], files: Sequence[Path], text: Columnar | Lines | None
    ) -> EngineTable:
        # Hadoop takes no percent signs for escapes, and does take a star or a bracket for a pattern.
        names = ["file://" + re.sub(r"[][{}*?\\]", r"\\\g<0>", file.absolute().as_posix()) for file in files]
        reader = self._spark.read
        if paths[0].is_dir():
            reader = reader.option("basePath", "file://" + paths[0].absolute().as_posix())
        if text is None:
            return EngineTable(name, Spark(), reader.parquet(*names))
        if isinstance(text, Lines):
            # Spark sorts the keys, and their order is that of the models.
            frame, keys = reader.json(names), list(json.loads(text.content.head(_HEAD_BYTES).partition(b"\n")[0]))
            order = sorted(frame.columns, key=lambda key: keys.index(key) if key in keys else len(keys))
            return EngineTable(name, Spark(), frame.select(*(frame[frame.columns.index(key)] for key in order)))
        if text.first_row > 2:
            refuse("a title above the header, in Spark")
        assert text.dialect is not None
        separator, quote, escape = text.dialect
        frame = reader.csv(
            names, sep=separator, quote=quote, escape=escape or quote, header=text.first_row == 2, mode="FAILFAST"
        )
        return EngineTable(
            name,
            Spark(),
            frame.toDF(*text.names, *frame.columns[len(text.names) :]),
            mark=text.mark,
            rows_above=text.first_row - 1,
        )

    def database(self, path: Path, wanted: str) -> EngineTable:
        head = Content("", path).head(16) if path.is_file() else b""
        if head == b"SQLite format 3\0":
            return self._sqlite(path, wanted)
        if head[8:12] != b"DUCK":
            raise InputError(f"--table is for a DuckDB or SQLite file, and {path.name} is neither.")
        connection = self._connect(str(path.absolute()))
        found = connection.sql("select table_schema, table_name from information_schema.tables").fetchall()
        tables = {name if schema == "main" else f"{schema}.{name}": (schema, name) for schema, name in found}
        parts = tables[_table_named(wanted, list(tables), path)]
        return EngineTable(
            f"{path.name}: {wanted}", DuckDB(), connection.sql(f"from {'.'.join(map(quoted_name, parts))}"), wanted
        )

    def _sqlite(self, path: Path, wanted: str) -> EngineTable:
        """By way of Parquet, since DuckDB would have to download its own reader."""
        folder = Path(mkdtemp(dir=self._folder))
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with refusing_damage(path.name, sqlite3.Error, TypeError), closing(sqlite3.connect(uri, uri=True)) as database:
            tables = [
                name for (name,) in database.execute("select name from sqlite_master where type in ('table', 'view')")
            ]
            cursor = database.execute(f"select * from {quoted_name(_table_named(wanted, tables, path))}")
            names, files = [column[0] for column in cursor.description], list[str]()
            while rows := cursor.fetchmany(_BATCH):
                files.append(str(folder / f"{len(files)}.parquet"))
                pyarrow.parquet.write_table(pa.table(list(map(_column, zip(*rows, strict=True))), names), files[-1])
        if not files:
            raise InputError(f"{path.name}: the table {quoted(wanted)} has no rows.")
        frame = self._duckdb.read_parquet(list(map(glob.escape, files)), union_by_name=True)
        return EngineTable(f"{path.name}: {wanted}", DuckDB(), frame, wanted)


def _column(values: Sequence[object]) -> pa.Array:
    """SQLite lets a column hold both numbers and text."""
    mixed = len({isinstance(value, str) for value in values if value is not None}) > 1
    return pa.array([None if value is None else str(value) for value in values] if mixed else values)


def _table_named(wanted: str, tables: Sequence[str], path: Path) -> str:
    found = next((name for name in (wanted, *tables) if name in tables and name.casefold() == wanted.casefold()), None)
    if found is None:
        raise InputError(
            f"{path.name} has no table {quoted(wanted)}.{did_you_mean(wanted, tables)} It has {listed(tables)}."
        )
    return found
