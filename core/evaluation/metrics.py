"""A run's accuracy out-of-fold and on dev, and the noise ceiling that bounds it."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.dataset import FOLDS, VideoDataset
from core.evaluation.correlation import (
    MIN_PAIRS,
    centred,
    correlation_interval,
    pairs_right,
    pearson,
    ranks,
    spearman,
    spearman_replicates,
)
from core.evaluation.resampling import REPLICATES, degrees_of_freedom

SPLITS = ("oof", "dev")


@dataclass(frozen=True)
class Metrics:
    """A run's accuracy on one split. A figure that does not apply is None.

    Attributes:
        of: The split's scored videos, of which the run covers `n`.
        undefined: Why there is no correlation.
        pairs_right: The share of pairs with unequal human scores that it puts in the right order.
        coverage: The share of human scores inside the 80% prediction interval.
        slope: The regression slope of human on predicted score. A calibrated model has 1.
        freedom: The interval's degrees of freedom. None if it came from resampling single videos.
    """

    n: int
    of: int
    undefined: str = ""
    spearman: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    pearson: float | None = None
    pairs_right: float | None = None
    mse: float | None = None
    coverage: float | None = None
    slope: float | None = None
    folds: tuple[float | None, ...] = ()
    mean_fold_spearman: float | None = None
    within_folds: bool = False
    freedom: float | None = None

    @property
    def is_complete(self) -> bool:
        return self.n == self.of


@dataclass(frozen=True)
class Evaluation:
    """A run's metrics and bootstrap replicates, by split.

    Attributes:
        replicates: For each split, the Spearman correlation on each bootstrap draw. All runs share
            the draws.
    """

    metrics: dict[str, Metrics]
    replicates: dict[str, Floats]


def evaluate(
    dataset: VideoDataset,
    target: str,
    predictions: pd.DataFrame,
    *,
    on_scale: bool,
    cross_validated: bool,
    draws: int = REPLICATES,
) -> Evaluation:
    """Measures a run's predictions of `target` against the human scores, on each covered split.

    `predictions` has a row for each video, with `score` and perhaps the interval's `low` and
    `high`. `on_scale` says that they are on the target's scale, so that an MSE means something.
    `cross_validated` says that each training fold was predicted by a model of its own. `draws` is
    the number of bootstrap replicates.

    Videos with no prediction or no human score are left out, as are dev videos that share a cluster
    with a training video. A split with none left is omitted. With `cross_validated`, the `oof`
    correlations are taken within folds, and differ from one correlation over all predictions.
    """
    scores = dataset.scores(target)
    covered = predictions["score"].notna().to_numpy()
    evaluation = Evaluation({}, {})
    for split in SPLITS:
        scored = dataset.scored_in(split, target)
        rows = scored & covered
        if not rows.any():
            continue
        in_split, human, folds = predictions[rows], scores[rows], dataset.folds[rows]
        predicted = in_split["score"].to_numpy(float)
        within = folds if cross_validated and split == "oof" else None
        metrics, replicates = correlate(human, predicted, dataset.units[rows], within, draws)
        metrics = replace(metrics, of=int(scored.sum()))
        if not metrics.undefined:
            metrics = replace(metrics, pairs_right=pairs_right(human, predicted, within))
        if on_scale:
            metrics = replace(metrics, mse=float(np.mean((human - predicted) ** 2)))
        if "low" in in_split:
            inside = (in_split["low"] <= human) & (in_split["high"] >= human)
            slope = _slope(centred(human, within), centred(predicted, within))
            metrics = replace(metrics, coverage=float(inside.mean()), slope=slope)
        if split == "oof":
            by_fold = [spearman(human[folds == k], predicted[folds == k]) for k in range(FOLDS)]
            mean = _finite(float(np.mean(by_fold)))
            metrics = replace(metrics, folds=tuple(map(_finite, by_fold)), mean_fold_spearman=mean)
        evaluation.metrics[split], evaluation.replicates[split] = metrics, replicates
    return evaluation


def correlate(
    human: Floats, predicted: Floats, units: Ints, folds: Ints | None, draws: int = REPLICATES
) -> tuple[Metrics, Floats]:
    """Returns the correlations of two (videos,) arrays, and Spearman's bootstrap replicates."""
    metrics = Metrics(
        len(human), len(human), within_folds=folds is not None, freedom=degrees_of_freedom(units)
    )
    where = "" if folds is None else " within each fold"
    obstacles = {
        f"fewer than {MIN_PAIRS} videos": len(human) < MIN_PAIRS,
        f"the human scores are all equal{where}": not ranks(human, folds).any(),
        f"the predictions are all equal{where}": not ranks(predicted, folds).any(),
        "the videos are all of one group": not np.ptp(units),
    }
    for reason, applies in obstacles.items():
        if applies:
            return replace(metrics, undefined=f"No correlation: {reason}."), np.empty(0)
    estimate = spearman(human, predicted, folds)
    replicates = spearman_replicates(human, predicted, units, folds, draws)
    low, high = correlation_interval(estimate, replicates, units, metrics.within_folds)
    linear = _finite(pearson(centred(human, folds), centred(predicted, folds)))
    return replace(metrics, spearman=estimate, ci_low=low, ci_high=high, pearson=linear), replicates


def noise_ceiling(dataset: VideoDataset, target: str, split: str) -> float | None:
    """Estimates the correlation that the true scores would reach with these noisy human ones.

    It is the square root of the scores' reliability, which comes from each video's number of
    viewers, or else from the data set's stated reliability. None if it cannot be estimated.
    """
    if f"annotations_{target}" not in dataset.videos:
        return math.sqrt(dataset.reliability.get(target, 0)) or None
    scores = dataset.scores(target)
    noise = sampling_variances(dataset, target)
    rows = dataset.judged_in(split) & np.isfinite(noise)
    if rows.sum() < MIN_PAIRS or not np.ptp(scores[rows]):
        return None
    reliability = 1 - noise[rows].mean() / scores[rows].var()
    return float(np.sqrt(reliability)) if 0 < reliability <= 1 else None


def sampling_variances(dataset: VideoDataset, target: str) -> Floats:
    """Returns the binomial variance of each hit rate, on the target's scale.

    NaN with under two viewers.
    """
    scores = dataset.scores(target)
    viewers = dataset.scores(f"annotations_{target}")
    top = 100 if np.nanmax(scores) > 1 else 1
    return np.asarray(scores * (top - scores) / np.where(viewers > 1, viewers - 1, np.nan))


def _slope(human: Floats, predicted: Floats) -> float | None:
    return float(human @ predicted / (predicted @ predicted)) if predicted.any() else None


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
