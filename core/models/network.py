"""The paper's network as a learner, on vectors with one row a video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.models.scaling import BlockScaler
from core.models.validation import Setting

HIDDEN_SIZES = (200, 600)
EPOCHS = (2, 3, 4, 6, 8, 11, 15)


@dataclass(frozen=True)
class FittedNetworks:
    learner: "NetworkLearner"
    scaler: BlockScaler
    networks: list[Callable[[Floats], Floats]]

    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        features = self.scaler.transform([block[videos] for block in self.learner.blocks])
        low, high = self.learner.limits
        return low + (high - low) * np.column_stack(
            [network(features) for network in self.networks]
        )


@dataclass(frozen=True)
class NetworkLearner:
    blocks: Sequence[Floats]
    limits: tuple[float, float]
    settings: Sequence[Setting] = tuple(
        {"hidden": hidden, "epochs": epochs} for hidden in HIDDEN_SIZES for epochs in EPOCHS
    )

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedNetworks:
        """Trains each size once, and keeps a copy at each number of epochs asked for."""
        from core.neural.perceptron import train

        training = [block[videos] for block in self.blocks]
        scaler = BlockScaler.fit(training)
        low, high = self.limits
        features, targets = scaler.transform(training), (scores - low) / (high - low)
        trained = {}
        for hidden in {int(setting["hidden"]) for setting in settings}:
            epochs = {int(s["epochs"]) for s in settings if s["hidden"] == hidden}
            trained[hidden] = train(features, targets, hidden, epochs)
        networks = [trained[int(s["hidden"])][int(s["epochs"])] for s in settings]
        return FittedNetworks(self, scaler, networks)
