"""`Snapshot`: a read-only view of the cache entries that one manifest names.

It is the base of `BuiltDataset` and `ItemData`.
"""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from core.data.dataset import Ids, Layout
from core.explain.score_format import ScoreFormat
from core.files import reading
from core.models.lda import TopicModel
from core.store import format1, format2, format3
from core.store.entries import Entry
from core.store.manifest import ENTRIES, MANIFEST, Manifest
from core.tables.choices import Choices


@dataclass(frozen=True, kw_only=True)
class DatasetRecord:
    """What is known of a data set without its videos.

    Attributes:
        dev_in_train: How many dev items share a unit with a training item.
    """

    ranges: dict[str, tuple[float, float]]
    layout: Layout
    folds_note: str
    source: str
    notes: list[str]
    media_folder: str
    splits: dict[str, int]
    ceilings: dict[str, dict[str, float | None]]
    human_quantiles: dict[str, list[float]]
    choices: Choices = field(default_factory=Choices)
    reliability: dict[str, float] = field(default_factory=dict)
    participants: list[str] = field(default_factory=list)
    ids_are: Ids = Ids.GIVEN
    title: str = ""
    has_videos: bool = True
    dev_in_train: int = 0

    @property
    def noise_ceilings(self) -> dict[str, float]:
        """The noise ceiling on train, for each target that has one."""
        return {name: on["oof"] for name, on in self.ceilings.items() if on["oof"] is not None}

    def score_format(self, target: str) -> ScoreFormat:
        """Returns how pages write the scores of a target."""
        return ScoreFormat.of(self.ranges[target], self.human_quantiles[target])

    def has_videos_of(self, other: "DatasetRecord") -> bool:
        """Returns whether both have the same training videos, by their number and their scores."""
        return self.splits["train"] == other.splits["train"] and any(
            ours == theirs
            for ours in self.human_quantiles.values()
            for theirs in other.human_quantiles.values()
        )

    def noise_note(self, target: str) -> str:
        """Says how far the human scores of a target can be predicted at all, if that is known."""
        figures = {
            "split-half reliability": self.reliability.get(target),
            "noise ceiling on train": self.noise_ceilings.get(target),
        }
        known = [f"{name} {value:.2f}" for name, value in figures.items() if value is not None]
        return f"The target '{target}' has {' and '.join(known)}." if known else ""

    @property
    def dev_note(self) -> str:
        if not self.dev_in_train:
            return ""
        return (
            f"Dev figures leave out {self.dev_in_train:,} of the {self.splits['dev']:,} dev items, "
            "which share a group with a training item or read like one."
        )


@dataclass(frozen=True)
class Snapshot:
    """Reads a data set's entries as one manifest names them, whatever a later build does."""

    name: str
    folder: Path
    manifest: Manifest

    def entry(self, slot: str) -> Entry:
        """Returns the current entry of a slot, such as `topics`."""
        with reading(self.folder / MANIFEST):
            return Entry(self.folder / ENTRIES / self.manifest.slots[slot])

    @cached_property
    def record(self) -> DatasetRecord:
        entry = self.entry("data")
        with reading(entry.folder):
            facts = format1.dataset_facts(entry) if entry.format == 1 else entry.facts
            facts = format2.dataset_facts(facts) if entry.format <= 2 else facts
            facts = format3.dataset_facts(facts) if entry.format <= 3 else facts
            return msgspec.convert(facts, DatasetRecord)

    @property
    def targets(self) -> list[str]:
        return list(self.record.ranges)

    @cached_property
    def topic_model(self) -> TopicModel:
        entry = self.entry("topics")
        words = entry.table("words")["word"].tolist()
        return TopicModel(words, entry.arrays("model")["emissions"], entry.facts["prior"])
