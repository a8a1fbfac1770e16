"""A file as a table, whatever its format."""

from dataclasses import replace
from typing import Any

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading import limits
from reportgen.reading.sources.content import Content, refusing_damage
from reportgen.reading.sources.formats import read_raw
from reportgen.reading.sources.json_lines import Lines
from reportgen.reading.sources.raw import Columnar, Document, NamedArrays, Sheets, columnar
from reportgen.reading.sources.values import text_of, values_of_numpy
from reportgen.reading.table.documents import table_in_document, table_in_lines
from reportgen.reading.table.header import table_below_header
from reportgen.reading.table.table import Table, named_columns
from reportgen.reading.table.tidy import tidy
from reportgen.reading.vocabulary import parse_name
from reportgen.reading.wording import quoted
from reportgen.results import Note

_CLASS_LISTS = ("classes", "class_names", "label_names", "target_names")


def read_table(content: Content, options: Options, notes: list[Note]) -> Table:
    with refusing_damage(content.file):
        match raw := read_raw(content, options, notes):
            case Sheets():
                table = tidy(_within_labels(Table.of(table_below_header(raw, options)), options), options, notes)
            case Document():
                table = Table.of(table_in_document(raw))
            case Lines():
                table = Table.of(table_in_lines(raw))
            case NamedArrays():
                table = Table.of(_table_in_arrays(raw, options))
            case Columnar():
                table = Table.of(raw)
        table.columns(_within_labels(table, options).likely(options))
    limits.check_rows(content.file, len(table))
    return table


def _within_labels(table: Table, options: Options) -> Table:
    """Too many labels show in the names alone, long before their columns are read."""
    if len(table.names) > limits.CLASSES and options.truth is None:
        truths = [name for name in map(parse_name, table.names) if name.role == "truth"]
        if all(name.qualifier for name in truths):
            limits.check_labels(table.file, len(truths))
    return table


def _table_in_arrays(found: NamedArrays, options: Options) -> Columnar:
    for name in found.pickled:
        if name in named_columns(options) or parse_name(name).role in ("truth", "target", "pred", "score", "id"):
            raise InputError(
                f"{found.file}: {quoted(name)} is an array of objects, a pickle that could run code when opened. Save "
                "it as numbers or with .astype(str)."
            )
    class_list = next((name for name in _CLASS_LISTS if _lists_classes(name, found.arrays)), None)
    arrays = {name: array for name, array in found.arrays.items() if array.ndim in (1, 2) and name != class_list}
    if not arrays:
        raise InputError(f"{found.file} holds no array of one or two dimensions.")
    rows = max(len(array) for array in [a for n, a in arrays.items() if parse_name(n).known] or arrays.values())
    columns = {n: values_of_numpy(a) for n, a in arrays.items() if len(a) == rows or parse_name(n).predictive}
    others = [name for name in [*found.arrays, *found.pickled] if name not in columns and name != class_list]
    table = replace(columnar(found.file, columns), passed_over=others)
    if class_list is None or (classes := found.arrays[class_list]).dtype.kind not in "US":
        return table
    names = tuple(map(text_of, classes))
    return replace(table, headers={name: names for name, array in arrays.items() if array.shape[1:] == classes.shape})


def _lists_classes(name: str, arrays: dict[str, Any]) -> bool:
    return name in arrays and arrays[name].ndim == 1 and arrays[name].size < max(a.size for a in arrays.values()) / 2
