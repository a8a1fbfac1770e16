"""TREC's runs and relevance judgements, which have fixed columns and no header."""

import re

import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.reading.sources.content import Content
from reportgen.reading.sources.raw import Columnar
from reportgen.reading.sources.values import Values, values_of_arrow

_NUMBER = rb"[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|inf|nan)"
_RUN = re.compile(rb"\s*[^\s,]+\s+(?:[Qq]0|0)\s+\S+\s+\d+\s+" + _NUMBER + rb"\s+\S+\s*")
_JUDGEMENT = re.compile(rb"\s*[^\s,]+\s+(?:[Qq]?0|\d(?:\.5)?)\s+\S+\s+-?\d+\s*")
_CODES = pa.dictionary(pa.int32(), pa.string())
_RUN_COLUMNS = {"query_id": _CODES, "": None, "doc_id": pa.string(), " ": None, "score": pa.float64(), "model": _CODES}
_JUDGEMENT_COLUMNS = {"query_id": _CODES, "": None, "doc_id": pa.string(), "relevance": pa.float64()}


def read_trec(content: Content) -> Columnar | None:
    lines = [line for line in content.head(2**14).removeprefix(b"\xef\xbb\xbf").splitlines()[:50] if line.strip()]
    if not lines:
        return None
    seconds = {line.split()[1].upper() for line in lines if len(line.split()) > 1}
    if all(map(_RUN.fullmatch, lines)) and len(seconds) == 1:
        columns = _RUN_COLUMNS
    elif all(map(_JUDGEMENT.fullmatch, lines)) and (seconds in ({b"0"}, {b"Q0"}) or "qrel" in content.file.casefold()):
        columns = _JUDGEMENT_COLUMNS
    else:
        return None
    types = {name: kind for name, kind in columns.items() if kind is not None}
    try:
        table = _parse(content, list(columns), types, "\t" if b"\t" in lines[0] else " ")
    except pa.ArrowInvalid:
        table = _parse_unevenly_spaced(content, list(columns), types)
    cells: dict[str, Values] = {
        name: table[name] if types[name] == _CODES else values_of_arrow(table[name]) for name in types
    }
    return Columnar(content.file, list(types), lambda names: {name: cells[name] for name in names})


def _parse(content: Content, names: list[str], types: dict[str, pa.DataType], separator: str) -> pa.Table:
    with content.open_arrow() as stream:
        return pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        )


def _parse_unevenly_spaced(content: Content, names: list[str], types: dict[str, pa.DataType]) -> pa.Table:
    lines = [line.split() for line in content.head().splitlines()]
    if odd := next((number for number, cells in enumerate(lines, 1) if len(cells) not in (0, len(names))), None):
        raise InputError(f"{content.file}, row {odd}: this TREC file needs {len(names)} fields a row. Mend the row.")
    return _parse(Content(content.file, b"\n".join(map(b" ".join, lines))), names, types, " ")
