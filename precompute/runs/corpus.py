"""`Corpus`: the videos and features of a run, from one data set or several concatenated.

`own` is the data set that the run is evaluated on, and `others` lend their training videos. Those
that `own` also holds are left out, so that they cannot leak into its evaluation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.data.dataset import NO_FOLD, VideoDataset
from core.data.source_options import Sources
from core.data.units import find_units
from core.errors import Remedy, UserError
from core.models.validation import CrossValidation
from core.models.videos import CaptionSet, Videos
from core.neural.encoder import Encoder
from core.progress import Progress, part_of, silent
from core.store.item_data import ItemData
from precompute.stages.embeddings import embed


@dataclass
class Corpus:
    """A run's videos. They are indexed by position, since two data sets may share an id."""

    cache: Path
    own: ItemData
    others: list[ItemData] = field(default_factory=list)
    trains_on_own: bool = True
    scheduler: str | None = None
    progress: Progress = silent

    @property
    def training_sets(self) -> list[ItemData]:
        return [self.own, *self.others] if self.trains_on_own else self.others

    @cached_property
    def parts(self) -> list[tuple[ItemData, Ints]]:
        """All of the own videos, then those of the others' training videos that it lacks."""
        dataset = self.own.dataset
        borrowed = [(other, _rows_apart_from(dataset, other.dataset)) for other in self.others]
        return [(self.own, np.arange(len(dataset.ids))), *borrowed]

    @property
    def shared_items(self) -> int:
        """How many of the others' training videos are left out, since the own data holds them."""
        return sum(items.record.splits["train"] - len(rows) for items, rows in self.parts[1:])

    @cached_property
    def caption_set(self) -> CaptionSet:
        """The captions of all its videos."""
        captions = [items.dataset.captions[row] for items, rows in self.parts for row in rows]
        in_train = [items.dataset.in_split("train")[rows] for items, rows in self.parts]
        is_own = not any(items.dataset.layout.is_published for items in self.training_sets)
        return CaptionSet(captions, np.concatenate(in_train), is_own)

    @cached_property
    def has_caption(self) -> Mask:
        return np.concatenate([items.dataset.has_caption[rows] for items, rows in self.parts])

    def videos(self, encoders: Sequence[Encoder] = ()) -> Videos:
        """Returns all its videos, with their captions' vectors from each of `encoders`."""
        texts = [caption for video in self.caption_set.captions for caption in video]
        vectors = []
        for done, encoder in enumerate(encoders):
            progress = part_of(self.progress, done / len(encoders), (done + 1) / len(encoders))
            encode = partial(embed, self.cache, encoder, texts, self.scheduler, progress)
            vectors.append(self.caption_set.once(encoder.key, encode))
        return Videos.of(self.caption_set, vectors=vectors, shares=[one.share for one in encoders])

    def topic_mix(self) -> Floats:
        """Returns each video's mix of the topics of the first training set."""
        if not self.others:
            return self.own.video_topics["mix"]
        model = self.training_sets[0].topic_model
        return model.mix_of([" ".join(video) for video in self.caption_set.captions])

    def check_features(self, kinds: Sequence[str], run: str) -> None:
        """Refuses features that some data set lacks, or has in another size."""
        for kind in kinds:
            records = {items.name: items.feature_records.get(kind) for items, _ in self.parts}
            if lacking := [name for name, record in records.items() if not record]:
                raise UserError(
                    f"The run {run} needs {kind} features, and {' and '.join(lacking)} has none. "
                    "`memlens extract` makes them from video files, and fusion-text needs captions "
                    "only.",
                    Remedy(f"Add them to {lacking[0]}", Sources.option("features"), f"{kind}=FILE"),
                )
            sizes = {name: record.dimensions for name, record in records.items() if record}
            if len(set(sizes.values())) > 1:
                found = ", ".join(f"{name} has {size}" for name, size in sizes.items())
                raise UserError(
                    f"The {kind} features differ in size: {found}. Use one model for all."
                )

    def feature_label(self, kind: str) -> str:
        """Returns the models or files that these features came from."""
        return " + ".join(
            dict.fromkeys(items.feature_records[kind].label for items, _ in self.parts)
        )

    def features(self, kind: str) -> Floats:
        """Returns one row of these features for each video, with NaN where it has none."""
        return np.concatenate(
            [items.features(kind).for_videos(items.dataset.ids)[rows] for items, rows in self.parts]
        )

    def cross_validation(self, target: str) -> CrossValidation:
        """Returns the scores and folds.

        Other data sets' scores are mapped to this target's range.
        """
        low, high = limits = self.own.dataset.ranges[target]
        scores, folds, units, first_unit = [], [], [], 0
        for items, rows in self.parts:
            dataset = items.dataset
            theirs = matching_target(items, target)
            is_own = items is self.own
            trains = dataset.in_split("train")[rows] & (self.trains_on_own or not is_own)
            values = dataset.scores(theirs)[rows]
            their_low, their_high = dataset.ranges[theirs]
            if not is_own:
                values = low + (values - their_low) * (high - low) / (their_high - their_low)
            scores.append(np.where(trains, values, np.nan))
            has_folds = trains & (is_own == self.trains_on_own)
            folds.append(np.where(has_folds, dataset.folds[rows], NO_FOLD))
            units.append(first_unit + dataset.units[rows])
            first_unit += len(dataset.ids)
        return CrossValidation(
            scores=np.concatenate(scores),
            folds=np.concatenate(folds),
            captions=self.caption_set.rows.per_video,
            limits=limits,
            units=np.concatenate(units),
        )


def matching_target(items: ItemData, target: str) -> str:
    """Returns `target` if the data set has it, else its first."""
    return target if target in items.targets else items.targets[0]


def _rows_apart_from(own: VideoDataset, other: VideoDataset) -> Ints:
    """Finds the training videos of `other` that `own` lacks, by captions or by URL and score."""
    size = len(own.ids)
    units = find_units(own.captions + other.captions, [""] * (size + len(other.ids)))
    ours, theirs = (
        pd.MultiIndex.from_frame(one.videos[["url", one.choose_target(None)]])
        for one in (own, other)
    )
    recaptioned = theirs.isin(ours) & (other.videos["url"] != "").to_numpy()
    held = np.isin(units[size:], units[:size]) | recaptioned
    return np.flatnonzero(other.in_split("train") & ~np.isin(other.units, other.units[held]))
