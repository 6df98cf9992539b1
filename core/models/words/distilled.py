"""`lexicon` as the student of two kernel models: of whole videos, and of single captions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.models.kernel import fit_kernel, tempered
from core.models.paths import Setting
from core.models.videos import Videos
from core.models.words.lexicon import Lexicon, WordRidge, damped
from core.models.words.salience import SalienceProblem
from core.models.words.term_regressor import WordEstimator
from core.models.words.term_weighting import TermPath, TermWeighting

SETTINGS = (
    {"teacher_penalty": 0.8, "penalty": 2.5},
    {"teacher_penalty": 1.5, "penalty": 8},
    {"teacher_penalty": 3, "penalty": 30},
)
# A caption is a noisy view of its video, so its teacher is penalised more.
CAPTION_PENALTY = 3.75
# A video's row counts as this many captions.
VIDEO_WEIGHT = 12
# The least divisor, as a share of the median caption's sum of saliences.
FLOOR_SHARE = 0.8


class DistilledWordRegressor(WordEstimator):
    """The word model, fitted to its teachers' predictions. Its videos must have `vectors`.

    It predicts differences from the mean training score, and needs no vectors to do so.
    """

    settings = SETTINGS
    predicts_differences = True
    # The teachers use every core, and much memory.
    fits_in_threads = False

    def __init__(self, teacher_penalty: float = 0.8, penalty: float = 2.5) -> None:
        self.teacher_penalty, self.penalty = teacher_penalty, penalty

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> TermPath:
        """Fits values by the first setting, saliences to those, and then the final values."""
        lexicon, every = Lexicon.of(X), [SETTINGS[0], *settings]
        targets = _targets(X, np.tile(tempered(y)[:, None], len(every)), every)
        captions = lexicon.counts.by_caption[_captions_of(X)]
        start = damped(lexicon.weighting_for(X.rows), captions, FLOOR_SHARE)
        values = _ridge(X, start).solve(targets[:, :1], np.array([SETTINGS[0]["penalty"]]))[:, 0]
        problem = SalienceProblem(lexicon, X.rows, start, values, targets[:, 0], VIDEO_WEIGHT)
        learned = damped(replace(start, salience=problem.solve()), captions, FLOOR_SHARE)
        return _ridge(X, learned).fitted(targets[:, 1:], settings)

    def refit(self, X: Videos, y: Floats, setting: Setting, weighting: TermWeighting) -> Floats:
        """The teachers are refitted too."""
        ridge, columns = _ridge(X, weighting), y.shape[1]
        targets = _targets(X, y, [setting] * columns)
        return ridge.solve(targets, np.full(columns, setting["penalty"]))


def _captions_of(X: Videos) -> Ints:
    return np.flatnonzero(np.isin(X.caption_set.rows.video, X.rows))


def _ridge(X: Videos, weighting: TermWeighting) -> WordRidge:
    captions = _captions_of(X)
    weights = np.ones((len(captions) + len(X), 1), np.float32)
    weights[len(captions) :] = VIDEO_WEIGHT
    return WordRidge(Lexicon.of(X), X.rows, weighting, captions, lambda errors: weights * errors)


def _targets(X: Videos, scores: Floats, settings: Sequence[Setting]) -> Floats:
    """A row for each caption of the videos, then for each video. A column for each setting."""
    differences, captions = scores - scores.mean(axis=0), _captions_of(X)
    penalties = np.array([setting["teacher_penalty"] for setting in settings])
    of_videos, of_captions = X.mean_vectors(), [block[captions] for block in X.vectors]
    owners = pd.Index(X.rows).get_indexer(pd.Index(X.caption_set.rows.video[captions]))
    by_video = fit_kernel(of_videos, X.shares, differences, penalties).predict(of_videos)
    teacher = fit_kernel(of_captions, X.shares, differences[owners], CAPTION_PENALTY * penalties)
    return np.vstack([teacher.predict(of_captions), by_video])
