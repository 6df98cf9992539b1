"""Runs torch inference in a thread pool, so that it stays fast on a busy CPU.

Torch splits each step evenly among its threads, so next to a busy process every step waits for the
thread that lost its core. Threads that take whole batches never wait for each other.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

from core.neural.pretrained import DEVICE_LOCK, device

Batch = TypeVar("Batch")
Result = TypeVar("Result")
# Each holds a batch in memory, and more would queue for the GIL.
MAX_WORKERS = 8


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Runs the block with this many threads of torch."""
    with DEVICE_LOCK:
        before = torch.get_num_threads()
        torch.set_num_threads(count)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def batches_at_once() -> int:
    """Returns how many batches `infer_batches` runs side by side."""
    return min(torch.get_num_threads(), MAX_WORKERS) if device().type == "cpu" else 1


def infer_batches(infer: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
    """Maps `infer` over the batches in inference mode, in threads, so it must not tokenize."""
    infer = torch.inference_mode()(infer)
    with DEVICE_LOCK:
        workers = min(batches_at_once(), len(batches))
        if workers < 2:
            return list(map(infer, batches))
        each = torch.get_num_threads() // workers
        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(each,))
        with using_threads(each), pool:
            return list(pool.map(infer, batches))
