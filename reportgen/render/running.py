"""The two costly steps of rendering, named so that whoever does not run them need not import them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

PAGES, PDF = "reportgen.render.pages", "reportgen.render.pdf"
SHARES = 64


class Runner:
    """Calls a module's function in this process. The command has a runner that calls it in another."""

    def __call__(self, module: str, function: str, *arguments: object) -> Callable[[], Any]:
        """May start on it. The result waits for that."""
        return lambda: getattr(import_module(module), function)(*arguments)

    def share_out(self, module: str, function: str, *arguments: object) -> list[Any]:
        """For a function that takes last which of the `SHARES` of its work to do: the result of each call to it."""
        return [self(module, function, *arguments, range(SHARES))()]


HERE = Runner()
