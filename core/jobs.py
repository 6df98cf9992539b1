"""Background jobs, recorded in the cache so that any browser tab can follow or cancel them.

A record holds a request. `python -m memlens.job RECORD` carries it out and reports to the record.
"""

import os
import signal
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from core.errors import DamagedCacheError, Remedy, UserError
from core.files import read_json, reading, when_free, write_json
from core.options import from_builtins, to_builtins
from core.planning.losses import Loss
from core.planning.requests import Offer, Request

# A process that has not claimed its record by then never started.
START_SECONDS = 120
SAVE_SECONDS = WATCH_SECONDS = 0.3
# Start-up and the first steps are slow, so an earlier estimate would be far too long.
MIN_FRACTION = 0.15

State = Literal["starting", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Job:
    """A request that a process carries out for the dashboard, with its progress and outcome.

    Attributes:
        place: The control that started it, where its progress is shown.
        message: The current step, or why it failed.
        losses: What it refused to take away, if that is why it failed.
        offers: The answer to an `OffersRequest`.
        warnings: Where the result is not what was asked for, such as a run that was skipped.
    """

    id: str
    title: str
    request: Request
    place: str
    started: float
    state: State = "starting"
    fraction: float = 0.0
    message: str = "starting"
    remedies: list[Remedy] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_active(self) -> bool:
        return self.state in ("starting", "running")

    @property
    def error(self) -> UserError:
        """Why it failed."""
        return UserError(self.message, *self.remedies)

    def seconds_left(self) -> float | None:
        """Returns the time left at the pace so far. None until there is a pace."""
        if self.fraction < MIN_FRACTION:
            return None
        return (time.time() - self.started) * (1 - self.fraction) / self.fraction


class JobFile:
    """A job's record. Its process holds a lock beside it, so a killed one is seen to be dead."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = path.with_suffix(".lock")
        self._cancelled = path.with_suffix(".cancelled")
        self._saved_at = 0.0

    @classmethod
    def create(cls, cache: Path, title: str, request: Request, place: str) -> "JobFile":
        """Records a job that is about to start."""
        job = Job(uuid.uuid4().hex, title, request, place, time.time())
        file = cls.of(cache, job.id)
        write_json(file.path, to_builtins(job))
        return file

    @classmethod
    def of(cls, cache: Path, job_id: str) -> "JobFile":
        """Returns the record of the job with this id."""
        return cls(cache / "jobs" / f"{job_id}.json")

    @property
    def cache(self) -> Path:
        """The cache that the job works on."""
        return self.path.parent.parent

    def read(self) -> Job:
        """Returns the job as it is now. One whose process has died reads as failed."""
        # The lock is tried first: a job that ends in between has then saved its last state.
        alive = self._is_held()
        job = self._stored()
        if job.is_active and self._cancelled.exists():
            return replace(job, message="cancelling") if alive else replace(job, state="cancelled")
        waiting = job.state == "starting" and time.time() < job.started + START_SECONDS
        if job.is_active and not (alive or waiting or self._is_held()):
            return replace(job, state="failed", message="Its process stopped. Try it again.")
        return job

    def update(self, **changes: Any) -> None:
        """Saves changes to these fields."""
        write_json(self.path, to_builtins(replace(self._stored(), **changes)))

    def report(self, message: str, fraction: float) -> None:
        """Saves progress, at most a few times a second."""
        if time.monotonic() > self._saved_at + SAVE_SECONDS:
            self.update(message=message, fraction=fraction)
            self._saved_at = time.monotonic()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Holds the job's lock and marks it as running, around the work in the job's own process.

        If the job is cancelled, a background thread ends the whole process with SIGTERM.
        """
        with FileLock(self._lock):
            self.update(state="running")
            threading.Thread(target=self._stop_if_cancelled, daemon=True).start()
            if self._cancelled.exists():
                raise SystemExit(1)
            yield

    def cancel(self) -> None:
        """Signals the job to end its process. Earlier results stay, and finished work is reused."""
        self._cancelled.touch()

    def _stop_if_cancelled(self) -> None:
        """Waits for the job to be cancelled, and then ends its process.

        The job stops itself, since a host name and a process number may both mislead.
        """
        while not self._cancelled.exists():
            time.sleep(WATCH_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)

    def dismiss(self) -> None:
        """Deletes the record."""
        for path in (self.path, self._lock, self._cancelled):
            when_free(partial(path.unlink, missing_ok=True))

    def _stored(self) -> Job:
        with reading(self.path):
            return from_builtins(read_json(self.path), Job)

    def _is_held(self) -> bool:
        try:
            with FileLock(self._lock, timeout=0):
                return False
        except Timeout:
            return True


def list_jobs(cache: Path) -> list[Job]:
    """Returns the jobs, the oldest first."""
    jobs = []
    for path in (cache / "jobs").glob("*.json"):
        with suppress(DamagedCacheError):  # Another tab has just dismissed it.
            jobs.append(JobFile(path).read())
    return sorted(jobs, key=lambda job: job.started)
