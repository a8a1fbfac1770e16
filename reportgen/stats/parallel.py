"""Long array work, cut to fit the cache and spread over threads. NumPy releases the interpreter lock."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from reportgen.predictions import Array

CHUNK = 1 << 16
THREADS = min(os.cpu_count() or 1, 4)
_WORTH_THREADS = 1 << 18
_thread = threading.local()


def spread[T, R](work: Callable[[T], R], items: Sequence[T], values: int) -> list[R]:
    """`work` on each item, in order. `values` is about how many numbers the whole job touches."""
    if values < _WORTH_THREADS or len(items) < 2 or getattr(_thread, "in_pool", False):
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(THREADS, initializer=setattr, initargs=(_thread, "in_pool", True))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def chunks(size: int, width: int = 1) -> list[slice]:
    step = max(CHUNK // width, 1)
    return [slice(start, start + step) for start in range(0, max(size, 1), step)]


def sum_over_chunks(part: Callable[[slice], Array], size: int, width: int = 1) -> Array:
    first, *others = spread(part, chunks(size, width), size * width)
    return np.sum([first, *others], axis=0) if others else first


def dot(first: Array, second: Array) -> float:
    """The inner product without BLAS, whose own threads cost more than they save here and reorder the sum."""
    return float(np.einsum("i,i->", first, second))
