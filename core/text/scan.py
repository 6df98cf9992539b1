"""Tokenises many captions into flat arrays, and marks negated words, names and withheld words.

A withheld word categorises people, as by race or religion, and a model may read the caption as if
it were not there: see `core.text.withheld`. Fitting and scoring both start from the `Scan` that
`scan` returns.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from core.arrays import Ints, Mask
from core.text.english import WordClass, words_of
from core.text.names import find_names, has_name_capitals
from core.text.negation import MAX_SCOPE, negated_by
from core.text.tokens import PAUSES, STOPS, normalise, words_and_marks
from core.text.withheld import WINDOW, is_withheld
from core.text.withheld_lists import ABOUT_ORIGIN, MAY_BE_WITHHELD
from core.text.wordlists import FUNCTION_WORDS, GRAMMAR_WORDS, NEGATORS

_STOP, _PAUSE = ".", ","
_MARKS = dict.fromkeys(STOPS, _STOP) | dict.fromkeys(PAUSES, _PAUSE)
# The marks are numbered before the words.
_STOP_NUMBER, _FIRST_WORD = 0, 2


@dataclass(frozen=True)
class Syntax:
    """The rules by which a model reads a caption, beyond single words.

    Attributes:
        sentences: No phrase crosses the end of a sentence.
        negation: A negated word is not shown, so it is not a term.
        withholding: Words that categorise people, and proper names, are read as if they were not
            there.
        known_names: The names that count anyway, since the training captions use them as names.
        counts_names: All names count, and so does a caption of one word, whatever the word. This
            suits a model of the user's own data, whose items may be brands or the words of a list.
    """

    sentences: bool = True
    negation: bool = False
    withholding: bool = False
    known_names: tuple[str, ...] = ()
    counts_names: bool = False

    @cached_property
    def known_name_set(self) -> frozenset[str]:
        return frozenset(self.known_names)


@dataclass(frozen=True)
class Scan:
    """The tokens and phrases of many captions, as flat arrays in the order of `tokenize`.

    Attributes:
        phrase_codes: For each distinct phrase, its first word's number times `len(words)`, plus its
            second's.
        spellings: Each distinct word as it was typed.
        term: Each token's index in `words`.
        spelling: Each token's index in `spellings`.
        caption: Each token's caption.
        sentence: Each token's sentence.
        negated: Whether each token is negated.
        categorises_people: Whether each token categorises people.
        is_name: Whether each token is a name that does not count.
        is_read: False for each token that the syntax withholds.
        phrase: Each phrase's term.
        first: The token of each phrase's first word.
        second: The token of each phrase's second word.
    """

    words: list[str]
    phrase_codes: Ints
    spellings: list[str]
    term: Ints
    spelling: Ints
    caption: Ints
    sentence: Ints
    negated: Mask
    categorises_people: Mask
    is_name: Mask
    is_read: Mask
    phrase: Ints
    first: Ints
    second: Ints

    @cached_property
    def terms(self) -> list[str]:
        """Each word once, then each phrase once."""
        words = self.words
        pairs = (divmod(code, len(words)) for code in self.phrase_codes.tolist())
        return words + [f"{words[first]} {words[second]}" for first, second in pairs]

    @cached_property
    def counted(self) -> Mask:
        """Marks the tokens that are terms."""
        return self.is_read & ~self.negated

    def occurrences(self) -> tuple[Ints, Ints]:
        """Returns the caption and the term of each word that counts, then of each phrase."""
        return (
            np.concatenate([self.caption[self.counted], self.caption[self.first]]),
            np.concatenate([self.term[self.counted], self.phrase]),
        )


@dataclass(frozen=True)
class Pieces:
    """The words and punctuation marks of some captions, before any `Syntax` is applied.

    Attributes:
        spellings: Each distinct piece as it was typed.
        words: Each distinct piece once it is normalised. The two kinds of mark come first.
        spelling: Each piece's index in `spellings`.
        word: Each piece's index in `words`.
        caption: Each piece's caption.
    """

    spellings: list[str]
    words: list[str]
    spelling: Ints
    word: Ints
    caption: Ints

    def marking(self, words: frozenset[str]) -> Mask:
        """Marks the pieces that are among `words`."""
        return np.array([word in words for word in self.words], bool)[self.word]

    @cached_property
    def with_one_article(self) -> "Pieces":
        """The same with "an" read as "a", so that "an Asian man" and "a Mexican man" agree."""
        words, word_of = _number_words("a" if word == "an" else word for word in self.words)
        return replace(self, words=words, word=word_of[self.word])

    @cached_property
    def categorises_people(self) -> Mask:
        """Marks the pieces that `core.text.withheld` withholds."""
        return _classing_people(self)


def scan(captions: Sequence[str], syntax: Syntax = Syntax()) -> Scan:
    """Returns the tokens and phrases of the captions.

    A phrase is a bigram of content words; function words between them are skipped.
    """
    return scan_pieces(split_into_pieces(captions), syntax)


def split_into_pieces(captions: Sequence[str]) -> Pieces:
    """Does the first step of `scan`, which every syntax can share."""
    spellings: dict[str, int] = defaultdict(count().__next__)
    found = array("i")
    lengths = array("i")
    for caption in captions:
        pieces = words_and_marks(caption)
        found.extend(map(spellings.__getitem__, pieces))
        lengths.append(len(pieces))
    words, word_of = _number_words(_MARKS.get(one) or normalise(one) for one in spellings)
    spelling = np.array(found, int)
    caption_of = np.repeat(np.arange(len(captions)), lengths)
    return Pieces(list(spellings), words, spelling, word_of[spelling], caption_of)


def scan_pieces(pieces: Pieces, syntax: Syntax) -> Scan:
    """Does the second step of `scan`, which applies the syntax and finds the phrases."""
    if syntax.withholding:
        pieces = pieces.with_one_article
    is_word = pieces.word >= _FIRST_WORD
    sentence = pieces.caption + np.cumsum(pieces.word == _STOP_NUMBER)
    categorises_people = pieces.categorises_people
    is_name = np.zeros(len(is_word), bool)
    is_read = np.ones(len(is_word), bool)
    if syntax.withholding and syntax.counts_names:
        categorises_people = (
            categorises_people & (np.bincount(pieces.caption, is_word) > 1)[pieces.caption]
        )
        is_read = ~categorises_people
    elif syntax.withholding:
        is_name = _names(pieces, sentence, is_word & ~categorises_people)
        # "Mexican" has a capital, and is not a name in "Mexican food".
        is_name &= ~pieces.marking(syntax.known_name_set | ABOUT_ORIGIN)
        is_read = ~(categorises_people | is_name)
    negated = _negated(pieces, is_read) if syntax.negation else np.zeros(len(is_word), bool)

    words = pieces.words[_FIRST_WORD:]
    word = pieces.word[is_word] - _FIRST_WORD
    content = np.flatnonzero((is_read & ~pieces.marking(FUNCTION_WORDS))[is_word])
    negated, sentence, caption = negated[is_word], sentence[is_word], pieces.caption[is_word]
    span = sentence if syntax.sentences else caption
    first, second = content[:-1], content[1:]
    joined = (span[first] == span[second]) & ~negated[first] & ~negated[second]
    first, second = first[joined], second[joined]
    codes, phrase = np.unique(word[first] * len(words) + word[second], return_inverse=True)
    return Scan(
        words=words,
        phrase_codes=codes,
        spellings=pieces.spellings,
        term=word,
        spelling=pieces.spelling[is_word],
        caption=caption,
        sentence=sentence,
        negated=negated,
        categorises_people=categorises_people[is_word],
        is_name=is_name[is_word],
        is_read=is_read[is_word],
        phrase=phrase + len(words),
        first=first,
        second=second,
    )


def caption_terms(caption: str) -> list[str]:
    """Returns the words and phrases of one caption, each once."""
    return scan([caption]).terms


def negated_pieces(caption: str) -> Mask:
    """Marks which of a caption's `words_and_marks` a negation covers."""
    pieces = split_into_pieces([caption])
    return _negated(pieces, np.ones(len(pieces.word), bool))


