"""One build, as its runs see it."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from core.neural.checkpoint import Checkpoint
from core.neural.encoder import Encoder, find_encoders
from core.neural.pinning import find_checkpoint
from core.progress import Progress
from core.store.built import BuiltDataset
from precompute.build_options import BuildOptions
from precompute.runs.corpus import Corpus
from precompute.stages.perplexity import measure_surprise


@dataclass
class BuildContext:
    """One build's data and options, and the slow things that its runs share."""

    stored: BuiltDataset
    corpus: Corpus
    options: BuildOptions
    progress: Progress
    _encoders: dict[tuple[str, ...], list[Encoder]] = field(default_factory=dict)

    def encoders(self, names: tuple[str, ...]) -> list[Encoder]:
        """Pins the named encoders, once for each build."""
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
