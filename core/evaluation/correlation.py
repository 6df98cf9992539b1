"""Pearson's and Spearman's correlations, with cluster-bootstrap confidence intervals.

All arrays have shape (items,). Given `folds`, values are ranked or centred within each fold, as
out-of-fold predictions must be. `core.evaluation.metrics` reports a run's accuracy with these.
"""

import math

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.resampling import REPLICATES, bootstrap_counts, degrees_of_freedom

MIN_PAIRS = 5
# A bootstrap of fixed predictions forgets that each score also helped to predict the others.
# On noise that halves the variance, and with signal it matters less.
CROSS_VALIDATION_WIDENING = math.sqrt(2)


class _Ranker:
    """Ranks each resample anew without sorting it: a rank is a running sum of draw counts."""

    def __init__(self, values: Floats, folds: Ints | None) -> None:
        self.folds = np.zeros(len(values), int) if folds is None else folds
        order = np.unique(values, return_inverse=True)[1]
        self.codes = np.unique(self.folds * len(values) + order, return_inverse=True)[1]

    def ranks(self, counts: Floats) -> Floats:
        tied = np.bincount(self.codes, counts)
        sizes = np.bincount(self.folds, counts)
        middles = (np.cumsum(tied) - tied / 2)[self.codes]
        centres = (np.cumsum(sizes) - sizes / 2)[self.folds]
        return np.asarray((middles - centres) / np.maximum(sizes, 1)[self.folds])


def ranks(values: Floats, folds: Ints | None = None) -> Floats:
    """Returns fractional mid-ranks from -0.5 to 0.5, within each fold if `folds` is given."""
    return _Ranker(values, folds).ranks(np.ones(len(values)))


def centred(values: Floats, folds: Ints | None) -> Floats:
    """Returns each value less the mean of its fold, or less the overall mean."""
    if folds is None:
        return values - float(values.mean())
    return values - (np.bincount(folds, values) / np.maximum(np.bincount(folds), 1))[folds]


def interval_decimals(low: float, high: float) -> int:
    """How many decimals give the interval's width two digits."""
    return max(1 - math.floor(math.log10(high - low)), 0) if high > low else 3


def pearson(first: Floats, second: Floats) -> float:
    """Pearson's correlation, or NaN where it is undefined."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])


def spearman(first: Floats, second: Floats, folds: Ints | None = None) -> float:
    """Spearman's correlation, ranked within `folds` if given, since pooling them biases it low."""
    return pearson(ranks(first, folds), ranks(second, folds)) if len(first) else np.nan


def spearman_replicates(
    human: Floats, predicted: Floats, units: Ints, folds: Ints | None, replicates: int = REPLICATES
) -> Floats:
    """Returns Spearman's correlation on each bootstrap replicate; NaN where it is undefined."""
    rankers = _Ranker(human, folds), _Ranker(predicted, folds)
    values = np.full(replicates, np.nan)
    for index, counts in enumerate(bootstrap_counts(units, replicates)):
        first, second = (ranker.ranks(counts) for ranker in rankers)
        weighted = counts * first
        spread = np.einsum("i,i", weighted, first) * np.einsum("i,i,i", counts, second, second)
        if spread:
            values[index] = np.einsum("i,i", weighted, second) / np.sqrt(spread)
    return values


def margin(error: float, freedom: float, cross_validated: bool = False) -> float:
    """Returns the half-width of a 95% t interval, from a cluster-level standard error.

    It corrects for the small-sample bias of that error, and is wider for cross-validated figures.
    """
    from scipy.special import stdtrit

    widening = CROSS_VALIDATION_WIDENING if cross_validated else 1
    return float(stdtrit(freedom, 0.975) * math.sqrt(1 + 1 / freedom) * widening * error)


def correlation_interval(
    estimate: float, replicates: Floats, freedom: float, cross_validated: bool = False
) -> tuple[float, float]:
    """Returns a correlation's 95% interval, from its bootstrap error on Fisher's z scale."""
    centre, *resampled = np.arctanh(np.clip([estimate, *replicates], -0.9999, 0.9999))
    half = margin(float(np.nanstd(resampled)), freedom, cross_validated)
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
    joint, *spreads = np.transpose([products @ counts for counts in bootstrap_counts(units)])
    replicates = joint / np.sqrt(np.maximum(spreads[0] * spreads[1], np.finfo(float).tiny))
    return estimate, *correlation_interval(estimate, replicates, degrees_of_freedom(units), True)
