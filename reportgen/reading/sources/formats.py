"""A file's format, by what the file holds and not by its suffix."""

import codecs
import re
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.predictions import Array
from reportgen.reading.sources.arrow_files import read_feather, read_orc, read_parquet
from reportgen.reading.sources.content import (
    ZIP,
    Content,
    as_utf8,
    decompressed,
    detect_encoding,
    only_member,
    refusing_damage,
)
from reportgen.reading.sources.delimited import read_delimited
from reportgen.reading.sources.json_lines import Lines
from reportgen.reading.sources.json_text import read_json
from reportgen.reading.sources.logs import read_log
from reportgen.reading.sources.raw import VALUES, NamedArrays, Raw
from reportgen.reading.sources.trec import read_trec
from reportgen.reading.sources.workbook import read_workbook
from reportgen.results import Note

# A CSV may start with the letters ORC too, but then text follows them.
_TYPED = {
    rb"PAR1": read_parquet,
    rb"ORC.{0,4}[\x00-\x08\x0e-\x1f\x80-\xff]": read_orc,
    rb"ARROW1|\xff{4}": read_feather,
}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_JSON = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:(?:```|#|//).*\n)?\s*(?:\{\s*[\"}]|\[\s*(?:[-\d\"\[\]{]|true|false|null|NaN))"
)


def read_raw(content: Content, options: Options, notes: list[Note]) -> Raw:
    content = decompressed(content)
    if content.head(4) == ZIP:
        members = content.members()
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return read_workbook(content, options)
        if members and all(member.endswith(".npy") for member in members):
            return _read_numpy(content)
        if any(member.startswith("_journal/") for member in members):
            raise InputError(
                f"{content.file} is an Inspect log in its packed format. Write it as JSON with: inspect log convert "
                f"--to json --output-dir json {content.file}"
            )
        content = only_member(content, members)
    start = content.head(8)
    for magic, reader in _TYPED.items():
        if re.match(magic, start, re.DOTALL):
            return reader(content)
    if start.startswith(b"\x93NUMPY"):
        return _read_numpy(content)
    if start.startswith((_OLD_EXCEL, ZIP)):
        return read_workbook(content, options)
    if _PICKLE.match(start):
        raise InputError(f"{content.file} is a pickle, which could run code when opened. Save it as CSV or Parquet.")
    encoding = options.encoding or detect_encoding(content)
    text = as_utf8(content, encoding, given=options.encoding is not None)
    if (name := codecs.lookup(encoding).name) not in ("utf-8", "utf-8-sig", "ascii"):
        notes.append(Note("encoding", {"file": content.file, "encoding": name}))
    if _JSON.match(text.head(4096)):
        return read_log(text) or Lines.found_in(text) or read_json(text)
    return read_trec(text) or read_delimited(text, options)


def _read_numpy(content: Content) -> NamedArrays:
    # A damaged header fails in Python's own parser, or asks for more memory than there is.
    with content.open() as stream, refusing_damage(content.file, Exception):
        loaded = np.load(stream, allow_pickle=False)
        found = {VALUES: loaded} if isinstance(loaded, np.ndarray) else {n: _unless_pickled(loaded, n) for n in loaded}
    arrays = {name: array for name, array in found.items() if array is not None}
    if len(arrays) == 1 and (only := next(iter(arrays.values()))).dtype.names:
        return NamedArrays(content.file, {name: only[name] for name in only.dtype.names})
    return NamedArrays(content.file, arrays, [name for name in found if name not in arrays])


def _unless_pickled(archive: Any, name: str) -> Array | None:
    try:
        return archive[name]
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        return None
