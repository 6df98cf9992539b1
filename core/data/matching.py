"""Record linkage between two versions of a data set: which items are the same ones.

An id alone proves nothing, since many tables number their rows. Items are linked by the strongest
evidence first, and each is linked at most once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.dataset import VideoDataset
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

# From an item's position in the new version to its position in the earlier one.
Links = dict[int, int]
# A caption is an edit of another if more than this share of their content words is common.
MIN_COMMON = 0.5
# Two studies may share a few captions, and coarse scores often agree by chance. So each kind of
# evidence counts only if it links this share of the smaller version.
SHARE_BY_CAPTION, SHARE_BY_SCORE = 0.5, 0.75


@dataclass(frozen=True)
class Item:
    """What identifies an item.

    Attributes:
        marks: Its captions, and the digest of its clip or picture if it has one.
        details: A hash of its split, its group and its other cells.
    """

    id: str
    marks: tuple[str, ...]
    scores: tuple[float, ...] = ()
    details: str = ""


def items_of(dataset: VideoDataset) -> list[Item]:
    """Returns an `Item` for each row of the data set."""
    videos = dataset.videos
    contents = videos["content"].tolist() if dataset.is_media else [""] * len(videos)
    scores = videos[list(dataset.ranges)].to_numpy(float)
    cells = pd.concat([videos[["split", "group"]], dataset.others], axis=1, ignore_index=True)
    details = pd.util.hash_pandas_object(cells, index=False).astype(str)
    return [
        Item(
            item,
            tuple(filter(None, [*captions, content])),
            tuple(row[np.isfinite(row)].tolist()),
            other,
        )
        for item, captions, content, row, other in zip(
            dataset.ids, dataset.captions, contents, scores, details, strict=True
        )
    ]


def link_items(earlier: Sequence[Item], now: Sequence[Item], have_ids: bool = True) -> Links:
    """Returns the position in `earlier` of each item of `now` that it recognises, by position.

    If the links cover less than half of the smaller version, the two are taken for different data
    sets, and most links are discarded. Only those stay whose items agree in everything but the id,
    or have the same id and share a caption or a file.

    Of two earlier items that fit, the first is taken. Without `have_ids`, the ids of `now` only
    count its rows, so they are ignored and an item's position is used instead.
    """
    linker = _Linker(earlier, now)
    links = linker.link_with_ids() if have_ids else linker.link_without_ids()
    if len(links) >= SHARE_BY_CAPTION * min(len(earlier), len(now)):
        return links
    return {
        row: other
        for row, other in links.items()
        if _is_certain(earlier[other], now[row], have_ids)
    }


def is_edit(first: Item, second: Item) -> bool:
    """Returns whether two items' captions have most of their content words in common."""
    one, other = (
        set(split_words(" ".join(item.marks))) - FUNCTION_WORDS for item in (first, second)
    )
    return len(one & other) / max(len(one), len(other), 1) > MIN_COMMON


def share_a_mark(first: Item, second: Item) -> bool:
    """Returns whether two items have a caption or a file in common, or neither has any."""
    return first.marks == second.marks or not set(first.marks).isdisjoint(second.marks)


def _share_a_score(first: Item, second: Item) -> bool:
    return not set(first.scores).isdisjoint(second.scores)


def _whole_record(item: Item) -> Hashable:
    return item.marks, item.scores, item.details


def _is_certain(first: Item, second: Item, have_ids: bool) -> bool:
    """Returns whether two items are the same, even if their data sets have little in common."""
    is_named_alike = have_ids and first.id == second.id and share_a_mark(first, second)
    return is_named_alike or _whole_record(first) == _whole_record(second)


class _Linker:
    def __init__(self, earlier: Sequence[Item], now: Sequence[Item]) -> None:
        self.earlier, self.now = earlier, now
        self.links: Links = {}

    def link_with_ids(self) -> Links:
        """Runs the steps of linking for a table that names its items."""
        self.links |= self._by_id(share_a_mark)
        self.links |= self._by_key(_whole_record)
        self.links |= self._by_id(is_edit)
        recaptioned = self._by_id(_share_a_score)
        if self._ids_hold(self.links | recaptioned):
            self.links |= recaptioned
            self.links |= self._by_id(lambda before, after: not (before.scores and after.scores))
        else:
            self.links |= self._by_unique_mark()
        return self.links

    def link_without_ids(self) -> Links:
        """Runs the steps of linking for rows that may have been sorted, added or edited."""
        self.links |= self._by_key(_whole_record)
        self.links |= self._by_key(lambda item: item.marks)
        self.links |= self._by_place(is_edit)
        self.links |= self._by_key(lambda item: item.scores, is_edit)
        recaptioned = self._by_place(_share_a_score)
        smaller = min(len(self.earlier), len(self.now))
        if len(self.links) + len(recaptioned) > SHARE_BY_SCORE * smaller:
            self.links |= recaptioned
        return self.links

    def _ids_hold(self, links: Links) -> bool:
        """Returns whether nearly all the ids that both versions use mean the same item in both."""
        known_ids = {item.id for item in self.earlier}
        common = sum(item.id in known_ids for item in self.now)
        agreeing = sum(self.now[row].id == self.earlier[other].id for row, other in links.items())
        return agreeing > SHARE_BY_SCORE * common

    def _unlinked(self) -> tuple[dict[int, Item], dict[int, Item]]:
        taken = set(self.links.values())
        earlier = {row: item for row, item in enumerate(self.earlier) if row not in taken}
        return earlier, {row: item for row, item in enumerate(self.now) if row not in self.links}

    def _by_id(self, agree: Callable[[Item, Item], bool]) -> Links:
        return self._by_key(lambda item: item.id, agree)

    def _by_key(
        self,
        key: Callable[[Item], Hashable],
        agree: Callable[[Item, Item], bool] = lambda *_: True,
    ) -> Links:
        """Links each item to the first free earlier one that has its `key` and agrees with it."""
        earlier, now = self._unlinked()
        waiting = defaultdict(list)
        links = {}
        for row, item in earlier.items():
            waiting[key(item)].append(row)
        for row, item in now.items():
            candidates = waiting[key(item)]
            match = next((other for other in candidates if agree(earlier[other], item)), None)
            if match is not None:
                candidates.remove(match)
                links[row] = match
        return links

    def _by_unique_mark(self) -> Links:
        """Links items by a caption, or a file, that only one item of each version has."""
        before, after = map(_sole_holders, self._unlinked())
        pairs = {after[mark]: row for mark, row in before.items() if mark in after}
        uses = Counter(pairs.values())
        return {row: other for row, other in pairs.items() if uses[other] == 1}

    def _by_place(self, agree: Callable[[Item, Item], bool]) -> Links:
        """Links each item to the one after its predecessor's link, or to the one in its own row."""
        earlier, now = self._unlinked()
        links: Links = {}
        for row, item in now.items():
            above = links.get(row - 1, self.links.get(row - 1, -1))
            for place in (above + 1, row):
                if place in earlier and agree(earlier[place], item):
                    links[row] = place
                    del earlier[place]
                    break
        return links


def _sole_holders(items: dict[int, Item]) -> dict[str, int]:
    uses = Counter(mark for item in items.values() for mark in set(item.marks))
    return {mark: row for row, item in items.items() for mark in item.marks if uses[mark] == 1}
