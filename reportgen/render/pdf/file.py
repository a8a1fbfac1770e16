"""WeasyPrint's objects as the bytes of a PDF (ISO 32000-1, 7.5.7 and 7.5.8).

pydyf's own writer encodes everything twice, at zlib's highest level, and takes five times as long.
"""

import hashlib
import io
import itertools
import struct
import zlib
from typing import Any

import pydyf

_HEADER = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"
_FREE, _IN_FILE, _PACKED = range(3)
_ENTRY = struct.Struct(">BII")


def written(pdf: Any, identifier: bytes) -> bytes:
    file, entries = io.BytesIO(), {0: (_FREE, 0, 65535)}
    file.write(_HEADER)

    def write(stream: Any) -> None:
        entries[stream.number] = (_IN_FILE, file.tell(), 0)
        file.write(_deflated(stream).indirect + b"\n")

    # A copy, since pydyf 0.11 has already numbered its own.
    pdf.add_object(info := pydyf.Dictionary(pdf.info))
    small = [own for own in pdf.objects[1:] if own.compressible]
    pdf.add_object(pack := _object_stream(small))
    entries |= {own.number: (_PACKED, pack.number, at) for at, own in enumerate(small)}
    for stream in pdf.objects[1:]:
        if not stream.compressible:
            write(stream)

    start, revision = file.tell(), hashlib.sha256(file.getbuffer()).digest()[:16]
    pdf.add_object(table := pydyf.Stream(compress=True))
    entries[table.number] = (_IN_FILE, start, 0)
    table.stream = [b"".join(_ENTRY.pack(*entries[number]) for number in sorted(entries))]
    table.extra = {"Type": "/XRef", "W": "[1 4 4]", "Size": len(entries), "Root": pdf.catalog.reference}
    table.extra |= {"Info": info.reference, "ID": f"[<{identifier.hex()}> <{revision.hex()}>]"}
    write(table)
    file.write(b"startxref\n%d\n%%%%EOF\n" % start)
    return file.getvalue()


def _object_stream(objects: list[Any]) -> Any:
    bodies = [own.data for own in objects]
    starts = itertools.accumulate((len(body) + 1 for body in bodies), initial=0)
    index = b" ".join(b"%d %d" % (own.number, start) for own, start in zip(objects, starts, strict=False))
    return pydyf.Stream([index, *bodies], {"Type": "/ObjStm", "N": len(objects), "First": len(index) + 1}, True)


def _deflated(stream: Any) -> Any:
    if stream.compress:
        content = b"\n".join([part if isinstance(part, bytes) else _encoded(part) for part in stream.stream])
        stream.stream, stream.compress = [zlib.compress(content, 2)], False
        stream.extra["Filter"] = "/FlateDecode"
    return stream


def _encoded(part: Any) -> bytes:
    return part.data if isinstance(part, pydyf.Object) else str(part).encode()
