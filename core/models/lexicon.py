"""One weight a word or phrase, learned on single captions from people and a kernel teacher.

A word's weight is its own part, if enough videos use it, plus a linear function of its word
vector. The second part is what gives a weight to words that no caption holds.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from core.arrays import Floats, Ints, Mask
from core.limits import MIN_VIDEOS
from core.models.kernel import CaptionVectors, fit_kernel
from core.models.recipe import LEXICON
from core.models.scaling import unit_rows
from core.models.terms import FittedTerms, smooth_idf, term_values
from core.models.validation import Setting
from core.text.counts import TermCounts

HUMAN_SHARE = 0.25
# Each video is also a row, the mean of its captions, which counts for this many captions.
VIDEO_WEIGHT = 2.25
# Scaling a term's values down penalises its weight more.
PHRASE_SCALE = 0.6
FUNCTION_WORD_SCALE = 0.3


def lexicon_terms(counts: TermCounts, english: Sequence[str]) -> tuple[TermCounts, Mask]:
    """The data's common terms and all of `english`, and which terms are in `english`."""
    listed, seen = set(english), set(counts.terms)
    common = counts.videos_with(np.arange(len(counts.rows.per_video))) >= MIN_VIDEOS
    keep = common | np.array([term in listed for term in counts.terms], bool)
    counts = counts.restricted(keep, [word for word in english if word not in seen])
    return counts, np.array([term in listed for term in counts.terms], bool)


def word_space(blocks: Sequence[Floats], shares: Sequence[float], used: Mask) -> Floats:
    """Joins encoders' word vectors, centred on the `used` words, into unit vectors."""
    centred = (block - block[used if used.any() else ~used].mean(axis=0) for block in blocks)
    parts = [unit_rows(block) * share**0.5 for block, share in zip(centred, shares, strict=True)]
    return np.hstack(parts, dtype=np.float32)


@dataclass(frozen=True)
class LexiconLearner:
    counts: TermCounts
    is_english: Mask
    word_blocks: Sequence[Floats]
    """For each encoder, one row for each term that is not a phrase."""
    vectors: CaptionVectors
    settings: Sequence[Setting] = (
        {"teacher_penalty": 0.8, "penalty": 2.5},
        {"teacher_penalty": 1.5, "penalty": 8},
        {"teacher_penalty": 3, "penalty": 30},
    )

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedTerms:
        student = _Student(self, videos)
        jobs = [(setting, np.ones(len(videos))) for setting in settings]
        weights, intercepts = zip(*self._distil(student, scores, jobs), strict=True)
        return FittedTerms(
            self.counts,
            LEXICON,
            student.videos_with,
            student.idf,
            np.column_stack(weights),
            np.array(intercepts),
        )

    def refit(
        self, videos: Ints, scores: Floats, setting: Setting, draws: Iterable[Floats]
    ) -> Iterator[Floats]:
        """The weights on each resample of the videos, with the teacher refitted too."""
        jobs = [(setting, counts) for counts in draws]
        return (weights for weights, _ in self._distil(_Student(self, videos), scores, jobs))

    def _distil(
        self, student: "_Student", scores: Floats, jobs: Sequence[tuple[Setting, Floats]]
    ) -> Iterator[tuple[Floats, float]]:
        of_videos = self.vectors.of_videos(student.videos)
        lessons = [(setting["teacher_penalty"], counts) for setting, counts in jobs]
        teacher = fit_kernel(of_videos, self.vectors.shares, scores, lessons)
        of_captions = [block[student.captions] for block in self.vectors.blocks]
        taught = np.vstack([teacher.predict(of_captions), teacher.predict(of_videos)])
        for (setting, counts), labels in zip(jobs, taught.T, strict=True):
            targets = HUMAN_SHARE * scores[student.owner] + (1 - HUMAN_SHARE) * labels
            yield student.solve(targets, counts, setting["penalty"])


class _Student:
    """The ridge problem on one set of training videos. Its rows are captions, then videos."""

    def __init__(self, learner: LexiconLearner, videos: Ints) -> None:
        counts = learner.counts
        self.videos = videos
        self.videos_with = counts.videos_with(videos)
        observed = self.videos_with >= MIN_VIDEOS
        self.idf = smooth_idf(np.maximum(self.videos_with, MIN_VIDEOS), len(videos))
        self.idf *= observed | learner.is_english
        self.idf[counts.is_phrase] *= PHRASE_SCALE
        self.idf[counts.is_function_word] *= FUNCTION_WORD_SCALE

        pool = counts.rows.pool(mean=True)[videos]
        self.captions = pool.indices
        own_captions = np.repeat(np.arange(len(videos)), np.diff(pool.indptr))
        self.owner = np.concatenate([own_captions, np.arange(len(videos))])
        self.importance = np.repeat([1, VIDEO_WEIGHT], [len(self.captions), len(videos)])
        values = term_values(counts.by_caption, self.idf, LEXICON)
        self.values = sparse.vstack([values[self.captions], pool @ values], format="csr")

        self.observed, self.words = np.flatnonzero(observed), np.flatnonzero(~counts.is_phrase)
        used = (self.videos_with * self.idf)[self.words] > 0
        self.space = word_space(learner.word_blocks, learner.vectors.shares, used)
        self.used_words, self.used_space = self.words[used], self.space[used]

    def solve(self, targets: Floats, counts: Floats, penalty: float) -> tuple[Floats, float]:
        """Never forms the dense features: they are only ever multiplied by a vector."""
        importance = self.importance * counts[self.owner]
        root, share = np.sqrt(importance), importance / importance.sum()
        own = len(self.observed)

        def weights_of(parameters: Floats, words: Ints, space: Floats) -> Floats:
            weights = np.zeros(len(self.idf))
            weights[self.observed] = parameters[:own]
            weights[words] += space @ parameters[own:].astype(np.float32)
            return weights

        def forward(parameters: Floats) -> Floats:
            raw = self.values @ weights_of(parameters, self.used_words, self.used_space)
            return np.asarray(root * (raw - np.sum(share * raw)))

        def backward(residuals: Floats) -> Floats:
            weighted = root * residuals
            pull = (weighted - share * weighted.sum()) @ self.values
            by_vector = pull[self.used_words].astype(np.float32) @ self.used_space
            return np.concatenate([pull[self.observed], by_vector])

        design = LinearOperator(
            (len(root), own + self.space.shape[1]), forward, backward, dtype=float
        )
        centred = root * (targets - share @ targets)
        parameters = lsqr(design, centred, damp=np.sqrt(penalty), atol=1e-4, btol=1e-4)[0]
        weights = weights_of(parameters, self.words, self.space) * (self.idf > 0)
        return weights, float(share @ (targets - self.values @ weights))
