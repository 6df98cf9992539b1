"""`Writer`: changes a stored data set atomically, under a lock that allows one writer."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from core.digests import digest
from core.errors import DamagedCacheError, Remedy, UserError
from core.options import CACHE, NAME
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.store.entries import Content, Entry, write_entry
from core.store.item_data import ItemData
from core.store.manifest import (
    ENTRIES,
    IMPORTS,
    MANIFEST,
    RECORD,
    SURROGATES,
    Manifest,
    is_dataset,
    own_files,
    read_manifest,
    run_slot,
    write_manifest,
)
from core.store.recipe import RunRecipe


class Writer:
    """Collects changes to one data set in a manifest, which readers see once it is published.

    Attributes:
        earlier: The data set as it was before these changes. None if it is new.
    """

    def __init__(self, cache: Cache, name: str) -> None:
        self.cache = cache
        self.name = name
        self.folder = cache.folder(name)
        ours = {self.folder / ENTRIES, self.folder / IMPORTS, *own_files(self.folder)}
        if not is_dataset(self.folder) and not ours.issuperset(self.folder.glob("*")):
            raise UserError(
                f"{self.folder} holds files that memlens did not write. Nothing was changed.",
                Remedy("Choose another name", NAME),
            )
        names = cache.names()
        twins = [other for other in names if other.casefold() == name.casefold()]
        if twins and name not in names:
            raise UserError(
                f"There is a data set '{twins[0]}', and on Windows and macOS '{name}' is the same "
                "folder. Nothing was changed.",
                Remedy("Spell it the same, or choose another name", NAME),
            )
        self.manifest = self._last_manifest()
        self.earlier = self._view_of(deepcopy(self.manifest)) if self.manifest.slots else None

    def view(self) -> BuiltDataset:
        """Returns the data set as it would be if published. It sees slots that are filled later."""
        return self._view_of(self.manifest)

    def items(self) -> ItemData:
        """Returns the item data as `view` would see it."""
        return ItemData(self.name, self.folder, self.manifest)

    def ensure(
        self, slot: str, inputs: Mapping[str, str], settings: object, make: Callable[[], Content]
    ) -> Entry:
        """Returns the entry for these inputs and settings, and puts it in the manifest at `slot`.

        It calls `make` and writes the entry only if no intact one is stored.
        """
        entry = Entry(self.folder / ENTRIES / digest(slot, inputs, settings))
        if not entry.is_whole():
            entry = write_entry(entry.folder, slot, inputs, make())
        self.manifest.slots[slot] = entry.key
        return entry

    def record_run(self, recipe: RunRecipe) -> None:
        """Adds a built run to the recipe."""
        stored = self.view().recipe
        slot = run_slot(recipe.name, recipe.target)
        removed = tuple(name for name in stored.removed if name != recipe.name)
        self.manifest.recipe = replace(stored, runs=stored.runs | {slot: recipe}, removed=removed)

    def record_removal(self, run: str) -> None:
        """Notes in the recipe that the user does not want this run."""
        stored = self.view().recipe
        self.manifest.recipe = replace(stored, removed=tuple(sorted({*stored.removed, run})))

    def drop_runs(self, slots: Collection[str]) -> None:
        """Takes these runs out of the manifest, and out of the recipe."""
        stored = self.view().recipe
        runs = {slot: recipe for slot, recipe in stored.runs.items() if slot not in slots}
        self.manifest.recipe = replace(stored, runs=runs)
        for slot in slots:
            self.manifest.slots.pop(slot, None)

    def publish(self) -> None:
        """Makes the changes so far visible to readers."""
        write_manifest(self.folder, self.manifest)

    def checkpoint(self) -> None:
        """Publishes finished runs early, unless that would make earlier results stale."""
        earlier = self.earlier.manifest.inputs if self.earlier else {}
        if earlier.items() <= self.manifest.inputs.items() and not self.runs_put_out_of_date():
            self.publish()

    def runs_put_out_of_date(self) -> list[str]:
        """Lists the slots of the runs that were current before these changes, and are stale now."""
        if not self.earlier:
            return []
        stale = self.view().unusable_runs
        try:
            return [run.entry.slot for run in self.earlier.runs if run.entry.slot in stale]
        except DamagedCacheError:  # With its data damaged, no run was current.
            return []

    def tidy(self, keep_previous: bool = True) -> None:
        """Deletes the entries that the manifest does not name, and surrogate models made from them.

        With `keep_previous`, the previous build's stay, since an open dashboard may be reading
        them.
        """
        keep = set(self.manifest.slots.values())
        if keep_previous and self.earlier:
            keep |= set(self.earlier.manifest.slots.values())
        for folder in own_files(self.folder / ENTRIES):
            if folder.name not in keep:
                shutil.rmtree(folder, ignore_errors=True)
        for entry in map(Entry, own_files(self.folder / SURROGATES)):
            if entry.is_whole() and not keep.issuperset(entry.inputs.values()):
                shutil.rmtree(entry.folder, ignore_errors=True)

    def _view_of(self, manifest: Manifest) -> BuiltDataset:
        elsewhere = self.cache.inputs_elsewhere(manifest.borrowed)
        return BuiltDataset(self.name, self.folder, manifest, elsewhere)

    def _last_manifest(self) -> Manifest:
        if not (self.folder / MANIFEST).exists():
            return Manifest()
        try:
            return read_manifest(self.folder)
        except DamagedCacheError:
            # Entries know their slots, so a damaged manifest loses no run.
            records = (self.folder / ENTRIES).glob(f"[!.]*/{RECORD}")
            entries = [Entry(r.parent) for r in sorted(records, key=lambda r: r.stat().st_mtime_ns)]
            return Manifest({e.slot: e.key for e in entries if e.is_whole()})


@contextmanager
def writing(cache: Cache, name: str) -> Iterator[Writer]:
    """Yields a `Writer` that holds the data set's lock.

    Nothing is published on exit: the caller must call `publish`. If another build holds the lock,
    it raises `UserError` at once.
    """
    with _locked(cache, name):
        yield Writer(cache, name)


def remove_dataset(cache: Cache, name: str) -> None:
    """Deletes a data set, with its runs and imports. Files that memlens did not write stay."""
    folder = cache.folder(name)
    if not is_dataset(folder):
        raise UserError(f"There is no data set '{name}' in {cache.root}. See `memlens datasets`.")
    with _locked(cache, name):
        (folder / MANIFEST).unlink(missing_ok=True)
        for place in (folder / SURROGATES, folder / IMPORTS, folder / ENTRIES, folder):
            for path in own_files(place):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
            with suppress(OSError):
                place.rmdir()


@contextmanager
def _locked(cache: Cache, name: str) -> Iterator[None]:
    """Holds the data set's lock, and turns a failure of the disk into an error for the user."""
    lock: Path = cache.root / "locks" / f"{cache.folder(name).name}.lock"
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, timeout=0):
            yield
    except Timeout as error:
        raise UserError(
            f"Another build of '{name}' is running. Wait for it to finish, then try again."
        ) from error
    except OSError as error:
        raise UserError(
            f"Work on '{name}' in the cache {cache.root} stopped: {error}. Earlier results are "
            "kept.",
            Remedy("Free some space, check permissions, or choose another folder", CACHE),
        ) from error
