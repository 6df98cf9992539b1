"""Agreement of predictions with a small viewer study, and the sample size such a study needs."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.correlation import MIN_PAIRS, pairs_right, spearman
from core.evaluation.resampling import degrees_of_freedom

Z_95 = 1.959964
# The normal quantile of a power of 80%.
Z_POWER = 0.841621


@dataclass(frozen=True)
class Agreement:
    """Spearman's correlation with its 95% interval, and the share of pairs in the right order."""

    spearman: float
    ci_low: float
    ci_high: float
    pairs_right: float


def measure_agreement(measured: Floats, predicted: Floats, units: Ints) -> Agreement | None:
    """Returns the rank agreement of two arrays of shape (items,), whose clusters are `units`.

    The result is None if there are fewer than five clusters, if the effective number of clusters is
    three or less, or if either array is constant.

    The interval is Bonett and Wright's, on Fisher's z scale, with the effective number of units.
    A bootstrap is too erratic on ten items.
    """
    estimate = spearman(measured, predicted)
    size = degrees_of_freedom(units) + 1 if len(units) else 0
    if len(np.unique(units)) < MIN_PAIRS or size <= 3 or math.isnan(estimate):
        return None
    # A perfect order counts as half of one swap, or its interval would have no width.
    most = 1 - 6 / (len(measured) ** 3 - len(measured))
    centre = math.atanh(min(max(estimate, -most), most))
    half = Z_95 * math.sqrt((1 + estimate**2 / 2) / (size - 3))
    low, high = min(math.tanh(centre - half), estimate), max(math.tanh(centre + half), estimate)
    return Agreement(estimate, low, high, pairs_right(measured, predicted))


def items_needed(correlation: float) -> int:
    """Returns how many items it takes to detect a true correlation of this size with 80% power."""
    spread = Z_95 * math.sqrt(1 + correlation**2 / 2) + Z_POWER
    return math.ceil(3 + (spread / math.atanh(min(correlation, 0.99))) ** 2)


def wilson_interval(rates: Floats, viewers: Floats) -> tuple[Floats, Floats]:
    """Returns the ends of Wilson's 95% interval for each rate, which lies from 0 to 1."""
    weight = Z_95**2 / viewers
    centre = (rates + weight / 2) / (1 + weight)
    half = np.sqrt(weight * rates * (1 - rates) + weight**2 / 4) / (1 + weight)
    return np.clip(centre - half, 0, rates), np.clip(centre + half, rates, 1)


def chance_share(rates: Floats, viewers: Floats) -> float:
    """Returns the share of the variance between hit rates that sampling the viewers explains."""
    noise = float(np.mean(rates * (1 - rates) / np.maximum(viewers - 1, 1)))
    noise = (
        noise if np.min(viewers) > 1 else rates.mean() * (1 - rates.mean()) * np.mean(1 / viewers)
    )
    spread = float(np.var(rates, ddof=1)) if len(rates) > 1 else 0
    return min(noise / spread, 1) if spread else 1
