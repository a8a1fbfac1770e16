"""CSV and its kin: any usual separator, either decimal mark, and ARFF."""

import csv
import re
from dataclasses import astuple, dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading import limits
from reportgen.reading.numerals import Mark, decimal_mark, parse_number
from reportgen.reading.sources.content import Content
from reportgen.reading.sources.raw import Columnar, Header, NoRowsError, Sheet, Sheets, is_wordy, unique_names
from reportgen.reading.sources.values import Values, values_of_arrow
from reportgen.reading.wording import quoted
from reportgen.stats.parallel import spread

# Commas come last, since they also stand inside the numbers of files that the others separate.
_SEPARATORS = "\t;|,"
_OF_CLASSES = ("binary", "multiclass")
_LONG_ID = 12
_HEAD_BYTES = 2**21
_HEAD_ROWS = 100
_SNIFFED_ROWS = 30
_ASIDE = re.compile(r"[\s,;|\x1a]*|\s*(?:```|# |% ).*")


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def split(self, lines: list[str]) -> tuple[list[list[str]], list[int]]:
        """The first rows, and how many lines come before each. Comments count as empty."""
        visible = ("\n" if _ASIDE.fullmatch(line.rstrip()) else line for line in lines)
        reader = csv.reader(
            visible, delimiter=self.separator, quotechar=self.quote, escapechar=self.escape, skipinitialspace=True
        )
        rows, starts = [], [0]
        try:
            for row in islice(reader, _HEAD_ROWS):
                rows.append([cell.strip() for cell in row])
                starts.append(reader.line_num)
        except csv.Error:
            pass  # A cell too long for this first look; the rows before it serve.
        return rows, starts


def read_delimited(content: Content, options: Options) -> Sheets:
    head = content.head(_HEAD_BYTES)
    raw = head.splitlines(keepends=True)[: -1 if len(head) == _HEAD_BYTES else None][: limits.COLUMNS]
    arff = _arff_header(raw) if re.search(rb"(?i)@relation", head[:50_000]) else None
    lines = [line.decode("utf-8-sig", errors="replace") for line in raw[: 2000 + (arff.body if arff else 0)]]
    dialect = _Dialect(",", "'") if arff else _find_dialect(lines)
    dialect = replace(dialect, escape="\\") if _escapes_quotes(head, dialect) else dialect
    rows, starts = dialect.split(lines)
    if not arff and not any(map(any, rows)):
        raise InputError(f"{content.file} is empty, or has no rows of a table near its start.")

    def below(header: Header) -> Columnar:
        skipped = arff.body if arff else starts[header.body]
        examples = [row for row in dialect.split(lines[skipped:])[0] if len(row) == len(header.names)]
        mark = decimal_mark(cell for row in examples for cell in row[:50] if "," in cell) or "."
        offset, quoted = sum(map(len, raw[:skipped])), dialect.quote.encode() in head
        body = _Body(content, dialect, header, offset, mark, examples, quoted, options.task in _OF_CLASSES)
        wordy = frozenset(name for name, *cells in zip(header.names, *examples, strict=True) if is_wordy(cells))
        return Columnar(
            content.file,
            header.names,
            body.read,
            skipped + 1,
            mark,
            peek=body.peek,
            wordy=wordy,
            dialect=astuple(dialect),
        )

    commented = dialect.split([lines[0][2:]])[0] if lines[0].startswith("# ") else []
    return Sheets(content.file, [Sheet("", rows, below, arff, commented[0] if commented else ())])


def _escapes_quotes(text: bytes, dialect: _Dialect) -> bool:
    """Spark writes a quote as \\". In other files those two can only end a cell, or come before a second quote."""
    return b'\\"' in text and bool(re.search(rb'\\"[^"\r\n' + re.escape(dialect.separator.encode()) + b"]", text))


def _find_dialect(lines: list[str]) -> _Dialect:
    rows = [line.replace("\0", "") for line in lines[:_HEAD_ROWS] if not _ASIDE.fullmatch(line.rstrip())]
    # A lone column of decimal commas, or of labels with spaces, is not two columns.
    if len(rows) > 1 and "," not in rows[0] and all(re.fullmatch(r"-?\d+(,\d+)?\s*", row) for row in rows[1:]):
        return _Dialect(";")
    sample = "".join(rows[:_SNIFFED_ROWS])
    separators = [separator for separator in _SEPARATORS if separator in sample]
    if not separators and len({len(row.split()) for row in rows[1:]}) == 1 and len(rows[0].split()) > 1:
        separators = [" "]
    if len(separators) < 2:
        return _Dialect("".join(separators) or ",")
    # Imported only where there is a choice to make, since the import takes longer than reading a million rows.
    import clevercsv

    found = clevercsv.Detector().detect(sample, delimiters=separators)
    return _Dialect((found and found.delimiter) or separators[0])


