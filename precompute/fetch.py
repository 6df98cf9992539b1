"""`memlens fetch`: downloads a public data set from a pinned commit, checks it and builds it."""

import json
import os
import re
from pathlib import Path
from urllib.parse import quote

import pooch
from filelock import FileLock

from core.data.predictions import ImportOptions
from core.data.public import find_public
from core.data.source_options import Sources
from core.errors import UserError
from core.options import NamedFiles
from core.planning.requests import BuildOptions, BuildRequest, FetchRequest, ImportRequest
from core.progress import Progress
from core.store.cache import Cache
from core.tables.choices import Choices
from precompute.build import BuildReport, build
from precompute.imports import import_run

CHECKSUMS: dict[str, dict[str, str]] = json.loads(
    Path(__file__).with_name("checksums.json").read_bytes()
)
_AUTHORS_FILE = re.compile(r"trecvid_(short|norm|long)_\d+_(.+)--\d+\.csv")
_AUTHORS_RUNS = {
    "i3d-25-128-avg": "authors-i3d",
    "audioset-527": "authors-audio",
    "i3d-25-128-avg+audioset-527": "authors-i3d-audio",
    "bert3": "authors-bert",
}


def fetch(cache: Cache, request: FetchRequest, progress: Progress) -> BuildReport:
    """Downloads and builds a public data set, and imports any predictions of the paper's authors.

    `request.mirror` or `MEMLENS_MIRROR` may give another URL that holds the repository's files.
    """
    name = request.dataset
    public = find_public(request.dataset)
    mirror = request.mirror or os.environ.get("MEMLENS_MIRROR")
    base = mirror or f"https://raw.githubusercontent.com/{public.repository}/{public.commit}"
    folder = cache.root / "downloads" / name
    with FileLock(cache.root / "locks" / f"download {name}.lock"):
        _download(name, base, folder, progress)
    features: NamedFiles = {kind: (folder / path,) for kind, path in public.features}
    building = BuildRequest(
        name,
        Sources(folder / public.path, features=features or None),
        Choices(score_column=public.score_column),
        options=BuildOptions(replace=request.replace),
        accepted=request.accepted,
        credit=public.citation,
    )
    report = build(cache, building, progress)
    for path in CHECKSUMS[name]:
        if match := _AUTHORS_FILE.fullmatch(Path(path).name):
            target = "short_norm" if match[1] == "norm" else match[1]
            run = _AUTHORS_RUNS[match[2]]
            options = ImportOptions(out_of_fold=True)
            import_run(cache, ImportRequest(name, run, folder / path, target, options))
    return report


def _download(name: str, base: str, folder: Path, progress: Progress) -> None:
    """Downloads the data set's files that are not yet in `folder`."""
    for unfinished in folder.rglob("tmp*"):  # pooch leaves one when a download is cancelled.
        unfinished.unlink()
    pooch.get_logger().setLevel("ERROR")
    for done, (path, checksum) in enumerate(CHECKSUMS[name].items()):
        url = f"{base.rstrip('/')}/{quote(path)}"
        file = folder / path
        progress(f"downloading {file.name}", done / len(CHECKSUMS[name]))
        try:
            pooch.retrieve(url, checksum, file.name, file.parent)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if "hash" in str(error) else str(error)[:200]
            raise UserError(
                f"The download of {url} failed: {cause}. Finished files are kept. "
                "Check your connection and the cache folder, and fetch again."
            ) from error
