"""Lists what a rebuild would remove from a stored data set, so that the user can confirm it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.arrays import Ints
from core.data.dataset import VideoDataset
from core.data.source_options import Sources
from core.errors import Remedy, UserError, counted, name_some
from core.options import NAME, REPLACE
from core.tables.choices import Choices, is_none

# Saving scores with fewer decimals moves them by less than this many standard deviations.
SAME_WITHIN = 0.05


class LossKind(StrEnum):
    ITEMS = "items"
    SPLIT = "split"
    TARGET = "target"
    SCORES = "scores"
    GROUPS = "groups"
    FEATURES = "features"
    RUN = "run"


@dataclass(frozen=True)
class Loss:
    """One thing that a build would take away, with a way to keep it if there is one.

    Attributes:
        description: It completes "This would take away".
        remedy: A way to build and lose nothing, if there is one.
    """

    kind: LossKind
    description: str
    remedy: Remedy | None = None


class LossError(UserError):
    """A build would lose something that the user has not agreed to lose."""

    def __init__(self, dataset: str, losses: Sequence[Loss]) -> None:
        self.losses = list(losses)
        super().__init__(
            f"This would take away from '{dataset}': {describe_losses(losses)}. Nothing was "
            "changed.",
            *dict.fromkeys(loss.remedy for loss in losses if loss.remedy),
            Remedy("Go ahead anyway", REPLACE),
        )


def describe_losses(losses: Sequence[Loss]) -> str:
    """Returns the losses as one list."""
    return "; ".join(loss.description for loss in losses)


@dataclass(frozen=True)
class Versions:
    """Two versions of a data set, with the rows that their common items have in each."""

    earlier: VideoDataset
    now: VideoDataset
    earlier_rows: Ints
    rows: Ints

    @classmethod
    def of(
        cls, earlier: VideoDataset, earlier_keys: list[str], now: VideoDataset, keys: list[str]
    ) -> "Versions":
        """Pairs up two versions of a data set, by each one's keys in the register."""
        _, earlier_rows, rows = np.intersect1d(earlier_keys, keys, return_indices=True)
        return cls(earlier, now, earlier_rows, rows)

    @property
    def hold_other_items(self) -> bool:
        """Whether less than half of the smaller version's training items are in the other."""
        before = self.earlier.in_split("train")
        after = self.now.in_split("train")
        common = np.sum(before[self.earlier_rows] | after[self.rows])
        return bool(2 * common < min(before.sum(), after.sum()))

    def changed_scores(self, earlier_target: str, target: str, split: str) -> tuple[int, int]:
        """Counts the common items whose score in this split changed, and those that had one."""
        all_before = self.earlier.scores(earlier_target)
        before = all_before[self.earlier_rows]
        after = self.now.scores(target)[self.rows]
        scored = self.earlier.in_split(split)[self.earlier_rows] & np.isfinite(before)
        same = np.abs(before - after) <= SAME_WITHIN * np.nanstd(all_before)
        return int(np.sum(scored & ~same)), int(scored.sum())


def data_losses(versions: Versions, forgotten: Collection[str]) -> list[Loss]:
    """Returns the items, splits, targets, scores and groups that the new version lacks.

    Scores count as lost only if more than half of a split's have changed, and not if the same study
    has only gained participants. `forgotten` names the options that the user asked to drop. It only
    affects which remedies are offered.
    """
    earlier, now = versions.earlier, versions.now
    another_name = Remedy("To keep both, choose another name", NAME)
    losses = []
    is_lost = np.ones(len(earlier.ids), bool)
    is_lost[versions.earlier_rows] = False
    for split in ("dev", "test"):
        before = earlier.in_split(split)
        if before.any() and not now.in_split(split).any():
            give_again = Remedy("If it has a table of its own, give that", Sources.option(split))
            offered = None if split in forgotten or now.layout.is_published else give_again
            size = counted(int(before.sum()), "item")
            losses.append(Loss(LossKind.SPLIT, f"the {split} split ({size})", offered))
            is_lost &= ~before
    if ids := [earlier.ids[row] for row in np.flatnonzero(is_lost)]:
        items = f"{len(ids):,} of its {len(earlier.ids):,} items ({name_some(ids, 3)})"
        losses.insert(0, Loss(LossKind.ITEMS, items, another_name))
    for target in earlier.ranges:
        if target not in now.ranges:
            losses.append(Loss(LossKind.TARGET, f"the target '{target}', with its runs"))
        elif not _has_gained_participants(earlier, now):
            losses += _replaced_scores(versions, target, another_name)
    lost_groups = earlier.videos["group"].any() and not now.videos["group"].any()
    if lost_groups and not is_none(now.choices.group_column):
        choose = Remedy("Choose the groups' column, or say none,", Choices.option("group_column"))
        losses.append(Loss(LossKind.GROUPS, "its groups", choose))
    return losses


def _replaced_scores(versions: Versions, target: str, remedy: Remedy) -> list[Loss]:
    losses = []
    for split in ("train", "dev"):
        changed, scored = versions.changed_scores(target, target, split)
        if 2 * changed > scored:
            scores = f"{changed:,} of the {scored:,} {split} scores of the target '{target}'"
            losses.append(Loss(LossKind.SCORES, scores, remedy))
    return losses


def _has_gained_participants(earlier: VideoDataset, now: VideoDataset) -> bool:
    """Returns whether the new version is the same study, with most of its participants kept.

    Additional trials move every item's rate, though they are only added rows.
    """
    if now.choices.repeat_column != earlier.choices.repeat_column:
        return False
    kept = set(earlier.participants) & set(now.participants)
    return 2 * len(kept) > len(earlier.participants)