def _arff_header(lines: list[bytes]) -> Header | None:
    data = next((at for at, line in enumerate(lines) if line.strip().lower() == b"@data"), None)
    if data is None:
        return None
    attributes = re.findall(
        r"(?im)^@attribute\s+('[^']*'|\"[^\"]*\"|\S+)", b"".join(lines[:data]).decode(errors="replace")
    )
    return Header(unique_names(name.strip("'\"") for name in attributes), data + 1)


@dataclass(frozen=True)
class _Body:
    content: Content
    dialect: _Dialect
    header: Header
    offset: int
    mark: Mark
    examples: list[list[str]]
    quoted: bool
    of_classes: bool
    """Whether the user says that there are classes, whose codes may look like decimals."""

    def read(self, names: list[str]) -> dict[str, Values]:
        positions = {name: position for position, name in enumerate(self.header.names)}
        try:
            table = self._parse({name: self._type(positions[name]) for name in names})
        except pa.ArrowInvalid:
            if self.dialect.escape is None and _escapes_quotes(self.content.head(), self.dialect):
                return replace(self, dialect=replace(self.dialect, escape="\\"), quoted=True).read(names)
            table = self._parse_with_care(names)
        columns = spread(
            lambda cells: cells if pa.types.is_dictionary(cells.type) else values_of_arrow(cells),
            table.columns,
            table.num_rows * table.num_columns,
        )
        return dict(zip(names, columns, strict=True))

    def peek(self, names: list[str]) -> dict[str, Values]:
        """The first rows only. Nothing where they do not stand alone, as when cut inside a quoted cell."""
        head, types = (
            self.content.head(_HEAD_BYTES),
            {name: self._type(self.header.names.index(name)) for name in names},
        )
        try:
            table = self._parse_stream(pa.BufferReader(head[self.offset : head.rfind(b"\n") + 1]), types)
        except pa.ArrowInvalid:
            return {}
        return {name: values_of_arrow(cells) for name, cells in zip(names, table.columns, strict=True)}

    def _type(self, position: int) -> Any:
        """Only decimals and row counters are parsed at once. All else stays text, so that `007` stays as it is."""
        cells = {row[position] for row in self.examples} - {""}
        if cells in (set(map(str, range(first, first + _HEAD_ROWS))) for first in (0, 1)):
            return pa.int64()
        decimal = re.compile(rf"[-+]?\d*(?:[{self.mark}]\d+)?(?:[eE][-+]?\d+)?")
        if all(map(decimal.fullmatch, cells)) and any(self.mark in cell for cell in cells):
            digits = max(len(cell.partition(self.mark)[0].lstrip("+-0")) for cell in cells if self.mark in cell)
            # 250.1 and 250.10 may be two classes, and a float would round a long id.
            above_one = any(abs(parse_number(cell, self.mark) or 0) > 1 for cell in cells)
            few = 2 * len(cells) <= len(self.examples) or len(self.examples) < _HEAD_ROWS
            codes = self.mark == "." and above_one and (self.of_classes or few)
            if not codes and digits < _LONG_ID:
                return pa.float64()
        return pa.dictionary(pa.int32(), pa.string()) if len(cells) < len(self.examples) / 4 else pa.string()

    def _parse(self, types: dict[str, Any], on_ragged: Any = None) -> Any:
        with self.content.open_arrow() as stream:
            if self.offset >= stream.size():
                raise NoRowsError(f"{self.content.file} has a header but no rows.")
            stream.seek(self.offset)
            return self._parse_stream(stream, types, on_ragged)

    def _parse_stream(self, stream: Any, types: dict[str, Any], on_ragged: Any = None) -> Any:
        careful = on_ragged is not None
        return pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=self.header.names,
                # Threads read far ahead, and would hold all of a file of long texts.
                use_threads=not careful and not any(map(is_wordy, zip(*self.examples, strict=True))),
                block_size=2**26 if careful else max(2**20, 2**14 * min(len(self.header.names), 2**10)),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.separator,
                quote_char=self.dialect.quote,
                escape_char=self.dialect.escape or False,
                newlines_in_values=careful or self.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), decimal_point=self.mark, null_values=["", "NA"]
            ),
        )

    def _parse_with_care(self, names: list[str]) -> Any:
        """All as text and on one thread, which passes over comments and tells which row is at fault."""
        ragged = []

        def on_ragged(row: Any) -> str:
            if _ASIDE.fullmatch(row.text):
                return "skip"
            ragged.append(row)
            return "error"

        try:
            return self._parse(dict.fromkeys(names, pa.binary()), on_ragged).cast(
                pa.schema([(name, pa.string()) for name in names])
            )
        except pa.ArrowInvalid as error:
            file = self.content.file
            if not ragged:
                hint = "Give its --encoding" if "UTF8" in str(error) else "Look for a quote that is not closed"
                raise InputError(f"{file} cannot be read as a table. {hint}.") from None
            row = ragged[0]
            raise InputError(
                f"{file}, row {row.number + self.header.body}: {quoted(row.text)} has {row.actual_columns} cells "
                f"where the header has {row.expected_columns}. Mend or remove the row."
            ) from None
