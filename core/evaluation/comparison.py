"""Is one run better than another, and where?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Mask
from core.data.dataset import Dataset
from core.errors import UserError
from core.evaluation.correlation import MIN_PAIRS, interval, ranks, spearman, spearman_replicates
from core.evaluation.discoveries import judge
from core.evaluation.slices import Slices
from core.store.runs import StoredRun

MIN_SLICE = 30


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    n: int
    spearmans: tuple[float, float]
    low: float
    high: float

    @property
    def difference(self) -> float:
        return self.spearmans[0] - self.spearmans[1]

    @property
    def verdict(self) -> str:
        figures = (
            f"{self.first} minus {self.second} is {self.difference:+.3f} in Spearman correlation "
            f"(95% interval {self.low:+.3f} to {self.high:+.3f}) on {self.n:,} common videos"
        )
        if self.low <= 0 <= self.high:
            return f"No clear winner: {figures}."
        return f"{self.first if self.low > 0 else self.second} is better: {figures}."


def common_videos(dataset: Dataset, runs: Sequence[StoredRun], split: str) -> Mask:
    values = [dataset.scores(runs[0].target), *(run.predictions for run in runs)]
    return np.asarray(dataset.in_split(split) & np.isfinite(values).all(axis=0))


def compare_stored(first: StoredRun, second: StoredRun, split: str) -> Comparison | None:
    """From stored replicates alone, if both runs cover the very same videos."""
    one, other = (run.facts["metrics"][split] for run in (first, second))
    if not one["n"] == one["of"] == other["n"] or one["undefined"] or other["undefined"]:
        return None
    low, high = interval(first.replicates[split] - second.replicates[split])
    return Comparison(
        first.name, second.name, one["n"], (one["spearman"], other["spearman"]), low, high
    )


def compare(dataset: Dataset, first: StoredRun, second: StoredRun, split: str) -> Comparison:
    """A paired bootstrap on the videos that both runs cover."""
    if stored := compare_stored(first, second, split):
        return stored
    rows = common_videos(dataset, [first, second], split)
    human, one, other = (
        values[rows]
        for values in (dataset.scores(first.target), first.predictions, second.predictions)
    )
    spearmans = spearman(human, one), spearman(human, other)
    if rows.sum() < MIN_PAIRS or np.isnan(spearmans).any():
        raise UserError(
            f"{first.name} and {second.name} cannot be compared: they share {rows.sum()} videos, "
            f"and a comparison needs {MIN_PAIRS} or more whose scores differ."
        )
    low, high = interval(spearman_replicates(human, one) - spearman_replicates(human, other))
    return Comparison(first.name, second.name, int(rows.sum()), spearmans, low, high)


def percentiles(values: Floats) -> Floats:
    return 50 + 100 * ranks(values) / len(values)


def compare_slices(
    dataset: Dataset, slices: Slices, first: StoredRun, second: StoredRun, split: str
) -> pd.DataFrame:
    """How many percentile points closer to the human rank `first` puts each slice's videos."""
    rows = common_videos(dataset, [first, second], split)
    human = percentiles(dataset.scores(first.target)[rows])
    one, other = (np.abs(percentiles(run.predictions[rows]) - human) for run in (first, second))
    members, lead = slices.members[rows], other - one
    table = slices.labels.assign(videos=members.sum(axis=0).astype(int))
    table = table.assign(total=lead @ members, squares=lead**2 @ members)
    table = table[table["videos"] >= MIN_SLICE]
    sizes = table["videos"].to_numpy()
    means = table["total"].to_numpy() / sizes
    errors = np.sqrt(np.maximum(table["squares"].to_numpy() / sizes - means**2, 0) / (sizes - 1))
    margins, clear = judge(means, errors, sizes - 1)
    return table.drop(columns=["total", "squares"]).assign(
        lead=means, low=means - margins, high=means + margins, clear=clear
    )


def disagreements(
    dataset: Dataset, first: StoredRun, second: StoredRun, split: str
) -> pd.DataFrame:
    """Common videos, by how far apart the two runs rank them. The index is the video's row."""
    rows = common_videos(dataset, [first, second], split)
    table = pd.DataFrame(
        {
            "human": percentiles(dataset.scores(first.target)[rows]),
            "first": percentiles(first.predictions[rows]),
            "second": percentiles(second.predictions[rows]),
        },
        np.flatnonzero(rows),
    )
    return table.iloc[np.argsort(-(table["first"] - table["second"]).abs().to_numpy())]
