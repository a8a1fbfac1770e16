"""A file's format, by what the file holds and not by its suffix."""

import re

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading.sources.content import ZIP, Content, as_utf8, decompressed, only_member, refusing_damage
from reportgen.reading.sources.delimited import read_delimited
from reportgen.reading.sources.json_text import read_json
from reportgen.reading.sources.parquet import read_parquet
from reportgen.reading.sources.raw import VALUES, NamedArrays, Raw
from reportgen.reading.sources.workbook import read_workbook

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_JSON = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:(?:```|#|//).*\n)?\s*(?:\{\s*[\"}]|\[\s*(?:[-\d\"\[\]{]|true|false|null|NaN))"
)


def read_raw(content: Content, options: Options) -> Raw:
    content = decompressed(content)
    if content.head(4) == ZIP:
        members = content.members()
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return read_workbook(content, options)
        if members and all(member.endswith(".npy") for member in members):
            return _read_numpy(content)
        content = only_member(content, members)
    start = content.head(8)
    if start.startswith(b"PAR1"):
        return read_parquet(content)
    if start.startswith(b"\x93NUMPY"):
        return _read_numpy(content)
    if start.startswith((_OLD_EXCEL, ZIP)):
        return read_workbook(content, options)
    if _PICKLE.match(start):
        raise InputError(f"{content.file} is a pickle, which could run code when opened. Save it as CSV or Parquet.")
    text = as_utf8(content, options.encoding)
    return read_json(text) if _JSON.match(text.head(4096)) else read_delimited(text)


def _read_numpy(content: Content) -> NamedArrays:
    # A damaged header fails in Python's own parser, or asks for more memory than there is.
    with content.open() as stream, refusing_damage(content.file, Exception):
        loaded = np.load(stream, allow_pickle=False)
        arrays = {VALUES: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    if len(arrays) == 1 and (only := next(iter(arrays.values()))).dtype.names:
        arrays = {name: only[name] for name in only.dtype.names}
    return NamedArrays(content.file, arrays)
