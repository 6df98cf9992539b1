"""The inputs of the benchmarks: cache folders and simulated data sets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import Cost, memlens
from core.store.cache import STARTER, Cache
from core.text.wordlists import FUNCTION_WORDS

CAPTIONS, WORDS = 5, 13


@dataclass(frozen=True)
class BenchmarkInputs:
    """The folders that a benchmark works in.

    Attributes:
        cache: The cache that `make results` fills.
    """

    memento: Path
    cache: Cache
    scratch: Path

    def build_simulated(self, videos: int) -> Cost:
        table = self.scratch / f"simulated-{videos}.csv"
        if not table.exists():
            simulated(videos).to_csv(table, index=False)
        return memlens(self.scratch / "cache", "build", table)


def simulated(videos: int) -> pd.DataFrame:
    """Simulates five captions a video, from the starter's words at their real frequencies."""
    terms = Cache.locate().open(STARTER).run("lexicon").terms
    words = terms[~terms["term"].str.contains(" ")]
    uses = words["videos"].to_numpy(float, na_value=0.05) * np.where(
        words["term"].isin(FUNCTION_WORDS), 4, 1
    )
    rng = np.random.default_rng(0)
    # A video's captions draw on one small pool of words, so they resemble each other.
    pools = rng.choice(len(words), (videos, 3 * WORDS), p=uses / uses.sum())
    drawn = np.take_along_axis(
        pools, rng.integers(3 * WORDS, size=(videos, CAPTIONS * WORDS)), axis=1
    )
    effects = words["weight"].to_numpy()[drawn].sum(axis=1) / CAPTIONS
    scores = np.clip(0.75 + effects + rng.normal(0, 0.06, videos), 0, 1).round(4)
    captions = [" ".join(row) for row in words["term"].to_numpy()[drawn.reshape(-1, WORDS)]]
    return pd.DataFrame(
        {
            "id": np.repeat(range(videos), CAPTIONS),
            "caption": captions,
            "score": np.repeat(scores, CAPTIONS),
        }
    )
