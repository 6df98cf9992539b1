"""Spearman's correlation, and its bootstrap on draws that all runs share."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, Ints

REPLICATES = 1000
SEED = 2021
MIN_PAIRS = 5


def ranks(values: Floats) -> Floats:
    codes = _codes(values)
    return _centred_ranks(codes, np.ones(len(codes)))


def pearson(first: Floats, second: Floats) -> float:
    """NaN where it is undefined."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])


def spearman(first: Floats, second: Floats) -> float:
    return pearson(ranks(first), ranks(second))


def draws(videos: int, replicates: int = REPLICATES) -> Iterator[Floats]:
    """How often each resample holds each video. The same count always gives the same draws."""
    rng = np.random.default_rng(SEED)
    for _ in range(replicates):
        yield np.bincount(rng.integers(videos, size=videos), minlength=videos).astype(float)


def spearman_replicates(human: Floats, predicted: Floats, replicates: int = REPLICATES) -> Floats:
    """Ranks each resample anew, without sorting it: a rank is a running sum of draw counts."""
    codes = _codes(human), _codes(predicted)
    values = np.full(replicates, np.nan)
    for index, counts in enumerate(draws(len(human), replicates)):
        first, second = (_centred_ranks(side, counts) for side in codes)
        weighted = counts * first
        spread = np.einsum("i,i", weighted, first) * np.einsum("i,i,i", counts, second, second)
        if spread:
            values[index] = np.einsum("i,i", weighted, second) / np.sqrt(spread)
    return values


def interval(replicates: Floats) -> tuple[float, float]:
    low, high = np.nanpercentile(replicates, [2.5, 97.5])
    return float(low), float(high)


def _codes(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _centred_ranks(codes: Ints, counts: Floats) -> Floats:
    tied = np.bincount(codes, counts)
    return np.asarray((np.cumsum(tied) - tied / 2 - len(codes) / 2)[codes])
