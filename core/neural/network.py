"""The paper's network: one hidden layer, ReLU, dropout and a sigmoid, trained in mini-batches."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from core.arrays import Floats, Ints
from core.models.scaling import BlockScaler
from core.models.validation import Setting
from core.neural.loading import device

HIDDEN_SIZES = (200, 600)
EPOCHS = (2, 3, 4, 6, 8, 11, 15)
DROPOUT = 0.5
LEARNING_RATE = 1e-3
BATCH = 128
# Small data gets smaller batches, so that an epoch still has this many steps.
LEAST_STEPS = 12


def build_network(inputs: int, hidden: int) -> nn.Sequential:
    layers = nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(hidden, 1)
    return nn.Sequential(*layers, nn.Sigmoid()).to(device())


@dataclass(frozen=True)
class FittedNetworks:
    learner: "NetworkLearner"
    scaler: BlockScaler
    networks: list[nn.Module]

    @torch.inference_mode()
    def predict(self, videos: Ints, first: int | None = None) -> Floats:
        features = self.scaler.transform([block[videos] for block in self.learner.blocks])
        inputs = torch.from_numpy(features).to(device())
        outputs = torch.cat([network(inputs) for network in self.networks], dim=1)
        low, high = self.learner.limits
        return np.asarray(low + (high - low) * outputs.cpu().double().numpy())


@dataclass(frozen=True)
class NetworkLearner:
    blocks: Sequence[Floats]
    limits: tuple[float, float]
    settings: Sequence[Setting] = tuple(
        {"hidden": hidden, "epochs": epochs} for hidden in HIDDEN_SIZES for epochs in EPOCHS
    )

    def fit(self, videos: Ints, scores: Floats, settings: Sequence[Setting]) -> FittedNetworks:
        """Trains each size once, and keeps a copy at each number of epochs asked for."""
        training = [block[videos] for block in self.blocks]
        scaler = BlockScaler.fit(training)
        inputs = torch.from_numpy(scaler.transform(training)).to(device())
        low, high = self.limits
        targets = torch.from_numpy((scores - low) / (high - low)).float().to(device())
        copies = {}
        for hidden in {int(setting["hidden"]) for setting in settings}:
            wanted = {int(s["epochs"]) for s in settings if s["hidden"] == hidden}
            with torch.random.fork_rng():
                torch.manual_seed(0)
                for epoch, network in enumerate(_train(inputs, targets, hidden, max(wanted)), 1):
                    if epoch in wanted:
                        copies[hidden, epoch] = deepcopy(network).eval()
        networks = [copies[int(s["hidden"]), int(s["epochs"])] for s in settings]
        return FittedNetworks(self, scaler, networks)


def _train(
    inputs: torch.Tensor, targets: torch.Tensor, hidden: int, epochs: int
) -> Iterator[nn.Module]:
    """Yields after each epoch the mean of the epochs' weights, which is steadier than the last."""
    network = build_network(inputs.shape[1], hidden)
    # Starting at the mean score spends no epochs on finding it.
    nn.init.constant_(network.get_parameter("3.bias"), float(targets.mean().logit(1e-3)))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    average = torch.optim.swa_utils.AveragedModel(network)
    batch = int(np.clip(len(inputs) // LEAST_STEPS, 1, BATCH))
    for _ in range(epochs):
        for rows in torch.randperm(len(inputs)).split(batch):
            optimiser.zero_grad()
            torch.autograd.backward(
                nn.functional.mse_loss(network(inputs[rows])[:, 0], targets[rows])
            )
            optimiser.step()
        average.update_parameters(network)
        yield average.module
