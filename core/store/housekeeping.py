"""Deletes expired uploads, and the temporary files that interrupted writes left behind."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from core.files import DAY_SECONDS, remove_abandoned_drafts

UPLOADS = "uploads"
UPLOAD_DAYS = 30
# Where memlens writes drafts. The cache may be a folder that also holds the user's own files.
_DRAFT_FOLDERS = (
    "datasets/*",
    "datasets/*/*",
    "boards/*",
    "boards/*/files/*",
    "texts/*",
    "jobs",
    f"{UPLOADS}/*/table",
)


def sweep(cache: Path) -> None:
    """Removes expired uploads and abandoned drafts."""
    remove_expired_uploads(cache)
    for pattern in _DRAFT_FOLDERS:
        for folder in cache.glob(pattern):
            remove_abandoned_drafts(folder)


def remove_expired_uploads(cache: Path) -> None:
    """Removes the whole folder of each table uploaded for scoring more than `UPLOAD_DAYS` ago."""
    for table in cache.glob(f"{UPLOADS}/*/table"):
        with suppress(OSError):  # Another process may be removing it.
            if table.stat().st_mtime < time.time() - UPLOAD_DAYS * DAY_SECONDS:
                shutil.rmtree(table.parent)
