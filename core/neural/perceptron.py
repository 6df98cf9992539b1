"""The paper's network: one hidden layer, ReLU, dropout and a sigmoid, trained in mini-batches."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from torch import nn

from core.arrays import Floats
from core.neural.cores import using_threads
from core.neural.pretrained import DEVICE_LOCK, device

DROPOUT = 0.5
LEARNING_RATE = 1e-3
BATCH = 128
# Small data gets smaller batches, so that an epoch still has this many steps.
MIN_STEPS = 12


def build_network(inputs: int, hidden: int) -> nn.Sequential:
    """Returns an untrained network, on the device."""
    layers = nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(hidden, 1)
    return nn.Sequential(*layers, nn.Sigmoid()).to(device())


def train(
    features: Floats, targets: Floats, hidden: int, epochs: set[int]
) -> dict[int, Callable[[Floats], Floats]]:
    """Trains one network, and returns a prediction function for each number in `epochs`.

    Each function uses the mean of the weights of all epochs so far (stochastic weight averaging).
    `targets` must lie between 0 and 1. The seed is fixed.
    """
    # Its steps are so small that threads would mostly wait for each other.
    with using_threads(1), torch.random.fork_rng():
        torch.manual_seed(0)
        inputs, wanted = (
            torch.from_numpy(part).float().to(device()) for part in (features, targets)
        )
        stages = enumerate(_train(inputs, wanted, hidden, max(epochs)), 1)
        return {
            epoch: partial(_predict, deepcopy(network).eval())
            for epoch, network in stages
            if epoch in epochs
        }


@torch.inference_mode()
def _predict(network: nn.Module, features: Floats) -> Floats:
    with DEVICE_LOCK:
        outputs = network(torch.from_numpy(features).to(device()))
        return np.asarray(outputs[:, 0].cpu().double().numpy())


def _train(
    inputs: torch.Tensor, targets: torch.Tensor, hidden: int, epochs: int
) -> Iterator[nn.Module]:
    """Yields after each epoch the mean of the epochs' weights, which is steadier than the last."""
    network = build_network(inputs.shape[1], hidden)
    # Starting at the mean score spends no epochs on finding it.
    nn.init.constant_(network.get_parameter("3.bias"), float(targets.mean().logit(1e-3)))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    average = torch.optim.swa_utils.AveragedModel(network)
    batch = int(np.clip(len(inputs) // MIN_STEPS, 1, BATCH))
    for _ in range(epochs):
        for rows in torch.randperm(len(inputs)).split(batch):
            optimiser.zero_grad()
            torch.autograd.backward(
                nn.functional.mse_loss(network(inputs[rows])[:, 0], targets[rows])
            )
            optimiser.step()
        average.update_parameters(network)
        yield average.module
