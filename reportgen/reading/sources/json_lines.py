"""JSON Lines, a block at a time and only the fields that are asked for."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import msgspec

from reportgen.errors import InputError
from reportgen.reading.sources.content import Content

_BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class Lines:
    """A file with one object on each line."""

    content: Content

    @classmethod
    def found_in(cls, content: Content) -> Lines | None:
        with content.open() as stream:
            first, second = stream.readline(4 * _BLOCK_BYTES), stream.readline(16)
        objects = first.lstrip(b"\xef\xbb\xbf").startswith(b"{") and first.rstrip().endswith(b"}")
        return cls(content) if objects and second.startswith(b"{") else None

    def _blocks(self) -> Iterator[tuple[int, bytes]]:
        """With where each starts."""
        with self.content.open() as stream:
            start = stream.seek(3 * (stream.read(3) == b"\xef\xbb\xbf"))
            while block := stream.read(_BLOCK_BYTES) + stream.readline():
                yield start, block
                start += len(block)

    def _records(self, start: int, block: bytes) -> list[Any]:
        """By Python's own parser, which knows NaN and says which line is at fault."""
        records = []
        for number, line in enumerate(block.splitlines(), 1):
            try:
                records += [dict(json.loads(line) or {})] if line.strip() else []
            except (ValueError, TypeError) as error:
                number += self.content.head(start).count(b"\n")
                cause = getattr(error, "msg", "it is no object")
                raise InputError(f"{self.content.file}, line {number}: this is not valid JSON: {cause}.") from None
        return records

    def first_records(self) -> list[Any]:
        return self._records(*next((start, _first_lines(block)) for start, block in self._blocks()))

    def keys(self, known: Sequence[str]) -> list[str]:
        """Of all lines, since a field may first come late in the file."""
        keys = dict.fromkeys(known)
        for start, block in self._blocks():
            try:
                _decoder(list(keys), msgspec.Raw, strict=True).decode_lines(block)
            except ValueError:
                keys |= dict.fromkeys(key for record in self._records(start, block) for key in record)
        return list(keys)

    def values(self, keys: Sequence[str]) -> Iterator[dict[str, list[Any]]]:
        decoder = _decoder(keys, Any)
        for start, block in self._blocks():
            try:
                structs = decoder.decode_lines(block)
                yield {key: list(map(attrgetter(f"f{at}"), structs)) for at, key in enumerate(keys)}
            except ValueError:
                records = self._records(start, block)
                yield {key: [record.get(key) for record in records] for key in keys}


def _first_lines(block: bytes) -> bytes:
    return block[: block.find(b"\n", _BLOCK_BYTES // 16) + 1 or None]


def _decoder(keys: Sequence[str], kind: Any, strict: bool = False) -> Any:
    # A key that needs an escape cannot name a field, so a file that has one is left to Python's parser.
    if any(json.dumps(key, ensure_ascii=False)[1:-1] != key for key in keys):
        return msgspec.json.Decoder(None)
    fields = [(f"f{at}", kind, msgspec.field(default=None, name=key)) for at, key in enumerate(keys)]
    return msgspec.json.Decoder(msgspec.defstruct("Line", fields, gc=False, forbid_unknown_fields=strict))
