"""A run's figures on each split."""

from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.dataset import FOLDS, Dataset
from core.evaluation.correlation import (
    MIN_PAIRS,
    REPLICATES,
    interval,
    pearson,
    spearman,
    spearman_replicates,
)
from core.store.entries import Content
from core.store.runs import METRIC_COLUMNS

SPLITS = ("oof", "dev")


def number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def evaluate(
    dataset: Dataset,
    target: str,
    predictions: pd.DataFrame,
    on_scale: bool,
    draws: int = REPLICATES,
) -> Content:
    """`predictions` has a `score` for each video, and may have `low` and `high`."""
    human, predicted = dataset.scores(target), predictions["score"].to_numpy(float)
    metrics, replicates = {}, {}
    for split in SPLITS:
        scored = dataset.in_split(split) & np.isfinite(human)
        rows = scored & np.isfinite(predicted)
        if not rows.any():
            continue
        figures, replicates[split] = correlate(human[rows], predicted[rows], draws)
        figures["of"] = int(scored.sum())
        if on_scale:
            figures["mse"] = float(np.mean((human[rows] - predicted[rows]) ** 2))
        if "low" in predictions:
            inside = (predictions["low"] <= human) & (predictions["high"] >= human)
            figures["coverage"] = float(inside[rows].mean())
            figures["slope"] = slope(human[rows], predicted[rows])
        if split == "oof":
            by_fold = fold_spearmans(human[rows], predicted[rows], dataset.folds[rows])
            figures["folds"] = [number(value) for value in by_fold]
            figures["mean_fold_spearman"] = number(float(np.mean(by_fold)))
        metrics[split] = figures
    return Content(
        {"metrics": metrics, "on_scale": on_scale},
        {"predictions": predictions},
        {"replicates": replicates},
    )


def correlate(human: Floats, predicted: Floats, draws: int) -> tuple[dict[str, Any], Floats]:
    figures: dict[str, Any] = dict.fromkeys(METRIC_COLUMNS) | {"n": len(human)}
    obstacles = {
        f"fewer than {MIN_PAIRS} videos": len(human) < MIN_PAIRS,
        "the human scores are all equal": not np.ptp(human),
        "the predictions are all equal": not np.ptp(predicted),
    }
    for reason, applies in obstacles.items():
        if applies:
            return figures | {"undefined": f"No correlation: {reason}."}, np.empty(0)
    replicates = spearman_replicates(human, predicted, draws)
    figures["ci_low"], figures["ci_high"] = interval(replicates)
    figures |= {"spearman": spearman(human, predicted), "pearson": pearson(human, predicted)}
    return figures | {"undefined": ""}, replicates


def fold_spearmans(human: Floats, predicted: Floats, folds: Ints) -> list[float]:
    return [spearman(human[folds == fold], predicted[folds == fold]) for fold in range(FOLDS)]


def slope(human: Floats, predicted: Floats) -> float | None:
    """Of human on predicted score. A calibrated model has 1."""
    if not np.ptp(predicted):
        return None
    return float(np.cov(human, predicted)[0, 1] / predicted.var(ddof=1))


def noise_ceiling(dataset: Dataset, target: str, split: str) -> float | None:
    """The correlation that true hit rates would reach, given how few people saw each video."""
    if f"annotations_{target}" not in dataset.videos:
        return None
    rates, counts = dataset.scores(target), dataset.scores(f"annotations_{target}")
    rows = dataset.in_split(split) & np.isfinite(rates) & (counts > 1)
    if rows.sum() < MIN_PAIRS or not np.ptp(rates[rows]):
        return None
    noise = np.mean(rates[rows] * (1 - rates[rows]) / (counts[rows] - 1))
    reliability = 1 - noise / rates[rows].var()
    return float(np.sqrt(reliability)) if 0 < reliability <= 1 else None
