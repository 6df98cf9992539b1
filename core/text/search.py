"""Finding videos by whole words, in any inflection."""

from functools import cache, reduce

import numpy as np

from core.arrays import Ints
from core.text.english import english_words
from core.text.index import VideoIndex
from core.text.tokens import split_words
from core.text.wordlists import FUNCTION_WORDS


class Query:
    """Matches captions that hold every word, or an inflection of it."""

    def __init__(self, text: str) -> None:
        words = split_words(text)
        content = [word for word in words if word not in FUNCTION_WORDS]
        self.forms = [_forms_of(word) for word in dict.fromkeys(content or words)]

    def videos(self, index: VideoIndex) -> Ints:
        """The rows of the videos whose captions, taken together, match."""
        of_words = [
            np.concatenate([index.videos_with(form) for form in forms]) for forms in self.forms
        ]
        return np.unique(reduce(np.intersect1d, of_words)) if of_words else np.empty(0, int)

    def words_in(self, caption: str) -> int:
        """How many of the query's words the caption holds."""
        words = set(split_words(caption))
        return sum(not words.isdisjoint(forms) for forms in self.forms)

    def matches(self, caption: str) -> bool:
        """Whether the caption holds every word of the query, in any inflection."""
        return self.words_in(caption) == len(self.forms)


@cache
def _families() -> dict[str, list[str]]:
    """For each English word, all forms of its lemma."""
    words, by_lemma = english_words(), dict[str, list[str]]()
    pairs = list(zip(words.index.tolist(), words["lemma"].tolist(), strict=True))
    for word, lemma in pairs:
        by_lemma.setdefault(lemma, []).append(word)
    return {word: by_lemma[lemma] for word, lemma in pairs}


def _forms_of(word: str) -> list[str]:
    return _families().get(word, [word])
