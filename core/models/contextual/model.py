"""`ContextualModel`, which scores captions with the network of `contextual`."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.errors import UserError
from core.models.calibration import FULL
from core.models.contextual.network import Network, mixed
from core.models.text_model import Attribution, Scoring
from core.models.words.word_model import WordModel
from core.text.counts import CaptionRows
from core.text.scan import Scan, Syntax


@dataclass(frozen=True)
class ContextualRecord:
    """What a stored `contextual` needs besides its network and its terms.

    Attributes:
        syntax: Which words it ignores.
        least_words: As in `Network`.
        typical_words: The median number of words that count in a training caption.
    """

    syntax: Syntax
    least_words: int
    typical_words: float


class HeldOutParts:
    """Replaces a fold's network with its stored outputs for that fold's held-out captions."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._parts = dict(zip(table["caption"], table["parts"], strict=True))

    def of(self, captions: list[str], scanned: Scan) -> Floats:
        """Returns what `Network.word_parts` gave these captions."""
        parts = np.concatenate([self._parts.get(caption, []) for caption in captions])
        if len(parts) != 2 * len(scanned.term):
            raise UserError("This fold's model has not read these captions. Build the run again.")
        return np.asarray(parts.reshape(-1, 2), float)


class ContextualModel(WordModel):
    """Scores a caption as the average score plus one contribution for each word.

    A contribution is the word's attention weight (its share) times the value that the network gives
    it in this sentence. A video's captions are averaged.
    """

    weight_meaning = "A weight is the word's mean contribution to the score of held-out captions."

    def __init__(
        self,
        terms: pd.DataFrame,
        record: ContextualRecord,
        network: Network | HeldOutParts,
        scoring: Scoring,
        fold: int | None = None,
    ) -> None:
        """With `fold`, this is the model that never saw that fold, for that fold's videos only."""
        videos = dict(zip(terms["term"].tolist(), terms["videos"].fillna(0).tolist(), strict=True))
        super().__init__(scoring, videos, FULL if fold is None else str(fold))
        self.terms, self.record, self.network = terms, record, network

    @property
    def syntax(self) -> Syntax:
        return self.record.syntax

    def attribute(self, videos: list[list[str]], scanned: Scan, levels: Ints) -> Attribution:
        """Splits each video's calibrated score exactly into a baseline and token contributions."""
        if isinstance(self.network, Network):
            parts = self.network.word_parts(scanned, self.videos_by_term)
        else:
            parts = self.network.of(list(chain.from_iterable(videos)), scanned)
        rows = CaptionRows.of(videos)
        video = rows.video[scanned.caption]
        raw = mixed(parts, rows.per_video[video]) / rows.per_video[video]
        totals = np.bincount(video, raw, len(videos)).astype(float)
        scores, baselines, factors = self.calibrated(totals, levels)
        return Attribution(scores, baselines, factors[video] * raw, np.zeros(len(scanned.phrase)))
