"""Ridge and LinearSVR on any matrix, with one grid of penalties."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints, Sparse
from core.models.scaling import BlockScaler
from core.models.validation import Setting

Regressor = Literal["ridge", "svr"]
SVR_EPSILON = 0.1


def fit_linear(
    regressor: Regressor,
    features: Sparse | Floats,
    scores: Floats,
    penalty: float,
) -> tuple[Floats, float]:
    """Returns weights and intercept. LinearSVR's margin and C assume a standardised target."""
    from sklearn.linear_model import Ridge
    from sklearn.svm import LinearSVR

    mean, deviation = scores.mean(), scores.std() or 1.0
    if regressor == "ridge":
        model = Ridge(
            alpha=penalty, solver="sparse_cg" if sparse.issparse(features) else "auto", tol=1e-3
        )
    else:
        model = LinearSVR(
            C=1 / (2 * penalty),
            epsilon=SVR_EPSILON,
            loss="squared_epsilon_insensitive",
            dual=False,
            tol=1e-3,
        )
    model.fit(features, (scores - mean) / deviation)
    return model.coef_ * deviation, float(mean + deviation * np.ravel(model.intercept_)[0])


@dataclass(frozen=True)
class FittedVectors:
    blocks: Sequence[Floats]
    scaler: BlockScaler
    weights: Floats
    intercepts: Floats

    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        features = self.scaler.transform([block[videos] for block in self.blocks])
        return np.asarray(features @ self.weights + self.intercepts)


@dataclass(frozen=True)
class VectorLearner:
    """A linear model on vectors, one row a video."""

    regressor: Regressor
    blocks: Sequence[Floats]
    settings: Sequence[Setting] = tuple({"penalty": value} for value in (1, 4, 15, 60))

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedVectors:
        training = [block[videos] for block in self.blocks]
        scaler = BlockScaler.fit(training)
        features = scaler.transform(training)
        fits = [fit_linear(self.regressor, features, scores, s["penalty"]) for s in settings]
        weights, intercepts = zip(*fits, strict=True)
        return FittedVectors(self.blocks, scaler, np.column_stack(weights), np.array(intercepts))
