"""The user's files behind stored data sets. No command writes over one."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from core.data.clips import is_media_name
from core.digests import digest_files
from core.errors import Remedy, UserError
from core.store.built import BuiltDataset
from core.store.cache import STARTER, Cache
from core.tables.reader import read_table

ELSEWHERE = Remedy("Choose another place", "--out")


def describe_sources(paths: Iterable[Path]) -> dict[str, str]:
    """Each path with its file's digest, which finds a copy that was moved or uploaded."""
    return {str(path.resolve()): digest_files(path) if path.is_file() else "" for path in paths}


def check_may_write(cache: Cache, out: Path) -> None:
    """Refuses `out` if a data set is stored there, or was read from it."""
    if out.resolve().is_relative_to(cache.root / "datasets"):
        raise UserError(f"{out} lies among the cache's data sets.", ELSEWHERE)
    if not out.is_file():
        return
    content = digest_files(out)
    for name in set(cache.names()) - {STARTER}:
        if _is_source(cache, name, out.resolve(), content):
            raise UserError(
                f"{out} is a source of the data set '{name}', and is never overwritten. Nothing "
                "was written.",
                ELSEWHERE,
            )


def _is_source(cache: Cache, name: str, file: Path, content: str) -> bool:
    with suppress(UserError):  # A data set that cannot be opened says nothing of its sources.
        built = cache.open(name)
        sources = built.manifest.sources
        if content in sources.values() or any(map(file.is_relative_to, sources)):
            return True
        if is_media_name(file):
            return file.is_relative_to(built.record.media_folder)
        return _holds_its_items(built, file)
    return False


def _holds_its_items(built: BuiltDataset, file: Path) -> bool:
    """Finds an edited copy, and the table of a data set whose manifest names no source."""
    table = read_table(file)
    if "fold" in table.columns and table.columns[-1].startswith("run_"):
        return False  # `export --videos` wrote it.
    cells = {" ".join(cell.split()) for cell in table.cells.to_numpy().ravel()}
    captions = built.require_items().dataset.captions
    return 2 * sum(video[0] in cells for video in captions if video[0]) >= len(captions)
