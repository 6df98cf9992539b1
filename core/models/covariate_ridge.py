"""Ridge on the user's columns, alone or together with the words of `lexicon`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.evaluation.correlation import margin
from core.evaluation.resampling import Noise, freedom
from core.models.lexicon import LexiconLearner
from core.models.term_learner import FittedTerms
from core.models.validation import Problem, Setting, Tuned

# Beside words, the columns get this light penalty, and only that of the words is tuned.
PENALTY = 1.0
REPLICATES = 50


@dataclass(frozen=True)
class Coefficient:
    """What one unit of a column adds to the score, with a 95% interval. A category is set
    against the average."""

    name: str
    estimate: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class FittedCovariates:
    design: Floats
    scales: Floats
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
        return self._fit(videos, np.tile(scores[:, None], len(settings)), settings)

    def coefficients(
        self,
        names: Sequence[str],
        full: Tuned[FittedCovariates],
        problem: Problem,
        held_out: Floats,
    ) -> list[Coefficient]:
        """Weights are linear in the scores, so those fitted to noise alone are their errors."""
        videos = problem.videos_outside([])
        residuals, units = problem.scores[videos] - held_out[videos], problem.units[videos]
        noises = Noise(residuals - residuals.mean(), units).simulate(REPLICATES)
        of_noise = [
            self._fit(videos, noise, [full.setting] * REPLICATES).weights for noise in noises
        ]
        errors = np.sqrt(np.mean(np.square(of_noise), axis=2).max(axis=0)) / full.fitted.scales
        estimates = full.fitted.weights[:, full.column] / full.fitted.scales
        found = []
        for column, name in enumerate(names):
            holders = self.is_number[column] | (self.values[videos, column] > 0)
            if holders.any() and errors[column]:
                half = margin(errors[column], min(freedom(units[holders]), REPLICATES))
                estimate = float(estimates[column])
                found.append(Coefficient(name, estimate, estimate - half, estimate + half))
        return found

    def _fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedCovariates:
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
        return FittedCovariates(
            design, scales, np.column_stack(weights), scores.mean(axis=0), words
        )
