"""A table in an engine, and the queries that are made of it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

import pyarrow as pa

from reportgen.engines.dialects import ROW, Dialect, aliases, optional
from reportgen.errors import InputError
from reportgen.reading.numerals import Mark
from reportgen.reading.sources.raw import unique_names

nw = optional("narwhals", "lazy")
Frame = Any
Expression = Any
_PROGRESS = logging.getLogger("reportgen.engines")


def fetch(frame: Frame, doing: str) -> pa.Table:
    _PROGRESS.info("%s", doing)
    return frame.collect(backend="pyarrow").to_native()


def refuse(what: str) -> NoReturn:
    raise InputError(
        f"Rows that are reduced in an engine cannot have {what}. Leave that out, or judge the rows in memory: without "
        "--engine, or as a frame that you have fetched."
    )


@dataclass(eq=False)
class EngineTable:
    file: str
    """The name in messages."""
    dialect: Dialect
    native: Any
    model_name: str | None = None
    mark: Mark = "."
    rows_above: int = 0
    """The header and any title."""
    _added: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        names = unique_names(self.dialect.names(self.native))
        self.aliases = dict(zip(names, aliases(len(names)), strict=True))
        self.native = self.dialect.numbered(self.native)

    @property
    def frame(self) -> Frame:
        return nw.from_native(self.native)

    @cached_property
    def types(self) -> Mapping[str, Any]:
        return self.frame.collect_schema()

    @cached_property
    def rows(self) -> int:
        return int(fetch(self.frame.select(nw.len()), f"Counting the rows of {self.file}").column(0)[0].as_py())

    def _with(self, name: str, make: Callable[[], Any]) -> str:
        if name not in self._added:
            self.native = self.dialect.adding(self.native, name, make())
            self._added.add(name)
        return name

    def hashed(self, column: str | None) -> str:
        """The name of a column that holds this one's hash, or else that of the row's number."""
        alias = ROW if column is None else self.aliases[column]
        return self._with(f"hash_{alias}", lambda: self.dialect.hashed(self.native, alias))

    def number(self, column: str) -> Expression:
        alias = self.aliases[column]
        if self.types[alias] != nw.String:
            return nw.col(alias).cast(nw.Float64)
        return nw.col(self._with(f"number_{alias}", lambda: self.dialect.number(self.native, alias, self.mark)))

    def seconds(self, column: str) -> Expression:
        alias = self.aliases[column]
        return nw.col(self._with(f"seconds_{alias}", lambda: self.dialect.seconds(self.native, alias)))

    def raw(self, column: str) -> Expression:
        return nw.col(self.aliases[column])

    def fetched(self, frame: Frame, names: Sequence[str], doing: str) -> pa.Table:
        """These columns under their own names, and last the row's number."""
        return fetch(frame.select(*(self.aliases[name] for name in names), ROW), doing)


def among(column: Expression, values: Sequence[object]) -> Expression:
    """Never null. None and NaN stand for themselves."""
    plain = [value for value in values if value is not None and value == value]
    found = column.is_in(plain).fill_null(False) if plain else column.is_null() & nw.lit(False)
    if any(value != value for value in values):
        found |= column.is_nan().fill_null(False)
    return found | column.is_null() if None in values else found


def staged(frame: Frame, stages: Mapping[str, Expression]) -> Frame:
    """With each column worked out after the one before. An engine would repeat a nested expression."""
    for name, stage in stages.items():
        frame = frame.with_columns(stage.alias(name))
    return frame
