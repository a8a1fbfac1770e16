"""Settings that only a process of our own may make. The Python API never comes here."""

import ctypes
import gc
import importlib.util
import io
import logging
import os
import platform
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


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


def _keep_freed_memory() -> None:
    """glibc would hand each large array back to the system, and then fault in the pages of the next one anew."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, most_arenas = -1, -3, -8
        ctypes.CDLL(None).mallopt(most_arenas, 1)
        ctypes.CDLL(None).mallopt(trim_threshold, 2**29)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def return_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def own_process() -> Iterator[None]:
    # Our own threads do the parallel work, and OpenBLAS's would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator is no quicker here, and reserves a gigabyte of addresses that a memory cap would count.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A virtual machine often has to get each fresh huge page from its host, which costs more than a short run gains.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    _keep_freed_memory()
    # The run is short and frees its arrays by reference count; collecting would only slow the imports and the layout.
    gc.disable()
    logging.getLogger().addHandler(logging.NullHandler())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    _open_standard_streams()
    try:
        yield
    finally:
        # Spares the interpreter a last collection over every object at exit.
        gc.freeze()


def defer_numpys_tools() -> None:
    """SciPy asks NumPy for all its names, which would load a Fortran compiler's driver and a test framework."""
    import numpy as np

    for name in ("f2py", "testing"):
        spec = importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)
