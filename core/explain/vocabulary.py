"""What a model knows of each word, and whether a text is like its training captions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.explain.explanation import KNOWN, Status
from core.limits import MIN_VIDEOS
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS

NO_CAPTION = "There is no caption, so there is no score."
NO_SCORE = "The model knows none of these words, so it gives no score."
MOSTLY_UNKNOWN = (
    "The model does not know most of these words. The text may be in another language, "
    "and the score rests on very little."
)
UNFAMILIAR = (
    "This is not worded like the training captions: its words are rare or absent there. "
    "Treat the score as a guess."
)
TOO_LONG = (
    "This is much longer than the training captions. The model was not fitted on paragraphs, "
    "so treat the score as a guess."
)


@dataclass(frozen=True)
class Vocabulary:
    videos: Mapping[str, int]
    """For each term with a weight, the training videos that use it."""
    least_familiarity: float = 0.0
    most_words: float = math.inf

    def status(self, word: str) -> Status:
        videos = self.videos.get(word)
        if videos is None:
            return "ignored" if word in FUNCTION_WORDS else "unknown"
        return "observed" if videos >= MIN_VIDEOS else "inferred"

    def familiarity(self, words: Sequence[str]) -> float:
        """The mean log count of training videos over the words that the model reads."""
        counts = [
            self.videos.get(word, 0)
            for word in words
            if word in self.videos or word not in FUNCTION_WORDS
        ]
        return sum(math.log(count) for count in counts if count >= MIN_VIDEOS) / (len(counts) or 1)

    def flags(self, words: Sequence[str], statuses: Sequence[Status], longest: int) -> list[str]:
        known = sum(map(statuses.count, KNOWN))
        if not known:
            return [NO_SCORE]
        flags = [TOO_LONG] if longest > self.most_words else []
        if statuses.count("unknown") >= known:
            return [MOSTLY_UNKNOWN, *flags]
        # Rare words alone make a vivid caption; many unseen ones make another kind of text.
        unseen = statuses.count("inferred") + statuses.count("unknown")
        unfamiliar = 3 * unseen >= len(words) and self.familiarity(words) < self.least_familiarity
        return [UNFAMILIAR, *flags] if unfamiliar else flags

    def bounds(self, captions: Iterable[str]) -> dict[str, float]:
        """Bounds that about one training caption in a hundred falls outside."""
        split = [split_words(caption) for caption in captions]
        return {
            "least_familiarity": float(
                np.quantile([self.familiarity(words) for words in split], 0.01)
            ),
            "most_words": 1.5 * float(np.quantile([len(words) for words in split], 0.99)),
        }
