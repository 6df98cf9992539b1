"""Cluster bootstrap, jackknife and cluster-robust standard errors.

The clusters are the units of `core.data.units`. Every confidence interval in `core.evaluation`
rests on this module. Throughout, `units` has shape (items,) and gives each item's cluster.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core.arrays import Floats, Ints, Sparse

REPLICATES = 1000
SEED = 2021
# A block of replicates this small stays in the CPU's cache.
BLOCK_CELLS = 50_000


def number_units(units: Ints) -> Ints:
    """Returns the cluster labels renumbered as 0, 1, 2 and so on."""
    return np.unique(units, return_inverse=True)[1]


def unit_members(units: Ints) -> Sparse:
    """Returns the indicator matrix of the clusters, of shape (clusters, items)."""
    return sparse.csr_array((np.ones(len(units)), (number_units(units), np.arange(len(units)))))


def degrees_of_freedom(units: Ints) -> float:
    """Returns Kish's effective number of clusters minus one, and at least 1."""
    sizes = np.bincount(number_units(units)).astype(float)
    return max(float(sizes.sum() ** 2 / (sizes @ sizes)) - 1, 1.0)


def bootstrap_counts(units: Ints, replicates: int = REPLICATES) -> Iterator[Floats]:
    """Yields, for each replicate of a cluster bootstrap, how often each item is drawn.

    The seed is fixed, so two runs on the same items get the same replicates and can be paired.
    """
    for block in bootstrap_blocks(units, replicates):
        yield from block.astype(float)


def bootstrap_blocks(units: Ints, replicates: int = REPLICATES) -> Iterator[Ints]:
    """Yields the same counts several replicates at a time, in the shape (replicates, items)."""
    clusters = number_units(units)
    draws = _cluster_counts(int(clusters.max()) + 1)[:replicates]
    block = max(BLOCK_CELLS // len(units), 1)
    for start in range(0, replicates, block):
        yield draws[start : start + block].take(clusters, axis=1).astype(np.int32)


@lru_cache(maxsize=2)  # Train and dev.
def _cluster_counts(clusters: int) -> NDArray[np.uint8]:
    """Returns how often each replicate draws each cluster, of shape (replicates, clusters)."""
    rng = np.random.default_rng(SEED)
    counts = np.empty((REPLICATES, clusters), np.uint8)
    for replicate in counts:
        replicate[:] = np.bincount(rng.integers(clusters, size=clusters), minlength=clusters)
    return counts


def jackknife_margins(by_fold: Floats) -> Floats:
    """Returns the half-width of each value's 95% interval, by the delete-a-group jackknife.

    `by_fold` has shape (values, folds), and holds the estimates made without each fold.
    """
    from scipy.special import stdtrit

    degrees = by_fold.shape[1] - 1
    return np.asarray(stdtrit(degrees, 0.975) * np.sqrt(degrees * by_fold.var(axis=1)))


class ClusterRobustErrors:
    """Standard errors of linear contrasts of the scores, from residuals of shape (items,).

    Each is the larger of two estimates. The sandwich estimate allows unequal variances. The pooled
    one assumes one variance and one correlation within clusters, and guards against a few items
    that happen to agree.
    """

    def __init__(self, residuals: Floats, units: Ints) -> None:
        self.residuals = residuals
        self.units = number_units(units)
        self._members, sizes = unit_members(units), np.bincount(self.units)
        self.variance = float(np.mean(residuals**2))
        cross_products = np.sum(np.bincount(self.units, residuals) ** 2) - np.sum(residuals**2)
        covariance = float(cross_products) / max(int(np.sum(sizes * (sizes - 1))), 1)
        self.shared_variance = float(np.clip(covariance, 0, self.variance))

    def error_of(self, coefficients: Floats) -> float:
        """Returns the standard error of `coefficients @ scores`. Both have shape (items,)."""
        return float(self.errors_of(coefficients[:, None])[0])

    def errors_of(self, coefficients: Floats | Sparse) -> Floats:
        """Returns a standard error for each column of `coefficients`, of shape (items, n)."""
        sandwich = ((self._members @ (coefficients * self.residuals[:, None])) ** 2).sum(axis=0)
        pooled = self.shared_variance * ((self._members @ coefficients) ** 2).sum(axis=0)
        pooled += (self.variance - self.shared_variance) * (coefficients**2).sum(axis=0)
        return np.asarray(np.sqrt(np.maximum(sandwich, pooled)))

    def errors_of_differences(self, uses: Sparse) -> Floats:
        """Returns the standard error of each set's difference in means from the other items.

        `uses` has shape (items, sets), with 1 for the members of each set. Residuals are centred on
        each side's own mean, as in Welch's test, so a large difference does not inflate its own
        error.
        """
        members = self._members
        inside = uses.sum(axis=0)
        outside = uses.shape[0] - inside
        sums = self.residuals @ uses
        mean_inside = sums / inside
        mean_outside = (self.residuals.sum() - sums) / outside
        counts = members @ uses
        sizes = members.sum(axis=1)
        totals = members @ self.residuals
        own_sums = members @ (uses * self.residuals[:, None])
        both = 1 / inside + 1 / outside

        # A unit's term in the difference is sparse, plus a dense term that all sets share up to
        # scale.
        of_members = own_sums * both - counts * (mean_inside / inside + mean_outside / outside)
        sandwich = (of_members**2).sum(axis=0)
        sandwich += 2 * (mean_outside * (sizes @ of_members) - totals @ of_members) / outside
        of_all = totals @ totals - 2 * mean_outside * (sizes @ totals)
        sandwich += (of_all + mean_outside**2 * (sizes @ sizes)) / outside**2

        shared = both**2 * (counts**2).sum(axis=0) - 2 * both * (sizes @ counts) / outside
        shared += (sizes @ sizes) / outside**2
        pooled = self.shared_variance * shared + (self.variance - self.shared_variance) * both
        return np.asarray(np.sqrt(np.maximum(sandwich, pooled)))
