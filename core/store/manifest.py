"""The one file of a data set that changes. Replacing it publishes a build."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from core.errors import UserError
from core.store.files import read_json, write_json

FORMAT = 1
MANIFEST = "manifest.json"
ENTRIES = "entries"
IMPORTS = "imports"


@dataclass
class Manifest:
    slots: dict[str, str] = field(default_factory=dict)
    """Entry keys by part: `data`, `topics`, `run/explainable/short` and so on."""
    inputs: dict[str, str] = field(default_factory=dict)
    """Digests of the captions, folds, scores and features as they are now."""
    borrowed: list[str] = field(default_factory=list)
    """Other data sets that some run was trained on."""


def run_slot(run: str, target: str) -> str:
    return f"run/{run}/{target}"


def read_manifest(folder: Path) -> Manifest:
    content = read_json(folder / MANIFEST)
    if (version := content.pop("format")) > FORMAT:
        raise UserError(
            f"The data set in {folder} has cache format {version}, and this memlens reads up to "
            f"{FORMAT}. Nothing was changed. Upgrade memlens, or use another --cache."
        )
    return Manifest(**content)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_json(folder / MANIFEST, {"format": FORMAT, **asdict(manifest)})
