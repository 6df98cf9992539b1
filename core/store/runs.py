"""One run's results for one target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from core.arrays import Floats
from core.errors import UserError
from core.store.entries import Entry

METRIC_COLUMNS = (
    "n",
    "spearman",
    "ci_low",
    "ci_high",
    "mean_fold_spearman",
    "pearson",
    "mse",
    "coverage",
)


@dataclass(frozen=True)
class StoredRun:
    name: str
    target: str
    entry: Entry

    @property
    def facts(self) -> dict[str, Any]:
        return self.entry.facts

    @cached_property
    def predictions(self) -> Floats:
        """One a video, in the data set's order: out-of-fold on train, NaN where not covered."""
        return self.entry.table("predictions")["score"].to_numpy()

    @cached_property
    def replicates(self) -> dict[str, Floats]:
        """For each split, the Spearman correlation on each shared bootstrap draw."""
        return self.entry.arrays("replicates")

    @cached_property
    def terms(self) -> pd.DataFrame:
        if not self.entry.has("terms"):
            raise UserError(f"The run '{self.name}' has no word weights. Choose a word model.")
        return self.entry.table("terms")

    def is_comparable(self, split: str) -> bool:
        """Whether its figure covers every video of the split, and each one held out."""
        metrics = self.facts["metrics"][split]
        return metrics["n"] == metrics["of"] and (split != "oof" or self.facts["out_of_fold"])

    def note(self, split: str) -> str:
        """What a reader must know before trusting this run's figure."""
        metrics = self.facts["metrics"][split]
        notes = list(self.facts["notes"])
        if metrics["n"] < metrics["of"]:
            notes.append(f"Covers {metrics['n']:,} of {metrics['of']:,} videos.")
        if None in metrics.get("folds", []) and not metrics["undefined"]:
            notes.append("Some fold has no variation to rank, so the pooled figure is unreliable.")
        return " ".join(notes)
