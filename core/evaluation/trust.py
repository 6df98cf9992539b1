"""Summarises held-out accuracy for non-experts: equivalent viewers, and calibration bins."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.data.dataset import VideoDataset
from core.evaluation.metrics import Metrics, sampling_variances

MAX_BINS, MIN_BIN_SIZE = 10, 10


@dataclass(frozen=True)
class Bin:
    """Held-out videos with neighbouring predictions.

    Attributes:
        videos: How many there are.
        predicted: Their mean prediction.
        human: Their mean human score.
        low: One in ten of their human scores is lower.
        high: One in ten of their human scores is higher.
    """

    videos: int
    predicted: float
    human: float
    low: float
    high: float


@dataclass(frozen=True)
class Trust:
    """What a reader needs, besides the `Metrics`, to judge a score.

    Attributes:
        bins: The deciles of the predictions, lowest first. Little data has fewer and larger bins.
        panel: How many viewers' mean answer is as accurate as the model. None if it is not known.
    """

    bins: list[Bin]
    panel: float | None = None


def measure_trust(dataset: VideoDataset, target: str, predicted: Floats, oof: Metrics) -> Trust:
    """Summarises the out-of-fold predictions. `predicted` has one a video, and NaN for none."""
    rows = dataset.scored_in("oof", target) & np.isfinite(predicted)
    bins = calibration_bins(dataset.scores(target)[rows], predicted[rows])
    return Trust(bins, _panel(dataset, target, rows, oof.pearson))


def calibration_bins(human: Floats, predicted: Floats) -> list[Bin]:
    """Splits the videos by their predictions into bins of equal size."""
    count = min(len(human) // MIN_BIN_SIZE, MAX_BINS)
    parts = np.array_split(np.argsort(predicted, kind="stable"), count) if count else []
    return [
        Bin(
            len(part),
            float(predicted[part].mean()),
            float(human[part].mean()),
            *np.quantile(human[part], [0.1, 0.9]).tolist(),
        )
        for part in parts
    ]


def _panel(dataset: VideoDataset, target: str, rows: Mask, pearson: float | None) -> float | None:
    """Returns the number of viewers whose hit rate follows the true scores as well as the model."""
    if f"annotations_{target}" not in dataset.videos or not pearson or pearson < 0:
        return None
    noise = sampling_variances(dataset, target)
    rows = rows & np.isfinite(noise)
    if not rows.any():
        return None
    variance = dataset.scores(target)[rows].var()
    explained = pearson**2 * variance
    of_true_scores = variance - noise[rows].mean()
    if of_true_scores <= explained:
        return None
    of_one_viewer = np.mean((noise * dataset.scores(f"annotations_{target}"))[rows])
    # The Spearman-Brown formula, solved for the number of raters.
    return float(explained / (of_true_scores - explained) * of_one_viewer / of_true_scores)
