"""Turns term counts into features: raw counts, TF-IDF, or shares of a caption's salience.

Every word model is linear in these features, and fitting and scoring both compute them here.

A term's salience is a factor on its count that depends on no score: its inverse document frequency,
or 1 in a bag of words.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints, Mask, Sparse
from core.models.videos import CaptionSet, Videos
from core.text.counts import TermCounts
from core.text.scan import Syntax


@dataclass(frozen=True)
class Form:
    """A term's value is its count times its salience, over a divisor that its text shares.

    Attributes:
        divisor: `length` is the Euclidean norm of the values. `sum` adds up those of the words.
        per_caption: Each caption is scored alone, with counts damped to 1 + log, and the scores are
            averaged. Otherwise a video's captions count as one text.
        once: A term counts once, however often it is used.
    """

    divisor: Literal["none", "length", "sum"]
    per_caption: bool = False
    syntax: Syntax = field(default_factory=Syntax)
    once: bool = False


BAG_OF_WORDS = Form("none")
TF_IDF = Form("length")
AVERAGE = Form("sum", per_caption=True, syntax=Syntax(negation=True, withholding=True))


@dataclass(frozen=True)
class Damping:
    """What keeps a short text near the baseline, where the divisor is a sum.

    Attributes:
        prior: Added to the sum. Only models that an earlier method stored have one.
        floor: The least divisor, so that a single word moves a score no more than it does in a
            caption.
    """

    prior: float = 0.0
    floor: float = 0.0


@dataclass(frozen=True)
class TermWeighting:
    """A `Form` with the saliences and damping that one set of training videos gave it.

    Attributes:
        salience: One a term. Zero puts a term outside the vocabulary.
    """

    form: Form
    salience: Floats
    is_phrase: Mask
    damping: Damping = field(default_factory=Damping)

    def cell_values(self, texts: Ints, terms: Ints, counts: Floats) -> Floats:
        """Returns the value of each cell of a count matrix, given as its row, column and count."""
        amounts = self._amounts(terms, counts)
        return np.asarray(amounts / self._divisors(texts, terms, amounts)[texts])

    def use_values(self, texts: Ints, terms: Ints) -> Floats:
        """Returns the value of each use of a term in a text.

        Its uses there share its value equally.
        """
        width = len(self.salience)
        keys = texts * width + terms
        cells, cell, counts = np.unique(keys, return_inverse=True, return_counts=True)
        of_cells = self.cell_values(cells // width, cells % width, counts.astype(float))
        return np.asarray((of_cells / counts)[cell])

    def values(self, counts: Sparse) -> Sparse:
        """Returns the values that weights multiply, for `counts` with one row a text."""
        values = counts.copy()
        values.data = self.cell_values(_rows(counts), counts.indices, counts.data)
        return values

    def divisors(self, counts: Sparse) -> Floats:
        """Returns what each row's values are divided by."""
        amounts = self._amounts(counts.indices, counts.data)
        return self._divisors(_rows(counts), counts.indices, amounts, counts.shape[0])

    def of_videos(self, counts: TermCounts, videos: Ints, first: int | None = None) -> Sparse:
        """Returns one row a video, from its `first` captions or from all."""
        if not self.form.per_caption:
            return self.values(counts.by_first_captions(first)[videos])
        pool = counts.rows.pool(first, mean=True)[videos]
        used = np.unique(pool.indices)
        return pool[:, used] @ self.values(counts.by_caption[used])

    def _amounts(self, terms: Ints, counts: Floats) -> Floats:
        counts = np.minimum(counts, 1) if self.form.once else counts
        damped = 1 + np.log(counts) if self.form.per_caption else counts
        return np.asarray(damped * self.salience[terms])

    def _divisors(self, texts: Ints, terms: Ints, amounts: Floats, least_texts: int = 0) -> Floats:
        if self.form.divisor == "none":
            return np.ones(max(texts.max(initial=-1) + 1, least_texts))
        if self.form.divisor == "sum":
            sums = np.bincount(texts, amounts * ~self.is_phrase[terms], least_texts)
            divisors = np.maximum(sums + self.damping.prior, self.damping.floor)
        else:
            divisors = np.sqrt(np.bincount(texts, amounts**2, least_texts))
        return np.where(divisors > 0, divisors, 1)


@dataclass(frozen=True)
class TermPath:
    """A fitted word model, with a column of `weights` and an intercept for each setting.

    Attributes:
        counts: Of its terms, in `caption_set`.
    """

    caption_set: CaptionSet
    counts: TermCounts
    weighting: TermWeighting
    videos_with: Ints
    weights: Floats
    intercepts: Floats

    @property
    def syntax(self) -> Syntax:
        return self.weighting.form.syntax

    def predict(self, X: Videos) -> Floats:
        """Returns (videos, settings), before calibration."""
        counts = self.counts
        if X.caption_set is not self.caption_set:
            counts = X.caption_set.counts(self.syntax).of_terms(counts.terms)
        values = self.weighting.of_videos(counts, X.rows, X.first)
        return np.asarray(values @ self.weights + self.intercepts)


def _rows(counts: Sparse) -> Ints:
    return np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))


def smooth_idf(videos_with: Ints, videos: int) -> Floats:
    """Returns inverse document frequency, as scikit-learn defines it."""
    return np.asarray(1 + np.log((1 + videos) / (1 + videos_with)))
