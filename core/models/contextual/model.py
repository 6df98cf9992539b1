"""`ContextualModel`, which scores and explains captions with the network of `contextual`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.errors import UserError
from core.explain.explanation import Word
from core.models.calibration import FULL
from core.models.contextual.network import Network, mixed
from core.models.text_model import Attribution, Origin, Scoring
from core.models.words.word_model import WordModel
from core.text.counts import CaptionRows
from core.text.scan import Scan, Syntax

# A word seems to be used differently if it falls this far short of its usual value, both in that
# value's standard deviations and as a share of a large contribution.
UNUSUAL_DEVIATIONS, UNUSUAL_STEPS = 1.5, 0.3


@dataclass(frozen=True)
class ContextualRecord:
    """What a stored `contextual` needs beside its network and its terms.

    Attributes:
        syntax: Which words it sets aside.
        least_words: As in `Network`.
        typical_words: The median number of words that count in a training caption.
    """

    syntax: Syntax
    least_words: int
    typical_words: float


class HeldOutParts:
    """Stands in for a fold's network, with the parts that it gave its held-out captions."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._parts = dict(zip(table["caption"], table["parts"], strict=True))

    def of(self, captions: list[str], scanned: Scan) -> Floats:
        """Returns what `Network.word_parts` gave these captions."""
        parts = np.concatenate([self._parts.get(caption, []) for caption in captions])
        if len(parts) != 2 * len(scanned.term):
            raise UserError("This fold's model has not read these captions. Build the run again.")
        return np.asarray(parts.reshape(-1, 2), float)


class ContextualModel(WordModel):
    """A score is the average, plus each word's share times its value in this sentence."""

    weight_meaning = "A weight is the word's mean contribution to the score of held-out captions."

    def __init__(
        self,
        terms: pd.DataFrame,
        record: ContextualRecord,
        network: Network | HeldOutParts,
        scoring: Scoring,
        origin: Origin,
        fold: int | None = None,
    ) -> None:
        """With `fold`, this is the model that never saw that fold, for that fold's videos only."""
        videos = dict(zip(terms["term"].tolist(), terms["videos"].fillna(0).tolist(), strict=True))
        super().__init__(origin, scoring, videos, FULL if fold is None else str(fold))
        self.terms, self.record, self.network = terms, record, network

    @property
    def syntax(self) -> Syntax:
        return self.record.syntax

    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Splits each video's calibrated score exactly into a baseline and its tokens' parts."""
        if isinstance(self.network, Network):
            parts = self.network.word_parts(scanned, self.vocabulary.videos)
        else:
            parts = self.network.of(list(chain.from_iterable(videos)), scanned)
        rows = CaptionRows.of(videos)
        video = rows.video[scanned.caption]
        raw = mixed(parts, rows.per_video[video]) / rows.per_video[video]
        totals = np.bincount(video, raw, len(videos)).astype(float)
        scores, baselines, factors = self.calibrated(totals, levels)
        return Attribution(scores, baselines, factors[video] * raw, np.zeros(len(scanned.phrase)))

    def used_differently(self, words: Sequence[Word]) -> frozenset[str]:
        """Returns the terms that add far less than they usually do, or have the other sign.

        Contributions shrink as a caption grows, so they are compared times its number of words.
        """
        counted = [word for word in words if word.contribution]
        size = max(len(counted), self.record.least_words)
        least = UNUSUAL_STEPS * self.scoring.step * self.record.typical_words

        def is_unusual(word: Word) -> bool:
            usual, spread = self._usual_values[word.term]
            shortfall = math.copysign(1, usual) * (usual - word.contribution * size)
            return shortfall > max(UNUSUAL_DEVIATIONS * spread, least)

        measured = (word for word in counted if word.term in self._usual_values)
        return frozenset(word.term for word in measured if is_unusual(word))

    @cached_property
    def _usual_values(self) -> dict[str, list[float]]:
        """For each term that many videos use, the mean of its values and their spread."""
        table = self.terms.set_index("term")[["usual_value", "value_spread"]].dropna()
        return dict(zip(table.index.tolist(), table.to_numpy().tolist(), strict=True))
