"""Results to strict JSON and back."""

import json
import math
from contextlib import suppress
from typing import Any

import msgspec

from reportgen.results.base import Record


def _plain(record: Record) -> Any:
    # NumPy's scalars are the only foreign type that analysis leaves in a record.
    return msgspec.to_builtins(record, enc_hook=lambda scalar: scalar.item())


def normalised[R: Record](record: R) -> R:
    """With exactly the types that decoding its JSON would give."""
    return msgspec.convert(_plain(record), type(record))


def encode(record: Record) -> bytes:
    return msgspec.json.encode(_spell_infinities(_plain(record)))


def decode[R: Record](data: bytes, kind: type[R]) -> R:
    """Also from a file that an editor has given a byte order mark, or saved as UTF-16."""
    encoding = json.detect_encoding(data)
    # Lax mode is what reads "inf" as a number.
    return msgspec.json.decode(data if encoding == "utf-8" else data.decode(encoding), type=kind, strict=False)


def beyond_ascii(data: bytes) -> str:
    """The characters from DEL on, which in most reports are a few among millions."""
    return data.translate(None, bytes(range(0x7F))).decode()


def _spell_infinities(node: Any) -> Any:
    if type(node) is float:
        if math.isnan(node):
            raise ValueError("a result is NaN")
        return str(node) if math.isinf(node) else node
    if type(node) is dict:
        return {key: _spell_infinities(value) for key, value in node.items()}
    if type(node) not in (list, tuple):
        return node
    # Most of a report is long lists of finite numbers.
    with suppress(TypeError):
        if math.isfinite(sum(node)):
            return node
    return [_spell_infinities(value) for value in node]
