"""A parallel map in threads, with which cross-validation fits its folds."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
# Each thread holds a fit in memory, and more would mostly wait for the interpreter.
MAX_THREADS = 2


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, in threads. It suits sparse algebra, which frees the interpreter."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        with _native_pools().limit(limits=1):
            yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _native_pools() -> ThreadpoolController:
    """Finding the loaded BLAS libraries is slow, so it is done once."""
    return ThreadpoolController()
