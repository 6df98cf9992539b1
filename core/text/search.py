"""`Query`, the one search of captions: a comma means any, and words together are a phrase."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from core.arrays import Mask
from core.text.english import english_words
from core.text.index import VideoIndex
from core.text.tokens import normalise, split_list, split_words, words_and_marks

# "playing guitar" also finds "playing a guitar".
_SKIPPED = frozenset("a an the some his her its their".split())
_QUOTES = '"“”'


class Query:
    """Matches a caption that holds any of its words or phrases.

    Any inflection counts, unless the word or phrase is in double quotes.
    """

    def __init__(self, text: str) -> None:
        self._phrases = [_phrase(part) for part in split_list(text) if split_words(part)]

    def videos(self, index: VideoIndex, captions: Sequence[Sequence[str]]) -> Mask:
        """Marks the videos with a caption that matches."""
        found = np.zeros(len(captions), bool)
        rows = np.arange(len(captions))
        for phrase in self._phrases:
            users = (np.concatenate(list(map(index.videos_with, forms))) for forms in phrase)
            has_words = np.all([np.isin(rows, some) for some in users], axis=0)
            if len(phrase) > 1:
                for row in np.flatnonzero(has_words & ~found).tolist():
                    has_words[row] = any(_holds(_words(one), phrase) for one in captions[row])
            found |= has_words
        return found

    def count_in(self, caption: str) -> int:
        """Returns how many of its words and phrases the caption holds."""
        words = _words(caption)
        return sum(_holds(words, phrase) for phrase in self._phrases)

    def best_of(self, captions: Sequence[str]) -> str:
        """Returns the caption that holds most of them, else the first."""
        return max(captions, key=self.count_in)


def _phrase(part: str) -> list[frozenset[str]]:
    """Returns, for each word of one part of a query, the spellings that match it."""
    words = split_words(part)
    words = [word for word in words if word not in _SKIPPED] or words
    is_exact = part[0] in _QUOTES and part[-1] in _QUOTES
    return [frozenset([word]) if is_exact else _forms_of(word) for word in words]


def _words(caption: str) -> list[str]:
    # Punctuation stays among the words, so that no phrase crosses it.
    return list(map(normalise, words_and_marks(caption)))


def _holds(words: list[str], phrase: list[frozenset[str]]) -> bool:
    if phrase[0].isdisjoint(words):
        return False
    kept = [word for word in words if word not in _SKIPPED or any(word in one for one in phrase)]
    return any(
        all(word in forms for word, forms in zip(kept[start:], phrase, strict=False))
        for start in range(len(kept) - len(phrase) + 1)
        if kept[start] in phrase[0]
    )


@cache
def _families() -> dict[str, list[str]]:
    """Returns, for each English word, all forms of its lemma."""
    words = english_words()
    by_lemma = dict[str, list[str]]()
    pairs = list(zip(words.index.tolist(), words["lemma"].tolist(), strict=True))
    for word, lemma in pairs:
        by_lemma.setdefault(lemma, []).append(word)
    return {word: by_lemma[lemma] for word, lemma in pairs}


def _forms_of(word: str) -> frozenset[str]:
    return frozenset(_families().get(word, [word]))
