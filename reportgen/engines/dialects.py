"""The little that Narwhals does not offer alike on every engine: hashes, lenient casts and row numbers."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from reportgen.errors import InputError

ROW = "row"
"""Each row's number. All other columns are called c0, c1..., so that no name of the user's is ever in a query."""


def optional(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"This needs {module}. Install reportgen with its [{extra}] extra.") from None


def aliases(count: int) -> list[str]:
    return [f"c{position}" for position in range(count)]


class Dialect:
    name: str
    needs: tuple[str, str] = ("narwhals", "lazy")
    """A module, and the extra that brings it."""

    def names(self, frame: Any) -> list[str]:
        return list(frame.columns)

    def numbered(self, frame: Any) -> Any:
        """With its columns renamed, and a `ROW` that is the same in every query."""
        raise NotImplementedError

    def adding(self, frame: Any, name: str, expression: Any) -> Any:
        raise NotImplementedError

    def hashed(self, frame: Any, column: str) -> Any:
        """From 0 to 2^31."""
        raise NotImplementedError

    def number(self, frame: Any, column: str, mark: str) -> Any:
        """Null for text that is none."""
        raise NotImplementedError

    def seconds(self, frame: Any, column: str) -> Any:
        raise NotImplementedError

    def failures(self) -> tuple[type[Exception], ...]:
        raise NotImplementedError


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _as_double(column: str, mark: str) -> str:
    text = column if mark == "." else f"replace({column}, ',', '.')"
    return f"try_cast({text} as double)"


class DuckDB(Dialect):
    name = "DuckDB"
    needs = ("duckdb", "duckdb")

    def __init__(self, row: str = "row_number() over ()", hidden: Sequence[str] = ()) -> None:
        self._row, self._hidden = row, hidden

    def names(self, frame: Any) -> list[str]:
        return [name for name in frame.columns if name not in self._hidden]

    def numbered(self, frame: Any) -> Any:
        places = [at + 1 for at, name in enumerate(frame.columns) if name not in self._hidden]
        renamed = (f"#{place} as {alias}" for place, alias in zip(places, aliases(len(places)), strict=True))
        return frame.project(", ".join([*renamed, f"{self._row} as {quoted_name(ROW)}"]))

    def adding(self, frame: Any, name: str, expression: Any) -> Any:
        return frame.project(f"*, {expression} as {name}")

    def hashed(self, frame: Any, column: str) -> Any:
        return f"(hash({quoted_name(column)}) >> 33)::bigint"

    def number(self, frame: Any, column: str, mark: str) -> Any:
        return _as_double(column, mark)

    def seconds(self, frame: Any, column: str) -> Any:
        is_text = str(frame.types[frame.columns.index(column)]) == "VARCHAR"
        return f"epoch(try_cast({column} as timestamp))" if is_text else f"epoch({column})"

    def failures(self) -> tuple[type[Exception], ...]:
        return (import_module("duckdb").Error,)


class Polars(Dialect):
    name = "Polars"

    def __init__(self) -> None:
        self._pl = import_module("polars")

    def names(self, frame: Any) -> list[str]:
        return list(frame.collect_schema().names())

    def numbered(self, frame: Any) -> Any:
        renamed = (self._pl.nth(at).alias(alias) for at, alias in enumerate(aliases(len(self.names(frame)))))
        return frame.select(renamed).with_row_index(ROW, offset=1)

    def adding(self, frame: Any, name: str, expression: Any) -> Any:
        return frame.with_columns(expression.alias(name))

    def hashed(self, frame: Any, column: str) -> Any:
        return (self._pl.col(column).hash() // 2**33).cast(self._pl.Int64)

    def number(self, frame: Any, column: str, mark: str) -> Any:
        return self._pl.col(column).cast(self._pl.Float64, strict=False)

    def seconds(self, frame: Any, column: str) -> Any:
        own = self._pl.col(column)
        is_text = frame.collect_schema()[column] == self._pl.String
        return (own.str.to_datetime(strict=False) if is_text else own).dt.epoch("ms") / 1000

    def failures(self) -> tuple[type[Exception], ...]:
        return (self._pl.exceptions.PolarsError,)


class Spark(Dialect):
    name = "Spark"
    needs = ("pyspark", "spark")

    def __init__(self) -> None:
        self._f = import_module("pyspark.sql.functions")

    def numbered(self, frame: Any) -> Any:
        frame = frame.toDF(*aliases(len(frame.columns)))
        for name, kind in frame.dtypes:
            if kind == "vector":
                frame = frame.withColumn(name, import_module("pyspark.ml.functions").vector_to_array(name))
        return frame.withColumn(ROW, self._f.monotonically_increasing_id() + 1)

    def adding(self, frame: Any, name: str, expression: Any) -> Any:
        return frame.withColumn(name, expression)

    def hashed(self, frame: Any, column: str) -> Any:
        return self._f.shiftrightunsigned(self._f.xxhash64(column), 33)

    def number(self, frame: Any, column: str, mark: str) -> Any:
        return self._f.expr(_as_double(column, mark))

    def seconds(self, frame: Any, column: str) -> Any:
        if dict(frame.dtypes)[column] == "timestamp":
            return self._f.col(column).cast("double")
        # Whatever has no time zone is taken as it is written, and not in the session's.
        since = "timestamp_ntz'1970-01-01 00:00:00'"
        return self._f.expr(f"cast(timestampdiff(second, {since}, try_cast({column} as timestamp_ntz)) as double)")

    def failures(self) -> tuple[type[Exception], ...]:
        return import_module("pyspark.errors").PySparkException, import_module("py4j.protocol").Py4JError


class Ibis(Dialect):
    name = "Ibis"

    def numbered(self, frame: Any) -> Any:
        frame = frame.select(
            **{alias: frame[name] for alias, name in zip(aliases(len(frame.columns)), frame.columns, strict=True)}
        )
        return frame.mutate(**{ROW: import_module("ibis").row_number() + 1})

    def adding(self, frame: Any, name: str, expression: Any) -> Any:
        return frame.mutate(**{name: expression})

    def hashed(self, frame: Any, column: str) -> Any:
        return (frame[column].hash() % 2**31).abs().cast("int64")

    def number(self, frame: Any, column: str, mark: str) -> Any:
        return frame[column].try_cast("float64")

    def seconds(self, frame: Any, column: str) -> Any:
        own = frame[column].try_cast("timestamp") if frame[column].type().is_string() else frame[column]
        return own.epoch_seconds().cast("float64")

    def failures(self) -> tuple[type[Exception], ...]:
        return (import_module("ibis.common.exceptions").IbisError,)


DIALECTS: dict[str, type[Dialect]] = {"duckdb": DuckDB, "polars": Polars, "pyspark": Spark, "ibis": Ibis}
