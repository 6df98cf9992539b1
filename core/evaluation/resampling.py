"""Chance, for items that come in units. Every draw and every error treats a unit as one."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, Ints

REPLICATES = 1000
SEED = 2021


def number_units(units: Ints) -> Ints:
    """The same units, numbered from 0."""
    return np.unique(units, return_inverse=True)[1]


def freedom(units: Ints) -> float:
    """Degrees of freedom. Units of unequal size count for fewer than their number (Kish)."""
    sizes = np.bincount(number_units(units)).astype(float)
    return max(float(sizes.sum() ** 2 / (sizes @ sizes)) - 1, 1.0)


def draws(units: Ints, replicates: int = REPLICATES) -> Iterator[Floats]:
    """How often each resample holds each item. The same units always give the same draws."""
    numbers = number_units(units)
    count, rng = int(numbers.max()) + 1, np.random.default_rng(SEED)
    for _ in range(replicates):
        yield np.bincount(rng.integers(count, size=count), minlength=count)[numbers].astype(float)


class Noise:
    """The noise in residuals, seen in two ways. An error is the larger of the two.

    *Observed* noise keeps each item's own residual, so it follows uneven spread. *Typical* noise
    gives every item the usual spread, so a few items that happen to agree prove nothing.
    """

    def __init__(self, residuals: Floats, units: Ints) -> None:
        self.residuals, self.units = residuals, number_units(units)
        sizes = np.bincount(self.units)
        self.variance = float(np.mean(residuals**2))
        cross_products = np.sum(np.bincount(self.units, residuals) ** 2) - np.sum(residuals**2)
        covariance = float(cross_products) / max(int(np.sum(sizes * (sizes - 1))), 1)
        self.shared_variance = float(np.clip(covariance, 0, self.variance))

    def error_of(self, coefficients: Floats) -> float:
        """The standard error of `coefficients @ scores`."""
        observed = np.sum(np.bincount(self.units, coefficients * self.residuals) ** 2)
        typical = self.shared_variance * np.sum(np.bincount(self.units, coefficients) ** 2)
        typical += (self.variance - self.shared_variance) * np.sum(coefficients**2)
        return float(np.sqrt(max(observed, typical)))

    def simulate(self, replicates: int) -> tuple[Floats, Floats]:
        """Observed and typical noise, each (items, replicates)."""
        rng = np.random.default_rng(SEED)
        of_units = rng.choice([-1.0, 1.0], (2, self.units.max() + 1, replicates))[:, self.units]
        of_items = rng.choice([-1.0, 1.0], (len(self.units), replicates))
        typical = np.sqrt(self.shared_variance) * of_units[1]
        typical += np.sqrt(self.variance - self.shared_variance) * of_items
        return of_units[0] * self.residuals[:, None], typical
