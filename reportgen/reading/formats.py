"""From a file to a table, by what the file holds and not by its suffix."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError, did_you_mean
from reportgen.options import Options
from reportgen.reading import limits
from reportgen.reading.cells import Cells, cells_of_arrow, cells_of_numpy, cells_of_objects, text_of
from reportgen.reading.content import DAMAGE, ZIP, Content, as_utf8, decompressed, only_member
from reportgen.reading.delimited import read_delimited
from reportgen.reading.records import VALUES, read_json
from reportgen.reading.sheet import find_header, known_names, tidy
from reportgen.reading.table import Table, row_locator, table_of_cells, unique_names
from reportgen.reading.vocabulary import parse_name
from reportgen.reading.wording import listed, quoted

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_JSON = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:(?:```|#|//).*\n)?\s*(?:\{\s*[\"}]|\[\s*(?:[-\d\"\[\]{]|true|false|null|NaN))"
)
_CLASS_LISTS = ("classes", "class_names", "label_names", "target_names")


@contextmanager
def _refusing_damage(file: str, *failures: type[BaseException]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, pa.ArrowException, *failures) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:160].rstrip(".")
        raise InputError(f"{file} cannot be read: {cause}.") from None


def read_table(content: Content, options: Options) -> Table:
    with _refusing_damage(content.file):
        table = _by_format(decompressed(content), options)
        table.columns(table.likely(options))
    _check_rows(content.file, len(table))
    return table


def _by_format(content: Content, options: Options) -> Table:
    if content.head(4) == ZIP:
        members = content.members()
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return _read_workbook(content, options)
        if members and all(member.endswith(".npy") for member in members):
            return _read_numpy(content)
        content = only_member(content, members)
    start = content.head(8)
    if start.startswith(b"PAR1"):
        return _read_parquet(content)
    if start.startswith(b"\x93NUMPY"):
        return _read_numpy(content)
    if start.startswith((_OLD_EXCEL, ZIP)):
        return _read_workbook(content, options)
    if _PICKLE.match(start):
        raise InputError(f"{content.file} is a pickle, which could run code when opened. Save it as CSV or Parquet.")
    text = as_utf8(content, options.encoding)
    return read_json(text) if _JSON.match(text.head(4096)) else read_delimited(text, options)


def _check_rows(file: str, rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{file} has {rows:,} rows; the limit is {limits.ROWS:,}. Group them, and give --count.")


def _read_parquet(content: Content) -> Table:
    from pyarrow.parquet import ParquetFile

    with content.open_arrow() as stream:
        parquet = ParquetFile(stream)
        paths = dict(_leaves(parquet.schema_arrow, ()))
        _check_rows(content.file, parquet.metadata.num_rows)

    def read_one(name: str) -> Cells:
        top, *inner = paths[name]
        with _refusing_damage(content.file), content.open_arrow() as stream:
            values = ParquetFile(stream).read([top]).column(0)
            cells = cells_of_arrow(pc.struct_field(values, inner) if inner else values)
        del values
        pa.default_memory_pool().release_unused()
        return cells

    return Table(content.file, list(paths), lambda names: {n: read_one(n) for n in names}, row_locator(content.file))


def _leaves(fields: Any, above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for field in fields:
        path = (*above, field.name)
        if not pa.types.is_struct(field.type):
            yield ".".join(path), path
        elif [inner.name for inner in field.type] == ["type", "size", "indices", "values"]:
            yield ".".join(path), (*path, "values")  # A vector, as Spark stores it.
        else:
            yield from _leaves(field.type, path)


def _read_numpy(content: Content) -> Table:
    # A damaged header fails in Python's own parser, or asks for more memory than there is.
    with content.open() as stream, _refusing_damage(content.file, Exception):
        loaded = np.load(stream, allow_pickle=False)
        arrays = {VALUES: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    if len(arrays) == 1 and (only := next(iter(arrays.values()))).dtype.names:
        arrays = {name: only[name] for name in only.dtype.names}
    classes = next((arrays.pop(name) for name in _CLASS_LISTS if _lists_classes(name, arrays)), None)
    arrays = {name: array for name, array in arrays.items() if array.ndim in (1, 2)}
    if not arrays:
        raise InputError(f"{content.file} holds no array of one or two dimensions.")
    rows = max(len(array) for array in [a for n, a in arrays.items() if parse_name(n).known] or arrays.values())
    columns = {n: cells_of_numpy(a) for n, a in arrays.items() if len(a) == rows or parse_name(n).predictive}
    table = table_of_cells(content.file, columns)
    if classes is not None and classes.dtype.kind in "US":
        names = tuple(map(text_of, classes))
        table.headers = {name: names for name, array in arrays.items() if array.shape[1:] == classes.shape}
    return table


def _lists_classes(name: str, arrays: dict[str, Any]) -> bool:
    return name in arrays and arrays[name].ndim == 1 and arrays[name].size < max(a.size for a in arrays.values()) / 2


def _read_workbook(content: Content, options: Options) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    with content.open() as stream, _refusing_damage(content.file, CalamineError):
        workbook = CalamineWorkbook.from_filelike(stream)
        names = workbook.sheet_names
        # A truth file's only sheet need not be called as the predictions' is.
        asked = options.sheet if len(names) > 1 else None
        if asked is not None and asked not in names:
            hint = f"{did_you_mean(asked, names)} Its sheets are {listed(names)}."
            raise InputError(f"{content.file} has no sheet {quoted(asked)} for --sheet.{hint}")
        wanted = names if asked is None else [asked]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in wanted
        }
    heads = {name: [[text_of(cell).strip() for cell in row] for row in rows[:100]] for name, rows in sheets.items()}
    chosen = _choose_sheet(content.file, heads, options)
    header = find_header(heads[chosen], options)
    body = sheets[chosen][header.body :]
    names = unique_names(header.names)

    def read(wanted: list[str]) -> dict[str, Cells]:
        return {name: _workbook_cells(body, names.index(name)) for name in wanted}

    if not body:
        raise InputError(f"{content.file} has a header but no rows.")
    return tidy(Table(content.file, names, read, row_locator(content.file, header.body + 1)), options)


def _workbook_cells(rows: Sequence[Sequence[Any]], position: int) -> Cells:
    return cells_of_objects([None if row[position] == "" else row[position] for row in rows])


def _choose_sheet(file: str, heads: dict[str, list[list[str]]], options: Options) -> str:
    filled = [name for name, rows in heads.items() if any(map(any, rows))]
    if not filled:
        raise InputError(f"{file} is empty.")
    likely = [name for name in filled if known_names(find_header(heads[name], options).names, options) > 1] or filled
    if len(likely) > 1:
        raise InputError(f"{file} has tables on the sheets {listed(likely)}. Choose one with --sheet.")
    return likely[0]
