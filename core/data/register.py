"""`Register`: gives each item of a data set a permanent key that survives rebuilds.

Features and imported predictions are stored by key. They therefore follow an item whose id or
caption changes, and return with an item that a build left out. Its fold does the same.
"""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import numpy as np
import pandas as pd

from core.data.dataset import FOLDS, NO_FOLD, Ids, Layout, VideoDataset
from core.data.folds import continued_folds
from core.data.matching import Item, items_of, link_items
from core.data.units import units_by_split
from core.files import unused_name

RENUMBERED = (
    "Each item keeps its id from the last build, so ids no longer count the rows. "
    "`memlens export --videos` lists them."
)


@dataclass(frozen=True)
class Register:
    """Gives each item a permanent key, and recognises it in later versions of the data set.

    Attributes:
        items: By key, in the order in which they first came, and as they were last seen.
        present: The key of each row of the data set.
        folds: By key, the fold of each item that has been in train.
    """

    items: dict[str, Item] = field(default_factory=dict)
    present: list[str] = field(default_factory=list)
    folds: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: VideoDataset, keys: list[str]) -> Self:
        """Returns a register of the data set's current items alone."""
        return cls(dict(zip(keys, items_of(dataset), strict=True)), keys).with_folds_of(dataset)

    def with_folds_of(self, dataset: VideoDataset) -> Self:
        """Returns a copy that records the folds of the current items."""
        folds = zip(self.present, dataset.folds.tolist(), strict=True)
        return replace(self, folds=self.folds | {key: k for key, k in folds if k != NO_FOLD})

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """Makes a register from the table that `to_table` wrote."""
        rows = table[["key", "id", "marks", "scores", "details"]].itertuples(index=False, name=None)
        items = {
            key: Item(item, tuple(marks), tuple(map(float, scores)), details)
            for key, item, marks, scores, details in rows
        }
        # Cache format 3 has no folds here.
        folds = zip(table["key"], table.get("fold", []), strict=False)
        return cls(
            items,
            table[table["row"] >= 0].sort_values("row")["key"].tolist(),
            {key: int(fold) for key, fold in folds if fold != NO_FOLD},
        )

    def to_table(self) -> pd.DataFrame:
        """Returns one row an item. `row` is its row in the data set, or -1 if it has left."""
        row_of = {key: row for row, key in enumerate(self.present)}
        rows = [
            (key, one.id, list(one.marks), list(one.scores), one.details, row_of.get(key, -1))
            for key, one in self.items.items()
        ]
        table = pd.DataFrame(rows, columns=["key", "id", "marks", "scores", "details", "row"])
        return table.assign(fold=[self.folds.get(key, NO_FOLD) for key in self.items])

    def admit(self, dataset: VideoDataset) -> tuple[VideoDataset, "Register"]:
        """Returns the data set to be stored, and the register after a build from it.

        The data set may differ from `dataset`. Known items go back to their earlier folds. If its
        table has no ids, they also get back their earlier ids and order, and new items come last.
        """
        known = list(dict.fromkeys([*self.present, *self.items]))
        earlier = [self.items[key] for key in known]
        has_ids = dataset.ids_are is Ids.GIVEN
        links = link_items(earlier, items_of(dataset), has_ids)
        keys = [known[links[row]] if row in links else None for row in range(len(dataset.ids))]
        if links and not has_ids:
            dataset, keys = self._with_earlier_ids(dataset, keys)
        items = dict(self.items)
        present = []
        for key, item in zip(keys, items_of(dataset), strict=True):
            present.append(key or unused_name(item.id, items))
            items[present[-1]] = item
        dataset = self._with_earlier_folds(dataset, present)
        return dataset, Register(items, present, self.folds).with_folds_of(dataset)

    def _with_earlier_folds(self, dataset: VideoDataset, keys: list[str]) -> VideoDataset:
        """Puts each known item back in its fold, and assigns only the new ones."""
        train = np.flatnonzero(dataset.in_split("train"))
        earlier = np.array([self.folds.get(keys[row], NO_FOLD) for row in train])
        has_own_folds = dataset.layout is Layout.MEDIAEVAL
        if has_own_folds or dataset.awaits_captions or (earlier == NO_FOLD).all():
            return dataset
        folds = dataset.folds.copy()
        folds[train] = continued_folds(dataset.units[train], earlier)
        if len(np.unique(folds[train])) < FOLDS:  # A whole fold has left, so all are reassigned.
            return dataset
        return replace(dataset, videos=dataset.videos.assign(fold=folds))

    def _with_earlier_ids(
        self, dataset: VideoDataset, keys: list[str | None]
    ) -> tuple[VideoDataset, list[str | None]]:
        """Gives a table with no ids its items' earlier ids and order. New ones come last."""
        numbers = [int(item.id) for item in self.items.values() if item.id.isdecimal()]
        unused = map(str, count(1 + max(numbers, default=0)))
        ids: dict[str, None] = {}
        for key in keys:
            is_free = key is not None and self.items[key].id not in ids
            ids[self.items[key].id if key and is_free else next(unused)] = None
        if list(ids) == dataset.ids:
            return dataset, keys
        place = {key: position for position, key in enumerate(self.items)}
        order = np.argsort([place[key] if key else len(place) for key in keys], kind="stable")
        videos = dataset.videos.assign(id=list(ids)).iloc[order].reset_index(drop=True)
        renumbered = replace(
            dataset,
            videos=videos.assign(unit=units_by_split(videos)),
            ids_are=Ids.EARLIER_ROW_NUMBERS,
            others=dataset.others.iloc[order].reset_index(drop=True),
            notes=[*dataset.notes, RENUMBERED],
        )
        return renumbered, [keys[row] for row in order]
