"""Assigns items to cross-validation folds: the paper's own, or grouped k-fold by unit."""

import numpy as np

from core.arrays import Ints
from core.data.dataset import FOLDS
from core.errors import Remedy, UserError, counted
from core.tables.choices import Choices

SEED = 42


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
