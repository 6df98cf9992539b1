"""The videos that a run sees: one data set, or several end to end, with shared features."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.data.dataset import NO_FOLD
from core.data.features import Features
from core.errors import UserError
from core.models.topics import TopicModel
from core.models.validation import Problem
from core.progress import Progress
from core.store.built import BuiltDataset
from core.store.cache import Cache
from core.text.counts import CaptionRows, TermCounts, count_terms
from precompute.embeddings import embed


@dataclass
class Corpus:
    """Videos are known by position, so an id that two data sets share is never confused."""

    cache: Cache
    own: BuiltDataset
    others: list[BuiltDataset]
    trains_on_own: bool
    scheduler: str | None
    progress: Progress
    _vectors: dict[str, Floats] = field(default_factory=dict)

    @property
    def teachers(self) -> list[BuiltDataset]:
        return [self.own] * self.trains_on_own + self.others

    @cached_property
    def parts(self) -> list[tuple[BuiltDataset, Ints]]:
        """All of the own videos, then the others' training videos."""
        borrowed = [
            (other, np.flatnonzero(other.dataset.in_split("train"))) for other in self.others
        ]
        return [(self.own, np.arange(len(self.own.dataset.ids))), *borrowed]

    @cached_property
    def captions(self) -> list[list[str]]:
        return [built.dataset.captions[row] for built, rows in self.parts for row in rows]

    @cached_property
    def rows(self) -> CaptionRows:
        return CaptionRows(np.array([len(video) for video in self.captions]))

    @cached_property
    def counts(self) -> TermCounts:
        return count_terms(self.captions)

    def text_vectors(self, model: str, texts: list[str] | None = None) -> Floats:
        """Of `texts`, or of every caption."""
        if texts is not None:
            return embed(self.cache.root, model, texts, self.scheduler, self.progress)
        if model not in self._vectors:
            self._vectors[model] = self.text_vectors(
                model, [c for video in self.captions for c in video]
            )
        return self._vectors[model]

    def topic_mix(self) -> Floats:
        if not self.others:
            return self.own.entry("topics").arrays("videos")["mix"]
        model = TopicModel.load(self.teachers[0].entry("topics"))
        return model.mix_of([" ".join(video) for video in self.captions])

    def feature_label(self, kind: str, run: str) -> str:
        """Checks that every data set has these features, and of one size."""
        datasets = [self.own, *self.others]
        if lacking := [
            built.name for built in datasets if f"features/{kind}" not in built.manifest.slots
        ]:
            raise UserError(
                f"The run {run} needs {kind} features, and {' and '.join(lacking)} has none. Add "
                "them "
                f"with: memlens build --name {lacking[0]} --features {kind}=FILE. `memlens "
                "extract` "
                "makes them from video files, and fusion-text needs captions only."
            )
        facts = {built.name: built.entry(f"features/{kind}").facts for built in datasets}
        if len({own["dimensions"] for own in facts.values()}) > 1:
            sizes = ", ".join(f"{name} has {own['dimensions']}" for name, own in facts.items())
            raise UserError(f"The {kind} features differ in size: {sizes}. Use one model for all.")
        return " + ".join(dict.fromkeys(own["label"] for own in facts.values()))

    def features(self, kind: str) -> Floats:
        blocks = []
        for built, rows in self.parts:
            arrays = built.entry(f"features/{kind}").arrays("features")
            stored = Features("", arrays["ids"].tolist(), arrays["vectors"])
            blocks.append(stored.for_videos(built.dataset.ids)[rows])
        return np.concatenate(blocks)

    def problem(self, target: str) -> Problem:
        """Other data sets' scores are mapped from their range to the own target's."""
        low, high = limits = self.own.dataset.ranges[target]
        scores, folds = [], []
        for built, rows in self.parts:
            dataset, theirs = built.dataset, matching_target(built, target)
            is_own = built is self.own
            trains = dataset.in_split("train")[rows] & (self.trains_on_own or not is_own)
            values, (their_low, their_high) = dataset.scores(theirs)[rows], dataset.ranges[theirs]
            if not is_own:
                values = low + (values - their_low) * (high - low) / (their_high - their_low)
            scores.append(np.where(trains, values, np.nan))
            folds.append(
                np.where(trains & (is_own == self.trains_on_own), dataset.folds[rows], NO_FOLD)
            )
        return Problem(np.concatenate(scores), np.concatenate(folds), self.rows.per_video, limits)


def matching_target(built: BuiltDataset, target: str) -> str:
    return target if target in built.targets else built.targets[0]
