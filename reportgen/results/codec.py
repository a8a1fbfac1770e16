"""Results to strict JSON and back."""

import math
from typing import Any, TypeVar

import msgspec

from reportgen.results.base import Record

R = TypeVar("R", bound=Record)


def encode(record: Record) -> bytes:
    # NumPy's scalars are the only foreign type that analysis leaves in a record.
    plain = msgspec.to_builtins(record, enc_hook=lambda scalar: scalar.item())
    return msgspec.json.encode(_spell_infinities(plain))


def decode(data: bytes, kind: type[R]) -> R:
    # Lax mode is what reads "inf" as a number.
    return msgspec.json.decode(data, type=kind, strict=False)


def _spell_infinities(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _spell_infinities(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        if node and type(node[0]) is int and type(node[-1]) is int:
            return node
        return [_spell_infinities(value) for value in node]
    return str(node) if type(node) is float and math.isinf(node) else node
