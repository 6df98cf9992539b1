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
    """A fitted LDA model. `prior` is the Dirichlet prior of a text's topic proportions.

    Attributes:
        emissions: exp E[log beta], of shape (words, topics), which is all that inference needs.
    """

    words: list[str]
    emissions: Floats
    prior: float

    @cached_property
    def columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.words)}

    def mix_of(self, texts: list[str]) -> Floats:
        """Returns topic proportions (texts, topics). A text with no known word gets NaN."""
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
        """Runs variational inference from a uniform start, where gensim's own starts at random."""
        start = np.ones((counts.shape[0], self.emissions.shape[1]), np.float32)
        gamma = e_step(counts, start, self.emissions, self.prior, ITERATIONS)
        return np.asarray(gamma / gamma.sum(axis=1, keepdims=True))


def e_step(
    counts: Sparse,
    start: Floats,
    exp_log_beta: Floats,
    prior: Floats | float,
    iterations: int,
    tolerance: float = 0,
    epsilon: float = 1e-30,
) -> Floats:
    """Runs LDA's variational E-step, and returns gamma, of shape (texts, topics).

    `counts`, `exp_log_beta` and `epsilon` are as in `normalised_counts`. `start` is the initial
    gamma, and `prior` the Dirichlet prior of a text's topic proportions. A text is updated at most
    `iterations` times, and only until its gamma changes by less than `tolerance` on average.
    """
    gamma, unconverged = start.copy(), np.arange(len(start))
    for _ in range(iterations):
        earlier = gamma[unconverged]
        exp_log_theta = exp_expected_log(earlier)
        shares = normalised_counts(counts, exp_log_theta, exp_log_beta, epsilon)
        gamma[unconverged] = updated = prior + exp_log_theta * (shares @ exp_log_beta)
        is_moving = np.abs(updated - earlier).mean(axis=1) >= tolerance
        if not is_moving.any():
            break
        if not is_moving.all():
            counts, unconverged = counts[is_moving], unconverged[is_moving]
    return gamma


def exp_expected_log(gamma: Floats) -> Floats:
    """Returns exp E[log theta], where each row of `gamma` gives a Dirichlet distribution."""
    return np.asarray(np.exp(digamma(gamma) - digamma(gamma.sum(axis=1, keepdims=True))))


def normalised_counts(
    counts: Sparse, exp_log_theta: Floats, exp_log_beta: Floats, epsilon: float
) -> Sparse:
    """Divides each word count by the normaliser of its topic assignment, phi.

    The variational updates of LDA are products with the result, so that phi is never stored.

    `counts` has shape (texts, words). `exp_log_theta` is exp E[log theta], of shape (texts,
    topics), and `exp_log_beta` is exp E[log beta], of shape (words, topics). `epsilon` is added to
    each normaliser, so that none is zero.
    """
    of_texts = np.repeat(exp_log_theta, np.diff(counts.indptr), axis=0)
    normalisers = np.einsum("ij,ij->i", of_texts, exp_log_beta.take(counts.indices, axis=0))
    values = counts.data.astype(np.float32) / (normalisers + epsilon)
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
