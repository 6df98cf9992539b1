"""Linear models on words and phrases: the paper's bag of words and TF-IDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from core.arrays import Floats, Ints, Sparse
from core.errors import UnfittableError
from core.limits import MIN_VIDEOS
from core.models.linear import Regressor, fit_linear
from core.models.ridge import solve_ridges
from core.models.validation import Learner, Setting
from core.models.weighing import Form, Weighing, smooth_idf
from core.text.counts import TermCounts


@dataclass(frozen=True)
class FittedTerms:
    counts: TermCounts
    weighing: Weighing
    videos_with: Ints
    weights: Floats
    """(terms, settings)"""
    intercepts: Floats

    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        values = self.weighing.of_videos(self.counts, videos, first)
        return np.asarray(values @ self.weights + self.intercepts)


class WordLearner(Learner[FittedTerms], Protocol):
    def refit(self, videos: Ints, scores: Floats, setting: Setting, weighing: Weighing) -> Floats:
        """(terms, columns): the weights for each column of `scores`, with a fitted `weighing`."""


class TermLearner:
    settings: Sequence[Setting] = tuple({"penalty": value} for value in (1, 2.5, 7, 20))

    def __init__(self, regressor: Regressor, form: Form, counts: TermCounts) -> None:
        anywhere = counts.videos_with(np.arange(len(counts.rows.per_video)))
        keep = (anywhere >= MIN_VIDEOS) & ~counts.is_function_word
        if not keep.any():
            raise UnfittableError(
                f"No word occurs in {MIN_VIDEOS} or more items, so this run has nothing to weigh. "
                "The run `lexicon` needs no repeated words."
            )
        self.regressor, self.form, self.counts = regressor, form, counts.restricted(keep)

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedTerms:
        weighing, values, unit = self._design(videos)
        fits = [fit_linear(self.regressor, values, scores, unit * s["penalty"]) for s in settings]
        weights, intercepts = zip(*fits, strict=True)
        videos_with = self.counts.videos_with(videos)
        return FittedTerms(
            self.counts, weighing, videos_with, np.column_stack(weights), np.array(intercepts)
        )

    def refit(self, videos: Ints, scores: Floats, setting: Setting, weighing: Weighing) -> Floats:
        """LinearSVR differs from ridge only by a margin that shrinks its weights a little more."""
        _, values, unit = self._design(videos)
        design = values.astype(np.float32)

        def centred(columns: Floats) -> Floats:
            return np.asarray(columns - columns.mean(axis=0))

        return solve_ridges(
            lambda weights: centred(design @ weights),
            lambda residuals: np.asarray(design.T @ residuals),
            centred(scores),
            np.full(scores.shape[1], unit * setting["penalty"]),
        )

    def _design(self, videos: Ints) -> tuple[Weighing, Sparse, float]:
        """Also returns the mean squared length of a row, the unit of the penalty."""
        videos_with = self.counts.videos_with(videos)
        salience = (videos_with >= MIN_VIDEOS).astype(float)
        if self.form.divisor == "length":
            salience *= smooth_idf(videos_with, len(videos))
        weighing = Weighing(self.form, salience, self.counts.is_phrase)
        values = weighing.of_videos(self.counts, videos)
        values.eliminate_zeros()
        return weighing, values, float(np.sum(values.data**2)) / len(videos) or 1.0
