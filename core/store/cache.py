"""`Cache`: the folder that stores built data sets, with one subfolder and manifest for each."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from core.errors import DamagedCacheError, UserError
from core.store.built import BuiltDataset
from core.store.manifest import MANIFEST, is_dataset, read_manifest

STARTER = "starter"
STARTER_FOLDER = Path(__file__).parent.parent / "starter"
_NAME = re.compile(r"\w[\w.+@-]{0,79}(?<!\.)")


def check_name(name: str, kind: str) -> str:
    """Returns `name`, or raises `UserError` if it is unsafe as the folder name of a `kind`."""
    if not _NAME.fullmatch(name):
        raise UserError(
            f"'{name}' cannot name a {kind}. Use up to 80 letters, digits, '_', '-' and '.', "
            "and start with a letter or digit."
        )
    return name


def suggest_name(path: Path) -> str:
    """Returns a data set's default name, from its path."""
    stem = (path.resolve().name if path.is_dir() else path.stem).lower().removesuffix(" data")
    name = re.sub(r"\W+", "-", stem).strip("-")[:60] or "data"
    return f"my-{name}" if name == STARTER else name


@dataclass(frozen=True)
class Cache:
    """A cache folder, from which data sets are listed and opened."""

    root: Path

    @classmethod
    def locate(cls, folder: str | Path | None = None) -> "Cache":
        """Returns the cache in `folder`, else in `MEMLENS_CACHE`, else the nearest one in use.

        That is a folder `cache` at or above the working folder. With none, it is `./cache`.
        """
        if named := folder or os.environ.get("MEMLENS_CACHE"):
            return cls(Path(named).expanduser().resolve())
        here = Path.cwd()
        nearby = [cls((place / "cache").resolve()) for place in (here, *here.parents)]
        return next((cache for cache in nearby if cache._is_in_use()), nearby[0])

    def _is_in_use(self) -> bool:
        """Returns whether the folder holds a data set or a board. Many programs have a `cache`."""
        try:
            return len(self.names()) > 1 or any(self.root.glob("boards/*/board.json"))
        except OSError:  # Such as another user's folder.
            return False

    def folder(self, name: str) -> Path:
        """Returns where the user's data set `name` is, or will be."""
        if check_name(name, "data set").lower() == STARTER:
            raise UserError(
                "The starter ships with memlens and is never changed. Use another name."
            )
        return self.root / "datasets" / name

    def names(self) -> list[str]:
        """Returns the data sets' names, the most recently built first and the starter last."""
        found = (self.root / "datasets").glob(f"[!.]*/{MANIFEST}")
        manifests = [path for path in found if is_dataset(path.parent)]
        newest_first = sorted(manifests, key=lambda path: -path.stat().st_mtime_ns)
        return [path.parent.name for path in newest_first] + [STARTER]

    def open(self, name: str | None = None) -> BuiltDataset:
        """Opens a data set: by default the newest, else the starter that ships with memlens."""
        names = self.names()
        name = name or names[0]
        if name not in names:
            raise UserError(
                f"There is no data set '{name}' in {self.root}. Choose from: {', '.join(names)}; "
                "or add it with `memlens build`."
            )
        folder = STARTER_FOLDER if name == STARTER else self.folder(name)
        manifest = read_manifest(folder)
        return BuiltDataset(name, folder, manifest, self.inputs_elsewhere(manifest.borrowed))

    def inputs_elsewhere(self, names: list[str]) -> dict[str, str]:
        """Returns the current input digests of those of these data sets that are in the cache."""
        inputs: dict[str, str] = {}
        for name in names:
            try:
                manifest = read_manifest(self.folder(name))
            except DamagedCacheError:
                continue
            inputs |= {
                f"{name}/{part}": value
                for part, value in (manifest.inputs | manifest.slots).items()
            }
        return inputs
