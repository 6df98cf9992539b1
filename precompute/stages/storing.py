"""Stores a data set and its feature files, and records what state they are in."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.features import Features, read_features
from core.data.matching import holds_same_items
from core.digests import digest
from core.errors import DamagedCacheError, NoSuchPartError, OtherItemsError, Remedy, UserError
from core.evaluation.metrics import SPLITS, noise_ceiling
from core.models.text_model import human_quantiles
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.store.entries import Content
from core.store.item_data import FeatureRecord
from core.store.snapshot import DatasetRecord
from core.store.writer import Writer
from core.tables.choices import Choices, is_none


def earlier_dataset(cache: Cache, name: str) -> Dataset | None:
    """The stored data set of this name, unless there is none or it is damaged."""
    try:
        return cache.open(name).require_items().dataset if name in cache.names() else None
    except DamagedCacheError:
        return None


def read_again(
    read: Callable[[Choices], Dataset], given: Choices, earlier: Dataset | None
) -> Dataset:
    """Reads a source. For the same items as `earlier`, what the user said of it still holds."""
    said = {name: value for name, value in vars(given).items() if value is not None}
    if earlier is None:
        return read(given)
    # The file may have been saved again since, and stale answers would garble it in silence.
    of_one_file = dict.fromkeys(["encoding", "separator", "decimal", "skip_rows"])
    remembered = replace(earlier.choices, **of_one_file | said)
    try:
        dataset = read(remembered)
    except NoSuchPartError as error:
        dataset = read(given)
        if holds_same_items(earlier.items, dataset.items):
            raise UserError(
                f"{error} The last build of this data set chose it. Choose another in its place.",
                Remedy("If it held the groups, you may turn them off", "--group-column", "none"),
            ) from error
        return dataset
    if remembered == given or holds_same_items(earlier.items, dataset.items):
        return dataset
    return read(given)


def check_replaceable(name: str, earlier: Dataset, dataset: Dataset) -> None:
    """Refuses a rebuild that would lose the earlier items or their groups."""
    if not holds_same_items(earlier.items, dataset.items):
        raise OtherItemsError(
            f"The data set '{name}' holds other items than this data. Nothing was changed.",
            Remedy("Choose another name", "--name"),
            Remedy("Or delete it, and its runs, imports and features,", "--replace"),
        )
    lost_groups = earlier.videos["group"].any() and not dataset.videos["group"].any()
    if lost_groups and not is_none(dataset.choices.group_column):
        raise UserError(
            f"The data set '{name}' has groups, and none were found in this data. Nothing was "
            "changed.",
            Remedy("Choose their column, or say none,", "--group-column"),
        )


def store_dataset(writer: Writer, dataset: Dataset) -> None:
    """Stores the videos, and records digests of what runs depend on."""
    videos = dataset.videos
    inputs = {
        "captions": digest(dataset.ids, dataset.captions),
        "folds": digest(dataset.ids, videos["split"].tolist(), dataset.folds.tolist()),
        "units": digest(dataset.units.tolist()),
        "others": digest(dataset.others.to_dict("list"), *_how_to_read_numbers(dataset.choices)),
    } | {
        f"scores/{target}": digest(dataset.scores(target).tolist(), limits)
        for target, limits in dataset.ranges.items()
    }
    train = dataset.in_split("train")
    record = DatasetRecord(
        ranges=dataset.ranges,
        folds_note=dataset.folds_note,
        source=dataset.source,
        notes=dataset.notes,
        media_folder=dataset.media_folder,
        splits={split: int(dataset.in_split(split).sum()) for split in ("train", "dev", "test")},
        ceilings={
            target: {split: noise_ceiling(dataset, target, split) for split in SPLITS}
            for target in dataset.ranges
        },
        human_quantiles={t: human_quantiles(dataset.scores(t)[train]) for t in dataset.ranges},
        choices=dataset.choices,
        reliability=dataset.reliability,
        dev_in_train=int(np.sum(dataset.in_split("dev") & ~dataset.judged_in("dev"))),
    )
    tables = {"videos": videos, "others": dataset.others}
    columns = [videos.drop(columns="captions").to_dict("list"), dataset.others.to_dict("list")]
    writer.manifest.inputs = inputs
    writer.ensure(
        "data", inputs, [asdict(record), columns], lambda: Content(asdict(record), tables)
    )


def _how_to_read_numbers(choices: Choices) -> list[object]:
    return list(filter(None, [choices.decimal, choices.missing]))


def store_feature_files(writer: Writer, dataset: Dataset, kind: str, paths: Sequence[Path]) -> str:
    """Reads and stores one set of features. Returns a note on what it covers."""
    features = read_features(paths, dataset.ids, dataset.videos["file"].tolist())
    earlier = writer.manifest.slots.get(slot := f"features/{kind}")
    store_features(writer, kind, features)
    replaced = earlier not in (None, writer.manifest.slots[slot])
    advice = " They replace the earlier ones; to keep both, use two names." if replaced else ""
    columns = f", with ids from '{features.id_column}'" if features.id_column else ""
    return (
        f"The {kind} features ({features.label}{columns}) cover {len(features.ids):,} of "
        f"{len(dataset.ids):,} videos.{advice}"
    )


def store_thumbnails(writer: Writer, thumbnails: dict[str, bytes]) -> None:
    """Stores a JPEG for each file's `content`."""
    table = pd.DataFrame({"content": list(thumbnails), "jpeg": list(thumbnails.values())})
    writer.ensure("thumbnails", {}, thumbnails, lambda: Content(tables={"thumbnails": table}))


def move_features(
    writer: Writer, built: BuiltDataset, earlier: Dataset, followed: dict[str, str]
) -> None:
    """Keeps each stored vector with its item. `followed` leads from earlier ids to present ones."""
    if all(followed.get(item) == item for item in earlier.ids):
        return
    for kind in built.require_items().feature_records:
        stored = built.require_items().features(kind)
        rows = [row for row, item in enumerate(stored.ids) if item in followed]
        if rows:
            ids = [followed[stored.ids[row]] for row in rows]
            store_features(writer, kind, Features(stored.label, ids, stored.vectors[rows]))
        else:
            del writer.manifest.slots[f"features/{kind}"]


def store_features(writer: Writer, kind: str, features: Features) -> None:
    """Stores a set of features under the name `kind`."""
    facts = asdict(FeatureRecord(features.label, features.vectors.shape[1], len(features.ids)))
    arrays = {"ids": np.array(features.ids), "vectors": features.vectors}
    state = [facts, features.ids, digest(features.vectors.tobytes())]
    writer.ensure(
        f"features/{kind}", {}, state, lambda: Content(facts, arrays={"features": arrays})
    )
