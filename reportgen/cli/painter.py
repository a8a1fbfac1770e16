"""Draw the figures in a second process, which imports Matplotlib while the first reads and analyses."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from reportgen.render.formats import Figures
    from reportgen.results import Evaluation


def _serve(connection: Connection, parents_end: Connection) -> None:
    # With its copy of the other end closed, the child sees the pipe close when the parent dies, however that is.
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from reportgen.figures.gallery import draw_all
    from reportgen.language.voice import Voice

    try:
        evaluation, templates = connection.recv()
        try:
            connection.send(draw_all(Voice(evaluation, templates)))
        except Exception as error:
            connection.send(error)
    except (EOFError, ConnectionError):
        return


class SecondProcess:
    def __enter__(self) -> Self:
        # Forking is safe here: no thread has started, and macOS, where it never is, spawns instead.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._connection), daemon=True)  # type: ignore[attr-defined]
        self._process.start()
        theirs.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    def __call__(self, evaluation: "Evaluation", templates: str | None) -> Callable[[], "Figures"]:
        self._connection.send((evaluation, templates))
        return self._receive

    def _receive(self) -> "Figures":
        answer = self._connection.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer
