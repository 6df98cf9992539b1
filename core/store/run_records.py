"""`RunRecord` and `StoredRun`: one run's stored results for one target."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

import pandas as pd

from core.arrays import Floats
from core.errors import UserError
from core.evaluation.least_squares import Coefficient
from core.evaluation.metrics import Metrics
from core.evaluation.surprise_link import SurpriseLink
from core.explain.term_lists import with_mean_differences
from core.models.contextual.model import ContextualRecord
from core.models.text_model import Scoring
from core.models.words.linear_model import WordArithmetic
from core.neural.checkpoint import Checkpoint
from core.neural.encoder import Encoder
from core.store.entries import Entry

# Raise this when a change to the code changes results. Builds then redo them, and readers say so.
METHOD = 5
NO_SKILL_NOTE = "No skill shown: it ranks no better than chance could."


def pairs_name(part: str) -> str:
    """Names the arrays that hold the pair terms of a fold's model, or of the full one."""
    return f"pairs_{part}"


class RunKind(StrEnum):
    """What a run stores, and so what it can do.

    Attributes:
        WORDS: It has a table of terms, and explains new text exactly.
        KERNEL: It scores new text through its encoders.
    """

    WORDS = "words"
    KERNEL = "kernel"
    PREDICTIONS = "predictions"
    IMPORTED = "imported"
    SURPRISE = "surprise"


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """The facts of one run for one target: what it is, its settings and its metrics.

    Attributes:
        base: The name of its recipe, whatever the user named it and whatever it was trained on.
        models: The pretrained models, feature files or runs that it used.
        trained_on: Empty if it was trained on its own data set alone.
        preference: Among the runs that score text, the lowest is the default.
        settings: What each fold's model, and the full one, chose.
        shares: The weights of a blend's members.
        coefficients: Those of the user's columns, in a run that was built with them.
    """

    name: str
    target: str
    kind: RunKind
    summary: str
    base: str
    method: int
    models: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    trained_on: list[str] = field(default_factory=list)
    final_fit: str = "train"
    preference: int = 9
    out_of_fold: bool = True
    on_scale: bool = False
    metrics: dict[str, Metrics] = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)
    coefficients: list[Coefficient] = field(default_factory=list)
    encoders: list[Encoder] = field(default_factory=list)
    masked_model: Checkpoint | None = None
    scoring: Scoring | None = None
    arithmetic: WordArithmetic | None = None
    contextual: ContextualRecord | None = None
    surprise: SurpriseLink | None = None

    @property
    def scores_text(self) -> bool:
        return self.kind in (RunKind.WORDS, RunKind.KERNEL)

    @property
    def is_ablation(self) -> bool:
        """Whether it pairs a kind of features with a regressor, or trains across data sets."""
        is_pairing = self.base.endswith(("-ridge", "-svr", "-network")) or "@" in self.name
        is_named = self.name.partition("@")[0] != self.base
        return is_pairing and not is_named and self.kind is not RunKind.IMPORTED

    @property
    def update_note(self) -> str:
        """A note that a rebuild would update the run. Empty unless an earlier release made it."""
        if self.method >= METHOD:
            return ""
        return "Made by an earlier method; a rebuild of this run would update it."

    def is_comparable(self, split: str) -> bool:
        """Returns whether its figure covers every video of the split, and each one held out."""
        return self.metrics[split].is_complete and (split != "oof" or self.out_of_fold)

    def lacks_skill(self, split: str) -> bool:
        """Returns whether the confidence interval of its Spearman correlation fails to lie above 0.

        That includes an undefined interval. It is False for a split with no metrics.
        """
        return split in self.metrics and (self.metrics[split].ci_low or 0) <= 0

    @property
    def skill_warning(self) -> str:
        """A warning for exports. Empty unless its first held-out figure shows no skill."""
        split = "oof" if self.out_of_fold and "oof" in self.metrics else "dev"
        return f"{self.name}: {NO_SKILL_NOTE}" if self.lacks_skill(split) else ""

    def note(self, split: str) -> str:
        """Says what a reader must know before trusting this run's figure."""
        metrics = self.metrics.get(split)
        notes = list(self.notes)
        if self.lacks_skill(split):
            notes.insert(0, NO_SKILL_NOTE)
        if metrics and not metrics.is_complete:
            notes.append(f"Covers {metrics.n:,} of {metrics.of:,} videos.")
        return " ".join(filter(None, [*notes, self.update_note]))


@dataclass(frozen=True, kw_only=True)
class StoredRun(RunRecord):
    """A record, with the entry that holds its tables."""

    entry: Entry

    @cached_property
    def predictions(self) -> Floats:
        """Each video's prediction, in order: out-of-fold on train, NaN where not covered."""
        return self.entry.table("predictions")["score"].to_numpy()

    @cached_property
    def replicates(self) -> dict[str, Floats]:
        """For each split, the Spearman correlation on each shared bootstrap draw."""
        return self.entry.arrays("replicates")

    @cached_property
    def terms(self) -> pd.DataFrame:
        if self.kind is not RunKind.WORDS:
            raise UserError(f"The run '{self.name}' has no word weights. Choose a word model.")
        return with_mean_differences(self.entry.table("terms"))
