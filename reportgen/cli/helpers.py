"""Processes that load WeasyPrint while this one reads and analyses, and then do their part."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, Self

from reportgen.cli.process import discard
from reportgen.errors import ReportgenError


def _serve(module: str, connection: Connection, parents_ends: list[Connection]) -> None:
    # With its copies of the other ends closed, a child sees its pipe close when the parent dies, however that is.
    for end in parents_ends:
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Without Pango, importing WeasyPrint prints a banner.
    discard(1)
    try:
        try:
            import_module(module).warm_up()
            work, arguments = connection.recv()
            answer = work(*arguments)
        except Exception as error:
            answer = error
        connection.send(answer)
    except OSError:
        return


class Helpers:
    """One process for each module, good for one call of one of that module's functions."""

    def __init__(self, modules: list[str]) -> None:
        self._modules = modules
        self._connections: dict[str, Connection] = {}
        self._processes: dict[str, Any] = {}

    def __enter__(self) -> Self:
        # Forking is safe here: no thread has started, and macOS, where it never is, spawns instead.
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        for module in self._modules:
            self._connections[module], theirs = context.Pipe()
            process = context.Process(
                target=_serve, args=(module, theirs, list(self._connections.values())), daemon=True
            )
            process.start()
            self._processes[module] = process
            theirs.close()
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.kill()
            process.join()
        for connection in self._connections.values():
            connection.close()

    def __call__(self, work: Callable[..., Any], *arguments: object) -> Callable[[], Any]:
        module = work.__module__
        with self._alive(module):
            self._connections[module].send((work, arguments))

        def wait() -> Any:
            with self._alive(module):
                answer = self._connections[module].recv()
            if isinstance(answer, Exception):
                raise answer
            return answer

        return wait

    @contextmanager
    def _alive(self, module: str) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            process = self._processes[module]
            process.join()
            how = f"was killed by signal {-process.exitcode}" if process.exitcode < 0 else "ended early"
            raise ReportgenError(
                f"A helper process that draws the report {how}, so nothing was written. Memory may have run out."
            ) from None
