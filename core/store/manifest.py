"""Reads and writes a data set's manifest, the index of its current cache entries.

It maps each slot, such as `topics` or `run/lexicon/short`, to the key of an entry.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from core.errors import DamagedCacheError, Remedy, UserError
from core.files import UNFINISHED, read_json, reading, write_json
from core.options import CACHE, from_builtins, to_builtins
from core.store.recipe import Recipe

FORMAT = 4
MANIFEST = "manifest.json"
ENTRIES = "entries"
IMPORTS = "imports"
SURROGATES = "surrogates"
RECORD = "entry.json"
_OWN_NAME = re.compile(rf"[0-9a-f]{{20}}(\.parquet)?|{re.escape(UNFINISHED)}[0-9a-f]{{32}}")


@dataclass
class Manifest:
    """A data set's current state: the entry of each slot, its inputs' digests and its recipe.

    Attributes:
        slots: Entry keys by part: `data`, `topics`, `run/explainable/short` and so on.
        inputs: Digests of the captions, folds, units and scores as they are now.
        borrowed: Other data sets that some run was trained on.
        recipe: None before cache format 3. `BuiltDataset.recipe` then derives one.
    """

    slots: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    borrowed: list[str] = field(default_factory=list)
    recipe: Recipe | None = None

    @property
    def runs(self) -> dict[str, "RunName"]:
        """The name and target of each stored run, by slot."""
        parts = {slot: slot.split("/") for slot in self.slots if slot.startswith("run/")}
        return {slot: RunName(name, target) for slot, (_, name, target) in parts.items()}


class RunName(NamedTuple):
    name: str
    target: str


def run_slot(run: str, target: str) -> str:
    """Returns the manifest's name for a run's entry."""
    return f"run/{run}/{target}"


def table_slot(part: str) -> str:
    """Returns the manifest's name for the kept copy of an additional table, such as `dev`."""
    return f"table/{part}"


def read_manifest(folder: Path) -> Manifest:
    """Reads a data set's manifest, and refuses a newer format."""
    content = read_json(folder / MANIFEST)
    with reading(folder / MANIFEST):
        version = msgspec.convert(content, _Versioned).format
        if version <= FORMAT:
            return from_builtins(content, Manifest)
    raise UserError(
        f"The data set in {folder} has cache format {version}, and this memlens reads up to "
        f"{FORMAT}. Nothing was changed.",
        Remedy("Upgrade memlens, or choose another folder", CACHE),
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replaces the manifest, which publishes the entries that it names."""
    write_json(folder / MANIFEST, {"format": FORMAT, **to_builtins(manifest)})


def own_files(folder: Path) -> list[Path]:
    """Returns the entries, imports and drafts in `folder`, known by the form of their names."""
    return sorted(path for path in folder.glob("*") if _OWN_NAME.fullmatch(path.name))


def is_dataset(folder: Path) -> bool:
    """Returns whether memlens built this folder.

    Its manifest may be damaged, or of a newer format.
    """
    if any((entry / RECORD).is_file() for entry in own_files(folder / ENTRIES)):
        return True
    try:
        content = read_json(folder / MANIFEST)
    except DamagedCacheError:
        return False
    return isinstance(content, dict) and {"format", "slots", "inputs"} <= content.keys()


@dataclass
class _Versioned:
    format: int
