"""`VideoDataset`: a data set's videos, with their captions, human scores, splits and folds."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.errors import UserError
from core.limits import MIN_SCORED_VIDEOS
from core.tables.choices import Choices
from core.tables.table import Table

FOLDS = 6
NO_FOLD = -1
NO_CAPTIONS = [""]
# A column of `Dataset.videos`. Rows with one number in it share a score by construction.
SHARES_SCORE = "shares_score"
TARGET_LABELS = {
    "short": "short-term memorability",
    "short_norm": "normalised short-term memorability",
    "long": "long-term memorability",
}


class Layout(StrEnum):
    """The form that a data set was read from."""

    OWN = "own"
    MEDIAEVAL = "mediaeval"
    MEMENTO_RELEASE = "memento release"

    @property
    def is_published(self) -> bool:
        """Such a layout fixes its files, its columns and its splits."""
        return self is not Layout.OWN

    @property
    def folds_note(self) -> str:
        return {
            Layout.OWN: "Six folds that keep each group, and captions that are alike, together.",
            Layout.MEDIAEVAL: "The six folds of the paper's authors.",
            Layout.MEMENTO_RELEASE: "Six folds that are not the authors': this release lacks "
            "their ids and row order.",
        }[self]


class Ids(StrEnum):
    """Where the ids of a data set came from.

    Attributes:
        EARLIER_ROW_NUMBERS: The table has no ids, and its rows have moved since they were numbered.
    """

    GIVEN = "given"
    ROW_NUMBERS = "row numbers"
    EARLIER_ROW_NUMBERS = "earlier row numbers"


@dataclass(frozen=True)
class VideoDataset:
    """A data set in memory: a table with a row for each video, and the range of each target.

    A target is one kind of human score to predict. A unit is a set of videos that are not
    independent, such as near-duplicates, and that stay in one fold.

    Attributes:
        videos: One row a video: id, captions, split, fold, group, unit, url, action, file, and for
            each target a column of scores and, where known, `annotations_<target>`. Items from a
            folder of clips or pictures also have `content`, which tells files apart, and
            `captioned_by`.
        ranges: The lowest and highest possible score of each target. The first is the default.
        source: Credit and terms.
        others: The user's other columns, as text, in the order of `videos`.
        choices: What the user said about the table.
        reliability: For each target that was made from trials, how well halves of the participants
            agree.
        participants: For a study of trials, a hash of each participant's answers.
        tables: The additional tables that it was just read from, by the name of their option.
        awaits_captions: Its media files have not been captioned yet, so it has no folds, and only
            the user's captions.
    """

    videos: pd.DataFrame
    ranges: dict[str, tuple[float, float]]
    layout: Layout = Layout.OWN
    folds_note: str = Layout.OWN.folds_note
    source: str = ""
    notes: list[str] = field(default_factory=list)
    media_folder: str = ""
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    choices: Choices = field(default_factory=Choices)
    reliability: dict[str, float] = field(default_factory=dict)
    participants: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    ids_are: Ids = Ids.GIVEN
    awaits_captions: bool = False

    @cached_property
    def ids(self) -> list[str]:
        return self.videos["id"].tolist()

    @cached_property
    def captions(self) -> list[list[str]]:
        return [list(captions) for captions in self.videos["captions"]]

    @property
    def folds(self) -> Ints:
        return self.videos["fold"].to_numpy()

    @cached_property
    def has_caption(self) -> Mask:
        """Which videos have a caption.

        A test item is kept even with no caption, so that a submission has a row for it.
        """
        return np.array([any(captions) for captions in self.captions], bool)

    @property
    def is_media(self) -> bool:
        return "content" in self.videos

    @property
    def machine_captioned(self) -> Mask:
        if not self.is_media:
            return np.zeros(len(self.videos), bool)
        return (self.videos["captioned_by"] != "").to_numpy()

    @property
    def units(self) -> Ints:
        """Videos with one value here are not independent, and are resampled together."""
        return self.videos["unit"].to_numpy()

    def scores(self, target: str) -> Floats:
        """Returns each video's human score, or NaN."""
        return self.videos[target].to_numpy(float)

    def in_split(self, split: str) -> Mask:
        """Marks the videos of a split. `oof` is another name for train."""
        return (self.videos["split"] == ("train" if split == "oof" else split)).to_numpy()

    def judged_in(self, split: str) -> Mask:
        """Marks the videos on which a split's metrics are computed.

        That is all of them, except for dev videos that share a unit with a training video.
        """
        if split != "dev":
            return self.in_split(split)
        return self.in_split(split) & ~np.isin(self.units, self.units[self.in_split("train")])

    def scored_in(self, split: str, target: str) -> Mask:
        """Marks the videos of `judged_in` that have a human score for this target."""
        return np.asarray(self.judged_in(split) & np.isfinite(self.scores(target)))

    def choose_target(self, target: str | None) -> str:
        """Returns `target`, or the first one if it is None. An unknown one raises `UserError`."""
        if target is not None and target not in self.ranges:
            raise UserError(
                f"There is no target '{target}'. Choose from: {', '.join(self.ranges)}."
            )
        return target or next(iter(self.ranges))


def assemble_videos(columns: dict[str, object]) -> pd.DataFrame:
    """Returns a table for `Dataset.videos`, with defaults for the columns that are not given."""
    return pd.DataFrame(
        {"group": "", "url": "", "action": "", "file": "", "fold": NO_FOLD} | columns
    )


def moved_rows_error(what: str) -> UserError:
    """Returns the error that refuses `what`, given by row number for rows that may have moved."""
    return UserError(
        f"The data set's table has no ids, and has changed since its rows were numbered, so {what} "
        "could be attached to the wrong items. Add a column `id` to the table, build it again, and "
        "use those ids."
    )


def check_trainable(scores: Floats, place: str) -> None:
    """Refuses scores that are too few, or all equal."""
    known = scores[np.isfinite(scores)]
    if len(known) < MIN_SCORED_VIDEOS:
        raise UserError(
            f"{place} has {len(known)} scored training items, too few to cross-validate. "
            f"At least {MIN_SCORED_VIDEOS} are needed."
        )
    if np.ptp(known) == 0:
        raise UserError(
            f"Every training score in {place} is {known[0]:g}. Constant scores leave nothing "
            "to learn: check that this is the right column."
        )


def score_range(scores: Floats) -> tuple[float, float]:
    """Returns the scale of these scores: 0 to 1 for proportions, else their lowest and highest."""
    low = float(np.nanmin(scores))
    high = float(np.nanmax(scores))
    return (0.0, 1.0) if low >= 0 and high <= 1 else (low, high)
