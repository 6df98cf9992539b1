"""Clusters items into units: the user's groups, rows of one video, and near-duplicate captions.

A unit stays within one fold, and is resampled whole. Near-duplicates are found by MinHash and the
Jaccard index of their content words.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.data.dataset import SHARES_SCORE
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

# Shares of content words in common. The first that chains no unit too large is used.
JACCARD_THRESHOLDS = (0.66, 0.8, 1.0)
# MinHash: a pair at the lowest similarity meets in at least one of these bands almost surely.
BANDS, HASHES = 24, 3

Pairs = list[tuple[int, int]]


def units_by_split(videos: pd.DataFrame) -> Ints:
    """Returns, for each video, the row of one member of its unit. No unit spans two splits."""
    units = np.arange(len(videos))
    for rows in videos.groupby("split").indices.values():
        units[rows] = units[rows][_units_of(videos.iloc[rows])]
    return units


def units_shared_with_train(videos: pd.DataFrame) -> Ints:
    """Returns each video's unit, where a dev item that matches a training item takes its unit."""
    units = videos["unit"].to_numpy(copy=True)
    if not (videos["split"] == "dev").any():
        return units
    both = videos[videos["split"] != "test"]
    joint = pd.Series(_units_of(both), both.index)
    in_train = both["split"] == "train"
    training_unit = both["unit"][in_train].groupby(joint[in_train]).first()
    shared = joint[~in_train].map(training_unit).dropna()
    units[videos.index.get_indexer(shared.index)] = shared
    return units


def _units_of(videos: pd.DataFrame) -> Ints:
    sets = videos[SHARES_SCORE].tolist() if SHARES_SCORE in videos else ()
    return find_units(videos["captions"].tolist(), videos["group"].tolist(), sets)


def joined_sets(labellings: Sequence[Ints]) -> Ints:
    """Returns the connected components of rows that share a label. A negative label is none."""
    keys = (
        [(which, label) for which, label in enumerate(labels) if label >= 0]
        for labels in np.transpose(labellings).tolist()
    )
    return _link(len(labellings[0]), _pairs_sharing_a_key(keys), [])[0]


def content_word_uses(captions: Sequence[Sequence[str]]) -> Sparse:
    """Returns a matrix (items, words), with 1 where an item's captions have a content word."""
    return _uses([_content([split_words(text) or [text] for text in item]) for item in captions])


def find_units(
    captions: Sequence[Sequence[str]], groups: Sequence[str], sets: Sequence[int] = ()
) -> Ints:
    """Clusters the items, and returns for each the position of one member of its cluster.

    Items are joined if they have the same group, the same number in `sets`, a caption in common, or
    nearly the same content words. A caption that very many items have beside their own is ignored,
    and similar wording never joins items into a cluster too large for a fold.
    """
    words = [[split_words(text) or [text] for text in texts] for texts in captions]
    plain = [[" ".join(text) for text in item] for item in words]
    uses = Counter(text for texts in plain for text in set(texts))
    # A line that many items have besides their own, such as a slogan, tells none of them apart.
    distinctive = [
        [text for text in texts if uses[text] <= _largest_unit(len(words))] or ["\n".join(texts)]
        for texts in plain
    ]
    identical = _pairs_sharing_a_key(
        [*texts, *([("group", group.casefold())] if group else [])]
        for texts, group in zip(distinctive, groups, strict=True)
    )
    identical += _pairs_sharing_a_key([number] for number in sets)
    contents = [_content(item) for item in words]
    same_content = _pairs_sharing_a_key([content] for content in contents)
    pairs, similarity = _alike_pairs(contents)
    for least in JACCARD_THRESHOLDS:
        alike = [*same_content, *pairs[similarity >= least].tolist()]
        units, complete = _link(len(captions), identical, alike)
        if complete:
            break
    return units


def _largest_unit(count: int) -> float:
    return min(max(30, count / 20), count / 6)


def _pairs_sharing_a_key(keys: Iterable[Sequence[object]]) -> Pairs:
    first_holder: dict[object, int] = {}
    return [
        (item, first_holder.setdefault(key, item)) for item, held in enumerate(keys) for key in held
    ]


def _link(count: int, identical: Pairs, alike: Pairs) -> tuple[Ints, bool]:
    """Returns connected components by union-find, and whether every `alike` pair was merged.

    An `alike` pair is skipped if its component would outgrow a fold.
    """
    from scipy.cluster.hierarchy import DisjointSet

    related = DisjointSet(range(count))
    for first, second in identical:
        related.merge(first, second)
    largest = _largest_unit(count)
    complete = True
    for first, second in alike:
        if related.connected(first, second):
            continue
        if related.subset_size(first) + related.subset_size(second) > largest:
            complete = False
        else:
            related.merge(first, second)
    return np.array([related[item] for item in range(count)]), complete


def _content(captions: list[list[str]]) -> frozenset[str]:
    words = frozenset(word for caption in captions for word in caption)
    return words - FUNCTION_WORDS or words


def _uses(contents: list[frozenset[str]]) -> Sparse:
    columns = {word: column for column, word in enumerate(sorted(set().union(*contents)))}
    indices = np.array([columns[word] for content in contents for word in content])
    starts = np.cumsum([0, *map(len, contents)])
    return sparse.csr_array((np.ones(len(indices)), indices, starts))


def _alike_pairs(contents: list[frozenset[str]]) -> tuple[Ints, Floats]:
    """Returns candidate pairs and their Jaccard index. A word of one item alone counts half."""
    uses = _uses(contents)
    weights = np.where(np.bincount(uses.indices) > 1, 1, 0.5)
    pairs = _candidates(uses)
    sizes = uses @ weights
    shared = (uses[pairs[:, 0]] * uses[pairs[:, 1]]) @ weights
    return pairs, shared / (sizes[pairs].sum(axis=1) - shared)


def _candidates(uses: Sparse) -> Ints:
    """Returns the pairs of items that may be alike, of shape (pairs, 2).

    Comparing all pairs would be quadratic, so only neighbours in a MinHash bucket are.
    """
    rng = np.random.default_rng(0)
    found = []
    for _ in range(BANDS):
        hashes = rng.integers(2**60, size=(HASHES, uses.shape[1]))
        keys = sum(np.minimum.reduceat(row[uses.indices], uses.indptr[:-1]) for row in hashes)
        order = np.argsort(keys, kind="stable")
        same = np.flatnonzero(np.diff(np.asarray(keys)[order]) == 0)
        found.append(np.column_stack([order[same], order[same + 1]]))
    return np.unique(np.concatenate(found), axis=0)
