"""Pearson's and Spearman's correlations, with cluster-bootstrap confidence intervals.

All arrays have shape (items,). Given `folds`, values are ranked or centred within each fold, as
out-of-fold predictions must be. `core.evaluation.metrics` reports a run's accuracy with these.
"""

import math

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.resampling import (
    REPLICATES,
    bootstrap_blocks,
    degrees_of_freedom,
)

MIN_PAIRS = 5
# A bootstrap of fixed predictions ignores that each score also helped to predict the others. On
# noise that halves the variance, and with signal it matters less.
CROSS_VALIDATION_WIDENING = math.sqrt(2)


class _Ranker:
    """Ranks bootstrap replicates without sorting them: a rank is a running sum of draw counts."""

    def __init__(self, values: Floats, folds: Ints) -> None:
        keys = folds * len(values) + np.unique(values, return_inverse=True)[1]
        self._order = np.argsort(keys)
        # Where each item's ties begin and end, among the items sorted by fold and value.
        _, tie, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        self._tie_ends = np.cumsum(sizes)[tie]
        self._tie_starts = self._tie_ends - sizes[tie]

    def doubled_ranks(self, counts: Ints) -> Ints:
        """Returns twice each mid-rank, counted from 0 through the folds in turn.

        Both arrays have shape (replicates, items). Doubling keeps the ranks whole numbers.
        """
        below = np.zeros((len(counts), counts.shape[1] + 1), np.int32)
        np.cumsum(counts.take(self._order, axis=1), axis=1, dtype=np.int32, out=below[:, 1:])
        return np.asarray(below.take(self._tie_starts, axis=1) + below.take(self._tie_ends, axis=1))


def ranks(values: Floats, folds: Ints | None = None) -> Floats:
    """Returns fractional mid-ranks from -0.5 to 0.5, within each fold if `folds` is given."""
    folds = np.zeros(len(values), int) if folds is None else folds
    doubled = _Ranker(values, folds).doubled_ranks(np.ones((1, len(values)), np.int32))[0]
    sizes = np.bincount(folds)
    centres = np.cumsum(sizes) - sizes / 2
    return np.asarray((doubled / 2 - centres[folds]) / sizes[folds])


def centred(values: Floats, folds: Ints | None) -> Floats:
    """Returns each value minus the mean of its fold, or minus the overall mean."""
    if folds is None:
        return values - float(values.mean())
    return values - (np.bincount(folds, values) / np.maximum(np.bincount(folds), 1))[folds]


def interval_decimals(low: float, high: float) -> int:
    """Returns how many decimals give the interval's width two digits."""
    return max(1 - math.floor(math.log10(high - low)), 0) if high > low else 3


def pearson(first: Floats, second: Floats) -> float:
    """Returns Pearson's correlation, or NaN where it is undefined."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])


def spearman(first: Floats, second: Floats, folds: Ints | None = None) -> float:
    """Returns Spearman's correlation, ranked within `folds` if given, as pooling biases it low."""
    return pearson(ranks(first, folds), ranks(second, folds)) if len(first) else np.nan


def spearman_replicates(
    human: Floats, predicted: Floats, units: Ints, folds: Ints | None, replicates: int = REPLICATES
) -> Floats:
    """Returns Spearman's correlation on each bootstrap replicate; NaN where it is undefined."""
    folds = np.zeros(len(human), int) if folds is None else folds
    by_fold = np.argsort(folds, kind="stable")
    rankers = [_Ranker(values[by_fold], folds[by_fold]) for values in (human, predicted)]
    fold_starts = np.flatnonzero(np.diff(folds[by_fold], prepend=-1))
    correlations = []
    for counts in bootstrap_blocks(units[by_fold], replicates):
        first, second = (ranker.doubled_ranks(counts).astype(float) for ranker in rankers)
        weighted = counts * first
        products = weighted * second, weighted * first, counts * second * second
        sums = np.array([np.add.reduceat(product, fold_starts, axis=1) for product in products])
        # Each of the three sums is centred on its fold's mean rank, and scaled by the fold's size.
        sizes = np.add.reduceat(counts, fold_starts, axis=1).astype(float)
        means = 2 * np.cumsum(sizes, axis=1) - sizes
        moments = (sums - sizes * means**2) / np.maximum(sizes, 1) ** 2
        covariance, first_variance, second_variance = moments.sum(axis=2)
        spread = first_variance * second_variance
        correlations.append(covariance / np.sqrt(np.where(spread > 0, spread, np.nan)))
    return np.concatenate(correlations)


def margin(error: float, freedom: float, cross_validated: bool = False) -> float:
    """Returns the half-width of a 95% t interval, from a cluster-level standard error.

    It corrects for the small-sample bias of that error, and is wider for cross-validated figures.
    """
    from scipy.special import stdtrit

    widening = CROSS_VALIDATION_WIDENING if cross_validated else 1
    return float(stdtrit(freedom, 0.975) * math.sqrt(1 + 1 / freedom) * widening * error)


def correlation_interval(
    estimate: float, replicates: Floats, units: Ints, cross_validated: bool = False
) -> tuple[float, float]:
    """Returns a correlation's 95% interval, from its bootstrap error on Fisher's z scale.

    The error is at least that of a permutation test. Where nearly all scores are equal, the
    bootstrap sees too few different ones, and would give an interval of no width.
    """
    centre, *resampled = np.arctanh(np.clip([estimate, *replicates], -0.9999, 0.9999))
    error = max(float(np.nanstd(resampled)), 1 / math.sqrt(len(units)))
    half = margin(error, degrees_of_freedom(units), cross_validated)
    return min(math.tanh(centre - half), estimate), max(math.tanh(centre + half), estimate)


def pearson_with_interval(
    first: Floats, second: Floats, units: Ints, folds: Ints
) -> tuple[float, float, float]:
    """Returns Pearson's correlation within folds and its 95% interval, or zeros if undefined."""
    first = centred(first, folds)
    second = centred(second, folds)
    estimate = pearson(first, second)
    if math.isnan(estimate):
        return 0.0, 0.0, 0.0
    products = np.array([first * second, first**2, second**2])
    joint, *spreads = np.hstack([products @ counts.T for counts in bootstrap_blocks(units)])
    replicates = joint / np.sqrt(np.maximum(spreads[0] * spreads[1], np.finfo(float).tiny))
    return estimate, *correlation_interval(estimate, replicates, units, True)


def pairs_right(human: Floats, predicted: Floats, folds: Ints | None = None) -> float:
    """Returns the concordance index: the share of pairs that are put in the right order.

    Pairs with equal human scores are left out, and equal predictions count as half right. With
    `folds`, only pairs within a fold count. NaN if there is no pair.
    """
    from scipy.stats import kendalltau

    folds = np.zeros(len(human), int) if folds is None else folds
    pairs, surplus = 0.0, 0.0
    for fold in np.unique(folds):
        first, second = human[folds == fold], predicted[folds == fold]
        of_first, of_second = _unequal_pairs(first), _unequal_pairs(second)
        pairs += of_first
        if of_first and of_second:
            tau = kendalltau(first, second).statistic
            surplus += tau * math.sqrt(of_first * of_second)
    return float((1 + surplus / pairs) / 2) if pairs else np.nan


def _unequal_pairs(values: Floats) -> float:
    sizes = np.unique(values, return_counts=True)[1].astype(float)
    return float(sizes.sum() ** 2 - sizes @ sizes) / 2
