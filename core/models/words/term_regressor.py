"""Linear models on words and phrases: the paper's bag of words and TF-IDF."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from core.arrays import Floats, Ints, Sparse
from core.errors import UnfittableError
from core.limits import MIN_VIDEOS
from core.models.paths import PathRegressor, Setting, fit_path, penalties
from core.models.videos import Videos
from core.models.words.term_weighting import Form, TermPath, TermWeighting, smooth_idf
from core.text.counts import TermCounts

SPARSE_RIDGE = Ridge(solver="sparse_cg", tol=1e-3)


class WordEstimator(PathRegressor):
    """An estimator with one weight a term, so that it explains new text exactly."""

    fits_in_threads = True


class TermRegressor(WordEstimator):
    """A linear `regressor` with the parameter `alpha`, on the terms of four or more videos.

    `penalty` is in units of a row's mean squared length.

    Function words are dropped. If no other term is common enough, fitting raises `UnfittableError`.
    """

    settings = penalties(1, 2.5, 7, 20)

    def __init__(self, form: Form, regressor: Any = SPARSE_RIDGE, penalty: float = 2.5) -> None:
        self.form, self.regressor, self.penalty = form, regressor, penalty

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> TermPath:
        """Fits the regressor once for each penalty, on one shared design matrix."""
        counts = self._counts(X)
        videos_with = counts.videos_with(X.rows)
        weighting, values, unit = self._design(counts, X.rows, videos_with)
        alphas = [{"alpha": unit * setting["penalty"]} for setting in settings]
        fits = fit_path(self.regressor, values, y, alphas).estimators
        weights = np.column_stack([fit.coef_ for fit in fits])
        intercepts = np.array([fit.intercept_ for fit in fits])
        return TermPath(X.caption_set, counts, weighting, videos_with, weights, intercepts)

    def _counts(self, X: Videos) -> TermCounts:
        def common_terms() -> TermCounts:
            counts = X.caption_set.counts(self.form.syntax)
            anywhere = counts.videos_with(np.arange(len(counts.rows.per_video)))
            keep = (anywhere >= MIN_VIDEOS) & ~counts.is_function_word
            if not keep.any():
                raise UnfittableError(
                    f"No word occurs in {MIN_VIDEOS} or more items, so this run has nothing to "
                    "weigh. The run `lexicon` needs no repeated words."
                )
            return counts.restricted(keep)

        return X.caption_set.once(("common terms", self.form.syntax), common_terms)

    def _design(
        self, counts: TermCounts, videos: Ints, videos_with: Ints
    ) -> tuple[TermWeighting, Sparse, float]:
        """Returns the weighting, the design matrix, and its rows' mean squared length."""
        salience = (videos_with >= MIN_VIDEOS).astype(float)
        if self.form.divisor == "length":
            salience *= smooth_idf(videos_with, len(videos))
        weighting = TermWeighting(self.form, salience, counts.is_phrase)
        values = weighting.of_videos(counts, videos)
        values.eliminate_zeros()
        return weighting, values, float(np.sum(values.data**2)) / len(videos) or 1.0
