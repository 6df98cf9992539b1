"""Every item that a data set has held, each under a key that never changes.

Features and imports are stored by key. They therefore follow an item whose id or caption changes,
and return with an item that a build left out.
"""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.matching import Item, items_of, link_items
from core.data.own_table import with_folds
from core.files import unused_name

RENUMBERED = (
    "Each item keeps its id from the last build, so ids no longer count the rows. "
    "`memlens export --videos` lists them."
)


@dataclass(frozen=True)
class Register:
    """Gives each item a permanent key, and recognises it in later versions of the data set."""

    items: dict[str, Item] = field(default_factory=dict)
    """By key, in the order in which they first came, and as they were last seen."""
    present: list[str] = field(default_factory=list)
    """The key of each row of the data set."""

    @classmethod
    def of(cls, dataset: Dataset, keys: list[str]) -> Self:
        """Returns a register of the data set's present items alone."""
        return cls(dict(zip(keys, items_of(dataset), strict=True)), keys)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """Makes a register from the table that `to_table` wrote."""
        items = {
            key: Item(item, tuple(marks), tuple(map(float, scores)), details)
            for key, item, marks, scores, details, _ in table.itertuples(index=False, name=None)
        }
        return cls(items, table[table["row"] >= 0].sort_values("row")["key"].tolist())

    def to_table(self) -> pd.DataFrame:
        """Returns one row an item. `row` is its row in the data set, or -1 if it has left."""
        row_of = {key: row for row, key in enumerate(self.present)}
        rows = [
            (key, one.id, list(one.marks), list(one.scores), one.details, row_of.get(key, -1))
            for key, one in self.items.items()
        ]
        return pd.DataFrame(rows, columns=["key", "id", "marks", "scores", "details", "row"])

    def admit(self, dataset: Dataset) -> tuple[Dataset, "Register"]:
        """Returns the register after a build from `dataset`, and the data set to be stored."""
        known = list(dict.fromkeys([*self.present, *self.items]))
        earlier = [self.items[key] for key in known]
        links = link_items(earlier, items_of(dataset), have_ids=not dataset.ids_count_rows)
        keys = [known[links[row]] if row in links else None for row in range(len(dataset.ids))]
        if dataset.ids_count_rows and links:
            dataset, keys = self._with_earlier_ids(dataset, keys)
        items = dict(self.items)
        present = []
        for key, item in zip(keys, items_of(dataset), strict=True):
            present.append(key or unused_name(item.id, items))
            items[present[-1]] = item
        return dataset, Register(items, present)

    def _with_earlier_ids(
        self, dataset: Dataset, keys: list[str | None]
    ) -> tuple[Dataset, list[str | None]]:
        """Gives a table with no ids the ids and the order that its items had. New ones come last.

        So sorting a file changes nothing, not even the folds.
        """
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
        renumbered = replace(
            dataset,
            videos=dataset.videos.assign(id=list(ids)).iloc[order].reset_index(drop=True),
            others=dataset.others.iloc[order].reset_index(drop=True),
            notes=[*dataset.notes, RENUMBERED],
        )
        return with_folds(renumbered, "the table"), [keys[row] for row in order]
