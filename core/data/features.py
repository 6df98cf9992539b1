"""Reads feature files, such as visual or audio vectors, and matches their rows to videos."""

import glob
import json
import struct
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.clips import bare_id
from core.data.dataset import Ids, VideoDataset, moved_rows_error
from core.errors import UserError, name_some
from core.files import is_users_file
from core.limits import MAX_FEATURE_FILE_MB, check_file
from core.tables import columns
from core.tables.cells import unpack
from core.tables.reader import read_table
from core.tables.values import match_ids, read_numbers

# Rounding, or a model run at another precision, moves a vector by less than this share of its norm.
SAME_WITHIN = 0.05
_PICSOM_HEADER = struct.Struct("<4sf7Q")


@dataclass(frozen=True)
class Features:
    """One set of feature vectors, with the id of the video that each belongs to.

    Attributes:
        label: The model that made them, where the file says so, else the file's name.
        id_column: Where the ids were, if the file is a table.
    """

    label: str
    ids: list[str]
    vectors: Floats
    id_column: str = ""

    def only(self, ids: list[str]) -> "Features":
        """Returns those of its vectors whose id is among `ids`."""
        kept = np.isin(self.ids, ids)
        return replace(self, ids=np.array(self.ids)[kept].tolist(), vectors=self.vectors[kept])

    def for_videos(self, video_ids: list[str]) -> Floats:
        """Returns one row a video. A video without a vector gets NaN, never zeros."""
        rows = pd.Index(self.ids).get_indexer(pd.Index(video_ids))
        return np.where(rows[:, None] >= 0, self.vectors[rows], np.float32(np.nan))


def is_another_set(stored: Features, new: Features) -> bool:
    """Returns whether `new` has other dimensions, or other values for most of the common ids."""
    if stored.vectors.shape[1] != new.vectors.shape[1]:
        return True
    before = stored.for_videos(new.ids)
    common = np.isfinite(before).all(axis=1)
    distances = np.linalg.norm(before[common] - new.vectors[common], axis=1)
    moved = distances > SAME_WITHIN * np.linalg.norm(before[common], axis=1)
    return bool(2 * moved.sum() > len(moved))


def merge_features(stored: Features, new: Features, in_use: list[str]) -> Features:
    """Returns the vectors of both, and that of `new` where both have one.

    The label names the sources of the vectors whose ids are `in_use`.
    """
    ids = list(dict.fromkeys([*stored.ids, *new.ids]))
    is_new = np.isin(ids, new.ids)
    vectors = np.where(is_new[:, None], new.for_videos(ids), stored.for_videos(ids))
    if is_new[np.isin(ids, in_use)].all():
        return replace(new, ids=ids, vectors=vectors)
    label = stored.label if new.label in stored.label else f"{stored.label}, {new.label}"
    return replace(new, label=label, ids=ids, vectors=vectors)


def read_features(paths: Path | Sequence[Path], dataset: VideoDataset) -> Features:
    """Returns one set of features from one file, or from several, such as one for each split.

    Vectors that match no video of `dataset`, or that hold NaN or infinity, are dropped silently.
    Where a video has its own file or array with a row for each frame, the rows are averaged. It
    raises `UserError` if a file has no usable vector, or if a video is listed twice.
    """
    parts = [_read_file(path, dataset) for path in ([paths] if isinstance(paths, Path) else paths)]
    label = ", ".join(dict.fromkeys(part.label for part in parts))
    ids = pd.Index([item for part in parts for item in part.ids])
    widths = {part.vectors.shape[1] for part in parts}
    if len(widths) > 1:
        sizes = " and ".join(map(str, sorted(widths)))
        raise UserError(f"The features {label} have {sizes} dimensions. One set needs one size.")
    if ids.has_duplicates:
        repeated = name_some(ids[ids.duplicated()].tolist())
        raise UserError(f"The features {label} have several vectors for: {repeated}. Keep one.")
    vectors = np.concatenate([part.vectors for part in parts])
    return Features(label, ids.tolist(), vectors, parts[0].id_column)


def _read_file(path: Path, dataset: VideoDataset) -> Features:
    """Reads the vectors of the data set's videos, which the file may name by id or by file name."""
    if not path.is_dir():
        check_file(path, MAX_FEATURE_FILE_MB)
    readers = {".bin": _read_picsom, ".npz": _read_npz}
    read = _read_folder if path.is_dir() else readers.get(path.suffix.lower(), _read_rows)
    try:
        found = read(path)
    except UserError:
        raise
    except (ValueError, TypeError, KeyError, EOFError, struct.error, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path.name} cannot be read as features ({error}). See docs/data.md for the formats."
        ) from error
    if found.vectors.ndim != 2 or len(found.vectors) != len(found.ids):
        raise UserError(
            f"{path.name} has {len(found.ids):,} ids and vectors of shape {found.vectors.shape}. "
            "It needs one row for each id."
        )
    video_ids, files = dataset.ids, dataset.videos["file"].tolist()
    if dataset.ids_are is Ids.EARLIER_ROW_NUMBERS:
        of_files = {bare_id(Path(file).name) for file in files}
        if not of_files.issuperset(map(bare_id, found.ids)):
            raise moved_rows_error(f"the vectors of {path.name}")
    ids = pd.Index(_video_ids(found.ids, video_ids, files))
    keep = ids.isin(video_ids) & np.isfinite(found.vectors).all(axis=1)
    if not keep.any():
        raise UserError(
            f"None of the {len(ids):,} ids in {path.name} ({name_some(found.ids, 3)}) is a video "
            f"of this data set ({name_some(video_ids, 3)}). Check that they belong together."
        )
    return Features(
        found.label, ids[keep].tolist(), found.vectors[keep].astype(np.float32), found.id_column
    )


