"""The words seen in a picture: zero-shot tags, by cosine similarity in SigLIP's joint space."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.models.scaling import unit_rows

FILE = Path(__file__).with_name("words_seen.npz")
MAX_WORDS = 5
# On a word's evidence, which is its centred cosine similarity times its prior.
MIN_EVIDENCE, MIN_IF_GUARDED = 0.26, 0.42
# On the plain cosine similarity. It keeps out words that are merely less absent than the others.
MIN_SIMILARITY = 0.045
# Words that mean much the same then share an amount, and get no large ones of opposite signs.
AMOUNT_PENALTY = 0.3


@dataclass(frozen=True)
class Dictionary:
    """The words that can be seen. Every array but `centre` has one row a word.

    Attributes:
        words: The words.
        vectors: (words, dimensions): unit vectors from the text tower.
        priors: Higher for a word that captions often use, so that a rare one takes more to be seen.
        groups: Words with one value here are easily confused, and only the best match is seen.
        is_guarded: Whether a word needs a closer match before it is shown.
        centre: The mean picture. With it left in, the same few words would be seen everywhere.
    """

    words: list[str]
    vectors: Floats
    priors: Floats
    groups: Ints
    is_guarded: Mask
    centre: Floats

    def ranked(self, picture: Floats, most: int) -> list[str]:
        """Returns the best matches of a picture's vector, however weak. No two are of one group."""
        rows, _ = self._candidates(picture)
        return [self.words[row] for row in rows[:most]]

    def amounts(self, picture: Floats) -> dict[str, float]:
        """Returns the few words that are likely to be in a picture, the surest first.

        A word's amount is its coefficient in a ridge regression of the centred picture on them.
        """
        rows, evidence = self._candidates(picture)
        is_close = self.vectors[rows] @ picture > MIN_SIMILARITY
        rows = rows[(evidence >= MIN_EVIDENCE) & is_close][:MAX_WORDS]
        chosen = self.directions[rows]
        gram = chosen @ chosen.T + AMOUNT_PENALTY * np.eye(len(rows))
        amounts = np.linalg.solve(gram, chosen @ (picture - self.centre))
        return dict(zip((self.words[row] for row in rows), amounts.tolist(), strict=True))

    @cached_property
    def directions(self) -> Floats:
        """(words, dimensions): the vectors less their mean, at unit length."""
        return unit_rows(self.vectors - self.vectors.mean(axis=0))

    def _candidates(self, picture: Floats) -> tuple[Ints, Floats]:
        """Returns the best word of each group and its evidence, the strongest first."""
        similarity = self.directions @ unit_rows((picture - self.centre)[None])[0]
        evidence = similarity * self.priors
        order = np.argsort(-similarity)
        rows = order[np.unique(self.groups[order], return_index=True)[1]]
        rows = rows[~self.is_guarded[rows] | (evidence[rows] >= MIN_IF_GUARDED)]
        rows = rows[np.argsort(-evidence[rows])]
        return rows, evidence[rows]


@cache
def dictionary() -> Dictionary:
    """Returns the dictionary that ships. `tools/make_pictures.py` makes it."""
    with np.load(FILE) as stored:
        return Dictionary(
            words=stored["words"].tolist(),
            vectors=stored["vectors"].astype(float),
            priors=stored["priors"],
            groups=stored["groups"],
            is_guarded=stored["is_guarded"],
            centre=stored["centre"],
        )
