"""What every run must say about itself, and the build that it is part of."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import pandas as pd

from core.errors import UserError
from core.neural.checkpoint import Checkpoint
from core.neural.encoder import Encoder, find_encoders
from core.neural.pinning import find_checkpoint
from core.progress import Progress
from core.store.run_records import RunKind, RunRecord
from precompute.build_options import BuildOptions
from precompute.corpus import Corpus
from precompute.outcome import Outcome
from precompute.perplexity_stage import measure_surprise


@dataclass
class Workshop:
    """One build's data and options, and the slow things that its runs share."""

    corpus: Corpus
    options: BuildOptions
    progress: Progress
    _encoders: dict[tuple[str, ...], list[Encoder]] = field(default_factory=dict)

    def encoders(self, names: tuple[str, ...]) -> list[Encoder]:
        if names not in self._encoders:
            self._encoders[names] = find_encoders(names)
        return self._encoders[names]

    @cached_property
    def masked_model(self) -> Checkpoint:
        return find_checkpoint(self.options.perplexity_model)

    @cached_property
    def surprise(self) -> pd.DataFrame:
        dataset = self.corpus.own.dataset
        return measure_surprise(
            self.corpus.cache, dataset, self.masked_model, self.options, self.progress
        )


@dataclass(frozen=True)
class Needs:
    """A run's inputs, beyond captions, folds and scores."""

    encoders: list[Encoder] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    """Other entries of the cache."""
    models: list[str] = field(default_factory=list)
    """How the leaderboard names what it used, beside the encoders."""
    notes: list[str] = field(default_factory=list)
    state: object = None
    """Anything else that shapes its result."""


@dataclass(frozen=True, kw_only=True)
class Run(ABC):
    """A recipe: it knows its inputs, its estimator and what it stores."""

    kind: ClassVar[RunKind] = RunKind.PREDICTIONS
    crosses_datasets: ClassVar[bool] = True

    name: str
    summary: str
    alias: str | None = None
    """The user's name for it."""
    preference: int = 9
    """Among the runs that score text, the lowest is the default."""
    long_from_short: bool = False
    """As in the paper, the short-term model also ranks long-term scores."""
    needs_two_datasets: bool = False

    def check(self, shop: Workshop) -> None:
        """Refuses, before any long work, a run that cannot be built."""
        corpus = shop.corpus
        if self.needs_two_datasets and len(corpus.training_sets) < 2:
            raise UserError(
                f"{self.name} trains on two data sets. Name them: "
                f"--train-on {corpus.own.name},OTHER"
            )
        if corpus.others and not self.crosses_datasets:
            raise UserError(f"{self.name} belongs to one data set, so it cannot take --train-on.")

    def needs(self, shop: Workshop, target: str) -> Needs:
        return Needs()

    @abstractmethod
    def make(self, shop: Workshop, record: RunRecord) -> Outcome:
        """`record` already names the run, its target and its encoders."""
