"""The paper's one-hidden-layer network as a scikit-learn estimator.

Importing this loads no torch.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.paths import PathRegressor, Setting

HIDDEN_SIZES = (200, 600)
EPOCHS = (2, 3, 4, 6, 8, 11, 15)


@dataclass(frozen=True)
class Networks:
    """A trained network for each setting. Their outputs run from 0 to 1."""

    networks: list[Callable[[Floats], Floats]]
    score_range: tuple[float, float]

    def predict(self, X: Floats) -> Floats:
        low, high = self.score_range
        return low + (high - low) * np.column_stack([network(X) for network in self.networks])


class NetworkRegressor(PathRegressor):
    """One hidden layer, and a sigmoid that spans `score_range`. `X` is a float32 array."""

    settings = tuple(
        {"hidden": size, "epochs": epochs} for size in HIDDEN_SIZES for epochs in EPOCHS
    )
    extra = "neural"

    def __init__(
        self, hidden: int = 200, epochs: int = 6, score_range: tuple[float, float] = (0, 1)
    ) -> None:
        self.hidden, self.epochs, self.score_range = hidden, epochs, score_range

    def fit_path(self, X: Floats, y: Floats, settings: Sequence[Setting]) -> Networks:
        """Trains each size once, and keeps a copy at each number of epochs asked for."""
        from core.neural.perceptron import train

        (low, high), trained = self.score_range, {}
        for hidden in {setting["hidden"] for setting in settings}:
            epochs = {setting["epochs"] for setting in settings if setting["hidden"] == hidden}
            trained[hidden] = train(X, (y - low) / (high - low), hidden, epochs)
        return Networks([trained[s["hidden"]][s["epochs"]] for s in settings], self.score_range)
