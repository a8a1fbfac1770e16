"""JSON and JSON Lines."""

import json
from typing import Any

from reportgen.errors import InputError
from reportgen.reading import limits
from reportgen.reading.sources.content import Content
from reportgen.reading.sources.raw import Document


def read_json(content: Content) -> Document:
    try:
        return Document(content.file, _parse(content.file, content.head().decode("utf-8-sig")))
    except RecursionError:
        raise too_deep(content.file) from None


def too_deep(file: str) -> InputError:
    return InputError(f"{file} is nested deeper than the limit of {limits.JSON_NESTING} levels.")


def _parse(file: str, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise InputError(f"{file}, line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    # One value a line. The line ends stay, so that a fault keeps its line number.
    first, *lines = text.strip().replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return _parse(file, "\n".join([f"[{first}", *(f",{line}" if line.strip() else "" for line in lines), "]"]))
