"""`lexicon` as the student of two kernel models: of whole videos, and of single captions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.models.kernel import CaptionVectors, fit_kernel, tempered
from core.models.lexicon import LexiconLearner, WordRidge, damped
from core.models.salience import learn_salience
from core.models.term_learner import FittedTerms
from core.models.validation import Setting
from core.models.weighing import Weighing
from core.text.counts import TermCounts

SETTINGS = (
    {"teacher_penalty": 0.8, "penalty": 2.5},
    {"teacher_penalty": 1.5, "penalty": 8},
    {"teacher_penalty": 3, "penalty": 30},
)
# A caption is a noisy view of its video, so its teacher is penalised more. Its scores are then
# stretched to the videos' spread, since one set of weights must serve both.
CAPTION_PENALTY, CAPTION_STRETCH = 3.75, 1.2
# A video's row counts as this many captions.
VIDEO_WEIGHT = 12
# The least divisor, as a share of the median caption's sum of saliences.
FLOOR_SHARE = 0.8
SALIENCE_ROUNDS = 2


class TaughtLearner(LexiconLearner):
    # A teacher's scores hold little noise, so an inflection may differ more.
    inflection_scale, least_inflection = 0.8, 0.01

    def __init__(self, counts: TermCounts, captions: CaptionVectors) -> None:
        super().__init__(counts)
        self.captions, self.settings = captions, SETTINGS

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedTerms:
        """Values and saliences are fitted in turn, the saliences always by the first setting."""
        every = [SETTINGS[0], *settings]
        targets = self._targets(videos, np.tile(tempered(scores)[:, None], len(every)), every)
        first, penalty = targets[:, :1], np.array([SETTINGS[0]["penalty"]])
        captions = self.counts.by_caption[self._captions_of(videos)]
        start = damped(self.weighing_for(videos), captions, FLOOR_SHARE)
        ridge, parameters = self._ridge(videos, start), None
        for _ in range(SALIENCE_ROUNDS):
            values = ridge.values(ridge.solve(first, penalty))[:, 0]
            at_start = replace(start, damping=ridge.weighing.damping)
            salience, parameters = learn_salience(
                self, videos, at_start, values, first[:, 0], VIDEO_WEIGHT, parameters
            )
            weighing = damped(replace(start, salience=salience), captions, FLOOR_SHARE)
            ridge = self._ridge(videos, weighing)
        least = self.least_inflection * float(scores.std())
        return self._with_one_sign_a_lemma(ridge.fitted(targets[:, 1:], settings, least))

    def refit(self, videos: Ints, scores: Floats, setting: Setting, weighing: Weighing) -> Floats:
        """The weights for each column of `scores`, with the teachers refitted too."""
        ridge, columns = self._ridge(videos, weighing), scores.shape[1]
        targets = self._targets(videos, scores, [setting] * columns)
        return ridge.values(ridge.solve(targets, np.full(columns, setting["penalty"])))

    def _with_one_sign_a_lemma(self, fitted: FittedTerms) -> FittedTerms:
        """A form that would pull against its lemma as it is mostly used counts as average."""
        of_lemmas = self.to_lemma.T @ (fitted.videos_with[:, None] * fitted.weights)
        disagrees = fitted.weights * (self.to_lemma @ of_lemmas) < 0
        return replace(fitted, weights=np.where(disagrees, 0, fitted.weights))

    def _captions_of(self, videos: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.counts.rows.video, videos))

    def _ridge(self, videos: Ints, weighing: Weighing) -> WordRidge:
        captions = self._captions_of(videos)
        weights = np.ones((len(captions) + len(videos), 1), np.float32)
        weights[len(captions) :] = VIDEO_WEIGHT
        return WordRidge(self, videos, weighing, captions, lambda residuals: weights * residuals)

    def _targets(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> Floats:
        """A row for each caption of `videos`, then for each video. A column for each setting."""
        differences, captions = scores - scores.mean(axis=0), self._captions_of(videos)
        penalties = np.array([setting["teacher_penalty"] for setting in settings])
        shares, of_videos = self.captions.shares, self.captions.of_videos(videos)
        of_captions = [block[captions] for block in self.captions.blocks]
        owners = np.searchsorted(videos, self.counts.rows.video[captions])
        by_video = fit_kernel(of_videos, shares, differences, penalties).predict(of_videos)
        teacher = fit_kernel(of_captions, shares, differences[owners], CAPTION_PENALTY * penalties)
        return np.vstack([CAPTION_STRETCH * teacher.predict(of_captions), by_video])
