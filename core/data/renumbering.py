"""A table with no ids is numbered by row once. After that, each item keeps its number."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from core.data.dataset import Dataset
from core.data.matching import is_edit
from core.data.own_table import with_folds

NOTE = (
    "Each item keeps its id from the last build, so ids no longer count the rows. "
    "`memlens export --videos` lists them."
)


def with_earlier_ids(dataset: Dataset, earlier: Dataset) -> Dataset:
    """`dataset` in the order and with the ids of `earlier`, if it is an edited copy of that.

    So sorting a file changes nothing, not even the folds. New items come last, with new numbers.
    """
    earlier_row = _pair_rows(dataset, earlier)
    if 2 * len(earlier_row) < len(earlier.ids):
        return dataset
    unused = count(1 + max((int(item) for item in earlier.ids if item.isdecimal()), default=0))
    ids = [
        earlier.ids[earlier_row[row]] if row in earlier_row else str(next(unused))
        for row in range(len(dataset.ids))
    ]
    if ids == dataset.ids:
        return dataset
    order = np.argsort([earlier_row.get(row, np.inf) for row in range(len(ids))], kind="stable")
    renumbered = replace(
        dataset,
        videos=dataset.videos.assign(id=ids).iloc[order].reset_index(drop=True),
        others=dataset.others.iloc[order].reset_index(drop=True),
        notes=[*dataset.notes, NOTE],
    )
    return with_folds(renumbered, "the table")


def _pair_rows(dataset: Dataset, earlier: Dataset) -> dict[int, int]:
    """From a row to its item's earlier row: by its whole record, its captions, or as an edit."""
    paired: dict[int, int] = {}
    for describe in (_records, _captions):
        taken, free = set(paired.values()), defaultdict(list)
        for row, key in enumerate(describe(earlier)):
            if row not in taken:
                free[key].append(row)
        for row, key in enumerate(describe(dataset)):
            if row not in paired and free[key]:
                paired[row] = free[key].pop(0)
    unpaired = set(range(len(earlier.ids))) - set(paired.values())
    for row, captions in enumerate(dataset.captions):
        # An edited caption is sought at its own place, and after the item above it.
        places = [] if row in paired else [row, paired.get(row - 1, -1) + 1]
        edits = [at for at in places if at in unpaired and is_edit(earlier.captions[at], captions)]
        if edits:
            paired[row] = edits[0]
            unpaired.remove(edits[0])
    return paired


def _captions(dataset: Dataset) -> Sequence[Hashable]:
    return list(map(tuple, dataset.captions))


def _records(dataset: Dataset) -> Sequence[Hashable]:
    """Scores and other cells tell apart the items that share a caption."""
    cells = dataset.videos[[*dataset.ranges, "split", "group"]].fillna(np.inf).to_numpy().tolist()
    others = dataset.others.reindex(dataset.videos.index).to_numpy().tolist()
    return list(zip(_captions(dataset), map(tuple, cells), map(tuple, others), strict=True))
