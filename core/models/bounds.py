"""`Bounds`: the length and style of the training captions, for warnings about unusual input."""

import math
from dataclasses import dataclass

import numpy as np

from core.text import scene_classifier
from core.text.scan import Scan

# The captions count as scene descriptions if the classifier rejects at most this share.
MAX_DOUBTED = 0.05
# Training captions with a limit below this are single words or names themselves.
SENTENCE_WORDS = 6


@dataclass(frozen=True)
class Bounds:
    """What the training captions are like.

    Attributes:
        most_words: A caption with more words is far longer than they are.
        are_scenes: Whether they describe what is seen, unlike slogans or prose.
    """

    most_words: float = math.inf
    are_scenes: bool = False

    @classmethod
    def of(cls, scanned: Scan, captions: int) -> "Bounds":
        """Measures the training captions in `scanned`, of which there are `captions`.

        `most_words` is 1.5 times the 99th percentile of their lengths.
        """
        lengths = np.bincount(scanned.caption, minlength=captions)
        most_words = 1.5 * float(np.quantile(lengths, 0.99))
        doubted = np.mean(scene_classifier.margins(scanned, captions) < 0)
        return cls(most_words, bool(doubted <= MAX_DOUBTED and most_words >= SENTENCE_WORDS))
