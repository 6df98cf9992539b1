"""Fits `contextual`: trains two kernel teachers in each fold, and distils them into a BERT.

The teachers are kernel ridge regressions on caption embeddings. The student, a small BERT, learns
their predictions rather than the human scores.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.models.contextual.network import Network, load_tokenizer, mixed
from core.models.kernel import fit_mean_kernel, shrunk_to_ranks
from core.models.kernel_ridge import fit_caption_kernel, fit_video_kernel
from core.models.paths import PathRegressor, Setting, penalties
from core.models.scaling import BlockScaler, unit_rows
from core.models.videos import Videos
from core.models.words.lexicon import Lexicon
from core.neural.checkpoint import Checkpoint
from core.progress import Progress, part_of, silent
from core.text.windows import split_into_windows
from core.text.wordlists import MINOR_WORDS

COMPONENTS = 384
# A mean of kernels is smaller than one kernel, so its model needs this share of the penalty.
MEAN_PENALTY = 0.25
MAX_CAPTIONS_FOR_COMPONENTS = 15_000
# This share of the training captions is short enough to have its shares scaled down.
SHORT_SHARE = 0.05


def seconds_to_fit(captions: int) -> float:
    """Estimates the time for all folds of one target, on two cores with bfloat16."""
    return 120 + 0.032 * captions


class _CaptionMeans:
    """A model whose prediction for a video is the mean over its captions.

    Each caption has two values, which are worked out when they are first needed.
    """

    def __init__(self, X: Videos) -> None:
        self.caption_set = X.caption_set
        self._values = np.full((len(X.caption_set.rows.video), 2), np.nan)

    def _compute(self, captions: Ints) -> Floats:
        raise NotImplementedError

    def values(self, captions: Ints) -> Floats:
        """Returns (captions, 2) for these ascending rows of the caption set."""
        if len(new := captions[np.isnan(self._values[captions, 0])]):
            self._values[new] = self._compute(new)
        return np.asarray(self._values[captions])

    def predict(self, X: Videos) -> Floats:
        """Returns (videos, 1): differences from the mean score, before calibration."""
        captions = X.caption_rows
        pool = self.caption_set.rows.pool(X.first, mean=True)[X.rows]
        means = pool[:, captions] @ self.values(captions)
        return mixed(means, np.diff(pool.indptr))[:, None]


class Teachers(_CaptionMeans):
    """Two kernel models of a caption: as its video's only one, and as one of several."""

    def __init__(self, X: Videos, y: Floats, setting: Setting) -> None:
        super().__init__(X)
        self._vectors = X.vectors
        scores, penalty = shrunk_to_ranks(y), setting["penalty"]
        if len(X.caption_rows) == len(X):
            self._kernels = [fit_video_kernel(X, scores, np.array([penalty]))]
            return
        pool = X.caption_set.rows.pool(None, mean=True)[X.rows][:, X.caption_rows]
        self._kernels = [
            fit_caption_kernel(X, scores, np.array([penalty])),
            fit_mean_kernel(X.caption_vectors(), X.shares, pool, scores, MEAN_PENALTY * penalty),
        ]

    def _compute(self, captions: Ints) -> Floats:
        blocks = [block[captions] for block in self._vectors]
        found = [kernel.predict(blocks) - kernel.means for kernel in self._kernels]
        return np.hstack([found[0], found[-1]])


class TeacherRegressor(PathRegressor):
    """Predicts with the teachers alone, at a fraction of the distilled student's cost."""

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> Teachers:
        return Teachers(X, y, settings[0])


