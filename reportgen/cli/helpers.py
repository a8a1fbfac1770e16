"""Processes that load Matplotlib, Jinja and WeasyPrint while this one reads and analyses, and then do their part."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, Self

from reportgen.cli.process import discard, return_freed_memory
from reportgen.errors import ReportgenError
from reportgen.render.running import here


def _serve(module: str, connection: Connection, parents_ends: list[Connection]) -> None:
    # With its copies of the other ends closed, a child sees its pipe close when the parent dies, however that is.
    for end in parents_ends:
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Without Pango, importing WeasyPrint prints a banner.
    discard(1)
    # A failure to load comes again with the work, and is then told.
    with suppress(Exception):
        import_module(module).warm_up()
    with suppress(OSError, EOFError):
        while True:
            function, arguments = connection.recv()
            try:
                answer = here(module, function, *arguments)()
            except Exception as error:
                answer = error
            connection.send(answer)


class Helpers:
    """A process for each module, which takes one call at a time."""

    def __init__(self) -> None:
        self._connections: dict[str, Connection] = {}
        self._processes: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def start(self, module: str) -> None:
        if module in self._processes:
            return
        # Forking is safe until a thread has started. On macOS it never is, so that spawns.
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._connections[module], theirs = context.Pipe()
        process = context.Process(target=_serve, args=(module, theirs, list(self._connections.values())), daemon=True)
        process.start()
        self._processes[module] = process
        theirs.close()

    def stop(self, module: str) -> None:
        if process := self._processes.pop(module, None):
            process.kill()
            process.join()
            self._connections.pop(module).close()

    def __exit__(self, *_: object) -> None:
        for module in list(self._processes):
            self.stop(module)

    def __call__(self, module: str, function: str, *arguments: object) -> Callable[[], Any]:
        with self._alive(module):
            self._connections[module].send((function, arguments))

        def wait() -> Any:
            # The helper can use what the analysis has freed, and this process has nothing else to do.
            return_freed_memory()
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
        except EOFError, OSError:
            process = self._processes[module]
            process.join()
            how = f"was killed by signal {-process.exitcode}" if process.exitcode < 0 else "ended early"
            raise ReportgenError(
                f"A helper process that draws the report {how}, so nothing was written. Memory may have run out."
            ) from None
