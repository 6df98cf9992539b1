"""Ridge on the user's columns, alone or together with the words of `lexicon`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.models.lexicon import LexiconLearner
from core.models.term_learner import FittedTerms
from core.models.validation import Setting

# Beside words, the columns get this light penalty, and only that of the words is tuned.
PENALTY = 1.0


@dataclass(frozen=True)
class FittedCovariates:
    design: Floats
    weights: Floats
    """(columns, settings)"""
    intercepts: Floats
    words: FittedTerms | None

    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        of_words = self.words.predict(videos, first) if self.words else 0
        return np.asarray(self.design[videos] @ self.weights + self.intercepts + of_words)


class CovariateLearner:
    def __init__(self, values: Floats, is_number: Mask, lexicon: LexiconLearner | None) -> None:
        """`values` is (videos, columns). An empty cell is NaN, and counts as the average."""
        self.values, self.is_number, self.lexicon = values, is_number, lexicon
        alone = tuple({"penalty": value} for value in (PENALTY, 10, 100))
        self.settings: Sequence[Setting] = lexicon.settings if lexicon else alone

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedCovariates:
        scores = np.tile(scores[:, None], len(settings))
        training = np.ma.masked_invalid(self.values[videos])
        spread = training.std(axis=0).filled(0)
        scales = np.where(self.is_number & (spread > 0), spread, 1)
        design = np.nan_to_num(self.values - training.mean(axis=0).filled(np.nan)) / scales
        rows = design[videos]
        gram, identity = rows.T @ rows, np.eye(rows.shape[1])
        words, penalties = None, [setting["penalty"] for setting in settings]
        if self.lexicon:
            solver = np.linalg.solve(gram + PENALTY * identity, rows.T)

            def unexplained(residuals: Floats) -> Floats:
                """Minimising over the columns' weights first leaves a ridge on the words alone."""
                return np.asarray(residuals - rows @ (solver @ residuals), np.float32)

            words = self.lexicon.fit_columns(videos, scores, settings, unexplained)
            scores, penalties = scores - words.predict(videos), [PENALTY] * len(settings)
        weights = [
            np.linalg.solve(gram + penalty * identity, rows.T @ column)
            for penalty, column in zip(penalties, scores.T, strict=True)
        ]
        return FittedCovariates(design, np.column_stack(weights), scores.mean(axis=0), words)
