"""The default word model: a caption's score is the average plus a weighted mean of word values.

A word's value has three parts: a linear function of its lemma's vector, which serves words that no
caption holds; a part of its lemma's own; and a small part for its inflection alone.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.limits import MIN_VIDEOS
from core.models.ridge import Product, solve_ridges
from core.models.term_learner import FittedTerms
from core.models.validation import Setting
from core.models.weighing import AVERAGE, Damping, Weighing, smooth_idf
from core.text.counts import TermCounts
from core.text.english import english_words, lemma_vectors

# Scaling a part down penalises it more. A lemma's own part and its vector have 1.
FREQUENCY_SCALE = 0.3
KIND_SCALE = 0.3
COMMON_SCALE = 0.5
PHRASE_SCALE = 0.9
FUNCTION_WORD_SALIENCE = 0.7
# The prior, as a share of the median caption's sum of saliences.
PRIOR_SHARE = 0.2
# From this many videos, terms rarer than MIN_VIDEOS add size and no accuracy.
LARGE = 3000
KINDS = ("noun", "verb", "adjective", "adverb")
MIDDLE_ZIPF = 4.5


class LexiconLearner:
    """Its predictions are differences from the average, which calibration then adds."""

    settings: Sequence[Setting] = tuple({"penalty": value} for value in (0.6, 1.5, 3, 7, 16, 50))
    inflection_scale = 0.4
    # An inflection that would move a typical caption by fewer deviations has no part of its own.
    least_inflection = 0.03

    def __init__(self, counts: TermCounts) -> None:
        """`counts` must have been made with `AVERAGE.syntax`."""
        english, videos = english_words(), len(counts.rows.per_video)
        self.least_videos = MIN_VIDEOS if videos >= LARGE else 1
        least = np.maximum(self.least_videos, 1 + counts.is_phrase)
        seen = pd.Index(counts.terms)
        keep = (counts.videos_with(np.arange(videos)) >= least) | seen.isin(english.index)
        self.counts = counts.restricted(keep, english.index[~english.index.isin(seen)].tolist())

        terms = pd.Series(self.counts.terms, self.counts.terms)
        self.is_english = terms.isin(english.index).to_numpy()
        lemma_of, lemmas = pd.factorize(english["lemma"].reindex(terms.index).fillna(terms))
        rows = np.arange(len(terms))
        self.to_lemma = sparse.csr_array((np.ones(len(rows)), (rows, lemma_of)))
        self.vectors = _lemma_features(lemmas)

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedTerms:
        return self.fit_columns(videos, np.tile(scores[:, None], len(settings)), settings)

    def fit_columns(
        self,
        videos: Ints,
        scores: Floats,
        settings: Sequence[Setting],
        weigh: Product | None = None,
    ) -> FittedTerms:
        """`scores` has a column for each setting. See `WordRidge` for `weigh`."""
        ridge = WordRidge(self, videos, self.weighing_for(videos), weigh=weigh)
        least = self.least_inflection * float(scores.std())
        return ridge.fitted(scores - scores.mean(axis=0), settings, least)

    def refit(self, videos: Ints, scores: Floats, setting: Setting, weighing: Weighing) -> Floats:
        """The weights for each column of `scores`."""
        ridge = WordRidge(self, videos, weighing)
        penalties = np.full(scores.shape[1], setting["penalty"])
        return ridge.values(ridge.solve(scores - scores.mean(axis=0), penalties))

    def lemma_videos(self, videos: Ints) -> Ints:
        """For each lemma, how many of `videos` use any form of it."""
        uses = self.counts.by_video[videos] @ self.to_lemma
        return np.bincount(uses.indices, minlength=uses.shape[1])

    def weighing_for(self, videos: Ints) -> Weighing:
        """A term's salience is its lemma's idf."""
        counts, videos_with = self.counts, self.to_lemma @ self.lemma_videos(videos)
        salience = smooth_idf(np.maximum(videos_with, MIN_VIDEOS), len(videos))
        least = np.maximum(self.least_videos, 1 + counts.is_phrase)
        salience *= self.is_english | (videos_with >= least)
        salience[counts.is_phrase] *= PHRASE_SCALE
        salience[counts.is_function_word] *= FUNCTION_WORD_SALIENCE
        captions = counts.by_caption[counts.rows.pool()[videos].indices]
        return damped(Weighing(AVERAGE, salience, counts.is_phrase), captions, 1 + PRIOR_SHARE)


def damped(weighing: Weighing, captions: Sparse, floor_share: float) -> Weighing:
    """With a prior and a floor that are shares of the median sum of saliences in `captions`."""
    typical = float(np.median(replace(weighing, damping=Damping()).divisors(captions)))
    return replace(weighing, damping=Damping(PRIOR_SHARE * typical, floor_share * typical))


def _lemma_features(lemmas: "pd.Index[str]") -> Floats:
    """Each lemma's vector, frequency and part of speech, and a constant. Zeros if not English."""
    english = english_words().reindex(lemmas)
    known = english["row"].notna().to_numpy()
    columns = [
        lemma_vectors()[english["row"].fillna(0).to_numpy(int)],
        FREQUENCY_SCALE * (english["zipf"].fillna(0) - MIDDLE_ZIPF),
        *(KIND_SCALE * (english["kind"] == kind) for kind in KINDS),
        np.full(len(lemmas), COMMON_SCALE),
    ]
    return np.asarray(np.column_stack(columns) * known[:, None], np.float32)


