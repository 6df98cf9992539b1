"""The estimator of the `semantic` run. Scoring with its result needs only `kernel`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.kernel import KernelModel, fit_kernel, tempered
from core.models.paths import PathRegressor, Setting, penalties
from core.models.videos import Videos


@dataclass(frozen=True)
class KernelPath:
    """A kernel model with a column for each penalty."""

    model: KernelModel

    def predict(self, X: Videos) -> Floats:
        return self.model.predict(X.mean_vectors())


class KernelRegressor(PathRegressor):
    """RBF kernel ridge on the mean vectors of each video's captions."""

    settings = penalties(0.35, 0.8, 2.5)

    def __init__(self, penalty: float = 0.8) -> None:
        self.penalty = penalty

    def fit_path(self, X: Videos, y: Floats, settings: Sequence[Setting]) -> KernelPath:
        """The penalties share one kernel matrix."""
        tried = np.array([setting["penalty"] for setting in settings])
        columns = np.tile(tempered(y)[:, None], len(settings))
        return KernelPath(fit_kernel(X.mean_vectors(), X.shares, columns, tried))
