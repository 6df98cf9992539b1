"""`Query`: caption search, in which a comma means "or" and adjacent words are a phrase."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from core.arrays import Mask
from core.text.english import english_words
from core.text.index import VideoIndex
from core.text.scan import negated_pieces
from core.text.tokens import normalise, split_list, split_words, words_and_marks
from core.text.wordlists import NEGATORS

# "playing guitar" also finds "playing a guitar".
_SKIPPED = frozenset("a an the some his her its their".split())
_QUOTES = '"“”'


class Query:
    """Matches a caption that holds any of its words or phrases.

    Any inflection counts, unless the word or phrase is in double quotes. As in the word models, a
    negated word does not count: "no dogs" is found by "no dogs", and not by "dogs".
    """

    def __init__(self, text: str) -> None:
        self._phrases = [_phrase(part) for part in split_list(text) if split_words(part)]

    def videos(self, index: VideoIndex, captions: Sequence[Sequence[str]]) -> Mask:
        """Marks the videos with a caption that matches."""
        found = np.zeros(len(captions), bool)
        has_negation = _using(index, NEGATORS)
        for phrase in self._phrases:
            matches = np.all([_using(index, forms) for forms in phrase], axis=0)
            # The index settles a single word, unless it may be negated.
            unsure = matches & ~found & (has_negation | (len(phrase) > 1))
            for row in np.flatnonzero(unsure).tolist():
                matches[row] = any(_holds(caption, phrase) for caption in captions[row])
            found |= matches
        return found

    def count_in(self, caption: str) -> int:
        """Returns how many of its words and phrases the caption holds."""
        return sum(_holds(caption, phrase) for phrase in self._phrases)

    def best_of(self, captions: Sequence[str]) -> str:
        """Returns the caption that holds most of them, else the first."""
        return max(captions, key=self.count_in)


def _phrase(part: str) -> list[frozenset[str]]:
    """Returns, for each word of one part of a query, the spellings that match it."""
    words = split_words(part)
    words = [word for word in words if word not in _SKIPPED] or words
    is_exact = part[0] in _QUOTES and part[-1] in _QUOTES
    return [frozenset([word]) if is_exact else _forms_of(word) for word in words]


def videos_using(index: VideoIndex, word: str) -> Mask:
    """Marks the videos whose captions hold any form of a word, even a negated one."""
    return _using(index, _forms_of(word))


def _using(index: VideoIndex, spellings: Iterable[str]) -> Mask:
    found = np.zeros(index.values.shape[0], bool)
    for spelling in spellings:
        found[index.videos_with(spelling)] = True
    return found


@lru_cache(maxsize=2**14)
def _words(caption: str) -> tuple[list[str], list[str]]:
    """Returns a caption's words, and the same with "" in place of each negated one.

    Punctuation stays among them, so that no phrase crosses it.
    """
    words = list(map(normalise, words_and_marks(caption)))
    if NEGATORS.isdisjoint(words):
        return words, words
    pairs = zip(words, negated_pieces(caption).tolist(), strict=True)
    return words, ["" if is_negated else word for word, is_negated in pairs]


def _holds(caption: str, phrase: list[frozenset[str]]) -> bool:
    every_word, affirmed = _words(caption)
    asks_for_negation = any(forms & NEGATORS for forms in phrase)
    words = every_word if asks_for_negation else affirmed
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
