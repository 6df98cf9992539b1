"""`BuildContext`: the data, options and progress callback with which a run is made."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from core.neural.checkpoint import Checkpoint
from core.neural.encoder import Encoder, find_encoders
from core.neural.pinning import find_checkpoint
from core.planning.requests import BuildOptions
from core.progress import Progress
from core.store.built import BuiltDataset
from core.store.recipe import RunOptions
from precompute.runs.corpus import Corpus
from precompute.stages.perplexity import measure_surprise


@dataclass
class BuildContext:
    """The data and options of a run, and the slow things that it shares with runs like it."""

    stored: BuiltDataset
    corpus: Corpus
    options: RunOptions
    limits: BuildOptions
    progress: Progress

    @cached_property
    def encoders(self) -> list[Encoder]:
        """The text models, pinned to their revisions."""
        return find_encoders(self.options.text_model or ())

    @cached_property
    def contextual_model(self) -> Checkpoint:
        assert self.options.contextual_model
        return find_checkpoint(self.options.contextual_model)

    @cached_property
    def masked_model(self) -> Checkpoint:
        assert self.options.perplexity_model
        return find_checkpoint(self.options.perplexity_model)

    @cached_property
    def surprise(self) -> pd.DataFrame:
        dataset = self.corpus.own.dataset
        return measure_surprise(
            self.corpus.cache, dataset, self.masked_model, self.limits, self.progress
        )
