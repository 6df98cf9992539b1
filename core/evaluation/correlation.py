"""Spearman's correlation, within folds where there are any, and its interval."""

import math

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.resampling import REPLICATES, draws
from core.evaluation.resampling import freedom as freedom_of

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
        tied, sizes = np.bincount(self.codes, counts), np.bincount(self.folds, counts)
        middles = (np.cumsum(tied) - tied / 2)[self.codes]
        centres = (np.cumsum(sizes) - sizes / 2)[self.folds]
        return np.asarray((middles - centres) / np.maximum(sizes, 1)[self.folds])


def ranks(values: Floats, folds: Ints | None = None) -> Floats:
    """From -0.5 to 0.5, within each fold."""
    return _Ranker(values, folds).ranks(np.ones(len(values)))


def centred(values: Floats, folds: Ints | None) -> Floats:
    """Each value less the mean of its fold, or of all."""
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
    """The correlation on each resample of the units."""
    rankers = _Ranker(human, folds), _Ranker(predicted, folds)
    values = np.full(replicates, np.nan)
    for index, counts in enumerate(draws(units, replicates)):
        first, second = (ranker.ranks(counts) for ranker in rankers)
        weighted = counts * first
        spread = np.einsum("i,i", weighted, first) * np.einsum("i,i,i", counts, second, second)
        if spread:
            values[index] = np.einsum("i,i", weighted, second) / np.sqrt(spread)
    return values


def margin(error: float, freedom: float, cross_validated: bool = False) -> float:
    """Half the width of a 95% interval, from a standard error over units."""
    from scipy.special import stdtrit

    widening = CROSS_VALIDATION_WIDENING if cross_validated else 1
    return float(stdtrit(freedom, 0.975) * math.sqrt(1 + 1 / freedom) * widening * error)


def correlation_interval(
    estimate: float, replicates: Floats, freedom: float, cross_validated: bool = False
) -> tuple[float, float]:
    """A correlation's 95% interval. It is symmetric on Fisher's scale, so within -1 to 1."""
    centre, *resampled = np.arctanh(np.clip([estimate, *replicates], -0.9999, 0.9999))
    half = margin(float(np.nanstd(resampled)), freedom, cross_validated)
    return min(math.tanh(centre - half), estimate), max(math.tanh(centre + half), estimate)


def pearson_with_interval(
    first: Floats, second: Floats, units: Ints, folds: Ints
) -> tuple[float, float, float]:
    """Pearson's correlation within folds, and its interval. Zeros if values do not vary."""
    first, second = centred(first, folds), centred(second, folds)
    if math.isnan(estimate := pearson(first, second)):
        return 0.0, 0.0, 0.0
    products = np.array([first * second, first**2, second**2])
    joint, *spreads = np.transpose([products @ counts for counts in draws(units)])
    replicates = joint / np.sqrt(np.maximum(spreads[0] * spreads[1], np.finfo(float).tiny))
    return estimate, *correlation_interval(estimate, replicates, freedom_of(units), True)
