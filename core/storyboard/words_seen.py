"""The words seen in a picture: its vector as a sparse sum of word vectors, as in SpLiCE."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from core.arrays import Floats

FILE = Path(__file__).with_name("words_seen.npz")
# Beside half the squared error. The first, on the amounts' sum, leaves a picture about 25 words.
# The second, on their squares, favours words that each fit the picture over ones that fill a gap.
SPARSE, SPREAD = 0.1, 4.0


@dataclass(frozen=True)
class Dictionary:
    words: list[str]
    vectors: Floats
    """(words, dimensions): centred. A rare word is shorter, so it takes more to be seen."""
    centre: Floats
    """The mean picture. With it left in, the same few words would be seen everywhere."""
    reference: Floats
    """(pictures, words): each word's share in some varied photographs. It sets a score's spread."""

    def shares(self, picture: Floats) -> dict[str, float]:
        """The words in a picture's vector, strongest first. Their shares add up to 1."""
        from sklearn.linear_model import ElasticNet

        centred = picture - self.centre
        net = ElasticNet(
            (SPARSE + SPREAD) / len(centred),
            l1_ratio=SPARSE / (SPARSE + SPREAD),
            fit_intercept=False,
            positive=True,
            precompute=self._gram,
        )
        amounts = net.fit(self.vectors.T, centred / np.linalg.norm(centred)).coef_
        seen = np.argsort(-amounts)[: np.count_nonzero(amounts)]
        return {self.words[at]: float(amounts[at] / amounts.sum()) for at in seen}

    @cached_property
    def _gram(self) -> Floats:
        return self.vectors @ self.vectors.T


@cache
def dictionary() -> Dictionary:
    """The one that ships. `tools/make_words_seen.py` makes it."""
    with np.load(FILE) as stored:
        arrays = (stored[name].astype(float) for name in ("vectors", "centre", "reference"))
        return Dictionary(stored["words"].tolist(), *arrays)
