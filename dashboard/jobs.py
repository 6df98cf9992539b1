"""Starts the process that carries out a job. Pages change a data set in no other way."""

import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from core.errors import DamagedCacheError
from core.jobs import Job, JobFile
from core.planning.requests import Request
from dashboard import store


def start(file: JobFile) -> None:
    """Starts the job's process, which outlives the tab that started it."""
    threading.Thread(target=_run_process, args=(file,), daemon=True).start()


def wait_for(request: Request) -> Job:
    """Carries out a short request. Returns its finished job, or raises its error."""
    file = JobFile.create(store.cache().root, "", request, place="")
    _run_process(file)
    job = file.read()
    file.dismiss()
    if job.state != "done":
        raise job.error
    return job


def submit(request: Request) -> Future[Job]:
    """Does what `wait_for` does in a thread, which the next rerun cannot stop."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(wait_for, request)
    thread.shutdown(wait=False)
    return future


def _run_process(file: JobFile) -> None:
    line = [sys.executable, "-P", "-X", "utf8", "-m", "memlens.job", str(file.path)]
    result = subprocess.run(line, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
    with suppress(DamagedCacheError):  # It was dismissed.
        if file.read().state == "starting":
            file.update(state="failed", message=f"It did not start (status {result.returncode}).")
