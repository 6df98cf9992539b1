"""Short hashes of values and files, which key the cache's entries."""

import hashlib
import json
from pathlib import Path


def digest(*parts: object) -> str:
    """Returns a key for JSON-like content, which may hold bytes."""
    text = json.dumps(parts, sort_keys=True, default=lambda raw: hashlib.sha256(raw).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def digest_files(path: Path) -> str:
    """Returns a key for the content of a file, or of all files in a folder.

    File names are not hashed. A path that does not exist gets the key of an empty folder.
    """
    hashes = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                hashes.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digest(hashes)
