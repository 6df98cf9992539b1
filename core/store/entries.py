"""Reads and writes entries: the cache's immutable folders of tables, arrays and facts."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.digests import digest, digest_files
from core.errors import DamagedCacheError
from core.files import flush_to_disk, read_json, reading, unfinished_beside, when_free, write_json
from core.store.manifest import FORMAT, RECORD


@dataclass(frozen=True)
class Content:
    """What an entry is to hold: JSON facts, tables, arrays and other files."""

    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    arrays: dict[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """A stored entry, whose folder is named by the digest of its inputs and settings."""

    folder: Path

    @property
    def key(self) -> str:
        return self.folder.name

    @cached_property
    def record(self) -> dict[str, Any]:
        return dict(read_json(self.folder / RECORD))

    @property
    def facts(self) -> dict[str, Any]:
        return dict(self.record["facts"])

    @property
    def format(self) -> int:
        return int(self.record.get("format", 1))

    @property
    def slot(self) -> str:
        return str(self.record["slot"])

    @property
    def inputs(self) -> dict[str, str]:
        return dict(self.record["inputs"])

    def has(self, name: str) -> bool:
        """Returns whether it holds a table or arrays of this name."""
        return any(Path(file).stem == name for file in self.record["files"])

    def table(self, name: str) -> pd.DataFrame:
        """Reads one of its tables."""
        path = self.folder / f"{name}.parquet"
        with reading(path):
            return pd.read_parquet(path)

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """Reads one of its sets of arrays."""
        path = self.folder / f"{name}.npz"
        with reading(path), path.open("rb") as stream, np.load(stream) as arrays:
            return dict(arrays)

    def file(self, name: str) -> bytes:
        """Reads one of its other files, and refuses it if it is not as it was written."""
        with reading(self.folder / name):
            content = (self.folder / name).read_bytes()
            if digest([hashlib.sha256(content).hexdigest()]) != self.record["files"][name]:
                raise ValueError("its content has changed")
        return content

    def is_whole(self) -> bool:
        """Returns whether every file is there, with the digest that it was written with."""
        try:
            files = self.record["files"]
        except DamagedCacheError:
            return False
        return all(digest_files(self.folder / name) == known for name, known in files.items())


def write_entry(folder: Path, slot: str, inputs: Mapping[str, str], content: Content) -> Entry:
    """Writes an entry. `inputs` names what it was made from, so readers can tell if it is stale."""
    draft = unfinished_beside(folder)
    draft.mkdir()
    try:
        for name, table in content.tables.items():
            table.to_parquet(draft / f"{name}.parquet", index=False, compression="zstd")
        for name, arrays in content.arrays.items():
            np.savez(draft / f"{name}.npz", allow_pickle=False, **arrays)
        for name, whole in content.files.items():
            (draft / name).write_bytes(whole)
        files = {file.name: digest_files(file) for file in sorted(draft.iterdir())}
        for name in files:
            flush_to_disk(draft / name)
        record = {
            "format": FORMAT,
            "slot": slot,
            "inputs": dict(inputs),
            "files": files,
            "facts": content.facts,
        }
        write_json(draft / RECORD, record)
        shutil.rmtree(folder, ignore_errors=True)  # Only a damaged entry is ever in the way.
        when_free(lambda: draft.rename(folder))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Entry(folder)
