"""A parallel map in threads for the fits of a cross-validation, and a limit on BLAS's threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
# Each thread holds a fit in memory, and more would mostly wait for the GIL.
MAX_THREADS = 2


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yields `work(item)` for each item, in order, from up to two threads.

    BLAS is held to one thread meanwhile. It suits sparse algebra, which releases the GIL.
    """
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        with one_blas_thread():
            yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Runs the block with one BLAS thread.

    That is faster for many small products, and their rounding no longer depends on the core count.
    """
    with _native_pools().limit(limits=1):
        yield


@cache
def _native_pools() -> ThreadpoolController:
    """Returns the controller of the BLAS thread pools, which is slow to make."""
    return ThreadpoolController()
