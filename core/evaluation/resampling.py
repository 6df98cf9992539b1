"""Chance, for items that come in units. Every draw and every error treats a unit as one."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints, Sparse

REPLICATES = 1000
SEED = 2021


def number_units(units: Ints) -> Ints:
    """The same units, numbered from 0."""
    return np.unique(units, return_inverse=True)[1]


def unit_members(units: Ints) -> Sparse:
    """(units, items), with 1 where the item belongs."""
    return sparse.csr_array((np.ones(len(units)), (number_units(units), np.arange(len(units)))))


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


def jackknife_margins(by_fold: Floats) -> Floats:
    """Half of each 95% interval, by the delete-a-group jackknife. `by_fold` is (values, folds)."""
    from scipy.special import stdtrit

    degrees = by_fold.shape[1] - 1
    return np.asarray(stdtrit(degrees, 0.975) * np.sqrt(degrees * by_fold.var(axis=1)))


class Noise:
    """The noise in residuals, seen in two ways. An error is the larger of the two.

    *Observed* noise keeps each item's own residual, so it follows uneven spread. *Typical* noise
    gives every item the usual spread, so a few items that happen to agree prove nothing.
    """

    def __init__(self, residuals: Floats, units: Ints) -> None:
        self.residuals, self.units = residuals, number_units(units)
        self._members, sizes = unit_members(units), np.bincount(self.units)
        self.variance = float(np.mean(residuals**2))
        cross_products = np.sum(np.bincount(self.units, residuals) ** 2) - np.sum(residuals**2)
        covariance = float(cross_products) / max(int(np.sum(sizes * (sizes - 1))), 1)
        self.shared_variance = float(np.clip(covariance, 0, self.variance))

    def error_of(self, coefficients: Floats) -> float:
        """The standard error of `coefficients @ scores`."""
        return float(self.errors_of(coefficients[:, None])[0])

    def errors_of(self, coefficients: Floats | Sparse) -> Floats:
        """The same for each column of `coefficients`."""
        observed = ((self._members @ (coefficients * self.residuals[:, None])) ** 2).sum(axis=0)
        typical = self.shared_variance * ((self._members @ coefficients) ** 2).sum(axis=0)
        typical += (self.variance - self.shared_variance) * (coefficients**2).sum(axis=0)
        return np.asarray(np.sqrt(np.maximum(observed, typical)))

    def errors_of_leads(self, uses: Sparse) -> Floats:
        """The standard error of the mean of some items less that of the rest.

        `uses` is (items, sets), with 1 for the members of each set. The observed noise is taken
        around each side's own mean, as in Welch's test, so a large lead does not hide itself.
        """
        members, inside = self._members, uses.sum(axis=0)
        outside, sums = uses.shape[0] - inside, self.residuals @ uses
        mean_inside, mean_outside = sums / inside, (self.residuals.sum() - sums) / outside
        counts, sizes, totals = members @ uses, members.sum(axis=1), members @ self.residuals
        own_sums, both = members @ (uses * self.residuals[:, None]), 1 / inside + 1 / outside

        # A unit's part in the lead is sparse, plus a dense part that all sets share but for scale.
        of_members = own_sums * both - counts * (mean_inside / inside + mean_outside / outside)
        observed = (of_members**2).sum(axis=0)
        observed += 2 * (mean_outside * (sizes @ of_members) - totals @ of_members) / outside
        of_all = totals @ totals - 2 * mean_outside * (sizes @ totals)
        observed += (of_all + mean_outside**2 * (sizes @ sizes)) / outside**2

        shared = both**2 * (counts**2).sum(axis=0) - 2 * both * (sizes @ counts) / outside
        shared += (sizes @ sizes) / outside**2
        typical = self.shared_variance * shared + (self.variance - self.shared_variance) * both
        return np.asarray(np.sqrt(np.maximum(observed, typical)))
