"""Cross-validation folds."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Ints
from core.data.dataset import FOLDS
from core.errors import UserError
from core.text.tokens import split_words

SEED = 42


def folds_in_order(count: int) -> Ints:
    """The paper's folds, when the rows are in the order of its `train_scores.csv`.

    This equals scikit-learn's shuffled KFold, whose import would be a third of a rebuild's time.
    """
    folds = np.empty(count, int)
    shuffled = np.random.RandomState(SEED).permutation(count)
    for fold, held_out in enumerate(np.array_split(shuffled, FOLDS)):
        folds[held_out] = fold
    return folds


def grouped_folds(captions: Sequence[Sequence[str]], groups: Sequence[str], place: str) -> Ints:
    """Items that share a group, or a caption up to case and punctuation, share a fold."""
    from scipy.cluster.hierarchy import DisjointSet
    from sklearn.model_selection import GroupKFold

    related = DisjointSet(range(len(captions)))
    first_holder: dict[tuple[str, str], int] = {}
    for item, (texts, group) in enumerate(zip(captions, groups, strict=True)):
        links = [("text", " ".join(split_words(text)) or text) for text in texts]
        for link in links + ([("group", group)] if group else []):
            related.merge(item, first_holder.setdefault(link, item))
    if related.n_subsets < FOLDS:
        raise UserError(
            f"The rows of {place} form {related.n_subsets} independent groups, too few to "
            f"cross-validate; {FOLDS} are needed. Rows that share a group or a caption count as "
            "one. If a column named 'group' means something else, rename it."
        )
    labels = np.array([related[item] for item in range(len(captions))])
    # Shuffling keeps a sorted file from shaping the folds; GroupKFold balances their sizes.
    labels = np.random.default_rng(SEED).permutation(len(labels))[labels]
    folds = np.empty(len(labels), int)
    for fold, (_, held_out) in enumerate(GroupKFold(FOLDS).split(labels, groups=labels)):
        folds[held_out] = fold
    return folds
