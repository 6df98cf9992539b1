"""Surprise against memorability. A sum over tokens grows with length, so length is held fixed."""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.evaluation.correlation import draws, interval, spearman

FEWEST_VIDEOS = 20
BANDS = 5


def partial_spearman(first: Floats, second: Floats, held: Floats) -> float:
    """The rank correlation that is left once both are adjusted for `held`."""
    both = spearman(first, second)
    one, other = np.nan_to_num([spearman(first, held), spearman(second, held)])
    room = (1 - one**2) * (1 - other**2)
    return float((both - one * other) / np.sqrt(room)) if room > 0 else np.nan


def describe_surprise(surprise: Floats, words: Floats, human: Floats) -> dict[str, Any] | None:
    """None if the videos are too few, or too alike, to say anything."""
    if len(human) < FEWEST_VIDEOS or np.isnan(fixed := partial_spearman(surprise, human, words)):
        return None
    resamples = (
        np.repeat(np.arange(len(human)), counts.astype(int)) for counts in draws(len(human))
    )
    replicates = [partial_spearman(surprise[rows], human[rows], words[rows]) for rows in resamples]
    low, high = interval(np.array(replicates))
    bands = [
        {
            "surprise": float(surprise[rows].mean()),
            "human": float(human[rows].mean()),
            "margin": float(1.96 * human[rows].std(ddof=1) / np.sqrt(len(rows))),
            "videos": len(rows),
        }
        for rows in np.array_split(np.argsort(surprise), BANDS)
    ]
    return {"n": len(human), "length_fixed": fixed, "ci_low": low, "ci_high": high, "bands": bands}
