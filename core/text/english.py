"""The English words that ship with memlens: their lemmas, parts of speech and vectors."""

import gzip
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.arrays import Floats, Ints

FOLDER = Path(__file__).with_name("english_data")


class WordClass(StrEnum):
    """The word lists that `tools/make_word_classes.py` makes.

    Attributes:
        THING: The lemmas of nouns for foods, animals, plants and objects.
        COMPOUND: Kinds of thing such as "golden_retriever", and breeds of dog such as "dalmatian".
    """

    PERSON = "people"
    THING = "things"
    ANIMAL = "animals"
    COMPOUND = "compounds"
    NAME = "names"
    RARE = "rare"

    @property
    def file(self) -> Path:
        return FOLDER / f"{self}.txt.gz"


@cache
def words_of(word_class: WordClass) -> frozenset[str]:
    """Returns the words of one list, in lower case."""
    return frozenset(gzip.decompress(word_class.file.read_bytes()).decode().split())


@cache
def english_words() -> pd.DataFrame:
    """Returns the table of English words, indexed by word, the most frequent first.

    `lemma` is the word that it inflects, or itself. `kind` is its usual part of speech, or empty.
    `zipf` is log10 of its lemma's uses in a billion words. `row` finds its lemma's vector.
    """
    return pd.read_parquet(FOLDER / "words.parquet").set_index("word")


@cache
def english_kinds() -> dict[str, str]:
    """Returns each word's usual part of speech."""
    words = english_words()
    return dict(zip(words.index.tolist(), words["kind"].tolist(), strict=True))


@cache
def english_rows() -> dict[str, int]:
    """Returns each word's row in `lemma_vectors`."""
    words = english_words()
    return dict(zip(words.index.tolist(), words["row"].tolist(), strict=True))


def lemma_of(word: str) -> str:
    """Returns a word's lemma. A word that is not English is its own."""
    return _english_lemmas().get(word, word)


def lemmas_of(terms: Sequence[str]) -> list[str]:
    """Returns each term's lemma. A phrase, or a word that is not English, is its own."""
    lemmas = _english_lemmas()
    return [lemmas.get(term, term) for term in terms]


@cache
def _english_lemmas() -> dict[str, str]:
    words = english_words()
    return dict(zip(words.index.tolist(), words["lemma"].tolist(), strict=True))


@cache
def lemma_vectors() -> Floats:
    """Returns the vectors of all lemmas, of unit length and shape (lemmas, dimensions)."""
    return vectors_at(np.arange(len(_quantised_vectors())))


def vectors_at(rows: Ints) -> Floats:
    """Returns these rows of `lemma_vectors`, without the work of making the others.

    Row -1 is zeros.
    """
    vectors = _quantised_vectors()[rows].astype(np.float32)
    vectors /= np.sqrt(np.vecdot(vectors, vectors))[:, None]
    vectors[rows < 0] = 0
    return vectors


def projected(rows: Ints, matrix: Floats) -> Floats:
    """Returns `vectors_at(rows) @ matrix`, for a float64 matrix whose numbers fit in a float16.

    The sums are then exact, so a word's result is the same to the last digit in any batch.
    """
    vectors = _quantised_vectors()[rows].astype(float)
    return np.asarray(
        vectors @ matrix * (rows >= 0)[:, None] / np.linalg.norm(vectors, axis=1)[:, None]
    )


@cache
def _quantised_vectors() -> NDArray[np.int8]:
    with np.load(FOLDER / "vectors.npz") as stored:
        return np.asarray(stored["steps"])