def _number_words(words: Iterable[str]) -> tuple[list[str], Ints]:
    """Returns the distinct words, after the two marks, and each given word's index among them."""
    numbers: dict[str, int] = defaultdict(count(_FIRST_WORD).__next__, {_STOP: 0, _PAUSE: 1})
    places = np.array([numbers[word] for word in words], int)
    return list(numbers), places


def _classing_people(pieces: Pieces) -> Mask:
    marked = pieces.marking(MAY_BE_WITHHELD)
    candidates = np.flatnonzero(marked)
    if not len(candidates):
        return marked
    words = np.array(pieces.words, object)[pieces.word].tolist()
    starts, ends = _bounds(pieces.caption, candidates)
    # A window keeps the work linear in a very long caption.
    starts = np.maximum(starts, candidates - WINDOW).tolist()
    ends = np.minimum(ends, candidates + WINDOW).tolist()
    marked[candidates] = [
        is_withheld(words[start:end], at - start)
        for at, start, end in zip(candidates.tolist(), starts, ends, strict=True)
    ]
    return marked


def _names(pieces: Pieces, sentence: Ints, among: Mask) -> Mask:
    """Marks the names `among` the pieces. Only sentences that show a sign of one are looked at."""
    places = np.flatnonzero(among)
    sentence, spelling = sentence[places], pieces.spelling[places]
    capitals = np.array(list(map(has_name_capitals, pieces.spellings)), bool)[spelling]
    is_plain = np.array([one.isalpha() and one.istitle() for one in pieces.spellings], bool)
    is_usual_start = (np.diff(sentence, prepend=-1) != 0) & is_plain[spelling]
    signs = capitals & ~is_usual_start & ~pieces.marking(GRAMMAR_WORDS)[places]
    signs |= pieces.marking(words_of(WordClass.NAME))[places]
    is_name = np.zeros(len(among), bool)
    for start, end in set(zip(*_bounds(sentence, np.flatnonzero(signs)), strict=True)):
        typed = [pieces.spellings[one] for one in spelling[start:end].tolist()]
        found = find_names(typed, list(map(normalise, typed)))
        is_name[places[start:end][found]] = True
    return is_name


def _negated(pieces: Pieces, is_read: Mask) -> Mask:
    places = np.flatnonzero(is_read)
    word = pieces.word[places]
    negated = np.zeros(len(is_read), bool)
    negators = np.flatnonzero(pieces.marking(NEGATORS)[places])
    for at, end in zip(
        negators.tolist(), _bounds(pieces.caption[places], negators)[1], strict=True
    ):
        negator, *following = (pieces.words[one] for one in word[at : min(end, at + MAX_SCOPE)])
        negated[places[at + 1 : end][list(negated_by(negator, following))]] = True
    return negated


def _bounds(groups: Ints, places: Ints) -> tuple[list[int], list[int]]:
    """Returns where the group of each of `places` starts and ends. `groups` must be sorted."""
    own = groups[places]
    return np.searchsorted(groups, own).tolist(), np.searchsorted(groups, own, "right").tolist()
