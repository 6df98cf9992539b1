"""gensim's online LDA, with an E-step that takes all documents of a chunk at once."""

from collections.abc import Sequence

import numpy as np
from gensim import matutils, models

from core.arrays import Floats
from core.models.lda import e_step, exp_expected_log, normalised_counts

BagOfWords = Sequence[tuple[int, float]]
EPSILON = float(np.finfo(np.float32).eps)


class BatchedLda(models.LdaModel):  # type: ignore[misc]
    """Gives the topics of `LdaModel`, up to rounding, several times as fast on short texts."""

    def inference(
        self, chunk: Sequence[BagOfWords], collect_sstats: bool = False
    ) -> tuple[Floats, Floats | None]:
        """Runs the variational E-step. Each document is updated until its own gamma converges.

        Returns gamma, of shape (documents, topics), and if asked for, the sufficient statistics of
        the M-step, of shape (topics, words).
        """
        counts = matutils.corpus2csc(chunk, self.num_terms, np.float32).T
        exp_log_beta = np.ascontiguousarray(self.expElogbeta.T)
        # The same draws as gensim's own start.
        start = self.random_state.gamma(100, 0.01, (len(chunk), self.num_topics)).astype(np.float32)
        gamma = e_step(
            counts, start, exp_log_beta, self.alpha, self.iterations, self.gamma_threshold, EPSILON
        )
        if not collect_sstats:
            return gamma, None
        exp_log_theta = exp_expected_log(gamma)
        shares = normalised_counts(counts, exp_log_theta, exp_log_beta, EPSILON)
        return gamma, (exp_log_theta.T @ shares) * self.expElogbeta
