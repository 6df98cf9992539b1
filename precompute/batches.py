"""Runs batches of texts through a model, here or on a Dask cluster, and saves each as it ends."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice, takewhile
from typing import Any

from core.arrays import Floats
from core.errors import UserError, require_extra
from core.progress import Progress
from core.store.texts import TextStore

Work = Callable[[list[str]], Sequence[Floats] | Floats]


def fill_store(
    store: TextStore,
    work: Work,
    batches: list[list[str]],
    scheduler: str | None,
    progress: Progress,
    label: str,
    time_budget: float | None = None,
) -> None:
    """Starts no batch once `time_budget` seconds have passed."""
    if not batches:
        return
    deadline = time.monotonic() + (float("inf") if time_budget is None else time_budget)
    in_time = takewhile(lambda _: time.monotonic() < deadline, batches)
    results: Any = (
        _on_cluster(work, in_time, scheduler) if scheduler else ((b, work(b)) for b in in_time)
    )
    progress(label, 0)
    with closing(results):
        for done, (texts, rows) in enumerate(results, 1):
            store.put(texts, list(rows))
            progress(label, done / len(batches))


def _on_cluster(
    work: Work, batches: Iterator[list[str]], scheduler: str
) -> Iterator[tuple[list[str], Any]]:
    require_extra("cluster", "--scheduler")
    import distributed

    dask: Any = distributed
    try:
        client = dask.Client(scheduler, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    with client:
        running = dask.as_completed(loop=client.loop)
        texts_of = {}

        def submit(count: int) -> None:
            for batch in islice(batches, count):
                future = client.submit(work, batch)
                texts_of[future.key] = batch
                running.add(future)

        # A short queue keeps workers busy and still lets the time budget stop the job.
        submit(max(sum(client.nthreads().values()), 1) + 1)
        for future in running:
            yield texts_of.pop(future.key), future.result()
            submit(1)
