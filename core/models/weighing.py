"""From term counts to the values that weights multiply: the arithmetic of every word model."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints, Mask, Sparse
from core.text.counts import TermCounts
from core.text.scan import Syntax


@dataclass(frozen=True)
class Form:
    """A term's value is its count times its salience, over a divisor that its text shares."""

    divisor: Literal["none", "length", "sum"]
    """`length` is the Euclidean norm of the values. `sum` adds up those of the words."""
    per_caption: bool = False
    """Each caption is scored alone, with counts damped to 1 + log, and the scores are averaged.
    Otherwise a video's captions count as one text."""
    syntax: Syntax = field(default_factory=Syntax)


BAG_OF_WORDS = Form("none")
TF_IDF = Form("length")
AVERAGE = Form("sum", per_caption=True, syntax=Syntax(negation=True))


@dataclass(frozen=True)
class Damping:
    """What keeps a short text near the baseline, where the divisor is a sum."""

    prior: float = 0.0
    """Added to the sum, as if every text also held some average words."""
    floor: float = 0.0
    """The least divisor, so that a lone word moves a score no more than it does in a caption."""


@dataclass(frozen=True)
class Weighing:
    form: Form
    salience: Floats
    """One a term. Zero puts a term outside the vocabulary."""
    is_phrase: Mask
    damping: Damping = field(default_factory=Damping)

    def values(self, counts: Sparse) -> Sparse:
        """`counts` has one row a text. The result has its entries in the same places."""
        values = self._amounts(counts)
        values.data /= np.repeat(self._divisors(values), np.diff(values.indptr))
        return values

    def divisors(self, counts: Sparse) -> Floats:
        return self._divisors(self._amounts(counts))

    def of_videos(self, counts: TermCounts, videos: Ints, first: int | None = None) -> Sparse:
        """One row a video, from its `first` captions or from all."""
        pool = counts.rows.pool(first, mean=self.form.per_caption)[videos]
        if not self.form.per_caption:
            return self.values(pool @ counts.by_caption)
        used = np.unique(pool.indices)
        return pool[:, used] @ self.values(counts.by_caption[used])

    def _amounts(self, counts: Sparse) -> Sparse:
        amounts = counts.astype(float)
        if self.form.per_caption:
            amounts.data = 1 + np.log(amounts.data)
        amounts.data *= self.salience[amounts.indices]
        return amounts

    def _divisors(self, amounts: Sparse) -> Floats:
        texts = amounts.shape[0]
        rows = np.repeat(np.arange(texts), np.diff(amounts.indptr))
        if self.form.divisor == "none":
            return np.ones(texts)
        if self.form.divisor == "length":
            divisors = np.sqrt(np.bincount(rows, amounts.data**2, texts))
        else:
            sums = np.bincount(rows, amounts.data * ~self.is_phrase[amounts.indices], texts)
            divisors = np.maximum(sums + self.damping.prior, self.damping.floor)
        return np.where(divisors > 0, divisors, 1)


def smooth_idf(videos_with: Ints, videos: int) -> Floats:
    return np.asarray(1 + np.log((1 + videos) / (1 + videos_with)))
