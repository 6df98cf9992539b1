"""Runs batches of texts through a model, here or on a Dask cluster, and saves each as it ends."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from itertools import islice, takewhile
from typing import Any

from core.arrays import Floats
from core.errors import UserError, require_extra
from core.progress import Progress
from core.store.texts import TextStore

Work = Callable[[list[str]], Sequence[Floats] | Floats]
Results = Generator[tuple[list[str], Sequence[Floats] | Floats], None, None]
CONNECT_SECONDS = 15
# A cluster may be starting or restarting its workers.
WORKER_SECONDS = 30
POLL_SECONDS = 0.1


def fill_store(
    store: TextStore,
    work: Work,
    batches: list[list[str]],
    scheduler: str | None,
    progress: Progress,
    label: str,
    time_budget: float | None = None,
) -> None:
    """Does `work` on each batch and stores the results. No batch starts after `time_budget`."""
    if not batches:
        return
    deadline = time.monotonic() + (float("inf") if time_budget is None else time_budget)
    in_time = takewhile(lambda _: time.monotonic() < deadline, batches)
    results = (
        _on_cluster(work, in_time, scheduler, deadline)
        if scheduler
        else ((batch, work(batch)) for batch in in_time)
    )
    progress(label, 0)
    with closing(results):
        for done, (texts, rows) in enumerate(results, 1):
            store.put(texts, list(rows))
            progress(label, done / len(batches))


def _on_cluster(
    work: Work, batches: Iterator[list[str]], scheduler: str, deadline: float
) -> Results:
    """Yields each batch's result from a Dask cluster, and names a remedy if that is lost."""
    require_extra("cluster", "--scheduler")
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    try:
        with client:
            yield from _results(client, work, batches, deadline)
    except (OSError, CancelledError, distributed.KilledWorker) as error:
        raise UserError(
            f"The Dask cluster at {scheduler} was lost ({type(error).__name__}). Finished batches "
            "are kept: start it again and repeat the command, or leave out --scheduler."
        ) from error


def _results(client: Any, work: Work, batches: Iterator[list[str]], deadline: float) -> Results:
    """Keeps the cluster's workers busy until the deadline, and yields batches as they finish."""
    running: dict[Any, list[str]] = {}
    last_had_workers = time.monotonic()
    while True:
        if client.status != "running":
            raise ConnectionError
        now = time.monotonic()
        threads = sum(client.nthreads().values())
        if threads:
            last_had_workers = now
        elif now > min(last_had_workers + WORKER_SECONDS, deadline):
            raise UserError(
                "The Dask cluster has no workers. Finished batches are kept: start a worker and "
                "repeat the command, or leave out --scheduler."
            )
        # A short queue keeps workers busy and still lets the time budget stop the job.
        for batch in islice(batches, max(threads + 1 - len(running), 0)):
            running[client.submit(work, batch)] = batch
        if not running:
            return
        time.sleep(POLL_SECONDS)
        for future in [future for future in running if future.done()]:
            yield running.pop(future), future.result()
