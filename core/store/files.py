"""Files that appear whole or not at all, and that hold data, never code."""

import hashlib
import json
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from core.errors import DamagedCacheError

UNFINISHED = ".unfinished-"


def digest(*parts: object) -> str:
    """A key for JSON-like content, which may hold bytes."""
    text = json.dumps(parts, sort_keys=True, default=lambda raw: hashlib.sha256(raw).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def digest_files(path: Path) -> str:
    """A key for the content of a file, or of all files in a folder."""
    hashes = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                hashes.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digest(hashes)


def unfinished_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(UNFINISHED + uuid.uuid4().hex)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write; its file takes the place of `path` once it is complete."""
    draft = unfinished_beside(path)
    try:
        yield draft
        flush_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reading(path: Path, remedy: str = "Run `memlens build` again to repair it.") -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise DamagedCacheError(f"The cache file {path} is damaged or missing. {remedy}") from error


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_bytes())


def write_json(path: Path, content: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=1, allow_nan=False), encoding="utf-8")
