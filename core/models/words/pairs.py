"""Scores the pair terms of a distilled `lexicon` that memlens 0.4 stored. No build makes them.

This is a factorization machine. Each word has four vectors of factors, p, q, l and r, and a share
a of its caption's salience. The terms are

- for any two words i and j of a caption: a_i a_j (p_i . q_j + p_j . q_i);
- for a word i and the next one j in its sentence: (a_i + a_j) (l_i . r_j).

Half of each term goes to each of its words, so the words still add up to the score.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core.arrays import Floats, Ints
from core.text.english import english_rows, projected
from core.text.scan import Scan
from core.text.wordlists import FUNCTION_WORDS

# Rows that are multiplied at a time, so that they stay in the CPU's cache.
CHUNK = 512


@dataclass(frozen=True)
class Tokens:
    """The tokens that have a weight, in reading order. Each array has one value a token.

    Attributes:
        word: Its index in `words`.
        share: Its share of its caption's salience.
    """

    words: list[str]
    word: Ints
    caption: Ints
    sentence: Ints
    share: Floats

    @classmethod
    def of(cls, scanned: Scan, places: Ints, shares: Floats) -> "Tokens":
        """Returns the tokens at these `places` of a scan."""
        word, caption, sentence = scanned.term, scanned.caption, scanned.sentence
        return cls(scanned.words, word[places], caption[places], sentence[places], shares)

    @cached_property
    def before_neighbour(self) -> Ints:
        """The tokens that another follows in the same sentence."""
        return np.flatnonzero(self.sentence[:-1] == self.sentence[1:])


@dataclass(frozen=True)
class PairTerms:
    """A word's factors are its vector times `projection`, plus its `own`, minus `centre`.

    So they average zero over the training captions, and in a typical caption a word adds what it
    adds by itself.

    Attributes:
        projection: Of shape (dimensions of a word vector, 4 * rank).
        own: Of shape (common lemmas, 4 * rank).
        own_rows: The row of each common lemma among the English word vectors, ascending.
        scale: One number, which puts the terms in the units of the score.
    """

    projection: NDArray[np.float16]
    centre: NDArray[np.float16]
    own: NDArray[np.float16]
    own_rows: Ints
    scale: Floats

    def halves(self, tokens: Tokens) -> Floats:
        """Returns, for each token, the sum of its halves of all the terms that it is in."""
        p, q, left, right = self.factors(tokens.words)
        word, share = tokens.word, tokens.share
        shape = tokens.caption.max(initial=0) + 1, len(tokens.words)
        starts = np.searchsorted(tokens.caption, np.arange(shape[0] + 1))
        of_captions = sparse.csr_array((share, word, starts), shape) @ np.hstack([q, p])
        with_all = _dot_products(np.hstack([p, q]), word, of_captions, tokens.caption) / 2
        with_itself = share * np.einsum("ij,ij->i", p, q)[word]
        halves = share * (with_all - with_itself)

        first = tokens.before_neighbour
        products = _dot_products(left, word[first], right, word[first + 1])
        of_neighbours = (share[first] + share[first + 1]) * products / 2
        halves[first] += of_neighbours
        halves[first + 1] += of_neighbours
        return np.asarray(self.scale * halves)

    def factors(self, words: list[str]) -> list[Floats]:
        """Returns the factors p, q, l and r of these words, each of shape (words, rank)."""
        of_words = pairable(np.array([english_rows().get(word, -1) for word in words], int))
        rows, lemma = np.unique(of_words, return_inverse=True)
        factors = projected(rows, self._wide_projection) - self.centre
        has_own = np.isin(rows, self.own_rows, kind="table")
        factors[has_own] += self.own[np.searchsorted(self.own_rows, rows[has_own])]
        factors[rows < 0] = 0
        return [part[lemma] for part in np.hsplit(factors, 4)]

    @cached_property
    def _wide_projection(self) -> Floats:
        return self.projection.astype(float)


def pairable(rows: Ints) -> Ints:
    """Returns these rows of the English word vectors, with -1 for a word that enters no pair.

    A function word enters none, since it would hold half of each term, and "the" explains nothing.
    """
    return np.where(np.isin(rows, _function_word_rows(), kind="table"), -1, rows)


@cache
def _function_word_rows() -> Ints:
    return np.array([english_rows()[word] for word in FUNCTION_WORDS if word in english_rows()])


def _dot_products(left: Floats, left_rows: Ints, right: Floats, right_rows: Ints) -> Floats:
    """Returns the dot product of each pair of rows."""
    products = np.empty(len(left_rows))
    for start in range(0, len(products), CHUNK):
        part = slice(start, start + CHUNK)
        products[part] = np.vecdot(left[left_rows[part]], right[right_rows[part]])
    return products
