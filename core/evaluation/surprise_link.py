"""The correlation of caption perplexity with human scores, as the Surprise page shows it.

A sum over tokens grows with a caption's length, so length is partialled out.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.evaluation.correlation import correlation_interval, spearman
from core.evaluation.metrics import Metrics
from core.evaluation.multiple_testing import subset_means
from core.evaluation.resampling import bootstrap_counts
from core.evaluation.verdicts import WEAK_BELOW

MIN_MEASURED_VIDEOS = 20
BANDS = 5


@dataclass(frozen=True)
class Band:
    """A fifth of the videos, by surprise: their two means, and the 95% margin of the second."""

    surprise: float
    human: float
    margin: float
    videos: int


@dataclass(frozen=True)
class SurpriseLink:
    """The partial correlation of surprise with human scores given length, and its quintiles."""

    n: int
    length_fixed: float
    ci_low: float
    ci_high: float
    bands: list[Band]


def link_in_words(metrics: Metrics) -> str:
    """Returns whether surprise goes with human scores, how strongly, and which way."""
    if metrics.spearman is None or (metrics.ci_low or 0) <= 0 <= (metrics.ci_high or 0):
        return "there is no clear link between surprise and human scores."
    size = abs(metrics.spearman)
    strength = "weak" if size < WEAK_BELOW else "moderate" if size < 0.5 else "strong"
    way = ("a little " if size < WEAK_BELOW else "") + (
        "better" if metrics.spearman > 0 else "less well"
    )
    return (
        f"there is a {strength} link between surprise and human scores: videos with more "
        f"surprising captions are remembered {way}."
    )


def partial_spearman(first: Floats, second: Floats, held: Floats) -> float:
    """Returns the partial Spearman correlation of `first` and `second`, given `held`."""
    both = spearman(first, second)
    one, other = np.nan_to_num([spearman(first, held), spearman(second, held)])
    room = (1 - one**2) * (1 - other**2)
    return float((both - one * other) / np.sqrt(room)) if room > 0 else np.nan


def describe_surprise(
    surprise: Floats, words: Floats, human: Floats, units: Ints
) -> SurpriseLink | None:
    """Returns the partial correlation given length, and the mean human score by quintile.

    The arrays have shape (videos,), and `words` is each caption's length. The result is None if the
    videos are too few, or the correlation is undefined.
    """
    if len(human) < MIN_MEASURED_VIDEOS:
        return None
    fixed = partial_spearman(surprise, human, words)
    if np.isnan(fixed):
        return None
    items = np.arange(len(human))
    resamples = (np.repeat(items, counts.astype(int)) for counts in bootstrap_counts(units))
    replicates = [partial_spearman(surprise[rows], human[rows], words[rows]) for rows in resamples]
    low, high = correlation_interval(fixed, np.array(replicates), units)
    fifths = [np.isin(items, rows) for rows in np.array_split(np.argsort(surprise), BANDS)]
    means = subset_means(human, fifths, units).to_dict("records")
    bands = [
        Band(float(surprise[rows].mean()), m["estimate"], m["high"] - m["estimate"], m["videos"])
        for rows, m in zip(fifths, means, strict=True)
    ]
    return SurpriseLink(len(human), fixed, low, high, bands)
