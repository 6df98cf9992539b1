"""Sparse document-term matrices of words and phrases, by caption and by video."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Ints, Mask, Sparse
from core.text.english import lemmas_of
from core.text.scan import Scan, Syntax, scan
from core.text.wordlists import FUNCTION_WORDS


@dataclass(frozen=True)
class CaptionRows:
    """Lays out videos' captions as rows, video after video."""

    per_video: Ints
    _pools: dict[tuple[int | None, bool], Sparse] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, videos: Sequence[Sequence[str]]) -> "CaptionRows":
        """Returns the layout of these videos, each of which is a list of captions."""
        return cls(np.array(list(map(len, videos))))

    @cached_property
    def video(self) -> Ints:
        return np.repeat(np.arange(len(self.per_video)), self.per_video)

    @cached_property
    def position(self) -> Ints:
        return np.arange(len(self.video)) - (np.cumsum(self.per_video) - self.per_video)[self.video]

    def pool(self, first: int | None = None, mean: bool = False) -> Sparse:
        """Returns a (videos, captions) matrix that sums or averages each video's first captions."""
        if (first, mean) not in self._pools:
            self._pools[first, mean] = self._make_pool(first, mean)
        return self._pools[first, mean]

    def _make_pool(self, first: int | None, mean: bool) -> Sparse:
        most = first or int(self.per_video.max())
        rows = np.flatnonzero(self.position < most)
        shares = 1 / np.minimum(self.per_video, most)[self.video[rows]]
        values = shares if mean else np.ones(len(rows))
        shape = (len(self.per_video), len(self.video))
        return sparse.csr_array(
            (values, (self.video[rows].astype(np.int32), rows.astype(np.int32))), shape
        )


@dataclass(frozen=True)
class TermCounts:
    """A document-term matrix. `by_caption` has shape (captions, terms)."""

    terms: list[str]
    by_caption: Sparse
    rows: CaptionRows
    _by_first: dict[int | None, Sparse] = field(default_factory=dict, compare=False)

    @property
    def by_video(self) -> Sparse:
        """The counts in all of a video's captions, of shape (videos, terms)."""
        return self.by_first_captions(None)

    def by_first_captions(self, first: int | None) -> Sparse:
        """Returns the counts in each video's `first` captions, of shape (videos, terms)."""
        if first not in self._by_first:
            self._by_first[first] = self.rows.pool(first) @ self.by_caption
        return self._by_first[first]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def lemmas(self) -> "pd.Index[str]":
        """Each term's lemma."""
        return pd.Index(lemmas_of(self.terms))

    @cached_property
    def is_phrase(self) -> Mask:
        return np.array([" " in term for term in self.terms], bool)

    @cached_property
    def is_function_word(self) -> Mask:
        return np.array([term in FUNCTION_WORDS for term in self.terms], bool)

    def videos_with(self, videos: Ints | Mask) -> Ints:
        """Returns, for each term, how many of `videos` use it."""
        return np.bincount(self.by_video[videos].indices, minlength=len(self.terms))

    def restricted(self, keep: Mask) -> "TermCounts":
        """Returns only the `keep` columns."""
        return self.of_terms(list(compress(self.terms, keep)))

    def of_terms(self, terms: list[str]) -> "TermCounts":
        """Returns the counts of `terms`, with an empty column for one that no caption holds."""
        own = np.array([self.columns.get(term, -1) for term in terms], int)
        held = np.flatnonzero(own >= 0).astype(np.int32)
        cells = np.ones(len(held)), (own[held].astype(np.int32), held)
        picks = sparse.csr_array(cells, (len(self.terms), len(terms)))
        return TermCounts(terms, (self.by_caption @ picks).sorted_indices(), self.rows)


def count_terms(captions: Sequence[Sequence[str]], syntax: Syntax = Syntax()) -> TermCounts:
    """Counts each word and phrase in each caption. `captions` has a list for each video.

    A phrase is a pair of neighbouring content words. Words that `syntax` treats as negated or
    withheld are not counted.
    """
    scanned = scan([caption for video in captions for caption in video], syntax)
    return counts_of_scan(scanned, CaptionRows.of(captions))


def counts_of_scan(scanned: Scan, rows: CaptionRows) -> TermCounts:
    """Counts as `count_terms` does, in captions that are scanned already."""
    captions, terms = (part.astype(np.int32) for part in scanned.occurrences())
    shape = len(rows.video), len(scanned.terms)
    matrix = sparse.csr_array((np.ones(len(captions)), (captions, terms)), shape)
    return TermCounts(scanned.terms, matrix, rows)


def lemma_uses(counts: TermCounts, lemmas: "pd.Index[str]") -> Sparse:
    """Returns a matrix (videos, lemmas), with 1 where a video uses any form of the lemma."""
    lemma = lemmas.get_indexer(counts.lemmas)
    forms = np.flatnonzero(lemma >= 0)
    to_lemma = sparse.csr_array(
        (np.ones(len(forms)), (forms, lemma[forms])), (len(lemma), len(lemmas))
    )
    return (counts.by_video @ to_lemma > 0).astype(float)
