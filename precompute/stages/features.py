"""Merges new feature vectors into a data set's stored ones, or replaces a set of another kind.

Vectors are stored under each item's permanent key, and stay when the item leaves the data set.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace

import numpy as np

from core.data.features import Features, is_another_set, merge_features, read_features
from core.data.source_options import Sources
from core.digests import digest, digest_files
from core.errors import DamagedCacheError, Remedy
from core.planning.losses import Loss, LossKind
from core.planning.plans import DataPlan
from core.planning.requests import BuildRequest
from core.store.entries import Content
from core.store.item_data import FeatureRecord, ItemData
from core.store.writer import Writer


@dataclass(frozen=True)
class PlannedFeatures:
    """A set of feature vectors that a build will store.

    Attributes:
        loss: The stored vectors that these replace.
    """

    name: str
    by_key: Features
    note: str
    loss: Loss | None = None


def read_feature_files(
    request: BuildRequest, plan: DataPlan
) -> tuple[DataPlan, dict[str, Features]]:
    """Reads the files that the request names, and the recipe's if they have changed.

    An unchanged file is not read again, since its ids may have come to mean other items. Returns
    the plan with the files' digests, and the vectors by the name of their set.
    """
    digests, vectors = dict(plan.recipe.digests), {}
    for name, paths in (plan.recipe.sources.features or {}).items():
        slot = f"features/{name}"
        now = digest([digest_files(path) for path in paths])
        is_there = all(path.exists() for path in paths)
        if name in (request.sources.features or {}) or (is_there and digests.get(slot, now) != now):
            vectors[name] = read_features(paths, plan.dataset)
        if is_there:
            digests[slot] = now
    return replace(plan, recipe=replace(plan.recipe, digests=digests)), vectors


def plan_features(stored: ItemData, plan: DataPlan, name: str, new: Features) -> PlannedFeatures:
    """Joins `new`, which is by id, to the stored set of this name, or replaces that set."""
    key_of = dict(zip(plan.dataset.ids, plan.register.present, strict=True))
    features = replace(new, ids=[key_of[item] for item in new.ids])
    loss = None
    with suppress(DamagedCacheError):
        earlier = stored.features_by_key(name) if name in stored.feature_sets else None
        if earlier and is_another_set(earlier, features):
            vectors = f"the {len(earlier.ids):,} vectors of the {name} features ({earlier.label})"
            rename = Remedy("To keep both, give another name", Sources.option("features"))
            loss = Loss(LossKind.FEATURES, vectors, rename)
        elif earlier:
            features = merge_features(earlier, features, plan.register.present)
    covered = len(set(features.ids) & set(plan.register.present))
    columns = f", with ids from '{new.id_column}'" if new.id_column else ""
    note = (
        f"The {name} features ({features.label}{columns}) cover {covered:,} of "
        f"{len(key_of):,} videos."
    )
    return PlannedFeatures(name, features, note, loss)


def store_features(writer: Writer, planned: PlannedFeatures) -> None:
    """Stores one set of features."""
    features = planned.by_key
    facts = asdict(FeatureRecord(features.label, features.vectors.shape[1], len(features.ids)))
    arrays = {"ids": np.array(features.ids), "vectors": features.vectors}
    state = [facts, features.ids, digest(features.vectors.tobytes())]
    writer.ensure(
        f"features/{planned.name}", {}, state, lambda: Content(facts, arrays={"features": arrays})
    )
