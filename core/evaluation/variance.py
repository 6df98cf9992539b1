"""Splits the variance of human scores among noise and runs, and profiles a run's worst errors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.correlation import centred, margin
from core.evaluation.resampling import bootstrap_counts, degrees_of_freedom
from core.evaluation.verdicts import Estimate

NOISE, REST = "Viewers' noise", "The rest"
# The share of the videos whose errors count as the largest.
LARGEST = 0.05
MIN_PROFILED_VIDEOS = 100


def split_variance(
    human: Floats, noise: Floats, predictions: Mapping[str, Floats], units: Ints, folds: Ints
) -> list[Estimate]:
    """Splits the variance into noise, each run's gain in R² over those before it, and the rest.

    The gains are the sequential (type I) sums of squares of a least-squares fit within folds, and
    the intervals come from the cluster bootstrap. The shares add up to 1.

    `human` has each video's score, `noise` its sampling variance, `units` its cluster and `folds`
    its fold. `predictions` has each run's out-of-fold predictions, by label and in order.
    """
    columns = np.column_stack([centred(one, folds) for one in [human, *predictions.values()]])

    def shares(counts: Floats) -> Floats:
        gram = columns.T @ (columns * counts[:, None])
        total, explained = gram[0, 0], [0.0]
        for end in range(2, len(gram) + 1):
            coefficients = np.linalg.lstsq(gram[1:end, 1:end], gram[1:end, 0])[0]
            explained.append(coefficients @ gram[1:end, 0] / total)
        known = np.array([counts @ noise / total, *np.diff(explained)])
        return np.append(known, 1 - known.sum())

    values = shares(np.ones(len(human)))
    errors = np.std([shares(counts) for counts in bootstrap_counts(units)], axis=0)
    halves = [margin(error, degrees_of_freedom(units), cross_validated=True) for error in errors]
    return [
        Estimate(label, value, value - half, value + half)
        for label, value, half in zip(
            [NOISE, *predictions, REST], values.tolist(), halves, strict=True
        )
    ]


@dataclass(frozen=True)
class ErrorProfile:
    """A run's largest out-of-fold errors, and those of them that lie on the more common side.

    Attributes:
        average: The mean human score of all videos.
        human: The mean human score of the largest errors on the more common side.
        predicted: Their mean predicted score.
        is_lopsided: Whether that side is more common by more than chance.
    """

    largest: int
    overrated: int
    average: float
    human: float
    predicted: float
    is_lopsided: bool

    @property
    def mostly_overrates(self) -> bool:
        return 2 * self.overrated >= self.largest


def largest_errors(errors: Floats) -> Ints:
    """Returns the positions of the largest 5% of the errors, whatever their sign."""
    return np.argsort(-np.abs(errors), kind="stable")[: round(LARGEST * len(errors))]


def profile_errors(human: Floats, predicted: Floats, units: Ints) -> ErrorProfile | None:
    """Describes the largest 5% of the errors. All arguments are (videos,).

    The result is None with fewer than 100 videos. Errors that are too high and too low are compared
    by a sign test on the clusters in `units`.
    """
    from scipy.stats import binomtest

    if len(human) < MIN_PROFILED_VIDEOS:
        return None
    errors = predicted - human
    largest = largest_errors(errors)
    is_over = errors[largest] > 0
    majority = largest[is_over if 2 * is_over.sum() >= len(largest) else ~is_over]
    by_unit = np.bincount(units[largest], errors[largest])[np.unique(units[largest])]
    return ErrorProfile(
        largest=len(largest),
        overrated=int(is_over.sum()),
        average=float(human.mean()),
        human=float(human[majority].mean()),
        predicted=float(predicted[majority].mean()),
        is_lopsided=bool(binomtest(int((by_unit > 0).sum()), len(by_unit)).pvalue < 0.05),
    )
