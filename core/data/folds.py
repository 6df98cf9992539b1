"""Assigns items to cross-validation folds: the paper's own, or grouped k-fold by unit.

A unit is a set of items that are not independent, such as near-duplicates: see `core.data.units`.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.data import shared_scores
from core.data.dataset import FOLDS, NO_FOLD, SHARES_SCORE, VideoDataset
from core.data.units import content_word_uses, joined_sets, units_by_split, units_shared_with_train
from core.errors import Remedy, UserError, counted
from core.tables.choices import Choices

SEED = 42


def with_folds(dataset: VideoDataset, place: str) -> VideoDataset:
    """Returns the data set with its units and folds. `place` names it in messages.

    Only training items get a fold. In a user's own table, rows that seem to share a score by
    construction, such as captions of one video, are also joined into one unit, and a note says so.
    It raises `UserError` if there are fewer training units than folds.
    """
    found = []
    if not dataset.layout.is_published:
        for target in dataset.ranges:
            found += shared_scores.by_column_or_place(dataset, target)
    joined = _with_units(dataset, found)
    if not dataset.layout.is_published:
        # A training item's copy in dev shares its score and its words, so it is no evidence.
        uses, units = content_word_uses(dataset.captions), units_shared_with_train(joined.videos)
        tests = (shared_scores.by_words(dataset.scores(t), uses, units) for t in dataset.ranges)
        if by_words := list(filter(None, tests)):
            joined = _with_units(dataset, found + by_words)
    videos, train = joined.videos, joined.in_split("train")
    positions = np.searchsorted(np.flatnonzero(train), videos["unit"][train])
    videos.loc[train, "fold"] = grouped_folds(positions, place)
    return joined


def _with_units(dataset: VideoDataset, found: list[shared_scores.SharedScores]) -> VideoDataset:
    videos, notes = dataset.videos, dataset.notes
    if found:
        videos = videos.assign(**{SHARES_SCORE: joined_sets([one.sets for one in found])})
        notes = [*notes, shared_scores.describe(found)]
    return replace(dataset, videos=videos.assign(unit=units_by_split(videos)), notes=notes)


def continued_folds(units: Ints, earlier: Ints) -> Ints:
    """Returns each item's fold, keeping its `earlier` one where it can.

    A new item takes the fold of its unit, and a wholly new unit goes to the fold with the fewest
    items. Where units have merged, all their items move to the most common of their folds.
    """
    _, unit = np.unique(units, return_inverse=True)
    votes = np.zeros((unit.max() + 1, FOLDS), int)
    np.add.at(votes, (unit[earlier != NO_FOLD], earlier[earlier != NO_FOLD]), 1)
    is_allowed = votes == votes.max(axis=1, keepdims=True)
    sizes = np.bincount(unit)
    is_settled = is_allowed.sum(axis=1) == 1
    folds = votes.argmax(axis=1)
    loads = np.bincount(folds[is_settled], sizes[is_settled], FOLDS)
    # Shuffling keeps a sorted file from shaping the folds, and the largest go first for balance.
    open_units = np.random.default_rng(SEED).permutation(np.flatnonzero(~is_settled))
    for one in open_units[np.argsort(-sizes[open_units], kind="stable")]:
        folds[one] = np.where(is_allowed[one], loads, np.inf).argmin()
        loads[folds[one]] += sizes[one]
    return np.asarray(folds[unit])


def folds_in_order(count: int) -> Ints:
    """Returns the paper's folds, when the rows are in the order of its `train_scores.csv`."""
    from sklearn.model_selection import KFold

    folds = np.zeros(count, int)
    if count >= FOLDS:
        splitter = KFold(FOLDS, shuffle=True, random_state=SEED)
        for fold, (_, held_out) in enumerate(splitter.split(folds)):
            folds[held_out] = fold
    return folds


def grouped_folds(units: Ints, place: str) -> Ints:
    """Returns each item's fold, with units kept whole. `units` gives the position of one member."""
    from sklearn.model_selection import GroupKFold

    count = len(np.unique(units))
    if count < FOLDS:
        raise UserError(
            f"The rows of {place} form {counted(count, 'independent group')}, too few to "
            f"cross-validate; {FOLDS} are needed. Rows that share a group or a caption count as "
            "one.",
            Remedy(
                "If the groups are something else, such as A/B arms, say none",
                Choices.option("group_column"),
            ),
        )
    # Shuffling keeps a sorted file from shaping the folds; GroupKFold balances their sizes.
    labels = np.random.default_rng(SEED).permutation(len(units))[units]
    folds = np.empty(len(labels), int)
    for fold, (_, held_out) in enumerate(GroupKFold(FOLDS).split(labels, groups=labels)):
        folds[held_out] = fold
    return folds
