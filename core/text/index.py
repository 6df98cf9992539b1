"""A TF-IDF index of a data set's videos, for search, evidence, slices and similar videos."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints, Mask, Sparse
from core.limits import MIN_VIDEOS
from core.text.counts import TermCounts
from core.text.scan import caption_terms
from core.text.wordlists import FUNCTION_WORDS


@dataclass(frozen=True)
class VideoIndex:
    """A TF-IDF matrix of videos by terms, stored by column for look-up by term.

    Attributes:
        values: Of shape (videos, terms), stored by column: unit TF-IDF rows, in which function
            words are tiny.
    """

    terms: list[str]
    values: Sparse
    idf: Floats

    @classmethod
    def build(cls, counts: TermCounts) -> "VideoIndex":
        """Indexes the videos by their words, and by phrases that at least `MIN_VIDEOS` use."""
        videos = len(counts.rows.per_video)
        videos_with = counts.videos_with(np.arange(videos))
        keep = ~counts.is_phrase | (videos_with >= MIN_VIDEOS)
        counts = counts.restricted(keep)
        idf = np.log1p(videos / videos_with[keep]) * np.where(counts.is_function_word, 1e-3, 1)
        idf[counts.is_phrase] /= 2
        values = counts.by_video.copy()
        values.data = (1 + np.log(values.data)) * idf[values.indices]
        values.data /= np.repeat(np.sqrt((values**2).sum(axis=1)), np.diff(values.indptr))
        return cls(counts.terms, values.tocsc().astype(np.float32), idf)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def videos_with(self, term: str) -> Ints:
        """Returns the rows of the videos that use this term."""
        column = self.columns.get(term)
        if column is None:
            return np.empty(0, int)
        return np.asarray(
            self.values.indices[self.values.indptr[column] : self.values.indptr[column + 1]]
        )

    def similar(self, captions: list[str], among: Mask, most: int, least: float) -> Ints:
        """Returns up to `most` videos' rows, nearest first, whose cosine is `least` or more."""
        terms = {term for caption in captions for term in caption_terms(caption)} - FUNCTION_WORDS
        columns = sorted(self.columns[term] for term in terms if term in self.columns)
        if not columns:
            return np.empty(0, int)
        # A word that no video has is as distinctive as the rarest, and none of them matches it.
        absent = sum(" " not in term and term not in self.columns for term in terms)
        length = np.sqrt(np.sum(self.idf[columns] ** 2) + absent * self.idf.max() ** 2)
        similarity = (self.values[:, columns] @ self.idf[columns]) * among / length
        candidates = np.flatnonzero(similarity >= least)
        return candidates[np.argsort(-similarity[candidates], kind="stable")[:most]]
