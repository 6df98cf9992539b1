"""Regularisation paths: one estimator, fitted with each of several hyperparameter settings.

`core.models.validation` tunes every estimator through `fit_path`. Any scikit-learn regressor will
do, and a `PathRegressor` shares work between its settings.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone

from core.arrays import Floats

Setting = Mapping[str, Any]


class PenaltyPath(Protocol):
    """One estimator, fitted with each of several settings."""

    def predict(self, X: Any) -> Floats:
        """Returns (videos, settings)."""


class PathRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A regressor whose settings share most of the work, so that it fits them all at once.

    Attributes:
        settings: The values of its parameters that cross-validation tries.
    """

    settings: Sequence[Setting]

    def fit_path(self, X: Any, y: Floats, settings: Sequence[Setting]) -> PenaltyPath:
        """Fits every one of `settings`, and leaves the estimator itself unchanged."""
        raise NotImplementedError

    def fit(self, X: Any, y: Floats) -> Self:
        """Fits with its own parameters."""
        self.path_ = self.fit_path(X, y, [self.get_params(deep=False)])
        return self

    def predict(self, X: Any) -> Floats:
        """Returns one value a video."""
        return self.path_.predict(X)[:, 0]


@dataclass(frozen=True)
class Clones:
    """The path of an ordinary regressor: a fitted clone for each setting."""

    estimators: list[Any]

    def predict(self, X: Any) -> Floats:
        return np.column_stack([np.ravel(one.predict(X)) for one in self.estimators])


def fit_path(estimator: Any, X: Any, y: Floats, settings: Sequence[Setting]) -> Any:
    """Fits `estimator` with each setting. An empty setting keeps the estimator's own parameters.

    The result is a `PenaltyPath`.
    """
    if isinstance(estimator, PathRegressor) and all(settings):
        return estimator.fit_path(X, y, settings)
    return Clones([clone(estimator).set_params(**setting).fit(X, y) for setting in settings])


def penalties(*values: float) -> tuple[Setting, ...]:
    """Returns a setting for each value of the parameter `penalty`."""
    return tuple({"penalty": value} for value in values)
