"""Ridge regression on the user's covariate columns, alone or with the words of `lexicon`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.covariates import as_numbers
from core.models.paths import PathRegressor, Setting, penalties
from core.models.videos import Videos
from core.models.words.lexicon import Lexicon
from core.models.words.regressor import LexiconRegressor
from core.models.words.term_weighting import TermPath

# In a model with words, the columns get this light penalty, and only that of the words is tuned.
PENALTY = 1.0


@dataclass(frozen=True)
class CovariatePath:
    """Fitted ridges on covariates, with `weights` (columns, settings). Empty cells get the mean."""

    means: "pd.Series[float]"
    weights: Floats
    intercepts: Floats
    words: TermPath | None

    def predict(self, X: Videos) -> Floats:
        """Returns (videos, settings)."""
        centred = (_numbers(X).reindex(columns=self.means.index, fill_value=0) - self.means).fillna(
            0
        )
        of_words = self.words.predict(X) if self.words else 0
        return np.asarray(centred.to_numpy() @ self.weights + self.intercepts + of_words)


class CovariateRidge(PathRegressor):
    """Ridge regression on `X.columns`, the user's covariates.

    Numbers are standardised, categories are one-hot encoded, and a missing number gets the mean.
    """

    settings = penalties(PENALTY, 10, 100)

    def __init__(self, penalty: float = PENALTY) -> None:
        self.penalty = penalty

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> CovariatePath:
        """Solves the normal equations for each penalty."""
        means, scales, design = _standardised(X)
        weights = [_ridge_solver(design, setting["penalty"]) @ y for setting in settings]
        intercepts = np.full(len(settings), y.mean())
        return CovariatePath(means, np.column_stack(weights) / scales[:, None], intercepts, None)


class WordsAndCovariates(CovariateRidge):
    """One ridge on the columns and on the words of `lexicon`. `penalty` is that of the words."""

    settings = LexiconRegressor.settings

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> CovariatePath:
        """Fits the words' values and the columns' weights jointly, for each setting.

        Minimising over the columns' weights first leaves a ridge on the words alone.
        """
        means, scales, design = _standardised(X)
        solver = _ridge_solver(design, PENALTY)
        scores = np.tile(y[:, None], len(settings))

        def unexplained(residuals: Floats) -> Floats:
            return np.asarray(residuals - design @ (solver @ residuals), np.float32)

        words = Lexicon.of(X).fit(X.rows, scores, settings, unexplained)
        left = scores - words.predict(X)
        return CovariatePath(means, solver @ left / scales[:, None], left.mean(axis=0), words)


def beyond_words(X: Videos, folds: Ints, setting: Setting, values: Floats) -> Floats:
    """Residualises each column of `values` on the words, out of fold (double machine learning).

    Taken from the score alone, shrunken words would leave part of their effect to the columns.
    """
    left: Floats = values - values.mean(axis=0)
    for fold in np.unique(folds):
        seen = np.flatnonzero(folds != fold)
        unseen = np.flatnonzero(folds == fold)
        words = Lexicon.of(X).fit(X.rows[seen], values[seen], [setting] * values.shape[1])
        left[unseen] -= words.predict(X[unseen])
    return left


def _numbers(X: Videos) -> pd.DataFrame:
    assert X.columns is not None
    return as_numbers(X.columns.iloc[X.rows])


def _standardised(X: Videos) -> tuple["pd.Series[float]", Floats, Floats]:
    """Returns each column's mean and scale, and the design.

    A category's column of 0 and 1 has scale 1.
    """
    assert X.columns is not None
    numbers = _numbers(X)
    spread = numbers.std(ddof=0).to_numpy()
    scales = np.where(numbers.columns.isin(X.columns.columns) & (spread > 0), spread, 1)
    return numbers.mean(), scales, (numbers - numbers.mean()).fillna(0).to_numpy() / scales


def _ridge_solver(design: Floats, penalty: float) -> Floats:
    return np.linalg.solve(design.T @ design + penalty * np.eye(design.shape[1]), design.T)
