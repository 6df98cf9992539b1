"""File suffixes, and atomic writes: a file appears completely or not at all."""

import json
import os
import shutil
import time
import uuid
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from core.errors import DamagedCacheError, UserError

VIDEO_SUFFIXES = tuple(
    ".mp4 .webm .mov .m4v .mkv .avi .ogv .mpg .mpeg .mts .ts .wmv .flv .3gp".split()
)
PICTURE_SUFFIXES = tuple(
    ".jpg .jpeg .jfif .jpe .png .webp .avif .gif .bmp .tif .tiff .heic .heif".split()
)
MEDIA_SUFFIXES = VIDEO_SUFFIXES + PICTURE_SUFFIXES
UNFINISHED = ".unfinished-"
DAY_SECONDS = 24 * 3600
RETRIES, RETRY_SECONDS = 40, 0.05
Result = TypeVar("Result")


def is_users_file(path: Path) -> bool:
    """Returns False for hidden files, and for what macOS and Office leave in a user's folder."""
    return not path.name.startswith((".", "~$")) and "__MACOSX" not in path.parts


def unused_name(name: str, taken: Collection[str]) -> str:
    """Returns `name`, or if that is taken, "name (2)" or the next that is free."""
    numbered = (f"{name} ({number})" for number in count(2))
    return name if name not in taken else next(one for one in numbered if one not in taken)


def when_free(use_file: Callable[[], Result]) -> Result:
    """Calls `use_file`, and retries while Windows refuses because another process has the file."""
    for _ in range(RETRIES):
        with suppress(PermissionError):
            return use_file()
        time.sleep(RETRY_SECONDS)
    return use_file()


def unfinished_beside(path: Path) -> Path:
    """Returns a new name for a draft, in the folder of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(UNFINISHED + uuid.uuid4().hex)


def remove_abandoned_drafts(folder: Path) -> None:
    """Removes the drafts that interrupted writes left in `folder`. No live write takes a day."""
    for draft in folder.glob(UNFINISHED + "[0-9a-f]" * 32):
        with suppress(OSError):  # Another process may be removing it.
            if draft.stat().st_mtime > time.time() - DAY_SECONDS:
                continue
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()


def flush_to_disk(path: Path) -> None:
    """Makes sure that the file survives a power cut."""
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write; its file takes the place of `path` once it is complete."""
    draft = unfinished_beside(path)
    try:
        yield draft
        flush_to_disk(draft)
        when_free(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reading(path: Path, remedy: str = "Run `memlens build` again to repair it.") -> Iterator[None]:
    """Turns a failure to read a file of the cache into a `DamagedCacheError`."""
    try:
        yield
    except UserError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise DamagedCacheError(f"The cache file {path} is damaged or missing. {remedy}") from error


def read_json(path: Path) -> Any:
    """Reads a JSON file of the cache."""
    with reading(path):
        return json.loads(when_free(path.read_bytes))


def write_json(path: Path, content: object) -> None:
    """Writes a JSON file, completely or not at all."""
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=1, allow_nan=False), encoding="utf-8")
