"""Linear models on words and phrases: the paper's bag of words and TF-IDF."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from core.arrays import Floats, Ints, Sparse
from core.errors import UserError
from core.limits import MIN_VIDEOS
from core.models.linear import fit_linear
from core.models.recipe import Recipe
from core.models.validation import Setting
from core.text.counts import TermCounts


def smooth_idf(videos_with: Ints, videos: int) -> Floats:
    return np.asarray(1 + np.log((1 + videos) / (1 + videos_with)))


def term_values(counts: Sparse, idf: Floats, recipe: Recipe) -> Sparse:
    """An idf of zero puts a term outside the vocabulary."""
    values = counts.copy()
    if recipe.per_caption:
        values.data = 1 + np.log(values.data)
    values.data *= idf[values.indices]
    values.eliminate_zeros()
    return sparse.csr_array(normalize(values, copy=False)) if recipe.normalised else values


@dataclass(frozen=True)
class FittedTerms:
    counts: TermCounts
    recipe: Recipe
    videos_with: Ints
    idf: Floats
    weights: Floats
    """(terms, settings)"""
    intercepts: Floats

    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        pool = self.counts.rows.pool(first, mean=self.recipe.per_caption)[videos]
        if self.recipe.per_caption:
            used = np.unique(pool.indices)
            values = pool[:, used] @ term_values(
                self.counts.by_caption[used], self.idf, self.recipe
            )
        else:
            values = term_values(pool @ self.counts.by_caption, self.idf, self.recipe)
        return np.asarray(values @ self.weights + self.intercepts)


@dataclass
class TermLearner:
    regressor: str
    recipe: Recipe
    counts: TermCounts
    settings: Sequence[Setting] = field(
        default_factory=lambda: [{"penalty": value} for value in (1, 2.5, 7, 20)]
    )

    def __post_init__(self) -> None:
        anywhere = self.counts.videos_with(np.arange(len(self.counts.rows.per_video)))
        keep = (anywhere >= MIN_VIDEOS) & ~self.counts.is_function_word
        if not keep.any():
            raise UserError(
                f"No word occurs in {MIN_VIDEOS} or more items, so there is nothing to weigh. "
                "Check the text column, add items, or build the run `lexicon`."
            )
        self.counts = self.counts.restricted(keep)

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedTerms:
        videos_with, idf, values, size = self._design(videos)
        fits = [fit_linear(self.regressor, values, scores, size * s["penalty"]) for s in settings]
        weights, intercepts = zip(*fits, strict=True)
        return FittedTerms(
            self.counts,
            self.recipe,
            videos_with,
            idf,
            np.column_stack(weights),
            np.array(intercepts),
        )

    def refit(
        self, videos: Ints, scores: Floats, setting: Setting, draws: Iterable[Floats]
    ) -> Iterator[Floats]:
        """The weights on each resample of the videos."""
        _, _, values, size = self._design(videos)
        for counts in draws:
            drawn = np.flatnonzero(counts)
            penalty = size * setting["penalty"]
            yield fit_linear(self.regressor, values[drawn], scores[drawn], penalty, counts[drawn])[
                0
            ]

    def _design(self, videos: Ints) -> tuple[Ints, Floats, Sparse, float]:
        """Also returns the mean squared length of a row, the unit of the penalty."""
        videos_with = self.counts.videos_with(videos)
        idf = smooth_idf(videos_with, len(videos)) if self.recipe.normalised else 1.0
        idf = idf * (videos_with >= MIN_VIDEOS)
        values = term_values(self.counts.by_video[videos], idf, self.recipe)
        return videos_with, idf, values, float(np.sum(values.data**2)) / len(videos) or 1.0
