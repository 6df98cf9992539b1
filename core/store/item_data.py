"""`ItemData`: a stored data set's videos, features and index, each loaded on first use."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from core.arrays import Mask
from core.data.clips import local_thumbnail
from core.data.dataset import VideoDataset
from core.data.features import Features
from core.data.register import Register
from core.digests import digest_files
from core.evaluation.attribute_effects import raw_differences
from core.explain.attributes import FILE, attributes, find_attributes
from core.store import format1
from core.store.manifest import table_slot
from core.store.snapshot import Snapshot
from core.tables.table import Table
from core.text.index import VideoIndex


@dataclass(frozen=True)
class FeatureRecord:
    label: str
    dimensions: int
    videos: int


@dataclass(frozen=True)
class ItemData(Snapshot):
    """Captions, human scores, the search index, topic mixes, features and thumbnails."""

    @cached_property
    def dataset(self) -> VideoDataset:
        """The stored videos, with their captions, scores and folds."""
        entry = self.entry("data")
        record = self.record
        return VideoDataset(
            videos=format1.videos(entry) if entry.format == 1 else entry.table("videos"),
            ranges=record.ranges,
            layout=record.layout,
            folds_note=record.folds_note,
            source=record.source,
            notes=record.notes,
            media_folder=record.media_folder,
            others=entry.table("others") if entry.has("others") else pd.DataFrame(),
            choices=record.choices,
            reliability=record.reliability,
            participants=record.participants,
            ids_are=record.ids_are,
        )

    @cached_property
    def keys(self) -> list[str]:
        """Each item's key in the register. Before cache format 3, that was its id."""
        entry = self.entry("data")
        return entry.table("keys")["key"].tolist() if entry.has("keys") else self.dataset.ids

    @cached_property
    def register(self) -> Register:
        """The register. If none is stored, or it is damaged, it holds the current items alone."""
        if "register" in self.manifest.slots and self.entry("register").is_whole():
            stored = Register.from_table(self.entry("register").table("items"))
            return stored.with_folds_of(self.dataset)
        return Register.of(self.dataset, self.keys)

    def kept_table(self, part: str) -> Table:
        """Returns the cells of an additional table, such as `dev`, as it was last read."""
        entry = self.entry(table_slot(part))
        facts = entry.facts
        cells = entry.table("cells")
        cells = cells.set_axis(facts["columns"], axis=1).astype(object)
        return Table(
            facts["name"],
            cells.set_axis(entry.arrays("rows")["numbers"].tolist()),
            notes=facts["notes"],
            has_header=facts["has_header"],
            typed=frozenset(facts["typed"]),
        )

    @cached_property
    def index(self) -> VideoIndex:
        entry = self.entry("index")
        terms = entry.table("terms")
        parts = entry.arrays("values")
        values = parts["data"], parts["indices"], parts["indptr"]
        matrix = sparse.csc_array(values, tuple(entry.facts["shape"]))
        return VideoIndex(terms["term"].tolist(), matrix, terms["idf"].to_numpy())

    @cached_property
    def video_topics(self) -> dict[str, NDArray[Any]]:
        """Each video's topic `mix`, its `main` topic or -1, and its position on the `map`."""
        return self.entry("topics").arrays("videos")

    @cached_property
    def attributes_present(self) -> Mask:
        """Which videos have which attributes, of shape (videos, attributes).

        If the build did not store it, the captions are read.
        """
        if "video_attributes" in self.manifest.slots:
            entry = self.entry("video_attributes")
            is_current = entry.inputs["captions"] == self.manifest.inputs["captions"]
            if is_current and entry.facts["list"] == digest_files(FILE):
                return entry.arrays("videos")["present"]
        return find_attributes(self.dataset.captions)

    def raw_differences(self, target: str, split: str) -> dict[str, float]:
        """Returns, for each attribute, the mean score of its videos minus that of the others."""
        rows = self.dataset.scored_in(split, target)
        found = raw_differences(self.attributes_present[rows], self.dataset.scores(target)[rows])
        return dict(zip(attributes(), found.tolist(), strict=True))

    def thumbnail(self, row: int) -> bytes:
        """Returns a JPEG from the cache or from the media folder. Empty if there is none."""
        video = self.dataset.videos.iloc[row]
        if self.dataset.is_media:
            return self._thumbnails.get(video["content"], b"")
        path = local_thumbnail(self.dataset.media_folder, video["id"], video["file"])
        return path.read_bytes() if path else b""

    @cached_property
    def _thumbnails(self) -> dict[str, bytes]:
        table = self.entry("thumbnails").table("thumbnails")
        return dict(zip(table["content"], table["jpeg"], strict=True))

    @property
    def feature_sets(self) -> list[str]:
        slots = [slot for slot in self.manifest.slots if slot.startswith("features/")]
        return [slot.removeprefix("features/") for slot in slots]

    @property
    def feature_records(self) -> dict[str, FeatureRecord]:
        return {
            name: FeatureRecord(**self.entry(f"features/{name}").facts)
            for name in self.feature_sets
        }

    def features(self, kind: str) -> Features:
        """Returns the vectors of the current items, by their ids."""
        present = self.features_by_key(kind).only(self.keys)
        id_of = dict(zip(self.keys, self.dataset.ids, strict=True))
        return replace(present, ids=[id_of[key] for key in present.ids])

    def features_by_key(self, kind: str) -> Features:
        """Returns every stored vector, with those of the items that a build has left out."""
        arrays = self.entry(f"features/{kind}").arrays("features")
        return Features(self.feature_records[kind].label, arrays["ids"].tolist(), arrays["vectors"])
