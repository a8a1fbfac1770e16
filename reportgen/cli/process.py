"""Settings that only a process of our own may make. The Python API never comes here."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def own_process() -> Iterator[None]:
    # Our own threads do the parallel work, and OpenBLAS's would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator is no quicker here, and reserves a gigabyte of addresses that a memory cap would count.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # The run is short and frees its arrays by reference count; collecting would only slow the imports.
    gc.disable()
    logging.getLogger().addHandler(logging.NullHandler())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        yield
    finally:
        # Spares the interpreter a last collection over every object at exit.
        gc.freeze()
        with suppress(BrokenPipeError):
            sys.stdout.flush()
