"""The two costly steps of rendering, named so that whoever does not run them need not import them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

PAGES, PDF = "reportgen.render.pages", "reportgen.render.pdf"
type Runner = Callable[..., Callable[[], Any]]
"""Given a module, one of its functions and the arguments, may start on it elsewhere. Its result waits for that."""


def here(module: str, function: str, *arguments: object) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), function)(*arguments)
