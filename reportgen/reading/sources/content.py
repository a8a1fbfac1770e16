"""A file's bytes: unpacked, and decoded where they are text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, Any

import charset_normalizer
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.wording import listed

_UNPACKERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
    rb"\x04\x22\x4d\x18": lambda stream: pa.CompressedInputStream(stream, "lz4"),
}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]
_MOST_MESS = 4
"""The library expects prose. The same two labels on every line look far messier to it than that."""
_SAMPLE_BYTES = 2**21
ZIP = b"PK\x03\x04"
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, ValueError)


@dataclass(frozen=True)
class Content:
    file: str
    """The name in messages."""
    data: Path | bytes

    def open(self) -> IO[bytes]:
        return self.data.open("rb") if isinstance(self.data, Path) else io.BytesIO(self.data)

    def open_arrow(self) -> Any:
        return pa.OSFile(bytes(self.data)) if isinstance(self.data, Path) else pa.BufferReader(self.data)

    def head(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def members(self) -> list[str]:
        """The files in a zip archive, without the hidden ones."""
        with self.open() as stream, zipfile.ZipFile(stream) as archive:
            entries = archive.infolist()
        _check_size(self, sum(entry.file_size for entry in entries))
        return [e.filename for e in entries if not e.is_dir() and not PurePath(e.filename).name.startswith(".")]


def decompressed(content: Content) -> Content:
    start = content.head(8)
    for magic, unpacker in _UNPACKERS.items():
        if re.match(magic, start):
            with content.open() as stream, unpacker(stream) as unpacked:
                return _bounded(content, unpacked)
    return content


def only_member(content: Content, members: list[str]) -> Content:
    if len(members) != 1:
        raise InputError(f"{content.file} holds {listed(members) or 'no file'}. Unpack it, and give the files to read.")
    with content.open() as stream, zipfile.ZipFile(stream) as archive, archive.open(members[0]) as unpacked:
        return _bounded(content, unpacked)


def _bounded(content: Content, stream: IO[bytes]) -> Content:
    unpacked = io.BytesIO()
    while block := stream.read(2**24):
        unpacked.write(block)
        _check_size(content, unpacked.tell())
    return replace(content, data=unpacked.getvalue())


def _check_size(content: Content, size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(
            f"{content.file} unpacks to more than the limit of {limits.UNPACKED_BYTES / 1e9:g} GB. "
            "Unpack it first, or save it as Parquet."
        )


def detect_encoding(content: Content) -> str:
    sample = content.head(_SAMPLE_BYTES)
    whole_lines = sample[: sample.rfind(b"\n")] if len(sample) == _SAMPLE_BYTES else sample
    matches = charset_normalizer.from_bytes(
        whole_lines, cp_isolation=_ENCODINGS, threshold=_MOST_MESS, preemptive_behaviour=False
    )
    # They come best first, but accented UTF-8 can outscore itself as Chinese.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{content.file} is neither text nor a known format. If it is text, give --encoding.")
    return match.encoding


def as_utf8(content: Content, encoding: str, given: bool) -> Content:
    try:
        return content if encoding == "utf_8" else replace(content, data=content.head().decode(encoding).encode())
    except LookupError, UnicodeError:
        advice = "Leave the option out to have it detected." if given else "Give its --encoding, such as gbk."
        raise InputError(f"{content.file} cannot be read as {encoding}. {advice}") from None


@contextmanager
def refusing_damage(file: str, *failures: type[BaseException]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, pa.ArrowException, *failures) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:160].rstrip(".")
        raise InputError(f"{file} cannot be read: {cause}.") from None
