"""Deterministic LDA inference, from the arrays that `precompute.stages.topics` fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import digamma

from core.arrays import Floats, Sparse
from core.text.tokens import split_words

ITERATIONS = 30
CHUNK = 1000


@dataclass(frozen=True)
class TopicModel:
    """A fitted LDA model. `prior` is the Dirichlet prior of a text's topic proportions."""

    words: list[str]
    emissions: Floats
    """(words, topics): exp E[log beta], which is all that inference needs."""
    prior: float

    @cached_property
    def columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.words)}

    def mix_of(self, texts: list[str]) -> Floats:
        """(texts, topics). A text with no known word gets NaN."""
        counts = sparse.lil_array((len(texts), len(self.words)))
        for row, text in enumerate(texts):
            for word in split_words(text):
                if word in self.columns:
                    counts[row, self.columns[word]] += 1
        counts = counts.tocsr()
        return np.where(np.diff(counts.indptr)[:, None] > 0, self.mix(counts), np.nan)

    def mix(self, counts: Sparse) -> Floats:
        """Returns topic proportions (texts, topics), from word counts (texts, words)."""
        starts = range(0, counts.shape[0], CHUNK)
        return np.concatenate([self._infer(counts[start : start + CHUNK]) for start in starts])

    def _infer(self, counts: Sparse) -> Floats:
        """Variational inference from an even start. gensim's own starts at random."""
        shares = counts.astype(np.float32)
        occurrences = shares.data.copy()
        emitted = self.emissions[shares.indices]
        lengths = np.diff(shares.indptr)
        mix = np.ones((counts.shape[0], self.emissions.shape[1]), np.float32)
        for _ in range(ITERATIONS):
            expected = np.exp(digamma(mix))
            likelihood = np.einsum("ij,ij->i", np.repeat(expected, lengths, axis=0), emitted)
            shares.data = occurrences / (likelihood + 1e-30)
            mix = self.prior + expected * (shares @ self.emissions)
        return np.asarray(mix / mix.sum(axis=1, keepdims=True))