def _video_ids(names: list[str], video_ids: list[str], files: list[str]) -> list[str]:
    """Translates the names of vectors into video ids.

    A vector may be named by its video's id or file, and PicSOM and MediaEval pad with zeros.
    """
    aliases: dict[str, set[str]] = defaultdict(set)
    for item, file in zip(video_ids, files, strict=True):
        aliases[bare_id(Path(file).name or item)].add(item)
        aliases[bare_id(item)].add(item)
    sole = {alias: next(iter(items)) for alias, items in aliases.items() if len(items) == 1}
    known = set(video_ids)
    return [n if n in known else sole.get(bare_id(n), n) for n in match_ids(names, known)]


def _read_picsom(path: Path) -> Features:
    with path.open("rb") as stream:
        header = _PICSOM_HEADER.unpack(stream.read(_PICSOM_HEADER.size))
    magic, _, header_size, _, dimension, number_format, *_ = header
    if magic != b"PSBD" or number_format != 1:
        raise ValueError("it is not a float32 PicSOM file")
    labels = path.resolve().parent.parent / "meta" / "labels.txt"
    check_file(labels)
    ids = [line.partition("<")[2].rstrip("> \t") for line in _text(labels).splitlines()]
    vectors = np.fromfile(path, "<f4", offset=header_size).reshape(-1, dimension)
    return Features(path.stem, list(filter(None, ids)), vectors)


def _read_npz(path: Path) -> Features:
    with np.load(path) as arrays:
        if "ids" not in arrays:
            return Features(path.stem, list(arrays), np.stack([_pool(v) for v in arrays.values()]))
        others = [name for name in arrays if name not in ("ids", "model")]
        if len(others) != 1:
            raise ValueError(f"it needs one array beside 'ids', and has {others}")
        label = str(arrays["model"]) if "model" in arrays else path.stem
        return Features(
            label, [str(item) for item in arrays["ids"]], arrays[others[0]].astype(float)
        )


def _read_rows(path: Path) -> Features:
    table = read_table(path, max_mb=MAX_FEATURE_FILE_MB)
    id_column = columns.optional_column(table, "id") or table.columns[0]
    values = [column for column in table.columns if column != id_column]
    if len(values) == 1:
        vectors = np.array(list(map(unpack, table.texts(values[0]))), float)
    else:
        vectors = np.column_stack([read_numbers(table, column) for column in values])
    return Features(path.stem, table.texts(id_column), vectors, id_column)


def _read_folder(folder: Path) -> Features:
    """Reads a folder that holds one file of vectors for each video."""
    loaders: dict[str, Callable[[Path], Any]] = {
        ".npy": np.load,
        ".json": lambda file: json.loads(_text(file)),
        ".csv": lambda file: np.loadtxt(_text(file).splitlines(), delimiter=","),
        ".txt": lambda file: np.loadtxt(_text(file).replace(",", " ").splitlines()),
    }
    folders = [folder]
    # MediaEval has a Features/NAME folder in each split's folder. Naming one selects them all.
    place = folder.resolve()
    if place.parent.name.lower() == "features" and len(place.parents) > 2:
        in_splits = place.parents[2].glob(f"*/{place.parent.name}/{glob.escape(place.name)}")
        siblings = [sibling for sibling in in_splits if _is_split_folder(sibling.parents[1])]
        folders = siblings or folders
    files = sorted(
        file
        for source in folders
        for file in source.iterdir()
        if file.suffix.lower() in loaders and is_users_file(file)
    )
    if not files:
        raise ValueError(f"it holds no {', '.join(loaders)} file; name a folder like Features/C3D")
    vectors = [_pool(np.asarray(loaders[file.suffix.lower()](file), np.float64)) for file in files]
    return Features(folder.name, [file.stem for file in files], np.stack(vectors))


def _is_split_folder(folder: Path) -> bool:
    return any(folder.glob("*_text_descriptions.*"))


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig")


def _pool(array: Floats) -> Floats:
    """Averages a video's rows, one a frame or segment."""
    squeezed = np.atleast_1d(array.squeeze())
    return np.asarray(squeezed.reshape(-1, squeezed.shape[-1]).mean(axis=0))
