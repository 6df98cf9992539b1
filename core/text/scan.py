"""Many captions as flat arrays of words and phrases. Fitting and scoring both start here."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from core.arrays import Ints, Mask
from core.text.negation import negated_by
from core.text.tokens import PAUSES, STOPS, normalise, words_and_marks
from core.text.wordlists import FUNCTION_WORDS, NEGATORS

_STOP, _PAUSE = ".", ","
_MARKS = dict.fromkeys(STOPS, _STOP) | dict.fromkeys(PAUSES, _PAUSE)


@dataclass(frozen=True)
class Syntax:
    """What a model heeds beyond single words."""

    sentences: bool = True
    """No phrase crosses the end of a sentence."""
    negation: bool = False
    """A negated word is not shown, so it is no term."""


@dataclass(frozen=True)
class Scan:
    """Tokens are those of `tokenize`, caption after caption."""

    words: list[str]
    terms: list[str]
    """Each word once, then each phrase once."""
    spellings: list[str]
    term: Ints
    spelling: Ints
    caption: Ints
    negated: Mask
    """These four have one value a token."""
    phrase: Ints
    first: Ints
    second: Ints
    """These three have one value a phrase: its term, and the tokens of its two words."""

    def occurrences(self) -> tuple[Ints, Ints]:
        """The caption and the term of each word that counts, then of each phrase."""
        counted = ~self.negated
        return (
            np.concatenate([self.caption[counted], self.caption[self.first]]),
            np.concatenate([self.term[counted], self.phrase]),
        )


def scan(captions: Sequence[str], syntax: Syntax = Syntax()) -> Scan:
    """A phrase is two consecutive content words; function words between them are skipped."""
    spellings: dict[str, int] = defaultdict(count().__next__)
    found, lengths = array("i"), array("i")
    for caption in captions:
        pieces = words_and_marks(caption)
        found.extend(map(spellings.__getitem__, pieces))
        lengths.append(len(pieces))
    numbers: dict[str, int] = defaultdict(count(2).__next__, {_STOP: 0, _PAUSE: 1})
    word_of = np.array([numbers[_MARKS.get(one) or normalise(one)] for one in spellings], int)
    words, spelling = list(numbers), np.array(found, int)
    word, caption_of = word_of[spelling], np.repeat(np.arange(len(captions)), lengths)
    negated = _negated(words, word, caption_of) if syntax.negation else np.zeros(len(word), bool)
    sentence = caption_of + np.cumsum(word == 0) * syntax.sentences

    is_word = word >= 2
    words, word = words[2:], word[is_word] - 2
    negated, sentence = negated[is_word], sentence[is_word]
    content = np.flatnonzero(np.array([w not in FUNCTION_WORDS for w in words], bool)[word])
    first, second = content[:-1], content[1:]
    joined = (sentence[first] == sentence[second]) & ~negated[first] & ~negated[second]
    first, second = first[joined], second[joined]
    pairs, phrase = np.unique(word[first] * len(words) + word[second], return_inverse=True)
    phrases = [f"{words[pair // len(words)]} {words[pair % len(words)]}" for pair in pairs.tolist()]
    return Scan(
        words=words,
        terms=words + phrases,
        spellings=list(spellings),
        term=word,
        spelling=spelling[is_word],
        caption=caption_of[is_word],
        negated=negated,
        phrase=phrase + len(words),
        first=first,
        second=second,
    )


def caption_terms(caption: str) -> list[str]:
    """The words and phrases of one caption, each once."""
    return scan([caption]).terms


def _negated(words: list[str], word: Ints, caption_of: Ints) -> Mask:
    negated = np.zeros(len(word), bool)
    for at in np.flatnonzero(np.array([term in NEGATORS for term in words])[word]).tolist():
        end = np.searchsorted(caption_of, caption_of[at], "right")
        following = map(words.__getitem__, word[at + 1 : end])
        negated[[at + 1 + offset for offset in negated_by(following)]] = True
    return negated
