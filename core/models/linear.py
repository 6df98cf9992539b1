"""Two estimators: LinearSVR with ridge's `alpha`, and a wrapper that scales feature blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.svm import LinearSVR

from core.arrays import Floats, Sparse
from core.models.paths import PathRegressor, PenaltyPath, Setting, fit_path
from core.models.scaling import BlockScaler

SVR_EPSILON = 0.1


class SquaredSVR(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """LinearSVR with a squared loss, on a standardised target. `alpha` means what Ridge's does."""

    # liblinear uses one core, and releases the GIL.
    fits_in_threads = True

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Sparse | Floats, y: Floats) -> Self:
        """Sets `coef_` and `intercept_`, on the scale of `y`."""
        mean = y.mean()
        deviation = y.std() or 1.0
        model = LinearSVR(
            C=1 / (2 * self.alpha),
            epsilon=SVR_EPSILON,
            loss="squared_epsilon_insensitive",
            dual=False,
            tol=1e-3,
        ).fit(X, (y - mean) / deviation)
        self.coef_ = model.coef_ * deviation
        self.intercept_ = mean + deviation * model.intercept_[0]
        return self

    def predict(self, X: Sparse | Floats) -> Floats:
        """Returns one value a row."""
        return np.asarray(X @ self.coef_ + self.intercept_)


@dataclass(frozen=True)
class ScaledPath:
    """The fits of a `BlockScaled` regressor."""

    scaler: BlockScaler
    path: PenaltyPath

    def predict(self, X: Floats) -> Floats:
        return self.path.predict(self.scaler.transform([X]))


class BlockScaled(PathRegressor):
    """`regressor` on joined blocks of features with these `widths`, each given equal variance."""

    def __init__(self, regressor: Any, widths: Sequence[int]) -> None:
        self.regressor, self.widths = regressor, widths

    @property
    def fits_in_threads(self) -> bool:
        """Whether the regressor's fits may run side by side."""
        return getattr(self.regressor, "fits_in_threads", False)

    def fit_path(self, X: Floats, y: Floats, settings: Sequence[Setting]) -> ScaledPath:
        """Fits the scaler, and then the regressor with each of its `settings`."""
        scaler = BlockScaler.fit(np.split(X, np.cumsum(self.widths)[:-1], axis=1))
        return ScaledPath(scaler, fit_path(self.regressor, scaler.transform([X]), y, settings))

    def fit(self, X: Floats, y: Floats) -> Self:
        """Fits the regressor with its own parameters."""
        self.path_ = self.fit_path(X, y, [{}])
        return self