class Reading:
    """The tokenised captions of a set. They depend on no score, so all folds share them."""

    def __init__(self, X: Videos) -> None:
        self.lexicon = lexicon = Lexicon.of(X)
        counts, caption_set = lexicon.counts, X.caption_set
        self.scanned = caption_set.scan(lexicon.form.syntax)
        self.in_train: Mask = caption_set.in_train[caption_set.rows.video]
        is_used = counts.videos_with(caption_set.in_train) >= lexicon.least_videos
        is_minor = np.array([term in MINOR_WORDS for term in counts.terms], bool)
        self.is_known: Mask = (lexicon.is_english | is_used) & ~counts.is_phrase & ~is_minor
        self.known = frozenset(np.array(counts.terms, object)[self.is_known])
        self.words_in_caption = counts.by_caption @ self.is_known.astype(float)

    @cached_property
    def least_words(self) -> int:
        return max(int(np.quantile(self.words_in_caption[self.in_train], SHORT_SHARE)), 1)


class ContextualPath(_CaptionMeans):
    """One fold's network, with the outputs for each token that it has read so far."""

    def __init__(self, X: Videos, reading: Reading, network: Network) -> None:
        super().__init__(X)
        self.reading, self.network = reading, network
        self.counts, self.syntax = reading.lexicon.counts, reading.lexicon.form.syntax
        self.parts = np.zeros((len(reading.scanned.term), 2))

    def _compute(self, captions: Ints) -> Floats:
        scanned = self.reading.scanned
        wanted = np.isin(scanned.caption, captions)
        only_these = replace(scanned, is_read=scanned.is_read & wanted)
        self.parts[wanted] = self.network.word_parts(only_these, self.reading.known)[wanted]
        sums = [np.bincount(scanned.caption, one, len(self._values)) for one in self.parts.T]
        return np.column_stack(sums)[captions].astype(float)


class ContextualRegressor(PathRegressor):
    """A small transformer with an additive head, distilled from kernel models like `semantic`.

    Its videos must have the teachers' `vectors`. It predicts differences from the mean score.
    """

    settings = penalties(0.8)
    predicts_differences = True
    withholds_words = True
    reports_progress = True
    extra = "neural"
    # The inner folds choose nothing here. They only calibrate the fold models.
    inner_estimator = TeacherRegressor()

    def __init__(self, checkpoint: Checkpoint | None = None, penalty: float = 0.8) -> None:
        self.checkpoint, self.penalty = checkpoint, penalty

    def fit_path(
        self, X: Videos, y: Floats, settings: Sequence[Setting], progress: Progress = silent
    ) -> ContextualPath:
        """Fits the teachers, and tunes the shared student on their scores for these videos."""
        from core.neural import student

        checkpoint = self.checkpoint
        assert checkpoint
        reading = X.caption_set.once("reading", lambda: Reading(X))
        tokenizer = student.tokenizer_json(checkpoint)

        def shared_stage() -> student.SharedStudent:
            windows = split_into_windows(reading.scanned, reading.known, load_tokenizer(tokenizer))
            vectors = _principal_components(X, reading.in_train)
            first_half = part_of(progress, 0, 0.5)
            return student.SharedStudent(checkpoint, windows, vectors, reading.in_train, first_half)

        key = "student", checkpoint, tuple(map(id, X.vectors))
        shared = X.caption_set.once(key, shared_stage)
        rows = X.caption_rows
        scores = np.zeros((len(reading.in_train), 2))
        scores[rows] = Teachers(X, y, settings[0]).values(rows)
        is_training = np.isin(np.arange(len(scores)), rows)
        graph = shared.tuned(scores, is_training, part_of(progress, 0.5, 1))
        return ContextualPath(X, reading, Network(graph, tokenizer, reading.least_words))


def _principal_components(X: Videos, in_train: Mask) -> Floats:
    """Returns the principal components of each caption's teacher input vectors."""
    sample = np.random.default_rng(0).permutation(np.flatnonzero(in_train))
    blocks = [unit_rows(block[sample[:MAX_CAPTIONS_FOR_COMPONENTS]]) for block in X.vectors]
    scaler = BlockScaler.fit(blocks, X.shares)
    points = scaler.transform(blocks)
    axes = np.linalg.eigh(points.T @ points)[1][:, -COMPONENTS:]
    return np.asarray(scaler.transform([unit_rows(block) for block in X.vectors]) @ axes)
