"""Processes that load Matplotlib, Jinja and WeasyPrint while this one reads and analyses, and then do their part."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, Self

from reportgen.cli.process import discard
from reportgen.errors import ReportgenError
from reportgen.render.running import HERE, SHARES, Runner

# Forking is safe until a thread has started. On macOS it never is, so that spawns.
_FORKS = sys.platform == "linux"
_MOST_SHARERS = 4


class _Helper(NamedTuple):
    process: Any
    connection: Connection
    scratch: str | None
    """Its folder for temporary files. It is killed when it is done, so it cannot clear up after itself."""


def _serve(module: str | None, connection: Connection, parents_ends: list[Connection], scratch: str | None) -> None:
    # With its copies of the other ends closed, a child sees its pipe close when the parent dies, however that is.
    for end in parents_ends:
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    tempfile.tempdir = scratch
    # Without Pango, importing WeasyPrint prints a banner.
    discard(1)
    # A failure to load comes again with the work, and is then told.
    with suppress(Exception):
        if module:
            import_module(module).warm_up()
    with suppress(OSError, EOFError):
        while True:
            call = connection.recv()
            try:
                answer = HERE(*call)()
            except Exception as error:
                answer = error
            connection.send(answer)
    _remove(scratch)


def _remove(folder: str | None) -> None:
    if folder:
        shutil.rmtree(folder, ignore_errors=True)


def among_forks(module: str, function: str, *arguments: object) -> list[Any]:
    """Copies of a helper, which have all that it has loaded, each take the next share when they are free."""
    waiting, offered = os.pipe()
    os.write(offered, bytes(range(SHARES)))
    os.close(offered)
    count = min(os.process_cpu_count() or 1, _MOST_SHARERS) - 1
    with Helpers() as forks:
        for fork in range(count):
            forks.launch(str(fork), None, None)
        calls = [
            forks.ask(str(fork), __name__, "take_shares", waiting, module, function, *arguments)
            for fork in range(count)
        ]
        return [take_shares(waiting, module, function, *arguments), *(wait() for wait in calls)]


def take_shares(waiting: int, module: str, function: str, *arguments: object) -> Any:
    return HERE(module, function, *arguments, (share[0] for share in iter(lambda: os.read(waiting, 1), b"")))()


class Helpers(Runner):
    """A process for each module, which takes one call at a time."""

    def __init__(self) -> None:
        self._helpers: dict[str, _Helper] = {}

    def __enter__(self) -> Self:
        return self

    def start(self, module: str) -> None:
        if module not in self._helpers:
            scratch = None
            # With no folder to write to, only a PDF fails, and says so.
            with suppress(OSError):
                scratch = tempfile.mkdtemp(prefix="reportgen-")
            self.launch(module, module, scratch)

    def launch(self, name: str, module: str | None, scratch: str | None) -> None:
        context: Any = multiprocessing.get_context("fork" if _FORKS else "spawn")
        ours, theirs = context.Pipe()
        ends = [ours, *(helper.connection for helper in self._helpers.values())]
        process = context.Process(target=_serve, args=(module, theirs, ends, scratch))
        self._helpers[name] = _Helper(process, ours, scratch)
        process.start()
        theirs.close()

    def stop(self, name: str) -> None:
        if helper := self._helpers.pop(name, None):
            helper.connection.close()
            if helper.process.pid:
                helper.process.kill()
                helper.process.join()
            _remove(helper.scratch)

    def __exit__(self, *_: object) -> None:
        for name in list(self._helpers):
            self.stop(name)

    def __call__(self, module: str, function: str, *arguments: object) -> Callable[[], Any]:
        return self.ask(module, module, function, *arguments)

    def share_out(self, module: str, function: str, *arguments: object) -> list[Any]:
        if not _FORKS:
            return super().share_out(module, function, *arguments)
        return list(self.ask(module, __name__, "among_forks", module, function, *arguments)())

    def ask(self, name: str, *call: object) -> Callable[[], Any]:
        helper = self._helpers[name]
        with _alive(helper.process):
            helper.connection.send(call)

        def wait() -> Any:
            with _alive(helper.process):
                answer = helper.connection.recv()
            if isinstance(answer, Exception):
                raise answer
            return answer

        return wait


@contextmanager
def _alive(process: Any) -> Iterator[None]:
    try:
        yield
    except EOFError, OSError:
        process.join()
        how = f"was killed by signal {-process.exitcode}" if process.exitcode < 0 else "ended early"
        raise ReportgenError(
            f"A helper process that draws the report {how}, so nothing was written. Memory may have run out."
        ) from None
