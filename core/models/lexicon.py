"""The default word model: a caption's score is the average plus a weighted mean of word values.

A word's value has three parts: a linear function of its lemma's vector, which serves words that no
caption holds; a part of its lemma's own; and a small part for its inflection alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.limits import MIN_VIDEOS
from core.models.kernel import CaptionVectors, fit_kernel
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
INFLECTION_SCALE = 0.4
PHRASE_SCALE = 0.9
FUNCTION_WORD_SALIENCE = 0.7
# The prior, as a share of the median caption's sum of saliences.
PRIOR_SHARE = 0.2
# From this many videos, terms rarer than MIN_VIDEOS add size and no accuracy.
LARGE = 3000
# With a teacher, the human score's share of each target.
HUMAN_SHARE = 0.33
# An inflection that would move a typical caption less than this many deviations has no own part.
LEAST_INFLECTION = 0.03
KINDS = ("noun", "verb", "adjective", "adverb")
MIDDLE_ZIPF = 4.5


@dataclass(frozen=True)
class Teacher:
    """A kernel model on caption vectors. It gives each single caption a score to learn from."""

    vectors: CaptionVectors

    def teach(self, videos: Ints, captions: Ints, scores: Floats, penalties: Floats) -> Floats:
        """A row for each of `captions`, then for each video. A column for each of `scores`."""
        of_videos = self.vectors.of_videos(videos)
        model = fit_kernel(of_videos, self.vectors.shares, scores, penalties)
        of_captions = [block[captions] for block in self.vectors.blocks]
        return np.vstack([model.predict(of_captions), model.predict(of_videos)])


class LexiconLearner:
    """Its predictions are differences from the average, which calibration then adds."""

    UNTAUGHT = tuple({"penalty": value} for value in (0.6, 1.5, 3, 7, 16, 50))
    TAUGHT = (
        {"teacher_penalty": 0.8, "penalty": 2.5},
        {"teacher_penalty": 1.5, "penalty": 8},
        {"teacher_penalty": 3, "penalty": 30},
    )

    def __init__(self, counts: TermCounts, teacher: Teacher | None = None) -> None:
        """`counts` must have been made with `AVERAGE.syntax`."""
        english, videos = english_words(), len(counts.rows.per_video)
        self.least_videos = MIN_VIDEOS if videos >= LARGE else 1
        least = np.maximum(self.least_videos, 1 + counts.is_phrase)
        seen = pd.Index(counts.terms)
        keep = (counts.videos_with(np.arange(videos)) >= least) | seen.isin(english.index)
        self.counts = counts.restricted(keep, english.index[~english.index.isin(seen)].tolist())
        self.teacher = teacher
        self.settings: Sequence[Setting] = self.TAUGHT if teacher else self.UNTAUGHT

        terms = pd.Series(self.counts.terms, self.counts.terms)
        self.is_english = terms.isin(english.index).to_numpy()
        lemma_of, lemmas = pd.factorize(english["lemma"].reindex(terms.index).fillna(terms))
        rows = np.arange(len(terms))
        self.to_lemma = sparse.csr_array((np.ones(len(rows)), (rows, lemma_of)))
        self.vectors = _lemma_features(lemmas)

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedTerms:
        return self._fit(
            _Ridge(self, videos), videos, np.tile(scores[:, None], len(settings)), settings
        )

    def fit_beside(
        self,
        videos: Ints,
        scores: Floats,
        settings: Sequence[Setting],
        design: Floats,
        solver: Floats,
    ) -> FittedTerms:
        """The words' part of a joint ridge with the centred columns of `design`, whose own weights
        are `solver` times what the words leave. `scores` has a column for each setting."""
        ridge = _Ridge(self, videos)
        ridge.unexplained = lambda left: (left - design @ (solver @ left)).astype(np.float32)
        return self._fit(ridge, videos, scores, settings)

    def _fit(
        self, ridge: "_Ridge", videos: Ints, scores: Floats, settings: Sequence[Setting]
    ) -> FittedTerms:
        parameters = self._solve(ridge, videos, scores, settings)
        weights = ridge.values(parameters, LEAST_INFLECTION * float(scores.std()))
        return FittedTerms(
            self.counts, ridge.weighing, ridge.videos_with, weights, np.zeros(len(settings))
        )

    def refit(self, videos: Ints, scores: Floats, setting: Setting) -> Floats:
        """The weights for each column of `scores`, with the teacher refitted too."""
        ridge = _Ridge(self, videos)
        return ridge.values(self._solve(ridge, videos, scores, [setting] * scores.shape[1]))

    def _solve(
        self, ridge: "_Ridge", videos: Ints, scores: Floats, settings: Sequence[Setting]
    ) -> Floats:
        differences = scores - scores.mean(axis=0)
        targets = differences[ridge.owner]
        if self.teacher:
            penalties = np.array([setting["teacher_penalty"] for setting in settings])
            taught = self.teacher.teach(videos, ridge.captions, differences, penalties)
            targets = HUMAN_SHARE * targets + (1 - HUMAN_SHARE) * taught
        return ridge.solve(targets, np.array([setting["penalty"] for setting in settings]))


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


class _Ridge:
    """The ridge problem on some training videos. With a teacher, captions are rows too."""

    def __init__(self, learner: LexiconLearner, videos: Ints) -> None:
        counts = learner.counts
        self.unexplained: Product = lambda residuals: residuals
        self.to_lemma, self.vectors = learner.to_lemma, learner.vectors
        self.videos_with = counts.videos_with(videos)
        lemma_videos = np.diff((counts.by_video[videos] @ self.to_lemma).tocsc().indptr)
        pool = counts.rows.pool(mean=True)[videos]
        self.weighing = _weighing(learner, self.to_lemma @ lemma_videos, pool)

        self.captions = pool.indices if learner.teacher else pool.indices[:0]
        self.owner = np.concatenate([pool.tocoo().row[: len(self.captions)], range(len(videos))])
        values = self.weighing.values(counts.by_caption)
        rows = sparse.vstack([values[self.captions], pool @ values], format="csr")
        # Penalties are in units of a caption's squared length, whatever the kind of text.
        self.unit = float((values[pool.indices] ** 2).sum()) / len(pool.indices) or 1.0

        is_inflected = self.to_lemma @ self.to_lemma.sum(axis=0) > 1
        self.inflections = np.flatnonzero(is_inflected & (self.videos_with >= MIN_VIDEOS))
        own_lemmas = self.to_lemma[:, np.flatnonzero(lemma_videos >= learner.least_videos)]
        identity = sparse.eye_array(len(counts.terms), format="csc")
        self.own = sparse.hstack(
            [own_lemmas, INFLECTION_SCALE * identity[:, self.inflections]], "csr"
        )
        used = np.flatnonzero(lemma_videos * self.vectors.any(axis=1))
        self.used_vectors = self.vectors[used]
        self.by_own = (rows @ self.own).astype(np.float32)
        self.by_lemma = (rows @ self.to_lemma[:, used]).astype(np.float32)

    def solve(self, targets: Floats, penalties: Floats) -> Floats:
        """Parameters for each column of `targets`. Rows of dense features never exist."""
        own = self.own.shape[1]

        def forward(parameters: Floats) -> Floats:
            of_lemmas = self.used_vectors @ parameters[own:]
            return np.asarray(self.by_own @ parameters[:own] + self.by_lemma @ of_lemmas)

        def backward(residuals: Floats) -> Floats:
            residuals = self.unexplained(residuals)
            of_vectors = self.used_vectors.T @ (self.by_lemma.T @ residuals)
            return np.vstack([self.by_own.T @ residuals, of_vectors])

        return solve_ridges(forward, backward, targets, penalties * self.unit)

    def values(self, parameters: Floats, least_inflection: float = 0) -> Floats:
        """Each term's value. An inflection keeps its own part if it moves a score that much."""
        own, of_vectors = np.split(parameters, [self.own.shape[1]])
        of_lemmas, of_inflections = np.split(own, [len(own) - len(self.inflections)])
        shares = self.weighing.salience[self.inflections] / self.weighing.damping.floor
        clear = INFLECTION_SCALE * np.abs(of_inflections) * shares[:, None] >= least_inflection
        values = self.own @ np.vstack([of_lemmas, of_inflections * clear])
        values += self.to_lemma @ (self.vectors @ of_vectors)
        return np.asarray(values * (self.weighing.salience > 0)[:, None])


def _weighing(learner: LexiconLearner, videos_with: Ints, pool: Sparse) -> Weighing:
    """`videos_with` counts, for each term, the training videos that use any form of it."""
    counts = learner.counts
    salience = smooth_idf(np.maximum(videos_with, MIN_VIDEOS), pool.shape[0])
    least = np.maximum(learner.least_videos, 1 + counts.is_phrase)
    salience *= learner.is_english | (videos_with >= least)
    salience[counts.is_phrase] *= PHRASE_SCALE
    salience[counts.is_function_word] *= FUNCTION_WORD_SALIENCE
    undamped = Weighing(AVERAGE, salience, counts.is_phrase)
    typical = float(np.median(undamped.divisors(counts.by_caption[pool.indices])))
    return replace(undamped, damping=Damping(PRIOR_SHARE * typical, (1 + PRIOR_SHARE) * typical))