class WordRidge:
    """The ridge problem on some training videos. Any `captions` are rows too, and come first.

    The loss is `residuals @ weigh(residuals)`. That can weigh rows, or discount what other
    columns explain.
    """

    def __init__(
        self,
        learner: LexiconLearner,
        videos: Ints,
        weighing: Weighing,
        captions: Ints | None = None,
        weigh: Product | None = None,
    ) -> None:
        self.counts = counts = learner.counts
        self.to_lemma, self.vectors = learner.to_lemma, learner.vectors
        self.weighing, self.weigh, self.inflection_scale = weighing, weigh, learner.inflection_scale
        self.videos_with, lemma_videos = counts.videos_with(videos), learner.lemma_videos(videos)
        pool = counts.rows.pool(mean=True)[videos]
        values = self.weighing.values(counts.by_caption)
        rows = pool @ values
        if captions is not None:
            rows = sparse.vstack([values[captions], rows], format="csr")
        # Penalties are in units of a caption's squared length, whatever the kind of text.
        self.unit = float((values[pool.indices] ** 2).sum()) / len(pool.indices) or 1.0

        is_inflected = self.to_lemma @ self.to_lemma.sum(axis=0) > 1
        self.inflections = np.flatnonzero(is_inflected & (self.videos_with >= MIN_VIDEOS))
        common_lemmas = self.to_lemma[:, np.flatnonzero(lemma_videos >= learner.least_videos)]
        identity = sparse.eye_array(len(counts.terms), format="csc")
        # The free parts, of common lemmas and inflections, are those that no vector gives.
        self.to_free = sparse.hstack(
            [common_lemmas, self.inflection_scale * identity[:, self.inflections]], "csr"
        )
        used = np.flatnonzero(lemma_videos * self.vectors.any(axis=1))
        self.used_vectors = self.vectors[used]
        self.by_free = (rows @ self.to_free).astype(np.float32)
        self.by_lemma = (rows @ self.to_lemma[:, used]).astype(np.float32)

    def fitted(
        self, targets: Floats, settings: Sequence[Setting], least_inflection: float
    ) -> FittedTerms:
        parameters = self.solve(targets, np.array([setting["penalty"] for setting in settings]))
        weights = self.values(parameters, least_inflection)
        return FittedTerms(
            self.counts, self.weighing, self.videos_with, weights, np.zeros(len(settings))
        )

    def solve(self, targets: Floats, penalties: Floats) -> Floats:
        """Parameters for each column of `targets`. Rows of dense features never exist."""
        free = self.to_free.shape[1]

        def forward(parameters: Floats) -> Floats:
            of_lemmas = self.used_vectors @ parameters[free:]
            return np.asarray(self.by_free @ parameters[:free] + self.by_lemma @ of_lemmas)

        def backward(residuals: Floats) -> Floats:
            residuals = self.weigh(residuals) if self.weigh else residuals
            of_vectors = self.used_vectors.T @ (self.by_lemma.T @ residuals)
            return np.vstack([self.by_free.T @ residuals, of_vectors])

        return solve_ridges(forward, backward, targets, penalties * self.unit)

    def values(self, parameters: Floats, least_inflection: float = 0) -> Floats:
        """Each term's value. An inflection keeps its own part if it moves a score that much."""
        of_free, of_vectors = np.split(parameters, [self.to_free.shape[1]])
        of_lemmas, of_inflections = np.split(of_free, [len(of_free) - len(self.inflections)])
        shares = self.weighing.salience[self.inflections] / self.weighing.damping.floor
        clear = self.inflection_scale * np.abs(of_inflections) * shares[:, None] >= least_inflection
        values = self.to_free @ np.vstack([of_lemmas, of_inflections * clear])
        values += self.to_lemma @ (self.vectors @ of_vectors)
        return np.asarray(values * (self.weighing.salience > 0)[:, None])
