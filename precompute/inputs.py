"""Stores a data set and its feature files, and records what state they are in."""

from pathlib import Path

import numpy as np

from core.data.dataset import Dataset
from core.data.features import read_features
from core.errors import DamagedCacheError, UserError
from core.evaluation.metrics import SPLITS, noise_ceiling
from core.store.entries import Content
from core.store.files import digest
from core.store.manifest import IMPORTS
from core.store.writer import Writer


def store_dataset(writer: Writer, dataset: Dataset) -> None:
    videos = dataset.videos
    inputs = {
        "captions": digest(dataset.ids, dataset.captions),
        "folds": digest(dataset.ids, videos["split"].tolist(), dataset.folds.tolist()),
    } | {
        f"scores/{target}": digest(dataset.scores(target).tolist(), limits)
        for target, limits in dataset.ranges.items()
    }
    if writer.manifest.inputs.get("captions") != inputs["captions"]:
        _check_same_videos(writer, dataset)
    facts = {
        "ranges": dataset.ranges,
        "folds_note": dataset.folds_note,
        "source": dataset.source,
        "notes": dataset.notes,
        "media_folder": dataset.media_folder,
        "splits": {split: int(dataset.in_split(split).sum()) for split in ("train", "dev", "test")},
        "ceilings": {
            target: {split: noise_ceiling(dataset, target, split) for split in SPLITS}
            for target in dataset.ranges
        },
    }
    details = [videos[column].tolist() for column in ("url", "action", "file")]
    writer.manifest.inputs = inputs
    writer.ensure("data", inputs, [facts, details], lambda: Content(facts, {"videos": videos}))


def store_features(writer: Writer, dataset: Dataset, kind: str, path: Path) -> str:
    features = read_features(path, dataset.ids, dataset.videos["file"].tolist())
    facts = {
        "label": features.label,
        "dimensions": features.vectors.shape[1],
        "videos": len(features.ids),
    }
    content = Content(
        facts, arrays={"features": {"ids": np.array(features.ids), "vectors": features.vectors}}
    )
    state = [facts, features.ids, digest(features.vectors.tobytes())]
    writer.ensure(f"features/{kind}", {}, state, lambda: content)
    return (
        f"The {kind} features ({features.label}) cover {len(features.ids):,} of "
        f"{len(dataset.ids):,} videos."
    )


def _check_same_videos(writer: Writer, dataset: Dataset) -> None:
    """Imports and features are tied to ids, which mean nothing in an unrelated data set."""
    slots = writer.manifest.slots
    attached = any((writer.folder / IMPORTS).glob("*.parquet")) or any(
        s.startswith("features/") for s in slots
    )
    if "data" not in slots or not attached:
        return
    try:
        earlier = writer.view().dataset
    except DamagedCacheError:
        return
    now = dict(zip(dataset.ids, dataset.captions, strict=True))
    shared = [
        (own, now[item])
        for item, own in zip(earlier.ids, earlier.captions, strict=True)
        if item in now
    ]
    if sum(set(before).isdisjoint(after) for before, after in shared) > len(shared) / 2:
        raise UserError(
            f"'{writer.name}' has imported runs or features, and most of its ids mean other videos "
            "in this data. Nothing was changed. Use another --name, or: memlens remove "
            f"{writer.name}"
        )
