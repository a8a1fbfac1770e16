"""Settings that only a process of our own may make. The Python API never comes here."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

INTERRUPTED = 128 + signal.SIGINT


class Forgiving:
    """A standard stream whose failure does not end the run: the exit code speaks of the run, not of who listens."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.failure = error
            # What is left in the buffer would fail again at exit.
            discard(self._stream.fileno())
        return len(text)


def discard(descriptor: int) -> None:
    """Lead a descriptor to the null device."""
    null = os.open(os.devnull, os.O_RDWR)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)


def _open_standard_streams() -> None:
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:
            # Left closed, its number would go to the next file that is opened.
            discard(descriptor)
            stream = os.fdopen(descriptor, "w" if descriptor else "r", closefd=False)
        if descriptor and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
            stream = Forgiving(stream)
        setattr(sys, name, stream)


def _stop_if_signalled(unraisable: Any) -> None:
    """Python drops an exception that is raised in a fork's hook or a finaliser, and the run would then go on."""
    if isinstance(unraisable.exc_value, SystemExit | KeyboardInterrupt):
        os._exit(getattr(unraisable.exc_value, "code", INTERRUPTED))
    sys.__unraisablehook__(unraisable)


@contextmanager
def own_process() -> Iterator[None]:
    # Our own threads do the parallel work, and OpenBLAS's would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator is no quicker here, and reserves a gigabyte of addresses that a memory cap would count.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A virtual machine often has to get each fresh huge page from its host, which costs more than a short run gains.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # The run is short and frees its arrays by reference count; collecting would only slow the imports and the layout.
    gc.disable()
    logging.getLogger().addHandler(logging.NullHandler())
    sys.unraisablehook = _stop_if_signalled
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    _open_standard_streams()
    try:
        yield
    finally:
        # Spares the interpreter a last collection over every object at exit.
        gc.freeze()
