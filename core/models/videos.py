"""`Videos`, the `X` of the estimators that read captions.

It is indexed like an array. Its slices share one `CaptionSet`, so that words are counted once for
all folds.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, Mask
from core.text.counts import CaptionRows, TermCounts, counts_of_scan
from core.text.scan import Scan, Syntax, scan_pieces, split_into_pieces

Made = TypeVar("Made")


class CaptionSet:
    """The captions of all videos. What depends on no score is made once, for every fold."""

    def __init__(
        self,
        captions: Sequence[Sequence[str]],
        in_train: Mask | None = None,
        is_users_own: bool = True,
    ) -> None:
        """`in_train` marks the videos of the train split. By default all are.

        With `is_users_own`, word models count every proper name. Otherwise they count only names
        that several training videos use.
        """
        self.is_users_own = is_users_own
        self.in_train = np.ones(len(captions), bool) if in_train is None else in_train
        self.captions = captions
        self.rows = CaptionRows.of(captions)
        self._made: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def counts(self, syntax: Syntax = Syntax()) -> TermCounts:
        """Returns how often each term occurs in each caption."""
        return self.once(syntax, lambda: counts_of_scan(self.scan(syntax), self.rows))

    def scan(self, syntax: Syntax) -> Scan:
        """Returns the tokens of all captions."""
        pieces = self.once("pieces", lambda: split_into_pieces(list(chain(*self.captions))))
        return self.once(("scan", syntax), lambda: scan_pieces(pieces, syntax))

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Returns the result of `make`, which is called only the first time for each `key`."""
        with self._lock:
            if key not in self._made:
                self._made[key] = make()
            made: Made = self._made[key]
            return made


@dataclass(frozen=True)
class Videos:
    """Some `rows` of a caption set. Indexing selects among them, as with an array.

    Attributes:
        first: If given, only each video's `first` captions are read.
        vectors: For each encoder, a row for every caption of the set.
        shares: Each encoder's share of the variance.
        columns: The user's columns, with a row for every video of the set.
    """

    caption_set: CaptionSet
    rows: Ints
    first: int | None = None
    vectors: Sequence[Floats] = ()
    shares: Sequence[float] = ()
    columns: pd.DataFrame | None = None

    @classmethod
    def of(cls, caption_set: CaptionSet, **more: Any) -> "Videos":
        """Returns all the videos of the set."""
        return cls(caption_set, np.arange(len(caption_set.captions)), **more)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Ints) -> "Videos":
        return replace(self, rows=self.rows[rows])

    @property
    def caption_rows(self) -> Ints:
        """The rows of all its videos' captions in the caption set, ascending."""
        return np.flatnonzero(np.isin(self.caption_set.rows.video, self.rows))

    @property
    def video_of_caption(self) -> Ints:
        """For each of `caption_rows`, its video's position among these videos."""
        videos = self.caption_set.rows.video[self.caption_rows]
        return pd.Index(self.rows).get_indexer(pd.Index(videos))

    def caption_vectors(self) -> list[Floats]:
        """Returns, for each encoder, the vectors of `caption_rows`."""
        return [block[self.caption_rows] for block in self.vectors]

    def mean_vectors(self) -> list[Floats]:
        """Returns, for each encoder, a row a video: the mean of its captions' vectors."""
        pool = self.caption_set.rows.pool(self.first, mean=True)[self.rows].astype(np.float32)
        return [pool @ block for block in self.vectors]
