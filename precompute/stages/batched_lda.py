"""gensim's online LDA, with an E-step that takes all documents of a chunk at once."""

from collections.abc import Sequence

import numpy as np
from gensim import matutils, models
from scipy.special import digamma

from core.arrays import Floats
from core.models.lda import normalised_counts

BagOfWords = Sequence[tuple[int, float]]
EPSILON = float(np.finfo(np.float32).eps)


class BatchedLda(models.LdaModel):  # type: ignore[misc]
    """Gives the topics of `LdaModel`, up to rounding, several times as fast on short texts."""

    def inference(
        self, chunk: Sequence[BagOfWords], collect_sstats: bool = False
    ) -> tuple[Floats, Floats | None]:
        """Runs the variational E-step. Each document is updated until its own gamma settles.

        Returns:
            Gamma, of shape (documents, topics), and if asked for, the sufficient statistics of the
            M-step, of shape (topics, words).
        """
        counts = matutils.corpus2csc(chunk, self.num_terms, np.float32).T
        exp_log_beta = np.ascontiguousarray(self.expElogbeta.T)
        # The same draws as gensim's own start.
        gamma = self.random_state.gamma(100, 0.01, (len(chunk), self.num_topics)).astype(np.float32)
        unsettled = np.arange(len(chunk))
        for _ in range(self.iterations):
            earlier = gamma[unsettled]
            exp_log_theta = _exp_expected_log(earlier)
            shares = normalised_counts(counts[unsettled], exp_log_theta, exp_log_beta, EPSILON)
            updated = self.alpha + exp_log_theta * (shares @ exp_log_beta)
            gamma[unsettled] = updated
            unsettled = unsettled[np.abs(updated - earlier).mean(axis=1) >= self.gamma_threshold]
            if not len(unsettled):
                break
        if not collect_sstats:
            return gamma, None
        exp_log_theta = _exp_expected_log(gamma)
        shares = normalised_counts(counts, exp_log_theta, exp_log_beta, EPSILON)
        return gamma, (exp_log_theta.T @ shares) * self.expElogbeta


def _exp_expected_log(gamma: Floats) -> Floats:
    """Returns exp E[log theta], where each row of `gamma` gives a Dirichlet distribution."""
    return np.asarray(np.exp(digamma(gamma) - digamma(gamma.sum(axis=1, keepdims=True))))
